"""Domain relevance: how surely a term belongs to a field, learned from the terms that have descriptions."""

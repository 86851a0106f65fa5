"""Names for the positions that a user asks about."""

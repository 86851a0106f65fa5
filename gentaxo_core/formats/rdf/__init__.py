"""SKOS and OWL, in RDF/XML, Turtle, N-Triples and JSON-LD."""

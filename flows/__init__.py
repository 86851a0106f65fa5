"""Flows, the Python interface and the `gentaxo` command line."""

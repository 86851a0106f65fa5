"""The science and the taxonomy itself: plain functions and modules, usable from a notebook."""

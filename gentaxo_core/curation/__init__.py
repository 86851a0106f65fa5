"""What curators decide about proposals, and what follows for the taxonomy and for later runs."""

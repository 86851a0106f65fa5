"""The neural models. They take plain tensors, so they need torch alone."""

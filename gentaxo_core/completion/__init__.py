"""The GenTaxo++ loop, and the candidates and confidences that it works with."""

"""The scheme families, one package each."""

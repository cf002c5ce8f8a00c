"""The rules of other ROUGE scorers."""

"""A drop-in for Google's rouge-score 0.1.2."""

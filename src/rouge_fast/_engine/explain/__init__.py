"""Finds the tokens behind a score, and their places in the texts."""

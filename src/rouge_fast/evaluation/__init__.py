"""Scoring whole inputs, and comparing systems."""

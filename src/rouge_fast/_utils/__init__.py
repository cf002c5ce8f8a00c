"""Helpers that know nothing about ROUGE."""

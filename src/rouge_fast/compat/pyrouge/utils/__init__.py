"""The helpers that code written for pyrouge imports."""

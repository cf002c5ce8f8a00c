"""Drop-in replacements for other scorers."""

"""pyrouge's clean-up before sentence splitting."""

import re


def remove_extraneous_whitespace(s: str) -> str:
    """Make each run of whitespace one space."""
    return re.sub(r"\s+", " ", s)


def remove_newlines(s: str) -> str:
    """Join the lines. pyrouge takes "|" for a line break too."""
    return remove_extraneous_whitespace(s.replace("|", " "))


cleanup = remove_newlines

"""pyrouge's clean-up before sentence splitting."""

import re


def remove_extraneous_whitespace(s: str) -> str:
    """Replace each run of whitespace by one space.

    Parameters
    ----------
    s
        The text.

    Returns
    -------
    str
        The changed text.

    Examples
    --------
    >>> remove_extraneous_whitespace("a   b") == "a b"
    True
    """
    return re.sub(r"\s+", " ", s)


def remove_newlines(s: str) -> str:
    """Join the lines of a text. pyrouge treats "|" as a line break too.

    Parameters
    ----------
    s
        The text.

    Returns
    -------
    str
        The text on one line.

    Examples
    --------
    >>> remove_newlines("a|b")
    'a b'
    """
    return remove_extraneous_whitespace(s.replace("|", " "))


cleanup = remove_newlines

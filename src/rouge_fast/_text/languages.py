"""Spelling rules of single languages, which `Scorer(language=...)` applies before tokenizing."""

import re
from collections.abc import Callable

# An initial keeps its capital, by which the punctuation rule knows it.
_NO_INITIAL = r"(?:(?<=\S.)|(?!\.))"
_ALEF_MAKSURA = dict.fromkeys([0x649, 0xFBE8, 0xFBE9, 0xFEEF, 0xFEF0], "\u06cc")


def _lower_turkish_i(text: str) -> str:
    text = re.sub(f"İ{_NO_INITIAL}", "i", text)
    # With an accent, as in Î, it is a dotted one.
    return re.sub(f"I(?![\u0300-\u036f]){_NO_INITIAL}", "ı", text)


# Each rule keeps the length of a text, so a token has the same place before and after it.
RULES: dict[str, Callable[[str], str]] = {
    "tr": _lower_turkish_i,
    "az": _lower_turkish_i,
    "fa": lambda text: text.translate(_ALEF_MAKSURA),
}
_OTHER_CODES = {
    **dict.fromkeys(["fas", "per", "pes", "prs"], "fa"),
    **{"tur": "tr", "aze": "az", "azj": "az"},
}


def primary_language(code: str) -> str | None:
    """Return "tr" for a code such as "tr", "tr-TR" or "tur_Latn". Return None if it is no code."""
    match = re.fullmatch("([A-Za-z]{2,3})(?:[-_][A-Za-z0-9]{1,8})*", code)
    return match and _OTHER_CODES.get(match[1].lower(), match[1].lower())

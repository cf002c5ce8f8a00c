"""Spelling rules of single languages, which `Scorer(language=...)` applies before tokenizing."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable

# These are Arabic vowel marks, Quranic signs and tatweel, then Hebrew points and accents. Hamza
# and madda (U+0653 to U+0655) stay, because they are parts of letters such as أ.
_OPTIONAL_MARKS = re.compile(
    "[\u0610-\u061a\u0640\u064b-\u0652\u0656-\u065f\u0670\u06d6-\u06dc\u06df-\u06e4\u06e7\u06e8"
    "\u06ea-\u06ed\u08d3-\u08e1\u08e3-\u08ff\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\ufb1e]+"
)
_PRESENTATION_FORM = re.compile("[\ufb1d-\ufbc1\ufbd3-\ufd3d\ufd50-\ufdfb\ufe70-\ufefc]")
_ARABIC_YEH = re.compile("[\u064a\u0649](?!\u0654)")  # With a hamza it is another letter, ئ.
_DOTLESS_I = re.compile("I(?![\u0300-\u036f])")  # With an accent, as in Î, it is a dotted one.
# The rules look no further than one character and its marks.
_CHARACTER_WITH_MARKS = re.compile("(?s).[\u0300-\u036f\u0640\u064b-\u065f\u0670]*")


def _lower_turkish_i(text: str) -> str:
    text = text.replace("İ", "i").replace("I\u0307", "i").replace("i\u0307", "i")
    return _DOTLESS_I.sub("ı", text) if "I" in text else text


def _drop_vowel_marks(text: str) -> str:
    # One presentation form may hold both a letter and a mark.
    text = _PRESENTATION_FORM.sub(lambda form: unicodedata.normalize("NFKC", form[0]), text)
    return _OPTIONAL_MARKS.sub("", text)


def _unify_persian(text: str) -> str:
    return _ARABIC_YEH.sub("\u06cc", _drop_vowel_marks(text)).replace("\u0643", "\u06a9")


RULES: dict[str, Callable[[str], str]] = {
    "tr": _lower_turkish_i,
    "az": _lower_turkish_i,
    "ar": _drop_vowel_marks,
    "he": _drop_vowel_marks,
    "fa": _unify_persian,
}
_OTHER_CODES = {
    **{"tur": "tr", "aze": "az", "azj": "az", "ara": "ar", "arb": "ar", "heb": "he", "iw": "he"},
    **{"fas": "fa", "per": "fa", "pes": "fa", "prs": "fa"},
}


def primary_language(code: str) -> str | None:
    """Return "tr" for a code such as "tr", "tr-TR" or "tur_Latn". Return None if it is no code."""
    match = re.fullmatch("([A-Za-z]{2,3})(?:[-_][A-Za-z0-9]{1,8})*", code)
    return match and _OTHER_CODES.get(match[1].lower(), match[1].lower())


def origins(text: str, rule: Callable[[str], str]) -> list[tuple[int, int]]:
    """Return for each character of `rule(text)` the start and stop of its source in `text`."""
    spans: list[tuple[int, int]] = []
    for piece in _CHARACTER_WITH_MARKS.finditer(text):
        if length := len(rule(piece[0])):
            spans += [piece.span()] * length
        elif spans:  # A dropped mark belongs to the letter before it.
            spans[-1] = spans[-1][0], piece.end()
    return spans

"""The options that change a text before it is tokenized: cleaning, length limits and language."""

import re
import sys
from collections.abc import Callable
from functools import partial, reduce

from rouge_fast._text.markup import cleaner
from rouge_fast._utils.errors import InputError, spell_option

Edit = Callable[[str], str]
# An initial keeps its capital, by which the punctuation rule knows it.
_NO_INITIAL = r"(?:(?<=\S.)|(?!\.))"
_ALEF_MAKSURA = dict.fromkeys([0x649, 0xFBE8, 0xFBE9, 0xFEEF, 0xFEF0], "\u06cc")


class TextEdits:
    """Makes functions of the checked options of the same names in `Scorer`.

    `prediction` and `reference` edit one text of that side. Each is None if there is nothing to do.
    The object is true if either has something to do.
    """

    def __init__(
        self,
        clean: tuple[str, ...] = (),
        language: str | None = None,
        limit_words: int | None = None,
        limit_bytes: int | None = None,
    ) -> None:
        self.clean, self.language = clean, language
        self.limit_words, self.limit_bytes = limit_words, limit_bytes
        self.remove_markup = cleaner(clean) if clean else None
        self.respell = RULES[language] if language else None
        self.shorten = _chain(
            partial(_first_words, limit_words) if limit_words else None,
            partial(_first_bytes, limit_bytes) if limit_bytes else None,
        )
        self.prediction = _chain(self.remove_markup, self.shorten, self.respell)
        self.reference = _chain(self.remove_markup, self.respell)
        # The core can then find the few texts to edit while it reads them.
        self.only_cleans = self.shorten is None and self.respell is None

    def __bool__(self) -> bool:
        return self.prediction is not None

    def for_argument(self, name: str) -> Edit | None:
        """Return the edit for the texts of an argument, such as "predictions" or "reference"."""
        if self.shorten is None or name.startswith("reference"):
            return self.reference
        if name.startswith(("prediction", "sentences")):
            return self.prediction
        option = "limit_words" if self.limit_words else "limit_bytes"
        raise InputError(
            f"{spell_option(option)} cuts predictions, but a search has none; leave it out, and"
            " shorten the texts first",
            option=option,
        )


def _chain(*edits: Edit | None) -> Edit | None:
    steps = [edit for edit in edits if edit]
    return reduce(lambda first, then: lambda text: then(first(text)), steps) if steps else None


def _first_words(limit: int, text: str) -> str:
    words = text.split(None, min(limit, sys.maxsize))
    return text if len(words) <= limit else text[: -len(words[-1])].rstrip()


def _first_bytes(limit: int, text: str) -> str:
    """Cut after `limit` bytes of UTF-8. Drop a character that the cut would split."""
    data = text[:limit].encode("utf-8", "surrogatepass")
    while limit < len(data) and data[limit] & 0xC0 == 0x80:
        limit -= 1
    return data[:limit].decode("utf-8", "surrogatepass")


def _lower_turkish_i(text: str) -> str:
    text = re.sub(f"İ{_NO_INITIAL}", "i", text)
    # With an accent, as in Î, it is a dotted one.
    return re.sub(f"I(?![\u0300-\u036f]){_NO_INITIAL}", "ı", text)


# Each rule keeps the length of a text, so a token has the same place before and after it.
RULES: dict[str, Edit] = {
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

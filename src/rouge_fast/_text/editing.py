"""The options that change a text before it is tokenized: cleaning, length limits and language."""

import sys
from collections.abc import Callable
from functools import partial

from rouge_fast._text.languages import RULES
from rouge_fast._text.markup import cleaner
from rouge_fast._utils.errors import InputError, spell_option

Edit = Callable[[str], str]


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
    if len(steps) < 2:
        return steps[0] if steps else None

    def apply(text: str) -> str:
        for step in steps:
            text = step(text)
        return text

    return apply


def _first_words(limit: int, text: str) -> str:
    words = text.split(None, min(limit, sys.maxsize))
    return text if len(words) <= limit else text[: -len(words[-1])].rstrip()


def _first_bytes(limit: int, text: str) -> str:
    """Cut after `limit` bytes of UTF-8. Drop a character that the cut would split."""
    data = text[:limit].encode("utf-8", "surrogatepass")
    while limit < len(data) and data[limit] & 0xC0 == 0x80:
        limit -= 1
    return data[:limit].decode("utf-8", "surrogatepass")

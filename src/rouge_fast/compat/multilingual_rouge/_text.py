"""Turns a text into XL-Sum's tokens. The drop-in and the dialect share this."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

from rouge_fast._engine.compat.python_scorers import XlSumTokenizer
from rouge_fast._utils.errors import warn
from rouge_fast.compat.multilingual_rouge._languages import porter_stem

# The core numbers the kinds of characters in this order.
_DELETED, _BREAK, _LETTER, _NUMBER, _MARK, _SYMBOL, _IDEOGRAPH = range(1, 8)
_KINDS = {"C": _DELETED, "Z": _BREAK, "P": _BREAK, "L": _LETTER, "N": _NUMBER, "M": _MARK}
_IDEOGRAPHS = (
    (0x3400, 0x4DBF), (0x4E00, 0x9FFF), (0xF900, 0xFAFF), (0x20000, 0x2A6DF), (0x2A700, 0x2CEAF),
    (0x2F800, 0x2FA1F),
)  # fmt: skip

_WORD_BEYOND_ASCII = re.compile(r"(?<!\S)(?=\S{4})[!-~]*[^\0-\x7f]\S*")


def _kind_of(character: str) -> int:
    if character in "\t\r" or (character.isascii() and character.isprintable()):
        return _LETTER if character.isalpha() else _NUMBER if character.isdigit() else _BREAK
    kind = _KINDS.get(unicodedata.category(character)[0], _SYMBOL)
    if kind == _LETTER and any(first <= ord(character) <= last for first, last in _IDEOGRAPHS):
        return _IDEOGRAPH
    return _DELETED if character == "\ufffd" else kind


# It returns a lower-cased text twice: cleaned, and also segmented by the default tokenizer.
split = XlSumTokenizer(_kind_of).split


def split_for_porter(lowered: str) -> tuple[str, str]:
    """Do as `split`, and stem the words beyond ASCII. The core's stemmer takes only the others."""
    clean, segmented = split(lowered)
    if clean.isascii():
        return clean, segmented
    stem_words = partial(_WORD_BEYOND_ASCII.sub, lambda word: porter_stem(word[0]))
    return stem_words(clean), stem_words(segmented)


class Tokenizer(NamedTuple):
    """The steps after cleaning. rougeLsum uses the stemmer but never segments."""

    segment: Callable[[str], Any] | None
    stem: Callable[[str], Any] | None
    min_length: int  # Only longer tokens are stemmed.

    def tokens(self, lowered: str) -> list[Any]:
        """Return the tokens for ROUGE-N and rougeL."""
        clean, segmented = split(lowered)
        if self.segment:
            words = " ".join(clean.split())
            if (tokens := self.segment(words)) or not words:
                return self._stemmed(tokens)
            warn("the segmenter found no tokens in a text, so the default tokenizer is used")
        return self._stemmed(segmented.split())

    def sentences(self, lowered: str) -> list[list[Any]]:
        """Return the tokens of each line, for rougeLsum."""
        return [self._stemmed(line.split()) for line in split(lowered)[0].split("\n")]

    def _stemmed(self, tokens: Iterable[Any]) -> list[Any]:
        if stem := self.stem:
            shortest = self.min_length
            tokens = [stem(token) if len(token) > shortest else token for token in tokens]
        return list(filter(None, tokens))

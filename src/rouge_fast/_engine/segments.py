"""Makes tokens of the pieces that a dictionary segmenter cuts."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

from rouge_fast import _core


@lru_cache(maxsize=1 << 14)
def _is_mark(character: str) -> bool:
    """By the core's Unicode version, in which only a mark extends a word without being one."""
    return not _core.is_word(character) and _core.token_spans(f"a{character}", 0) == [(0, 2)]


def words_among(pieces: list[str], text: str) -> list[str]:
    """Drop the pieces without a letter or number. Marks that were cut off return to their word."""
    if marks := "".join(filter(_is_mark, set(text))):
        mended = [""]
        for piece in pieces:
            rest = piece.lstrip(marks)
            mended[-1] += piece[: len(piece) - len(rest)]
            if rest:
                mended.append(rest)
        pieces = mended
    return list(filter(_core.is_word, pieces))


def deal_out(words: list[str], sentences: Iterable[str]) -> list[list[str]] | None:
    """Return the words of each of a text's sentences, or None if a word lies across two."""
    hands = []
    i = 0
    for sentence in sentences:
        first, stop = i, 0
        while i < len(words) and (start := sentence.find(words[i], stop)) >= 0:
            stop = start + len(words[i])
            i += 1
        if _core.is_word(sentence[stop:]):
            return None
        hands.append(words[first:i])
    return hands if i == len(words) else None

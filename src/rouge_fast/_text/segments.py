"""Makes tokens of the pieces that a dictionary segmenter cuts."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from rouge_fast import _core

_STRETCH = 20_000  # characters


@lru_cache(maxsize=1 << 14)
def _is_mark(character: str) -> bool:
    """Ask the core, whose Unicode version is fixed. Only a mark extends a word but is not one."""
    return not _core.is_word(character) and _core.token_spans(f"a{character}", 0) == [(0, 2)]


def stretches(text: str) -> Iterator[str]:
    """Cut a long text between words, because Ctrl-C cannot interrupt a call to a segmenter."""
    start = 0
    for place in range(_STRETCH, len(text), _STRETCH):
        stop = max(text.rfind(separator, place - _STRETCH, place) for separator in " \n。")
        if stop > start:
            yield text[start:stop]
            start = stop
    yield text[start:]


def words_among(pieces: list[str], text: str) -> list[str]:
    """Keep the pieces with a letter or number. Join leading marks to the piece before."""
    if marks := "".join(filter(_is_mark, set(text))):
        joined = [""]
        for piece in pieces:
            rest = piece.lstrip(marks)
            joined[-1] += piece[: len(piece) - len(rest)]
            if rest:
                joined.append(rest)
        pieces = joined
    return list(filter(_core.is_word, pieces))


def words_by_sentence(words: list[str], sentences: Iterable[str]) -> list[list[str]] | None:
    """Return the words of each of a text's sentences, or None if a word lies across two."""
    by_sentence = []
    i = 0
    for sentence in sentences:
        first, stop = i, 0
        while i < len(words) and (start := sentence.find(words[i], stop)) >= 0:
            stop = start + len(words[i])
            i += 1
        if _core.is_word(sentence[stop:]):
            return None
        by_sentence.append(words[first:i])
    return by_sentence if i == len(words) else None

"""Stores texts, and finds the best matches among them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from rouge_fast._core import BestMatches, Column, SearchCorpus, ThresholdIndex
from rouge_fast._engine.inputs import as_rows
from rouge_fast._engine.scoring import Engine
from rouge_fast._utils.errors import warn_of_dropped_letters
from rouge_fast._utils.parallel import count_workers, run_chunks

__all__ = ["BestMatches", "Collection", "Place", "matches_of"]

Place = Callable[[int], str]

_NANOSECONDS_PER_TOKEN = 150
# With several threads, texts are sifted in blocks: so many, if each gets at least so many texts.
_N_BLOCKS = 64
_MIN_BLOCK_TEXTS = 2048
_THRESHOLD_STEPS = 10
_SPLIT_COUNT = 1024  # a shorter list is quicker to read than its children are to find


class Collection:
    """Tokenized texts, numbered from 0. Only one thread may call it at a time."""

    def __init__(self, engine: Engine) -> None:
        self._preparer = engine.preparer()
        self._corpus = SearchCorpus(engine.plan)
        self._has_warned = False
        # By threshold, each with the count of tokens when it chose which words are rare.
        self._sieves: dict[float, tuple[ThresholdIndex, int]] = {}

    def __len__(self) -> int:
        return len(self._corpus)

    def count_empty(self) -> int:
        return self._corpus.count_empty()

    def truncate(self, count: int) -> None:
        """Take back texts that were added after the last search."""
        self._corpus.truncate(count)

    def append(self, text: Any, place: str) -> None:
        if self._store(text, place):
            self._warn("a text")

    def extend(self, texts: Any, name: str, place: Place | None = None) -> None:
        """`place` names a row in a message, if "name[row]" would not do."""
        place = place or partial("{}[{}]".format, name)
        if self._preparer.is_native:
            column, first = self._preparer.column(texts, name), len(self)
            try:
                dropped_row = self._corpus.extend(column)
            except ValueError as error:
                raise ValueError(f"{place(len(self) - first)}: {error}") from None
        else:
            dropped_row = self._extend_in_python(as_rows(texts, name), place)
        if dropped_row >= 0:
            self._warn(place(dropped_row))

    def _extend_in_python(self, rows: tuple[Any, ...], place: Place) -> int:
        """One text at a time, because its tokens take far more room before they are stored."""
        numbers: dict[str, int] = {}
        dropped_row = -1
        for row, text in enumerate(rows):
            number = numbers.setdefault(text, len(self)) if type(text) is str else len(self)
            if number < len(self):
                self._corpus.repeat(number)
            elif self._store(text, place(row)) and dropped_row < 0:
                dropped_row = row
        return dropped_row

    def _store(self, text: Any, place: str) -> bool:
        """Return whether the text's letters were mostly dropped."""
        self._preparer.dropped_letters = False
        column = Column.from_objects((self._preparer.text(text, place, remember=False),), False)
        assert column is not None  # the text has been checked
        try:
            return self._corpus.extend(column) >= 0 or self._preparer.dropped_letters
        except ValueError as error:
            raise ValueError(f"{place}: {error}") from None

    def _warn(self, place: str) -> None:
        if not self._has_warned:
            warn_of_dropped_letters(place)
            self._has_warned = True

    def search(self, text: Any, threshold: float, limit: int) -> list[tuple[int, Any]]:
        """Return the number and score of the best matches, best first."""
        self._preparer.dropped_letters = False
        ready = self._preparer.text(text, "text", remember=False)
        # A sieve serves every higher threshold too, so a few of them serve all.
        step = min(int(threshold * _THRESHOLD_STEPS) / _THRESHOLD_STEPS, threshold)
        matches, dropped_letters = self._sieve(step).search(ready, threshold, limit)
        if dropped_letters or self._preparer.dropped_letters:
            self._warn("a text")
        return matches

    def match(
        self, texts: Any, threshold: float, workers: int, place: Place = "texts[{}]".format
    ) -> tuple[BestMatches, int]:
        """Find the best match of each of many other texts. Also returns how many are empty."""
        self._preparer.dropped_letters = False
        if self._preparer.is_native:
            column = self._preparer.column(texts, "texts")
        else:
            column = self._column_in_python(as_rows(texts, "texts"), place)
        verdicts = BestMatches(len(column))
        task = partial(self._sieve(threshold).match_rows, column, verdicts, place)
        chunks = run_chunks(task, len(column), workers, column.size * _NANOSECONDS_PER_TOKEN / 6)
        if dropped_rows := [row for _, row in chunks if row >= 0]:
            self._warn(place(dropped_rows[0]))
        elif self._preparer.dropped_letters:
            self._warn("a text")
        return verdicts, sum(n_empty for n_empty, _ in chunks)

    def _column_in_python(self, rows: tuple[Any, ...], place: Place) -> Column:
        """Unlike the preparer, this forgets the texts, of which there may be no end."""
        known: dict[object, Any] = {}
        keys = [text if type(text) is str else row for row, text in enumerate(rows)]
        for row, key in enumerate(keys):
            if key not in known:
                known[key] = self._preparer.text(rows[row], place(row), remember=False)
        column = Column.from_objects(tuple(known[key] for key in keys), False)
        assert column is not None  # every row has been checked
        return column

    def _sieve(self, threshold: float) -> ThresholdIndex:
        """A sieve of all the texts. It is out of the table while it changes, in case that fails."""
        sieve, n_tokens = self._sieves.pop(threshold, (None, 0))
        if sieve is None or self._corpus.n_tokens > 2 * n_tokens:
            del sieve
            sieve = ThresholdIndex(self._corpus, threshold, 0, len(self), True, _SPLIT_COUNT)
            n_tokens = self._corpus.n_tokens
        if sieve.stop < len(self):
            sieve.add(len(self))
        self._sieves[threshold] = sieve, n_tokens
        return sieve

    def sift(
        self,
        threshold: float,
        workers: int,
        verdicts: BestMatches,
        report: Callable[[int], None] | None = None,
    ) -> None:
        """Match each text in turn with the earlier ones that have no match.

        A text that comes with a match in `verdicts` keeps it, unless it finds a better one.
        `report` is called now and then with the number of finished texts.
        """
        corpus, count = self._corpus, len(self)
        keeps_copies = threshold >= 1
        kept = ThresholdIndex(corpus, threshold, 0, count, keeps_copies, _SPLIT_COUNT)
        size = max(_MIN_BLOCK_TEXTS, -(-count // _N_BLOCKS))
        for start in range(0, count, size):
            stop = min(start + size, count)
            if count_workers(workers) == 1 or start == 0:
                kept.sift(stop, verdicts)
            else:
                # The earlier blocks are settled, so threads can share the search among them.
                work = corpus.n_tokens * _NANOSECONDS_PER_TOKEN * (stop - start) / count
                run_chunks(partial(kept.match_stored, verdicts, start), stop - start, workers, work)
                block = ThresholdIndex(corpus, threshold, start, stop, keeps_copies, _SPLIT_COUNT)
                block.sift(stop, verdicts)
                kept.add(stop, verdicts)
            if report:
                report(stop)


def matches_of(verdicts: BestMatches) -> Iterator[tuple[int, float, float, float] | None]:
    """For each row, its match's number, precision, recall and F, if it has one."""
    numbers = memoryview(verdicts.matches).cast("q")
    values, count = memoryview(verdicts.scores).cast("d"), len(numbers)
    rows = zip(numbers, values[:count], values[count : 2 * count], values[2 * count :], strict=True)
    return (row if row[0] >= 0 else None for row in rows)

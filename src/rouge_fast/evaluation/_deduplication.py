"""Deduplicates the records of a file, and writes out those that are kept and dropped."""

import json
import pickle
import tempfile
from collections.abc import Iterator
from itertools import islice
from typing import IO

from rouge_fast._engine.search import BestMatches, Collection, matches_of
from rouge_fast._results import Score
from rouge_fast._scorer import Scorer
from rouge_fast._utils.errors import InputError
from rouge_fast._utils.progress import Silent
from rouge_fast.evaluation._text_records import Item, batches_of, placed_in
from rouge_fast.io._records import Records
from rouge_fast.io._writer import KeptFile

# An item and, unless it is kept, the position of its match, that match, and their score.
_Outcome = tuple[Item, tuple[int, Item, Score] | None]


class FileDeduplication:
    """One pass over an input. After `run`, the attributes hold the counts."""

    def __init__(
        self, scorer: Scorer, threshold: float, workers: int, progress: type[Silent] = Silent
    ) -> None:
        self._collection = Collection(scorer._engine)
        self._threshold = threshold
        self._workers = workers
        self._progress = progress
        self.count = self.n_kept = self.n_empty = 0

    def run(
        self,
        records: Records,
        against: Records | None,
        kept: KeptFile | None,
        dropped: IO[str] | None,
    ) -> None:
        outcomes = self._against(records, against, kept) if against else self._within(records, kept)
        for row, (item, match) in enumerate(outcomes):
            self.n_kept += match is None
            if match is None and kept:
                kept.write(row, item.spelling)
            elif match and dropped:
                _write_dropped(dropped, row, item, *match)
        if not self.count:
            raise InputError(f"{records.name} has no texts")

    def _within(self, records: Records, kept: KeptFile | None) -> Iterator[_Outcome]:
        """Keep the records on disk meanwhile, as the input may be a pipe or larger than memory."""
        with tempfile.TemporaryFile() as spool:
            n_batches = 0
            for items in self._read(records, kept, "Reading"):
                self._store(records, items)
                pickle.dump(list(map(tuple, items)), spool)
                n_batches += 1
            best, self.n_empty = BestMatches(self.count), self._collection.corpus.count_empty()
            with self._progress("Comparing", "texts") as progress:
                self._collection.find_duplicates(
                    self._threshold,
                    self._workers,
                    best,
                    lambda n: progress.update(n, n / self.count),
                )
            wanted = {match[0] for match in matches_of(best) if match}
            originals: dict[int, Item] = {}
            matches = enumerate(matches_of(best))
            spool.seek(0)
            for _ in range(n_batches):
                items = list(map(Item._make, pickle.load(spool)))
                for item, (position, match) in zip(items, islice(matches, len(items)), strict=True):
                    if position in wanted:
                        originals[position] = item._replace(spelling="")
                    yield item, match and (match[0], originals[match[0]], Score(*match[1:]))

    def _against(
        self, records: Records, others: Records, kept: KeptFile | None
    ) -> Iterator[_Outcome]:
        """Hold only the other texts in memory, so that the input may be of any size."""
        originals: list[Item] = []
        for items in batches_of(others):
            self._store(others, items)
            originals += items
        if not originals:
            raise InputError(f"{others.name} has no texts")
        for items in self._read(records, kept, "Comparing"):
            with placed_in(records, items):
                best, n_empty = self._collection.match(
                    [item.text for item in items], self._threshold, self._workers
                )
            self.n_empty += n_empty
            for item, match in zip(items, matches_of(best), strict=True):
                yield item, match and (match[0], originals[match[0]], Score(*match[1:]))

    def _read(self, records: Records, kept: KeptFile | None, stage: str) -> Iterator[list[Item]]:
        with self._progress(stage, "texts") as progress:
            for items in batches_of(records, kept):
                self.count += len(items)
                yield items
                progress.update(self.count, records.fraction_read())

    def _store(self, records: Records, items: list[Item]) -> None:
        with placed_in(records, items):
            self._collection.extend([item.text for item in items], "texts")


def _write_dropped(
    file: IO[str], position: int, item: Item, match_position: int, match: Item, score: Score
) -> None:
    row = {
        "item": position + 1,
        "id": item.id,
        "text": item.text,
        "match_item": match_position + 1,
        "match_id": match.id,
        "match_text": match.text,
        **score._asdict(),
    }
    file.write(json.dumps(row, ensure_ascii=False) + "\n")

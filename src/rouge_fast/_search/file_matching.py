"""Matches the records of files, and writes out the matches and the records that have none."""

import json
from collections import Counter, deque
from collections.abc import Container, Iterable, Sequence
from contextlib import ExitStack, closing
from typing import Any

from rouge_fast._core import BestMatches
from rouge_fast._scoring.results import Score
from rouge_fast._search.collection import Texts
from rouge_fast._search.files import Outputs, Source, describe
from rouge_fast._search.matching import Matching
from rouge_fast.io._table import Spool, Table
from rouge_fast.io._writer import KeptFile


class FileMatching:
    """One pass over an input. With `others`, only those stay in memory."""

    def __init__(
        self, matching: Matching, source: Source, others: Sequence[Source], outputs: Outputs
    ) -> None:
        self._matching, self._source, self._others = matching, source, others
        self._kept, self._log = outputs
        inputs = [each.records for each in (source, *others)]
        self._names_places = len(others) > 1 or any(
            len(each.paths) > 1 and each.plan.format != "folder" for each in inputs
        )
        self._originals: dict[int, dict[str, Any]] = {}  # what the log says of each match
        self.best: Counter[float] = Counter()  # how many records have each best score, or 0

    def run(self, workers: int) -> None:
        every = (texts for each in self._others for texts in each.batches())
        others = [texts._replace(table=self._outline(texts)) for texts in every]
        if self._log:
            self._describe_originals((t.table for t in others if t.table), range(1 << 62))
        with ExitStack() as stack:
            # Without others, the records wait on disk, as the input may be a pipe or very large.
            spool, waiting = Spool(stack), deque[Table]()

            def remembered(texts: Texts) -> Texts:
                (waiting.append if others else spool.add)(table := self._outline(texts, self._kept))
                return texts._replace(table=table)

            stage = "Comparing" if others else "Reading"
            batches = map(remembered, stack.enter_context(closing(self._source.batches(stage))))
            for best in self._matching.run(batches, others or None, workers):
                if self._log and not others:
                    self._describe_originals(spool, set(memoryview(best.matches).cast("q")))
                self._write(best, [waiting.popleft()] if others else spool)

    def _outline(self, texts: Texts, kept: KeptFile | None = None) -> Table:
        """Return only what the outputs need of some records."""
        table: Table = texts.table
        outline = Table(table.numbers, table.source, start=texts.first, n_bytes=table.n_bytes)
        if self._log:
            outline = outline._replace(ids=table.ids, texts=[texts.joined()])
        return outline._replace(spellings=kept.spell(table)) if kept else outline

    def _describe_originals(self, tables: Iterable[Table], wanted: Container[int]) -> None:
        first = 0
        for table in tables:
            for row in (row for row in range(table.size) if first + row in wanted):
                fields = self._describe(table, row, first)
                self._originals[first + row] = {f"match_{key}": v for key, v in fields.items()}
            first += table.size

    def _describe(self, table: Table, row: int, first: int) -> dict[str, Any]:
        place = table.where(row) if self._names_places else {}
        fields = describe(table, row, first) | {"text": table.texts[0][row]}
        return fields | {key: place[key] for key in ("path", "line") if place}

    def _write(self, best: BestMatches, tables: Iterable[Table]) -> None:
        limit, numbers = self._matching.limit, memoryview(best.matches).cast("q")
        values, count, start = memoryview(best.scores).cast("d"), len(numbers), 0
        scores = Score(*(values[i * count : (i + 1) * count] for i in range(3)))  # type: ignore[arg-type]
        self.best.update(getattr(scores, self._matching.measure)[::limit])
        for table in tables:
            stop = start + table.size * limit
            matched = (place for place in range(start, stop) if numbers[place] >= 0)
            places = list(matched) if self._log or self._kept else []
            if self._kept:
                self._kept.write(table.spellings or (), {place - start for place in places})
            for place in places if self._log else ():
                line = self._describe(table, (place - start) // limit, table.start)
                line |= self._originals[numbers[place]]
                line |= {name: getattr(scores, name)[place] for name in Score._fields}
                print(json.dumps(line, ensure_ascii=False), file=self._log)
            start = stop

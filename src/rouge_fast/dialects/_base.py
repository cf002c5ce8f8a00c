"""What the commands need from any way of scoring, and the library's own way."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import rouge_fast
from rouge_fast._engine import Column
from rouge_fast.io._sources import Lines

PARTS = ("precision", "recall", "fmeasure")

Key = tuple[str, str]  # a metric and one of PARTS
Columns = Mapping[Key, "memoryview[Any]"]  # a float for each item
References = Sequence[str | list[str]]


class Scored(NamedTuple):
    columns: Columns
    # Another scorer may report something other than the plain mean and our interval.
    figures: Mapping[Key, float] | None = None
    intervals: Mapping[Key, tuple[float, float]] | None = None


class Rules(Protocol):
    signature: str
    streams: bool  # if not, `score` must be given all the items at once

    def score(self, predictions: Sequence[str], references: References) -> Scored: ...


class ScorerRules:
    streams = True

    def __init__(self, scorer: rouge_fast.Scorer, workers: int) -> None:
        self._scorer = scorer
        self._workers = workers
        self.signature = scorer.signature

    def score(self, predictions: Sequence[str], references: References) -> Scored:
        scores = self._scorer.score_batch(
            predictions=as_batch(predictions),
            references=as_batch(references),
            workers=self._workers,
        )
        return Scored(
            {
                (metric, part): column.cast("d")
                for metric in scores.metrics
                for part, column in zip(PARTS, scores._columns(metric), strict=True)
            }
        )


def by_metric(values: Mapping[Key, object]) -> dict[str, dict[str, object]]:
    """As JSON nests them. A part that a scorer does not compute is None."""
    return {metric: {part: values.get((metric, part)) for part in PARTS} for metric, _ in values}


def as_batch(texts: References) -> Any:
    """What `score_batch` reads fastest."""
    return Column.from_lines(texts.data) if isinstance(texts, Lines) else texts

"""Scores an input chunk by chunk, and keeps only what the result needs."""

from array import array
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

from rouge_fast._results import Score, Scores, Totals
from rouge_fast._scorer import Scorer
from rouge_fast._utils.errors import InputError, collected_warnings, warn
from rouge_fast._utils.progress import Silent
from rouge_fast.dialects._base import (
    BatchScorer,
    Dialect,
    Key,
    Scored,
    as_batch,
    columns_of,
    score_items,
    without_nan,
)
from rouge_fast.evaluation._input_checks import InputChecks
from rouge_fast.io._pairs import Chunk, PairReader, joined


class SystemScores:
    """One system's exact sums, and each item's scores for the measures in `keep`."""

    def __init__(self, keep: Collection[str] = ()) -> None:
        self._keep = keep
        self._totals = Totals()
        self.items: dict[Key, array[float]] = {}
        self.lengths = array("d")  # Each prediction's token count, if that was asked for.
        # A dialect may report other figures than the plain mean and our interval.
        self.own_corpus: dict[str, Score] | None = None
        self.own_intervals: Mapping[Key, tuple[float, float]] | None = None

    def add(self, scored: Scored) -> None:
        scores, self.own_corpus, self.own_intervals = scored
        self._totals.add(scores)
        for key, values in columns_of(scores).items():
            if key[1] in self._keep:
                self.items.setdefault(key, array("d")).frombytes(values.cast("B"))

    @property
    def count(self) -> int:
        return self._totals.count

    def means(self) -> dict[str, Score]:
        return without_nan(self._totals.mean())

    def corpus(self) -> dict[str, Score]:
        """Return what the scorer's `score_corpus` gives for all the items."""
        return self.own_corpus or self.means()


class Evaluation:
    """Scores several systems on the same items. With `lengths`, it also counts their tokens."""

    def __init__(
        self,
        scorer: BatchScorer,
        names: Sequence[str],
        *,
        workers: int = 1,
        keep: Collection[str] = (),
        lengths: bool = False,
    ) -> None:
        self.scorer = scorer
        self.names = names
        self.signature = scorer.signature
        self.systems = [SystemScores(keep) for _ in names]
        self.reference_lengths = array("d")  # Each item's mean over its references.
        self._workers = workers
        self._counts_lengths = lengths
        self._warned: set[str] = set()

    @property
    def count(self) -> int:
        return self.systems[0].count

    def read(
        self,
        reader: PairReader,
        on_chunk: Callable[[Chunk, list[Scores]], None] | None = None,
        progress: type[Silent] = Silent,
    ) -> None:
        """Score all the items. `on_chunk` is given each chunk with each system's scores."""
        self.signature += reader.signature
        checks = InputChecks(self.names)
        with progress("Scoring") as stage:
            streams = average_of(self.scorer) == "mean"
            chunks: Iterable[Chunk] = reader if streams else [joined(reader)]
            for chunk in chunks:
                scores = self.add(chunk.predictions, chunk.references, chunk.locate)
                checks.add(chunk)
                if on_chunk:
                    on_chunk(chunk, scores)
                stage.update(self.count, reader.fraction_read())
        checks.warn()

    def add(
        self, predictions: Sequence[Any], references: Any, locate: Callable[[Any, int], Any]
    ) -> list[Scores]:
        """Score each system's predictions. `locate` adds the place to an error or a warning."""
        scorer, is_first = self.scorer, not self.count
        if self._counts_lengths and isinstance(scorer, Scorer):
            scorer = scorer._with_segment_cache()
        results = []
        for number, (system, texts) in enumerate(zip(self.systems, predictions, strict=True)):
            try:
                with collected_warnings() as warnings:
                    scored = score_items(scorer, texts, references, self._workers)
            except InputError as error:
                raise locate(error, number) from None
            for warning in warnings:
                # The sentence warning judges a sample, so a later chunk may give it by chance.
                if warning.problem not in self._warned and (
                    is_first or warning.option != "sentences"
                ):
                    self._warned.add(warning.problem)
                    warn(locate(warning, number))
            system.add(scored)
            results.append(scored.items)
        if self._counts_lengths:
            count_tokens = similar_scorer(scorer)._token_counts
            self.reference_lengths.extend(count_tokens(as_batch(references)))
            for system, texts in zip(self.systems, predictions, strict=True):
                system.lengths.extend(count_tokens(as_batch(texts)))
        return results


def average_of(scorer: BatchScorer) -> str:
    return scorer.average if isinstance(scorer, Dialect) else "mean"


def similar_scorer(scorer: BatchScorer) -> Scorer:
    """Return the `Scorer` that counts tokens and marks matches for this scorer."""
    if isinstance(scorer, Dialect):
        return scorer.similar_scorer(scorer.metrics)
    return scorer if isinstance(scorer, Scorer) else Scorer()


def as_json(scores: Mapping[str, Score]) -> dict[str, dict[str, float]]:
    return {metric: score._asdict() for metric, score in scores.items()}

"""Scores, and bootstrap intervals for their mean."""

import abc
import collections
import math
from collections.abc import Mapping
from typing import Any, NamedTuple


class Score(NamedTuple):
    """Precision, recall and F."""

    precision: float
    recall: float
    fmeasure: float


class AggregateScore(NamedTuple):
    """The bounds of a confidence interval, and its median, each of the class of the scores."""

    low: Any
    mid: Any
    high: Any


class BaseScorer(metaclass=abc.ABCMeta):
    """What `io` needs of a scorer."""

    @abc.abstractmethod
    def score(self, target: str, prediction: str) -> dict[str, Score]:
        """Score a prediction against its target, by score type."""


class BootstrapAggregator:
    """Confidence intervals for mean scores, drawn from NumPy's global generator.

    Parameters
    ----------
    confidence_interval
        The share of the resampled means that lies between `low` and `high`.
    n_samples
        The number of resamples.

    Examples
    --------
    >>> aggregator = BootstrapAggregator()
    >>> aggregator.add_scores({"rouge1": Score(0.0, 0.0, 0.0)})
    >>> aggregator.add_scores({"rouge1": Score(1.0, 1.0, 1.0)})
    >>> float(aggregator.aggregate()["rouge1"].mid.fmeasure)
    0.5
    """

    def __init__(self, confidence_interval: float = 0.95, n_samples: int = 1000) -> None:
        if confidence_interval < 0 or confidence_interval > 1:
            raise ValueError("confidence_interval must be in range [0, 1]")
        if n_samples <= 0:
            raise ValueError("n_samples must be positive")
        self._n_samples = n_samples
        self._confidence_interval = confidence_interval
        self._scores: dict[str, list[Any]] = collections.defaultdict(list)

    def add_scores(self, scores: Mapping[str, Any]) -> None:
        """Add one example's scores: named tuples of numbers, by score type."""
        rows = self._scores
        for score_type, score in scores.items():
            rows[score_type].append(score)

    def aggregate(self) -> dict[str, AggregateScore]:
        """The interval for each score type, in the order they were first added."""
        from numpy import float64

        ordinary = (
            type(self)._bootstrap_resample is _own_bootstrap_resample
            and type(self._n_samples) is int
            and 0 <= self._confidence_interval <= 1
        )
        result = {}
        for score_type, rows in self._scores.items():
            score_class = rows[0].__class__
            if len(rows) == 1 and ordinary and _is_finite(rows[0]):
                # Every resample is that row, and NumPy draws nothing to choose among one.
                # Its sums start at zero, which takes the sign from -0.0.
                only = score_class(*[float64(value + 0.0) for value in rows[0]])
                result[score_type] = AggregateScore(only, only, only)
            else:
                from rouge_fast._engine.compat import legacy_bootstrap

                bounds = self._bootstrap_resample(legacy_bootstrap.stack(rows))
                result[score_type] = AggregateScore(*(score_class(*bounds[i]) for i in range(3)))
        return result

    def _bootstrap_resample(self, matrix: Any) -> Any:
        from numpy.random.mtrand import get_bit_generator

        from rouge_fast._engine.compat import legacy_bootstrap

        return legacy_bootstrap.percentiles(
            matrix, self._n_samples, self._confidence_interval, get_bit_generator()
        )


_own_bootstrap_resample = BootstrapAggregator._bootstrap_resample


def _is_finite(row: Any) -> bool:
    try:
        return math.isfinite(math.fsum(row))
    except (TypeError, ValueError, OverflowError):
        return False


def fmeasure(precision: float, recall: float) -> float:
    """The harmonic mean of precision and recall."""
    total = precision + recall
    return 2 * precision * recall / total if total > 0 else 0.0

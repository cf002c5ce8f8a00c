"""Scores, and bootstrap intervals for their mean."""

from __future__ import annotations

import abc
import collections
import math
from collections.abc import Mapping

TYPE_CHECKING = False  # Importing `typing` would delay the first score.
if TYPE_CHECKING:
    from typing import Any


class Score(collections.namedtuple("Score", "precision recall fmeasure")):
    """The result for one score type.

    Parameters
    ----------
    precision, recall, fmeasure
        Each is from 0 to 1.

    Examples
    --------
    >>> Score(1.0, 0.6, 0.75).recall
    0.6
    """

    __slots__ = ()
    precision: float
    recall: float
    fmeasure: float


class AggregateScore(collections.namedtuple("AggregateScore", "low mid high")):
    """A confidence interval for a mean score.

    Parameters
    ----------
    low, mid, high
        The lower bound, the median and the upper bound. Each has the class of the scores.

    Examples
    --------
    >>> score = Score(1.0, 0.6, 0.75)
    >>> AggregateScore(score, score, score).mid.recall
    0.6
    """

    __slots__ = ()


class BaseScorer(metaclass=abc.ABCMeta):
    """The base class of scorers. The module `io` needs only its one method.

    Examples
    --------
    >>> class Exact(BaseScorer):
    ...     def score(self, target, prediction):
    ...         return {"exact": Score(*[float(target == prediction)] * 3)}
    >>> Exact().score("a", "a")["exact"].fmeasure
    1.0
    """

    @abc.abstractmethod
    def score(self, target: str, prediction: str) -> dict[str, Score]:
        """Score `prediction` against `target`, and return a `Score` for each score type."""


class BootstrapAggregator:
    """Computes confidence intervals for mean scores. It uses NumPy's global generator.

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
        """Add the scores of one example.

        Parameters
        ----------
        scores
            A named tuple of numbers for each score type.

        Examples
        --------
        >>> BootstrapAggregator().add_scores({"rouge1": Score(1.0, 0.6, 0.75)})
        """
        rows = self._scores
        for score_type, score in scores.items():
            rows[score_type].append(score)

    def aggregate(self) -> dict[str, AggregateScore]:
        """Resample the scores that were added.

        Returns
        -------
        dict
            An `AggregateScore` for each score type, in the order in which they were first
            added.

        Examples
        --------
        >>> aggregator = BootstrapAggregator()
        >>> aggregator.add_scores({"rouge1": Score(1.0, 0.6, 0.75)})
        >>> float(aggregator.aggregate()["rouge1"].low.recall)
        0.6
        """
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
                # With one row, every resample is that row and NumPy draws no random number.
                # NumPy's sums start at zero, which turns -0.0 into 0.0.
                only = score_class(*[float64(value + 0.0) for value in rows[0]])
                result[score_type] = AggregateScore(only, only, only)
            else:
                from rouge_fast.compat.rouge_score import _bootstrap

                bounds = self._bootstrap_resample(_bootstrap.stack(rows))
                result[score_type] = AggregateScore(*(score_class(*bounds[i]) for i in range(3)))
        return result

    def _bootstrap_resample(self, matrix: Any) -> Any:
        from numpy.random.mtrand import get_bit_generator

        from rouge_fast.compat.rouge_score import _bootstrap

        settings = self._n_samples, self._confidence_interval
        return _bootstrap.percentiles(matrix, *settings, get_bit_generator())


_own_bootstrap_resample = BootstrapAggregator._bootstrap_resample


def _is_finite(row: Any) -> bool:
    try:
        return math.isfinite(math.fsum(row))
    except (TypeError, ValueError, OverflowError):
        return False


def fmeasure(precision: float, recall: float) -> float:
    """Compute the F-measure.

    Parameters
    ----------
    precision, recall
        Each is from 0 to 1.

    Returns
    -------
    float
        Their harmonic mean, or 0.0 if both are 0.

    Examples
    --------
    >>> fmeasure(0.5, 0.5)
    0.5
    """
    total = precision + recall
    return 2 * precision * recall / total if total > 0 else 0.0

"""The result types of scoring."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

from rouge_fast._core import exact_sum
from rouge_fast._utils.errors import InputError, unknown_name

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Array = NDArray[np.float64]


class Score(NamedTuple):
    """One metric's result, with each part from 0 to 1.

    Parameters
    ----------
    precision
        The share of the prediction that matches the reference.
    recall
        The share of the reference that the prediction matches.
    fmeasure
        Their harmonic mean, weighted by the scorer's `beta`.

    Examples
    --------
    >>> precision, recall, fmeasure = Score(1.0, 0.6, 0.75)
    >>> recall
    0.6
    """

    precision: float
    recall: float
    fmeasure: float


# Pickles name the public place of a class, so that private modules are free to move.
Score.__module__ = "rouge_fast"


class ScoreArrays(NamedTuple):
    """One metric's results for many pairs, as read-only float64 arrays.

    Parameters
    ----------
    precision, recall, fmeasure
        Each array has a value for each pair. `Score` says what they mean.

    Examples
    --------
    >>> from rouge_fast import Scorer
    >>> Scorer().score_batch(predictions=["a"], references=["a b"])["rouge1"].recall
    array([0.5])
    """

    precision: Array
    recall: Array
    fmeasure: Array


ScoreArrays.__module__ = "rouge_fast"


class Scores:
    """The results of `Scorer.score_batch` or `Scorer.score_matrix`.

    Index it by a metric's name to get `ScoreArrays`. Its length is the number of predictions.
    Scorers make these objects; the constructor is not public.

    Examples
    --------
    >>> from rouge_fast import Scorer
    >>> scores = Scorer(["rouge1"]).score_batch(predictions=["a b", "c"], references=["a b", "d"])
    >>> scores["rouge1"].fmeasure
    array([1., 0.])
    >>> scores.mean()
    {'rouge1': Score(precision=0.5, recall=0.5, fmeasure=0.5)}
    """

    __module__ = "rouge_fast"
    __slots__ = ("_data", "_metrics", "_shape", "_signature")

    def __init__(
        self, metrics: tuple[str, ...], shape: tuple[int, ...], data: bytes, signature: str, /
    ) -> None:
        # For each metric in turn, `data` has its precisions, its recalls and its F-measures.
        self._metrics = metrics
        self._shape = shape
        self._data = data
        self._signature = signature

    @property
    def metrics(self) -> tuple[str, ...]:
        """The names of the metrics, in order."""
        return self._metrics

    @property
    def signature(self) -> str:
        """The signature of the scorer that made these."""
        return self._signature

    def mean(self) -> dict[str, Score]:
        """Return each metric's plain mean.

        Returns
        -------
        dict of str to Score
            Each part equals ``math.fsum(values) / len(values)``.

        Examples
        --------
        >>> from rouge_fast import Scorer
        >>> scores = Scorer(["rouge1"]).score_batch(predictions=["a b"], references=["a c"])
        >>> scores.mean()
        {'rouge1': Score(precision=0.5, recall=0.5, fmeasure=0.5)}
        """
        totals = Totals()
        totals.add(self)
        return totals.mean()

    def summary(self, measure: str = "fmeasure", *, prefix: str = "") -> dict[str, float]:
        """Return each metric's mean as a plain float, which trainers and loggers need.

        Parameters
        ----------
        measure
            ``"fmeasure"``, ``"precision"`` or ``"recall"``.
        prefix
            A text to put before each name, such as ``"val/"``.

        Returns
        -------
        dict of str to float
            One part of each of `mean`'s scores, from 0 to 1.

        Examples
        --------
        >>> from rouge_fast import Scorer
        >>> scores = Scorer(["rouge1", "rouge2"]).score_batch(predictions=["a b"], references=["a"])
        >>> scores.summary("precision", prefix="val/")
        {'val/rouge1': 0.5, 'val/rouge2': 0.0}
        """
        if measure not in Score._fields:
            raise unknown_name("measure", measure, Score._fields)
        return {prefix + name: getattr(mean, measure) for name, mean in self.mean().items()}

    @staticmethod
    def concat(parts: Iterable[Scores]) -> Scores:
        """Join the results of several batches, as if they had been one batch.

        Parameters
        ----------
        parts
            One or more results with the same signature. Matrices need equally many columns.

        Returns
        -------
        Scores
            The rows of all parts, in order.

        Examples
        --------
        >>> from rouge_fast import Scorer
        >>> scorer = Scorer(["rouge1"])
        >>> batches = [scorer.score_batch(predictions=[x], references=["a"]) for x in "ab"]
        >>> Scores.concat(batches)["rouge1"].fmeasure
        array([1., 0.])
        """
        if isinstance(parts, Scores):
            raise TypeError("parts must be a list of Scores, as in Scores.concat([a, b])")
        parts = list(parts)
        if not parts:
            raise InputError("there are no scores to join; give at least one result")
        first = parts[0]
        for i, part in enumerate(parts):
            if not isinstance(part, Scores):
                raise TypeError(f"parts[{i}] is {type(part).__name__}, not Scores")
            if (part._signature, part._metrics) != (first._signature, first._metrics):
                problem = f"its signature is {part._signature}, but the first is {first._signature}"
                raise InputError(f"{problem}; use one scorer for all parts", place=f"parts[{i}]")
            if part._shape[1:] != first._shape[1:]:
                problem = f"its shape is {part._shape}, but the first is {first._shape}"
                raise InputError(f"{problem}; only the rows may differ", place=f"parts[{i}]")
        data = b"".join(
            piece
            for metric in first._metrics
            for pieces in zip(*(part._columns(metric) for part in parts), strict=True)
            for piece in pieces
        )
        shape = (sum(map(len, parts)), *first._shape[1:])
        return Scores(first._metrics, shape, data, first._signature)

    def to_dict(self) -> dict[str, Array]:
        """Return the arrays as the columns of a table.

        Returns
        -------
        dict of str to array
            Each name is a metric and a measure.

        Examples
        --------
        >>> from rouge_fast import Scorer
        >>> scores = Scorer(["rouge1"]).score_batch(predictions=["a b"], references=["a c"])
        >>> list(scores.to_dict())
        ['rouge1_precision', 'rouge1_recall', 'rouge1_fmeasure']
        """
        return {
            f"{metric}_{field}": values
            for metric in self._metrics
            for field, values in zip(Score._fields, self[metric], strict=True)
        }

    def keys(self) -> tuple[str, ...]:
        """Return the names of the metrics, as a dict would.

        Returns
        -------
        tuple of str
            The same as `metrics`.

        Examples
        --------
        >>> from rouge_fast import Scorer
        >>> scores = Scorer(["rouge1"]).score_batch(predictions=["a b"], references=["a c"])
        >>> scores.keys()
        ('rouge1',)
        """
        return self._metrics

    def values(self) -> list[ScoreArrays]:
        """Return each metric's arrays.

        Returns
        -------
        list of ScoreArrays
            They are in the order of `metrics`.

        Examples
        --------
        >>> from rouge_fast import Scorer
        >>> scores = Scorer(["rouge1"]).score_batch(predictions=["a b"], references=["a c"])
        >>> scores.values()[0].recall
        array([0.5])
        """
        return [self[metric] for metric in self._metrics]

    def items(self) -> list[tuple[str, ScoreArrays]]:
        """Return each metric's name with its arrays.

        Returns
        -------
        list of (str, ScoreArrays)
            They are in the order of `metrics`.

        Examples
        --------
        >>> from rouge_fast import Scorer
        >>> scores = Scorer(["rouge1"]).score_batch(predictions=["a b"], references=["a c"])
        >>> {metric: arrays.recall for metric, arrays in scores.items()}
        {'rouge1': array([0.5])}
        """
        return [(metric, self[metric]) for metric in self._metrics]

    def _columns(self, metric: str) -> list[memoryview]:
        """Return the precisions, recalls and F-measures as raw bytes, without NumPy."""
        if metric not in self._metrics:
            raise KeyError(f"no metric {metric!r} here; choose from {', '.join(self._metrics)}")
        size = len(self._data) // (3 * len(self._metrics))
        first = 3 * self._metrics.index(metric)
        return [memoryview(self._data)[i * size : (i + 1) * size] for i in range(first, first + 3)]

    def __getitem__(self, metric: str) -> ScoreArrays:
        import numpy as np

        return ScoreArrays(*(np.frombuffer(c).reshape(self._shape) for c in self._columns(metric)))

    def __iter__(self) -> Iterator[str]:
        return iter(self._metrics)

    def __len__(self) -> int:
        return self._shape[0]

    def __array__(self, *args: object, **kwargs: object) -> NoReturn:
        # Without this, NumPy and pandas would make a table of the metrics' names.
        raise TypeError(
            "Scores is not one array; use pd.DataFrame(scores.to_dict()) for a table, "
            f"or scores[{self._metrics[0]!r}].fmeasure for one column"
        )

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Scores):
            return NotImplemented
        return self.__reduce__() == other.__reduce__()

    def __reduce__(self) -> tuple[Any, ...]:
        return Scores, (self._metrics, self._shape, self._data, self._signature)

    def __repr__(self) -> str:
        count = " x ".join(f"{n:,}" for n in self._shape)
        if not self._data:
            return f"<Scores of {count} pairs>"
        means = ", ".join(f"{name} {mean.fmeasure:.4f}" for name, mean in self.mean().items())
        return f"<Scores of {count} pairs, mean F: {means}>"

    def _repr_html_(self) -> str | None:
        from html import escape

        if not self._data:
            return None
        rows = ["<th></th><th>precision</th><th>recall</th><th>F</th>"]
        for metric, mean in self.mean().items():
            cells = (f"<td>{'-' if math.isnan(x) else f'{x:.4f}'}</td>" for x in mean)
            rows.append(f"<th>{escape(metric)}</th>{''.join(cells)}")
        count = " × ".join(f"{n:,}" for n in self._shape)
        caption = f"<caption>Means of {count} pairs</caption>"
        return f"<table>{caption}<tr>{'</tr><tr>'.join(rows)}</tr></table>"


class Totals:
    """Exact sums of batches, so that a mean does not depend on how the rows were split.

    A dialect that has no precision or recall fills that column with NaN. Its mean is NaN too.
    """

    def __init__(self) -> None:
        self.count = 0
        # The unit is the smallest double, 2 ** -1074. None stands for a column of NaN.
        self._sums: dict[str, list[int | None]] = {}

    def add(self, scores: Scores) -> None:
        for metric in scores.metrics:
            columns = (column.cast("d") for column in scores._columns(metric))
            self._add(metric, [None if c and math.isnan(c[0]) else exact_sum(c) for c in columns])
        self.count += len(scores._data) // (24 * len(scores.metrics))

    def merge(self, other: Totals) -> None:
        for metric, sums in other._sums.items():
            self._add(metric, sums)
        self.count += other.count

    def _add(self, metric: str, sums: list[int | None]) -> None:
        pairs = zip(self._sums.get(metric, [0, 0, 0]), sums, strict=True)
        self._sums[metric] = [None if a is None or b is None else a + b for a, b in pairs]

    def mean(self) -> dict[str, Score]:
        if not self.count:
            raise InputError("there are no scores to take the mean of")
        return {
            metric: Score(*(math.nan if x is None else x / (1 << 1074) / self.count for x in sums))
            for metric, sums in self._sums.items()
        }

"""What a run gives for one system."""

from __future__ import annotations

from array import array
from collections.abc import Iterator, Mapping
from typing import NamedTuple


class Estimate(NamedTuple):
    """The mean of the bootstrap samples and the confidence interval, as the script prints them."""

    average: float
    low: float
    high: float


class Scores(NamedTuple):
    """Each evaluation's scores, in input order, rounded to five decimals."""

    precision: array[float]
    recall: array[float]
    fmeasure: array[float]


class Counts(NamedTuple):
    """Each evaluation's sizes and hits, in input order."""

    model: array[float]
    peer: array[float]
    hits: array[float]


class Metric(NamedTuple):
    """One block of the script's output.

    Attributes
    ----------
    precision, recall, fmeasure : Estimate or None
        None with `-t 2`, which only counts.
    evaluations : Scores or Counts
        What `-d` prints: `Counts` with `-t 1` and `-t 2`.
    """

    precision: Estimate | None
    recall: Estimate | None
    fmeasure: Estimate | None
    evaluations: Scores | Counts


class Result(Mapping[str, Metric]):
    """The metrics by the script's labels, such as "ROUGE-1", "ROUGE-W-1.2" or "ROUGE-SU4"."""

    def __init__(self, metrics: dict[str, Metric], report: str) -> None:
        self._metrics = metrics
        self._report = report

    @property
    def report(self) -> str:
        """The script's standard output."""
        return self._report

    def __getitem__(self, label: str) -> Metric:
        if label not in self._metrics:
            raise KeyError(f"{label!r} is not among {list(self._metrics)}")
        return self._metrics[label]

    def __iter__(self) -> Iterator[str]:
        return iter(self._metrics)

    def __len__(self) -> int:
        return len(self._metrics)

    def __repr__(self) -> str:
        return f"<Result of {', '.join(self._metrics)}>"

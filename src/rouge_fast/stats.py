"""Confidence intervals for a mean score, and tests of whether two systems differ.

Every result depends only on its arguments: no global random state is read or changed.
"""

import math
import numbers
from collections.abc import Iterable, Mapping, Set
from typing import Literal, NamedTuple

import numpy as np

from rouge_fast._scoring.resampling import Floats, bootstrap_bounds, resampled_sums
from rouge_fast._scoring.results import Score, ScoreArrays, Scores
from rouge_fast._utils.arguments import as_count
from rouge_fast._utils.errors import InputError, spell_option

__all__ = ["Interval", "PairedTest", "confidence_interval", "holm", "paired_test"]

# Two sums count as equal if they differ by less than this share of the size of their terms.
_ROUNDING = 2.0**-48
_FEWEST_FOR_BOOTSTRAP = 50


class Interval(NamedTuple):
    """A mean and its confidence interval.

    Parameters
    ----------
    low, mean, high : float
        The lower bound, the plain mean and the upper bound.

    Examples
    --------
    >>> confidence_interval([0.5, 0.5])
    Interval(low=0.5, mean=0.5, high=0.5)
    """

    low: float
    mean: float
    high: float


class PairedTest(NamedTuple):
    """The result of `paired_test`.

    Parameters
    ----------
    difference : float
        The mean of ``a - b``.
    p_value : float
        The two-sided p-value of that difference.

    Examples
    --------
    >>> paired_test([0.5, 0.25], [0.5, 0.25])
    PairedTest(difference=0.0, p_value=1.0)
    """

    difference: float
    p_value: float


def confidence_interval(
    values: Iterable[float], *, confidence: float = 0.95, n_resamples: int = 1000, seed: int = 0
) -> Interval:
    """Return the mean of some scores, with an expanded percentile bootstrap interval.

    Parameters
    ----------
    values : iterable of float
        One score for each item, such as ``scores["rouge1"].fmeasure``. There must be two or more.
    confidence : float
        Between 0 and 1.
    n_resamples : int
        How often the items are drawn again, with replacement.
    seed : int
        The same seed gives the same interval on every machine.

    Returns
    -------
    Interval
        ``mean`` is the plain mean of the values, not an estimate from the resamples.

    Examples
    --------
    >>> from rouge_fast import stats
    >>> stats.confidence_interval([0.25, 0.5, 0.5, 0.75] * 16)
    Interval(low=0.453125, mean=0.5, high=0.54296875)
    """
    column = _column(values, "values")
    if not (isinstance(confidence, numbers.Real) and 0 < confidence < 1):
        raise InputError(f"confidence must be between 0 and 1, such as 0.95; got {confidence!r}")
    n_resamples, seed = _resampling(n_resamples, seed)
    if len(column) < 2:
        raise InputError("one score has no interval; give those of two items or more")
    [(low, high)] = bootstrap_bounds(column[np.newaxis], float(confidence), n_resamples, seed)
    mean = math.fsum(column.data) / len(column)
    return Interval(mean, mean, mean) if column.min() == column.max() else Interval(low, mean, high)


def paired_test(
    a: Iterable[float],
    b: Iterable[float],
    *,
    method: Literal["permutation", "bootstrap"] = "permutation",
    n_resamples: int = 10_000,
    seed: int = 0,
) -> PairedTest:
    """Test whether two systems' mean scores on the same items differ by more than chance.

    Parameters
    ----------
    a, b : iterable of float
        Each system's score for each item, in the same order.
    method : {"permutation", "bootstrap"}
        ``"permutation"`` swaps each item's two scores at random, and is valid for any
        number of items. ``"bootstrap"`` draws the items again, and needs 50 or more.
    n_resamples : int
        The smallest p-value that can come out is ``1 / (n_resamples + 1)``.
    seed : int
        The same seed gives the same p-value on every machine.

    Returns
    -------
    PairedTest
        ``p_value`` is ``(k + 1) / (n_resamples + 1)``, where ``k`` resamples were at least as
        extreme as the data, in either direction. Ties count, so identical systems give 1.

    Examples
    --------
    >>> from rouge_fast import stats
    >>> test = stats.paired_test([0.5, 0.75, 0.25, 1.0] * 4, [0.25, 0.5, 0.5, 0.5] * 4)
    >>> test.difference, round(test.p_value, 2)
    (0.1875, 0.04)
    """
    first, second = _column(a, "a"), _column(b, "b")
    if len(first) != len(second):
        raise InputError(
            f"a has {len(first)} scores but b has {len(second)}; "
            "a paired test needs both systems' scores on the same items"
        )
    if method not in ("permutation", "bootstrap"):
        raise InputError(f"unknown method {method!r}; choose 'permutation' or 'bootstrap'")
    n_resamples, seed = _resampling(n_resamples, seed)
    if method == "bootstrap" and len(first) < _FEWEST_FOR_BOOTSTRAP:
        raise InputError(
            f"the bootstrap test needs {_FEWEST_FOR_BOOTSTRAP} items, as its p-values are too small"
            f" for {len(first)}; use {spell_option('method', 'permutation')}",
            option="method",
        )

    differences = first - second
    observed = math.fsum(differences.data)
    sums = resampled_sums(differences[np.newaxis], n_resamples, seed, flips=method == "permutation")
    deviations = (each - observed * (method == "bootstrap") for each in sums)
    # 0.3 - 0.2 and 0.1 - 0.0 are the same difference, though not the same float.
    rounding = _ROUNDING * float(np.sum(np.abs(first) + np.abs(second), where=differences != 0))
    extreme = sum(int(np.count_nonzero(np.abs(d) >= abs(observed) - rounding)) for d in deviations)
    return PairedTest(observed / len(differences), (extreme + 1) / (n_resamples + 1))


def holm(p_values: Iterable[float]) -> list[float]:
    """Adjust the p-values of several tests by Holm's method (1979).

    If every test with an adjusted value of at most 0.05 is called significant, the chance of even
    one false alarm among them is at most 0.05.

    Parameters
    ----------
    p_values : iterable of float
        One for each test that was made.

    Returns
    -------
    list of float
        The adjusted values, in the same order.

    Examples
    --------
    >>> from rouge_fast import stats
    >>> stats.holm([0.04, 0.01, 0.3])
    [0.08, 0.03, 0.3]
    """
    values = _column(p_values, "p_values", may_be_empty=True).tolist()
    for i, value in enumerate(values):
        if not 0 <= value <= 1:
            raise InputError(f"p_values[{i}] is {value}, but a p-value is from 0 to 1")
    adjusted = [0.0] * len(values)
    highest = 0.0
    for rank, i in enumerate(sorted(range(len(values)), key=values.__getitem__)):
        adjusted[i] = highest = min(1.0, max(highest, (len(values) - rank) * values[i]))
    return adjusted


def _column(values: Iterable[float], name: str, *, may_be_empty: bool = False) -> Floats:
    wanted = f"{name} must be one number for each item, such as scores['rouge1'].fmeasure"
    # These are iterable, but a set has no order, a mapping gives keys, and a score three parts.
    unfit = (str, bytes, Mapping, Set, Score, ScoreArrays, Scores)
    if isinstance(values, unfit) or not isinstance(values, Iterable):
        raise TypeError(f"{wanted}; got {type(values).__name__}")
    if np.ma.is_masked(values):
        raise InputError(f"{name} has masked values; drop those items")
    items = values if hasattr(values, "__array__") else list(values)
    try:
        array = np.asarray(items)
    except ValueError:
        raise InputError(f"{wanted}; got lists of unequal lengths") from None
    if array.ndim != 1:
        raise InputError(f"{wanted}; got an array of shape {array.shape}")
    if array.dtype.kind not in "biuf":
        for i, item in enumerate(items):
            if not isinstance(item, numbers.Real):
                raise TypeError(f"{name}[{i}] is {item!r}, not a number; drop or correct that item")
    column = np.require(array, np.float64, ["C", "A"])
    if not len(column) and not may_be_empty:
        raise InputError(f"{name} is empty; at least one score is needed")
    # The bound keeps every sum finite. NaN fails the comparison too.
    unusable = ~(np.abs(column) < 1e290)
    if unusable.any():
        i = int(unusable.argmax())
        raise InputError(f"{name}[{i}] is {column[i]}; drop or correct that item")
    return column


def _resampling(n_resamples: int, seed: int) -> tuple[int, int]:
    most = 2**64 - 1
    return as_count(n_resamples, "n_resamples", 1, most), as_count(seed, "seed", 0, most)

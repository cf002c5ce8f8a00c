"""Computes resampled sums, a bounded number of resamples at a time."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from rouge_fast import _core

Floats = NDArray[np.float64]

_RESAMPLES_AT_ONCE = 1 << 14
# A piece of a bootstrap makes about this many draws, so that a progress bar keeps moving.
_DRAWS_AT_ONCE = 1 << 24


def bootstrap_sums(columns: Floats, n_resamples: int, seed: int) -> Iterator[Floats]:
    """Yield pieces of a resamples-by-columns array. All rows of `columns` share the draws."""
    columns = np.require(columns, np.float64, ["C", "A"])
    n_columns, n = columns.shape
    step = min(_RESAMPLES_AT_ONCE, 1 + _DRAWS_AT_ONCE // n)
    for first in range(0, n_resamples, step):
        sums = np.empty((min(step, n_resamples - first), n_columns))
        _core.bootstrap_sums(columns, n, seed, first, sums)
        yield sums


def bootstrap_bounds(
    columns: Floats,
    confidence: float,
    n_resamples: int,
    seed: int,
    on_progress: Callable[[int], None] = lambda resamples: None,
) -> list[tuple[float, float]]:
    """Return the percentile interval of the mean of each column."""
    sums = np.empty((n_resamples, len(columns)))
    done = 0
    for piece in bootstrap_sums(columns, n_resamples, seed):
        sums[done : done + len(piece)] = piece
        done += len(piece)
        on_progress(done)
    tail = (1 - confidence) / 2
    bounds = np.quantile(sums / columns.shape[1], [tail, 1 - tail], axis=0)
    # Rounding can move a mean just outside the range of its values.
    low, high = np.clip(bounds, columns.min(axis=1), columns.max(axis=1)).tolist()
    return list(zip(low, high, strict=True))


def sign_flip_sums(differences: Floats, n_resamples: int, seed: int) -> Iterator[Floats]:
    """Yield pieces of an array of sums. In each sum, every difference has a random sign."""
    differences = np.require(differences, np.float64, ["C", "A"])
    for first in range(0, n_resamples, _RESAMPLES_AT_ONCE):
        sums = np.empty(min(_RESAMPLES_AT_ONCE, n_resamples - first))
        _core.sign_flip_sums(differences, seed, first, sums)
        yield sums

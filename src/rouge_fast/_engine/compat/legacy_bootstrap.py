"""Bootstrap percentiles that follow NumPy's legacy generator draw for draw."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rouge_fast import _core

# Some tens of milliseconds, after which Ctrl-C is noticed.
_CELLS_PER_CHUNK = 1 << 24


def stack(rows: list[Any]) -> NDArray[Any]:
    """Scores as a matrix, one a row."""
    packed = _core.pack_score_rows(rows)
    if not packed:
        return np.vstack(rows)
    return np.frombuffer(packed).reshape(len(rows), -1).copy()


def percentiles(
    matrix: NDArray[Any], n_resamples: int, confidence: float, generator: np.random.BitGenerator
) -> NDArray[np.float64]:
    """The low, middle and high percentile of each column's resampled mean."""
    means = np.zeros((n_resamples, matrix.shape[1]))
    if _suits_core(matrix, generator):
        _resample_in_core(np.ascontiguousarray(matrix), generator, means)
    else:
        draw = np.random.RandomState(generator).randint
        for mean in means:
            mean[:] = matrix[draw(0, len(matrix), len(matrix))].mean(axis=0)
    tail = (1 - confidence) / 2
    levels: NDArray[np.float64] = 100 * np.array([tail, 0.5, 1 - tail])
    return np.percentile(means, levels, axis=0)


def _suits_core(matrix: NDArray[Any], generator: np.random.BitGenerator) -> bool:
    # NumPy adds up a lone column pairwise, and other types in their own precision.
    return (
        type(generator) is np.random.MT19937
        and matrix.dtype == np.float64
        and min(matrix.shape) > 1
    )


def _resample_in_core(
    matrix: NDArray[np.float64], generator: np.random.BitGenerator, means: NDArray[np.float64]
) -> None:
    step = max(1, _CELLS_PER_CHUNK // matrix.size)
    for start in range(0, len(means), step):
        # Without the lock, what another thread draws meanwhile would be drawn again.
        with generator.lock:
            state = generator.state
            twister = state["state"]
            twister["pos"] = _core.resample_like_numpy(
                matrix, twister["key"], twister["pos"], means[start : start + step]
            )
            generator.state = state

from typing import Any

import numpy as np
from numpy.typing import NDArray

def pack_score_rows(rows: list[Any]) -> bytes | None: ...
def resample_like_numpy(
    rows: NDArray[np.float64], key: NDArray[np.uint32], position: int, means: NDArray[np.float64]
) -> int: ...

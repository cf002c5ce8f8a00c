from collections.abc import Callable, Iterable
from typing import Any, final

import numpy as np
from numpy.typing import NDArray

def pack_score_rows(rows: list[Any]) -> bytes | None: ...
def resample_like_numpy(
    rows: NDArray[np.float64], key: NDArray[np.uint32], position: int, means: NDArray[np.float64]
) -> int: ...

@final
class PltrdyDialect:
    def __init__(self, chinese: bool, on_long_trace: Callable[[int], None]) -> None: ...
    def score(
        self, scorer: Any, hypotheses: Iterable[Any], references: Iterable[Any], average: bool
    ) -> Any: ...
    def count(
        self,
        hypothesis: list[Any],
        reference: list[Any],
        n: int,
        exclusive: bool,
    ) -> tuple[int, int, int]: ...

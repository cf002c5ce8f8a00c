from collections.abc import Callable, Iterable
from typing import Any, final

import numpy as np
from numpy.typing import NDArray
from typing_extensions import Self

from rouge_fast._bindings.column import Column
from rouge_fast._bindings.plan import Plan, Table
from rouge_fast._bindings.rouge155 import Rouge155Stemmer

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

@final
class PortCounter:
    def __new__(
        cls,
        plan: Plan,
        *,
        py_rouge: bool = False,
        splits_cannot: bool = False,
        stemmer: Rouge155Stemmer | None = None,
        compensate: bool = False,
    ) -> Self: ...
    def count_rows(
        self,
        predictions: Column,
        references: Column,
        table: Table,
        start: int,
        stop: int,
        failures: list[BaseException],
    ) -> tuple[str, int] | None: ...

@final
class XlSumTokenizer:
    def __new__(cls, kind_of: Callable[[str], int]) -> Self: ...
    def split(self, text: str) -> tuple[str, str]: ...

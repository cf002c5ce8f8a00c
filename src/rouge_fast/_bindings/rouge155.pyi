from collections.abc import Iterable
from typing import final

from typing_extensions import Self

from rouge_fast._bindings.plan import Table

__all__ = ["Rouge155Bootstrap", "Rouge155Evaluations", "Rouge155Stemmer", "rouge155_round"]

@final
class Rouge155Stemmer:
    def __new__(cls, lines: bytes, porter: int = 0, protects_cannot: bool = False) -> Self: ...
    def stem(self, word: bytes) -> bytes: ...

@final
class Rouge155Evaluations:
    def __new__(
        cls,
        flat_views: list[list[bytes]],
        sentence_views: list[list[bytes]] | None,
        *,
        metrics: list[tuple[int, int]],
        weight: float,
        stemmer: Rouge155Stemmer,
        stemming: tuple[bool, bool, int],
        stop_words: Iterable[bytes],
        alpha: float,
        best_model: bool,
        counts: bool,
    ) -> Self: ...
    @property
    def table(self) -> Table: ...
    def fill(self, start: int, stop: int, failures: list[BaseException]) -> None: ...

@final
class Rouge155Bootstrap:
    def __new__(
        cls,
        values: bytes,
        order: list[int],
        *,
        n_metrics: int,
        n_samples: int,
        counts: bool,
        alpha: float,
    ) -> Self: ...
    @property
    def table(self) -> Table: ...
    def fill(self, start: int, stop: int, failures: list[BaseException]) -> None: ...

def rouge155_round(value: float) -> float: ...

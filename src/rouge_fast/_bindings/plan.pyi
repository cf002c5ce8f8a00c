from collections.abc import Callable, Iterable
from typing import Any, final

from rouge_fast._bindings.column import Column
from rouge_fast._bindings.tokens import Jieba, Tokens

@final
class Table:
    def __init__(self, n_rows: int, row_length: int) -> None: ...
    def take(self) -> bytes: ...

@final
class Plan:
    def __init__(
        self,
        metrics: tuple[tuple[str, int, int, float], ...],
        score_type: type[tuple[Any, ...]],
        *,
        tokenizer: int,
        porter: bool = False,
        stop_words: Iterable[str] = (),
        punctuation: bool = False,
        rule: int = 0,
        beta: float = 1.0,
        max_tokens: int = ...,
        on_dropped_letters: Callable[[], None] | None = None,
        integer_zeros: bool = False,
        ignored_ids: Iterable[int] = (),
        jieba: Jieba | None = None,
    ) -> None: ...
    def score(
        self, prediction: str | Tokens, reference: str | Tokens | tuple[str | Tokens, ...]
    ) -> dict[str, Any]: ...
    def score_rows(
        self,
        predictions: Column,
        references: Column,
        table: Table,
        start: int,
        stop: int,
        failures: list[BaseException],
    ) -> tuple[str, int] | None: ...
    def tokenize(self, text: str) -> list[str]: ...

def exact_sum(values: memoryview) -> int: ...

from typing import Any, final

from rouge_fast._bindings.column import Column
from rouge_fast._bindings.plan import Plan
from rouge_fast._bindings.tokens import Tokens

@final
class SearchCorpus:
    def __init__(self, plan: Plan) -> None: ...
    def __len__(self) -> int: ...
    @property
    def n_tokens(self) -> int: ...
    def count_empty(self) -> int: ...
    def extend(self, texts: Column) -> int: ...
    def repeat(self, number: int) -> None: ...
    def truncate(self, count: int) -> None: ...

@final
class BestMatches:
    def __init__(self, n_rows: int) -> None: ...
    @property
    def matches(self) -> bytearray: ...
    @property
    def scores(self) -> bytearray: ...

@final
class ThresholdIndex:
    def __init__(
        self,
        corpus: SearchCorpus,
        threshold: float,
        start: int,
        stop: int,
        expects_copies: bool,
        split_count: int,
        matrix_cost: float,
    ) -> None: ...
    @property
    def stop(self) -> int: ...
    def add(self, stop: int, best: BestMatches | None = None) -> None: ...
    def find_duplicates(self, stop: int, best: BestMatches) -> None: ...
    def match_stored(
        self,
        best: BestMatches,
        first: int,
        start: int,
        stop: int,
        failures: list[BaseException],
    ) -> None: ...
    def match_rows(
        self,
        texts: Column,
        best: BestMatches,
        start: int,
        stop: int,
        failures: list[BaseException],
    ) -> tuple[int, int]: ...
    def search(
        self, text: str | Tokens, threshold: float, limit: int
    ) -> tuple[list[tuple[int, Any]], bool]: ...

@final
class LeakIndex:
    def __init__(self, items: SearchCorpus, hash_mask: int = ...) -> None: ...
    def left_out(self) -> list[int]: ...
    def search_rows(
        self,
        texts: Column,
        threshold: float,
        first_row: int,
        start: int,
        stop: int,
        failures: list[BaseException],
    ) -> tuple[bytes, int]: ...

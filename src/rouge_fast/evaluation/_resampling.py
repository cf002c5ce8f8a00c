"""The settings of intervals and paired tests, and intervals for many columns at once."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from rouge_fast._scoring.method import Method
from rouge_fast.dialects._registry import method_for, options_of

DEFAULT_LEVEL = 0.95
METHODS = ("permutation", "bootstrap")


class Resampling(NamedTuple):
    confidence: float = DEFAULT_LEVEL
    resamples: int | None = None
    seed: int = 0
    method: Any = METHODS[0]

    @property
    def for_intervals(self) -> int:
        return self.resamples or 1000

    @property
    def for_tests(self) -> int:
        return self.resamples or 10_000

    def dialect(self, name: str, **options: Any) -> Method:
        """Return the method of a dialect. If it resamples by itself, it follows these settings."""
        if self.resamples and "resamples" in options_of(name):
            options["resamples"] = self.resamples
        method = method_for(name, **options)
        method.confidence = self.confidence
        return method

    def intervals(self, columns: Sequence[Any]) -> Sequence[dict[str, float] | None]:
        """Return the bounds that `stats.confidence_interval` gives for each column, if it does."""
        import numpy as np

        from rouge_fast._scoring.resampling import bootstrap_bounds

        if len(columns[0]) < 2:
            return [None] * len(columns)
        settings = self.confidence, self.for_intervals, self.seed
        bounds = bootstrap_bounds(np.array(columns), *settings)
        return [{"low": low, "high": high} for low, high in bounds]

"""A system's scores, summed as the chunks go by."""

from array import array
from collections.abc import Collection, Mapping

from rouge_fast._engine import exact_sum
from rouge_fast.dialects._base import Key, Scored


class Tally:
    """One system's scores: exact sums, and the items' own scores for the parts to `keep`."""

    def __init__(self, keep: Collection[str] = ()) -> None:
        self._keep = keep
        self._sums: dict[Key, int] = {}  # in units of the smallest float, 2**-1074
        self.count = 0
        self.items: dict[Key, array[float]] = {}
        self.reported = Scored({})

    def add(self, scored: Scored, count: int) -> None:
        self.count += count
        self.reported = scored._replace(columns={})
        for key, values in scored.columns.items():
            self._sums[key] = self._sums.get(key, 0) + exact_sum(values)
            if key[1] in self._keep:
                self.items.setdefault(key, array("d")).frombytes(values.cast("B"))

    @property
    def metrics(self) -> list[str]:
        return list(dict.fromkeys(metric for metric, _ in self._sums))

    def means(self) -> dict[Key, float]:
        """The same floats as `Scores.mean()` of all the items, however they were cut up."""
        return {key: total / (1 << 1074) / self.count for key, total in self._sums.items()}

    def figures(self) -> Mapping[Key, float]:
        """What the scorer reports for a whole corpus."""
        return self.reported.figures or self.means()

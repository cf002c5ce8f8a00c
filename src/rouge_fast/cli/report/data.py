"""One pass over the input, which keeps every item's F and length but only a few items' texts."""

from array import array
from collections.abc import Sequence
from typing import Any, Final, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rouge_fast import Scorer
from rouge_fast._engine.explain.explainer import segmenting_once, token_counts
from rouge_fast.cli._locator import Locator
from rouge_fast.cli._progress import Progress
from rouge_fast.cli._tally import Tally
from rouge_fast.dialects._base import ScorerRules, as_batch
from rouge_fast.evaluation._input_checks import InputChecks
from rouge_fast.io._fields import as_list
from rouge_fast.io._pairs import Chunk, PairReader

Floats = NDArray[np.float64]

# Two equal ratios of counts may differ by this much as floats.
ROUNDING = 1e-12
_SIDES: Final = ("ahead", "behind")


class View(NamedTuple):
    """A list of items. "ahead" and "behind" set the system against the baseline."""

    kind: Literal["worst", "best", "ahead", "behind"]
    system: int

    @property
    def is_difference(self) -> bool:
        return self.kind in _SIDES

    def ranks(self, fmeasures: Sequence[Floats]) -> Floats:
        """The lower, the earlier in the list. An item that does not belong in it gets infinity."""
        values = fmeasures[self.system] - (fmeasures[0] if self.is_difference else 0)
        ranks = values if self.kind in ("worst", "behind") else -values
        return np.where(ranks < -ROUNDING, ranks, np.inf) if self.is_difference else ranks


class Item(NamedTuple):
    number: int  # from 1
    id: str | int | None
    predictions: list[str]  # by system
    places: list[str]  # likewise
    references: list[str]


class ReportData:
    def __init__(self, scorer: Scorer, systems: list[str], n_items: int) -> None:
        self.scorer = scorer
        self.systems = systems
        self.n_items = n_items
        self.tallies = [Tally(["fmeasure"]) for _ in systems]
        everyone = range(len(systems))
        self.views = [
            *(View(kind, system) for system in everyone[1:] for kind in _SIDES),
            *(View("worst", system) for system in everyone),
            *(View("best", system) for system in everyone),
        ]
        self._lengths = [array("d") for _ in range(len(systems) + 1)]  # the references' come last
        self._lists: dict[tuple[str, View], list[tuple[float, Item]]] = {
            (metric, view): [] for metric in scorer.metrics for view in self.views
        }

    @property
    def count(self) -> int:
        return self.tallies[0].count

    def fmeasures(self, metric: str) -> list[Floats]:
        return [np.asarray(tally.items[metric, "fmeasure"]) for tally in self.tallies]

    def lengths(self, system: int = -1) -> Floats:
        """Of a system's predictions in tokens, or with -1 the mean of each item's references."""
        return np.asarray(self._lengths[system])

    def items(self, metric: str, view: View) -> list[Item]:
        return [item for _, item in self._lists[metric, view]]

    def read(self, reader: PairReader, workers: int) -> None:
        rules, locator = ScorerRules(self.scorer, workers), Locator()
        engine, oddities = self.scorer._engine, InputChecks(self.systems)
        with Progress("Scoring") as progress:
            for pairs in reader:
                columns: list[Sequence[Any]] = [*pairs.predictions, pairs.references]
                with segmenting_once(engine):
                    results = [locator.score(rules, pairs, i) for i in range(len(self.systems))]
                    for lengths, texts in zip(self._lengths, columns, strict=True):
                        lengths.extend(token_counts(engine, as_batch(texts)))
                for tally, scored in zip(self.tallies, results, strict=True):
                    tally.add(scored, pairs.size)
                for metric in self.scorer.metrics if self.n_items else ():
                    values = [np.asarray(each.columns[metric, "fmeasure"]) for each in results]
                    for view in self.views:
                        self._admit(self._lists[metric, view], view.ranks(values), pairs)
                oddities.add(pairs)
                progress.update(pairs.start + pairs.size, reader.fraction_read())
        oddities.warn()

    def _admit(self, kept: list[tuple[float, Item]], ranks: Floats, pairs: Chunk) -> None:
        """Both sorts are stable, so the earlier item wins a tie however the input was cut up."""
        [rows] = np.nonzero(ranks < (kept[-1][0] if len(kept) == self.n_items else np.inf))
        for row in rows[np.argsort(ranks[rows], kind="stable")[: self.n_items]].tolist():
            item = Item(
                pairs.start + row + 1,
                pairs.ids[row] if pairs.ids else None,
                [texts[row] for texts in pairs.predictions],
                [pairs.place(row, system) for system in range(len(self.systems))],
                as_list(pairs.references[row]),
            )
            kept.append((float(ranks[row]), item))
        kept.sort(key=lambda entry: entry[0])
        del kept[self.n_items :]

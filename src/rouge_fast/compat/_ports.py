"""The counts and the arithmetic of ROUGE-1.5.5 and its two Python ports, py-rouge and PyRouge.

The arithmetic uses Python's own operators, so it rounds and fails exactly as the originals do.
"""

import math
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial, reduce
from itertools import accumulate, chain, pairwise
from operator import add
from typing import Any, NamedTuple

from rouge_fast._core import Column, Plan, PortCounter, Rouge155Stemmer, Table
from rouge_fast._scoring.metrics import Metric
from rouge_fast._text.rules import BUILT_IN
from rouge_fast._utils.errors import warn
from rouge_fast._utils.parallel import run_chunks

# The positions of each item's references. It is None if every item has exactly one.
Groups = list[range] | None


class Counts(NamedTuple):
    """One metric's counts, with a value for each reference or for each item."""

    hits: list[Any]
    prediction_sizes: list[Any]
    reference_sizes: list[Any]


class Rules(NamedTuple):
    """How a scorer reads and counts its texts."""

    tokenizer: str = "ascii"
    stop_words: tuple[str, ...] = ()
    stemmer: Rouge155Stemmer | None = None
    is_py_rouge: bool = False
    splits_cannot: bool = False
    compensates: bool = False  # whether sums correct their rounding errors
    two_views: bool = False  # whether each text is Tokens with both of the script's views


# PyRouge calls `sum`, whose rounding depends on the version of Python.
_PYROUGE = Rules("whitespace", compensates=sys.version_info >= (3, 12))


@lru_cache(maxsize=256)
def _counter(metrics: tuple[Metric, ...], rules: Rules) -> PortCounter:
    tokenizer = BUILT_IN.index(rules.tokenizer)
    plan = Plan(metrics, tuple, tokenizer=tokenizer, stop_words=rules.stop_words)
    return PortCounter(plan, rules)


def count(
    metrics: tuple[Metric, ...],
    predictions: Sequence[Any],
    references: Sequence[Sequence[Any]],
    rules: Rules = _PYROUGE,
    workers: int = 1,
    on_dropped_letters: Callable[..., None] | None = None,
) -> tuple[list[Counts], Groups]:
    """Count each metric against every reference.

    A text is a str, or comes from an `Encoder`. Each item must have a reference.
    """
    texts = tuple(chain.from_iterable(references))
    n, groups = len(texts), None
    if n > len(references):
        groups = [range(*ends) for ends in pairwise(accumulate(map(len, references), initial=0))]
    left = Column.from_objects(tuple(predictions), False)
    right = Column.from_objects(tuple(references) if groups else texts, bool(groups))
    if left is None or right is None:
        raise TypeError("each text must be a str")
    table = Table(3 * len(metrics), n)
    task = partial(_counter(metrics, rules).count_rows, left, right, table)
    dropped = run_chunks(task, len(left), workers, (left.size + right.size) * len(metrics))
    if on_dropped_letters and (first := next(filter(None, dropped), None)):
        on_dropped_letters(first)
    values = memoryview(table.take()).cast("d")
    columns = [values[i * n : (i + 1) * n].tolist() for i in range(3 * len(metrics))]
    return [Counts(*columns[i : i + 3]) for i in range(0, len(columns), 3)], groups


def warn_of_characters(fix: str, side: str, row: int) -> None:
    problem = "a str here counts as one reference for each of its characters, as in the original"
    warn(f"{problem}; {fix}", side=side, row=row)


def running_sum(values: Iterable[float]) -> float:
    """Add from left to right. From Python 3.12 on, `sum` corrects rounding errors."""
    return reduce(add, values, 0.0)


def weighted(counts: Counts, weight: float) -> Counts:
    """Raise the sizes of ROUGE-W to its weight. An integer weight gives exact integers."""
    hits, *sizes = counts
    if not all(map(math.isfinite, sizes[1])) and math.isfinite(weight):
        raise OverflowError(f"the weight {weight} is too large for sentences of this length")
    if isinstance(weight, int):
        sizes = [list(map(int, column)) for column in sizes]
    return Counts(hits, *([size**weight for size in column] for column in sizes))


def pooled(counts: Counts, groups: Groups) -> Counts:
    """Add up the counts of each item's references."""
    if groups is None:
        return counts
    return Counts(*([reduce(add, c[g.start : g.stop]) for g in groups] for c in counts))


def best(columns: Iterable[list[Any]], keys: Sequence[float], groups: Groups) -> list[list[Any]]:
    """Keep the values of each item's reference with the highest key. The first wins a tie."""
    if groups is None:
        return list(columns)
    chosen = [max(group, key=keys.__getitem__) for group in groups]
    return [[column[i] for i in chosen] for column in columns]


def ratios(hits: Sequence[float], sizes: Sequence[float], weight: float = 1) -> list[float]:
    values = [hit / size if size else 0.0 for hit, size in zip(hits, sizes, strict=True)]
    if weight == 1:
        return values
    root = 1 / weight
    return [value**root for value in values]


def f_scores(precisions: Sequence[float], recalls: Sequence[float], alpha: float) -> list[float]:
    return [
        p * r / ((1 - alpha) * p + alpha * r) if p and r else 0.0
        for p, r in zip(precisions, recalls, strict=True)
    ]

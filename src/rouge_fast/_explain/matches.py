"""Finds the tokens of two texts that make up a metric's hits.

An n-gram may occur more often than it counts. We then show the occurrences whose neighbours match
too, because those are easiest to read.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from itertools import compress, pairwise
from typing import NamedTuple

from rouge_fast import _core
from rouge_fast._core import Tokens
from rouge_fast._scoring.metrics import LSUM, SU, L, Metric, N, S, W

Span = tuple[int, int]
Positions = Sequence[list[int]]  # of the matched tokens in the prediction, and in the reference


class Side(NamedTuple):
    """The tokens of a text that get scored, as a whole or by sentence, and their places."""

    ready: Tokens
    spans: Sequence[Span] = ()
    n_sentences: int = 1


def find_matches(metric: Metric, prediction: Side, reference: Side) -> list[tuple[Span, ...]]:
    """Return each side's matched n-grams, runs (for ROUGE-W) or single tokens, in order."""
    sides = prediction.ready, reference.ready
    if metric.family == N:
        starts = _ngram_starts(*sides, metric.size)
    elif metric.family == LSUM and prediction.n_sentences + reference.n_sentences > 2:
        starts = _union_lcs(*sides)
    elif metric.family in (L, LSUM):
        starts = _lcs(*sides)
    elif metric.family == W:
        starts = _marked(_core.token_marks(*sides, weight=metric.weight))
    elif metric.family in (S, SU):
        starts = _marked(_core.token_marks(*sides, gap=metric.size))
        for each, unigrams in zip(starts, _ngram_starts(*sides, 1), strict=True):
            each[:] = sorted({*each, *unigrams * (metric.family == SU)})
    else:
        raise ValueError(f"unknown metric family {metric.family}")
    extent = metric.size - 1 if metric.family == N else 0
    runs = _runs(*starts) if metric.family == W else [[(i, i + extent) for i in s] for s in starts]
    return [
        tuple((spans[first][0], max(spans[first] + spans[last])) for first, last in each)
        for spans, each in zip((prediction.spans, reference.spans), runs, strict=True)
    ]


def align(left: Sequence[Hashable], right: Sequence[Hashable]) -> Iterable[tuple[int, int]]:
    """Return the positions in both lists of each token of a longest common subsequence."""
    encoder = _core.Encoder()
    return zip(*_lcs(encoder.encode(left), encoder.encode(right)), strict=True)


def _ngram_starts(prediction: Tokens, reference: Tokens, n: int) -> Positions:
    left, right = _core.ngram_numbers(prediction, reference, n)
    quota = Counter(left) & Counter(right)
    sides = (left, right), (right, left)
    return [_choose(own, range(len(own)), quota, set(pairwise(other))) for own, other in sides]


def _choose(
    numbers: list[int], candidates: Iterable[int], quota: Counter[int], links: set[tuple[int, int]]
) -> list[int]:
    """Choose `quota` positions of each number. Prefer those whose neighbours are in `links`."""
    linked = [False, *(pair in links for pair in pairwise(numbers)), False]
    left = dict(quota)
    chosen = []
    for i in sorted(candidates, key=lambda i: -linked[i] - linked[i + 1]):
        if left.get(numbers[i]):
            left[numbers[i]] -= 1
            chosen.append(i)
    return sorted(chosen)


def _union_lcs(prediction: Tokens, reference: Tokens) -> Positions:
    left, right = _core.ngram_numbers(prediction, reference, 1)
    marked = sorted(_core.union_lcs_positions(prediction, reference))
    quota = Counter(right[i] for i in marked) & Counter(left)
    counted = _choose(right, marked, quota, set(pairwise(left)))
    links = {(right[i], right[j]) for i, j in pairwise(counted)}
    return _choose(left, range(len(left)), quota, links), counted


def _lcs(prediction: Tokens, reference: Tokens) -> Positions:
    left, right = _core.ngram_numbers(prediction, reference, 1)
    in_right = sorted(_core.union_lcs_positions(prediction, reference))
    backwards = reversed(range(len(left)))
    in_left = [next(j for j in backwards if left[j] == right[i]) for i in reversed(in_right)]
    return _join_runs(left, in_left[::-1]), _join_runs(right, in_right)


def _join_runs(numbers: list[int], positions: list[int]) -> list[int]:
    """Move each isolated match next to the previous match, if the same token stands there."""
    for k in range(1, len(positions)):
        here, wanted = positions[k], positions[k - 1] + 1
        is_isolated = k + 1 == len(positions) or positions[k + 1] != here + 1
        if is_isolated and numbers[wanted] == numbers[here]:
            positions[k] = wanted
    return positions


def _marked(marks: Iterable[bytearray]) -> Positions:
    return [list(compress(range(len(each)), each)) for each in marks]


def _runs(in_left: list[int], in_right: list[int]) -> list[list[Span]]:
    """Return the first and last position of each run of matches that is unbroken on both sides."""
    steps = pairwise(zip(in_left, in_right, strict=True))
    breaks = [k for k, ((a, b), (c, d)) in enumerate(steps, 1) if c + d - a - b > 2]
    edges = [0, *breaks, len(in_left)] if in_left else []
    return [[(each[a], each[b - 1]) for a, b in pairwise(edges)] for each in (in_left, in_right)]

"""The metrics of `rouge` (by pltrdy) and its fork `rouge_chinese`, on lists of sentences."""

import sys
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from types import FrameType
from typing import Any

from rouge_fast._engine.compat.python_scorers import PltrdyDialect
from rouge_fast._utils.errors import warn
from rouge_fast.compat._lcs_table import lcs_table

Metric = Callable[..., dict[str, Any]]

# What the original has on the stack between its caller and the first step of a trace-back.
_ORIGINAL_FRAMES = 7


def _warn_of_overflow(steps: int) -> None:
    depth = _ORIGINAL_FRAMES + steps
    frame: FrameType | None = sys._getframe()
    while frame:
        depth += not frame.f_globals.get("__name__", "").startswith("rouge_fast.compat.")
        frame = frame.f_back
    if depth > sys.getrecursionlimit():
        warn(
            "a sentence is so long that the package `rouge` would raise RecursionError. It has "
            "its true ROUGE-L here, so totals can be higher than those of a harness that records "
            "0 on an error, such as LongBench. To reproduce those, use the original."
        )


ROUGE = PltrdyDialect(False, _warn_of_overflow)
ROUGE_CHINESE = PltrdyDialect(True, _warn_of_overflow)


def lcs_length(x: Sequence[Hashable], y: Sequence[Hashable]) -> int:
    if len(x) == 0 or len(y) == 0:
        return 0
    try:
        return ROUGE_CHINESE.count([x], [y], 0, False)[2]  # its ROUGE-L is the plain one
    except TypeError:  # the originals take tokens that cannot be hashed
        return lcs_table(x, y)[-1][-1]


def f_r_p_rouge_n(
    evaluated_count: int, reference_count: int, overlapping_count: int
) -> dict[str, float]:
    """F, precision and recall from counts."""
    precision = overlapping_count / evaluated_count if evaluated_count else 0.0
    recall = overlapping_count / reference_count if reference_count else 0.0
    fmeasure = 2.0 * ((precision * recall) / (precision + recall + 1e-8))
    return {"f": fmeasure, "p": precision, "r": recall}


def _score(
    dialect: PltrdyDialect, sides: Iterable[Sequence[str]], n: int, raw: bool, exclusive: bool
) -> dict[str, Any]:
    hypothesis, reference = ([sentence.split(" ") for sentence in side] for side in sides)
    counts = dialect.count(hypothesis, reference, n, exclusive)
    if raw:
        return dict(zip(("hyp", "ref", "overlap"), counts, strict=True))
    return f_r_p_rouge_n(*counts)


def rouge_n(
    evaluated_sentences: Sequence[str],
    reference_sentences: Sequence[str],
    n: int = 2,
    raw_results: bool = False,
    exclusive: bool = True,
) -> dict[str, Any]:
    """ROUGE-N of two lists of sentences, whose words are separated by single spaces."""
    if len(evaluated_sentences) == 0:
        raise ValueError("Hypothesis is empty.")
    if len(reference_sentences) == 0:
        raise ValueError("Reference is empty.")
    if n < 1:
        raise AssertionError(f"n must be positive, not {n}")
    return _score(ROUGE, (evaluated_sentences, reference_sentences), n, raw_results, exclusive)


def multi_rouge_n(
    sequences: Iterable[Sequence[str]],
    scores_ids: Iterable[tuple[int, int]],
    n: int = 2,
    exclusive: bool = True,
) -> list[dict[str, Any]]:
    """ROUGE-N for pairs of positions in `sequences`, the hypothesis first."""
    texts = list(sequences)
    if not all(map(len, texts)):
        raise AssertionError("each sequence needs at least one sentence")
    return [rouge_n(texts[hyp], texts[ref], n, exclusive=exclusive) for hyp, ref in scores_ids]


def rouge_l(
    dialect: PltrdyDialect,
    evaluated_sentences: Sequence[str],
    reference_sentences: Sequence[str],
    raw_results: bool = False,
    exclusive: bool = True,
    **_: object,
) -> dict[str, Any]:
    """ROUGE-L of two lists of sentences, whose words are separated by single spaces."""
    sides = evaluated_sentences, reference_sentences
    if not all(map(len, sides)):
        raise ValueError("Collections must contain at least 1 sentence.")
    return _score(dialect, sides, 0, raw_results, exclusive)


def by_name(dialect: PltrdyDialect) -> dict[str, Metric]:
    """All the metrics of a dialect."""
    metrics: dict[str, Metric] = {f"rouge-{n}": partial(rouge_n, n=n) for n in range(1, 6)}
    return metrics | {"rouge-l": partial(rouge_l, dialect)}

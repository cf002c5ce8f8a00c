"""Compares systems on the same items, as ``rouge-fast compare`` does."""

from collections.abc import Mapping
from typing import Any, Literal

from rouge_fast._engine.inputs import as_rows
from rouge_fast._scorer import Scorer
from rouge_fast.dialects import BatchScorer
from rouge_fast.evaluation._comparison import Comparison, compared
from rouge_fast.evaluation._resampling import Resampling
from rouge_fast.evaluation._scoring import Evaluation

__all__ = ["Comparison", "compare"]


def compare(
    *,
    systems: Mapping[str, Any],
    references: Any,
    scorer: BatchScorer | None = None,
    seed: int = 0,
    confidence: float = 0.95,
    resamples: int | None = None,
    method: Literal["permutation", "bootstrap"] = "permutation",
    workers: int = 1,
) -> Comparison:
    """Score each system, and test whether it differs from the first by more than chance.

    Parameters
    ----------
    systems
        Each system's predictions, by its name. The first system is the baseline.
    references
        A text, or a list of texts, for each item.
    scorer
        A `Scorer` or a dialect. By default, ``Scorer()``.
    seed, confidence, method
        The same as in `rouge_fast.stats`.
    resamples
        By default, 1,000 for an interval and 10,000 for a test.
    workers
        The number of threads, or -1 for every usable CPU.

    Returns
    -------
    Comparison
        The scores, their intervals and the tests.

    Examples
    --------
    >>> systems = {"old": ["a b", "c"] * 10, "new": ["a b", "d"] * 10}
    >>> compare(systems=systems, references=["a b", "d"] * 10, scorer=Scorer(["rouge1"]))
    metric  system       F      95% interval  difference      95% interval       p
    rouge1  old      50.00    [30.00, 70.00]
    rouge1  new     100.00  [100.00, 100.00]      +50.00  [+30.00, +70.00]  0.00...
    ...
    """
    from rouge_fast import stats

    if not isinstance(systems, Mapping) or not systems:
        raise TypeError("systems must map each name to its predictions, as in {'ours': texts}")
    resampling = Resampling(confidence, resamples, seed, method)
    # These calls refuse a bad setting before the work begins.
    stats.confidence_interval([0], confidence=confidence, n_resamples=1, seed=seed)
    stats.paired_test([0], [0], method=method, n_resamples=1 if resamples is None else resamples)
    names = list(map(str, systems))

    def locate(problem: Any, system: int) -> Any:
        if problem.side == "references":
            return problem
        row = "" if problem.row is None else f"[{problem.row}]"
        return problem._at(place=f"systems[{names[system]!r}]{row}")

    evaluation = Evaluation(scorer or Scorer(), names, workers=workers, keep=["fmeasure"])
    evaluation.add(list(systems.values()), as_rows(references, "references"), locate)
    return compared(evaluation, resampling)

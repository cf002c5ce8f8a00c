"""The function `compare`, which checks texts that are given in Python."""

from collections.abc import Callable, Iterable, Mapping
from itertools import combinations, repeat
from typing import Any, Literal

from rouge_fast._scoring.method import Method, method_of
from rouge_fast._text.inputs import as_rows
from rouge_fast._utils.errors import InputError, unknown_name
from rouge_fast.dialects._registry import OWN, BatchScorer
from rouge_fast.evaluation._baselines import checked_baselines
from rouge_fast.evaluation._comparison import LAYOUTS, Comparison, compared
from rouge_fast.evaluation._resampling import METHODS, Resampling
from rouge_fast.evaluation._scoring import Evaluation, Items, as_labels
from rouge_fast.io._join import repeat_evenly
from rouge_fast.io._keys import digests


def compare(
    *,
    systems: Mapping[str, Any] | None = None,
    references: Any,
    scorer: BatchScorer | str | None = None,
    seed: int = 0,
    measure: str = "fmeasure",
    layout: Literal["tests", "paper"] = "tests",
    group_by: Any = None,
    ids: Any = None,
    source: Any = None,
    baseline: Iterable[str] | str = (),
    confidence: float = 0.95,
    resamples: int | None = None,
    method: Literal["permutation", "bootstrap"] = "permutation",
    workers: int = 1,
) -> Comparison:
    """Score each system, and test whether it differs from the first by more than chance.

    Parameters
    ----------
    systems
        Each system's predictions, by its name. The first system is the baseline. With `baseline`,
        there need be none.
    references
        A text, or a list of texts, for each item.
    scorer
        A `Scorer`, a dialect, or a dialect's name. By default, ``Scorer()``.
    measure
        What the table shows and the tests use: ``"fmeasure"``, ``"recall"`` or ``"precision"``.
    layout
        ``"tests"`` has a row for each metric and system, with intervals and p-values. ``"paper"``
        has a row for each system, with the best in bold and significant differences marked. Both
        show the scorer's `score_corpus`.
    group_by
        Each item's group, such as its language. The table then also shows each group.
    ids
        Each row's id. The rows of one id in one group are samples, and count as their mean.
    source
        Each item's source document, as a text or a list of sentences, for `baseline`.
    baseline
        More rows: ``"lead-3"`` (any number of sentences), ``"oracle"`` and ``"human"``.
    seed, confidence, method
        The same as in `rouge_fast.stats`.
    resamples
        By default, 1,000 for an interval and 10,000 for a test. With ``scorer="rouge155"`` it is
        also that dialect's option, as in the command.
    workers
        The number of threads, or -1 for every usable CPU.

    Returns
    -------
    Comparison
        The scores, their intervals and the tests.

    Examples
    --------
    >>> from rouge_fast import Scorer
    >>> systems = {"old": ["a b", "c"] * 10, "new": ["a b", "d"] * 10}
    >>> compare(systems=systems, references=["a b", "d"] * 10, scorer=Scorer(["rouge1"]))
    metric  system  length  precision  recall       F      95% interval  difference ...
    rouge1  old        1.5      50.00   50.00   50.00    [25.00, 75.00]
    rouge1  new        1.5     100.00  100.00  100.00  [100.00, 100.00]      +50.00 ...
    ...
    """
    return run(locals())


compare.__module__ = "rouge_fast.evaluation"


def run(given: Mapping[str, Any], watch: Callable[[Evaluation], None] | None = None) -> Comparison:
    """Do the work of `compare` for its arguments and any "prompts". A report will `watch` it."""
    from rouge_fast import stats

    systems, scorer = {} if given["systems"] is None else given["systems"], given["scorer"]
    baselines = checked_baselines(given["baseline"], has_sources=given["source"] is not None)
    if not isinstance(systems, Mapping) or not (systems or baselines):
        raise TypeError("systems must map each name to its predictions, as in {'ours': texts}")
    confidence, resamples, seed = given["confidence"], given["resamples"], given["seed"]
    resampling = Resampling(confidence, resamples, seed, given["method"])
    # These calls refuse a bad setting before the work begins.
    stats.confidence_interval([0, 0], confidence=confidence, n_resamples=1, seed=seed)
    stats.paired_test([0], [0], n_resamples=1 if resamples is None else resamples)
    for name, choices in ("method", METHODS), ("layout", LAYOUTS):
        if given[name] not in choices:
            raise unknown_name(name, given[name], choices)
    scorer = OWN if scorer is None else scorer
    method = resampling.dialect(scorer) if isinstance(scorer, str) else method_of(scorer)
    settings = [*map(str, systems)], given["measure"], given["workers"]
    evaluation = Evaluation(method, *settings, baselines=baselines, compares=True)
    if watch:
        watch(evaluation)
    evaluation.add(items := _checked_items(systems, given, method))
    # Ids start again in each group, unless the groups are runs over the same items.
    columns = (digests(map(str, each)) for each in (items.ids or (), items.references))
    groups = None if items.ids and repeat_evenly(*columns) else items.groups
    rows = enumerate(zip(items.ids or (), groups or repeat(None), strict=False))
    # A row without an id is an item of its own.
    evaluation.finish([row if id_ is None or id_ != id_ else (id_, g) for row, (id_, g) in rows])
    return compared(evaluation, resampling, given["layout"])


def _checked_items(systems: Mapping[str, Any], given: Mapping[str, Any], method: Method) -> Items:
    rows = [
        row.tolist() if hasattr(row, "tolist") else list(row) if type(row) is tuple else row
        for row in as_rows(given["references"], "references")
    ]
    if not rows:
        raise InputError("there are no items to compare", side="references")

    def column(values: Any, name: str) -> tuple[Any, ...]:
        if isinstance(values, str):
            raise TypeError(f"{name} must hold a value for each item, as pairs.columns[{values!r}]")
        if len(found := as_rows(values, name)) != len(rows):
            raise InputError(f"{name} has {len(found):,} items, but references has {len(rows):,}")
        return found

    def locate(problem: Any, system: int) -> Any:
        if problem.side == "predictions" and names:
            problem.place = names[system] + f"[{problem.row}]" * (problem.row is not None)
        return problem

    indexes = [e.index for e in (given["references"], *systems.values()) if hasattr(e, "iloc")]
    if any(set(a) == set(b) and not a.equals(b) for a, b in combinations(indexes, 2)):
        hint = "call .sort_index() on each or, to pair them by position, .tolist()"
        raise InputError(f"the Series have the same index in different orders; {hint}")
    names = [f"systems[{name!r}]" for name in systems]
    predictions = list(map(column, systems.values(), names))
    for name, texts in zip(names, predictions, strict=True):
        for row, text in enumerate(texts):
            if type(text) is not str:
                method.preparer.check(text, name, row)
    groups, sources, ids, prompts = (
        None if given.get(name) is None else column(given[name], name)
        for name in ("group_by", "source", "ids", "prompts")
    )
    labels = groups and as_labels(groups, "group_by")
    return Items(predictions, rows, locate, labels, sources or (), ids, prompts)

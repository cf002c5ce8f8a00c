"""Systems' scores with their intervals, and their differences from the first system."""

from typing import Any

from rouge_fast._utils.errors import counted, spell_option, warn
from rouge_fast._utils.progress import Silent
from rouge_fast.evaluation import _tables
from rouge_fast.evaluation._resampling import Resampling
from rouge_fast.evaluation._scoring import Evaluation, as_json, average_of
from rouge_fast.evaluation._tables import Table, interval, one_line, p_text, percent

_FEWEST_FOR_BOOTSTRAP = 50


class Comparison:
    """The result of `compare`. It prints as a table, and shows as one in a notebook.

    Examples
    --------
    >>> from rouge_fast.evaluation import compare
    >>> table = compare(systems={"old": ["a b"], "new": ["a c"]}, references=["a c"])
    >>> [(row["system"], row["fmeasure"]) for row in table.rows if row["metric"] == "rouge1"]
    [('old', 0.5), ('new', 1.0)]
    >>> table.to_markdown()[:20]
    '| metric    | system'
    """

    __module__ = "rouge_fast.evaluation"

    def __init__(self, document: dict[str, Any], table: Table, /) -> None:
        self._document = document  # This is what `rouge-fast compare --json` prints.
        self._table = table

    @property
    def signature(self) -> str:
        """The version and every option that can change a score."""
        return str(self._document["signature"])

    @property
    def rows(self) -> list[dict[str, Any]]:
        """A dict for each system and metric, ready for a DataFrame.

        Its keys are ``system``, ``metric``, the three measures, and the bounds ``low`` and
        ``high``. ``difference``, ``difference_low``, ``difference_high``, ``p_value`` and
        ``p_holm`` compare the system with the first one, for which they are None.
        """
        rows = []
        for system in self._document["systems"]:
            for metric, scores in system["scores"].items():
                [bounds] = system["intervals"][metric].values()
                test = system.get("against_baseline", {}).get(metric, {})
                row = {"system": system["name"], "metric": metric, **scores, **bounds}
                row["difference"] = test.get("difference")
                row |= {f"difference_{name}": test.get(name) for name in bounds}
                rows.append(row | {name: test.get(name) for name in ("p_value", "p_holm")})
        return rows

    def to_markdown(self) -> str:
        """Return the table and its notes as Markdown."""
        return _tables.markdown(self._table)

    def to_latex(self) -> str:
        """Return a ``tabular`` that needs no package, under the notes as comments."""
        return _tables.latex(self._table)

    def __repr__(self) -> str:
        return _tables.text(self._table)

    def _repr_markdown_(self) -> str:
        return self.to_markdown()


def compared(
    evaluation: Evaluation, resampling: Resampling, progress: type[Silent] = Silent
) -> Comparison:
    """Compare the systems of an evaluation that has kept each item's F."""
    if average_of(evaluation.scorer) != "mean":
        warn(
            "these are plain means of the items' scores; the dialect itself reports another average"
        )
    document = {
        "signature": evaluation.signature,
        "count": evaluation.count,
        "baseline": evaluation.names[0],
        "method": resampling.method,
        "confidence": resampling.confidence,
        "resamples": resampling.for_intervals,
        "test_resamples": resampling.for_tests,
        "seed": resampling.seed,
        "systems": _systems(evaluation, resampling, progress),
    }
    return Comparison(document, _table(document, resampling))


def _systems(
    evaluation: Evaluation, resampling: Resampling, progress: type[Silent]
) -> list[dict[str, Any]]:
    import numpy as np

    from rouge_fast import stats

    too_few = len(evaluation.names) > 1 and evaluation.count < _FEWEST_FOR_BOOTSTRAP
    if too_few and resampling.method == "bootstrap":
        hint = spell_option("method", "permutation")
        warn(f"with so few items the bootstrap's p-values are too small; use {hint}")
    systems: list[dict[str, Any]] = [
        {"name": name, "scores": as_json(system.means()), "intervals": {}}
        for name, system in zip(evaluation.names, evaluation.systems, strict=True)
    ]
    settings: dict[str, Any] = {
        "method": resampling.method,
        "n_resamples": resampling.for_tests,
        "seed": resampling.seed,
    }
    for metric in evaluation.scorer.metrics:
        baseline, *others = (np.asarray(s.items[metric, "fmeasure"]) for s in evaluation.systems)
        bounds = resampling.intervals(
            [baseline, *others, *(o - baseline for o in others)], progress
        )
        for system, (low, high) in zip(systems, bounds, strict=False):
            system["intervals"][metric] = {"fmeasure": {"low": low, "high": high}}
        tests = []
        with progress("Testing", "tests") as stage:
            for other in others:
                tests.append(stats.paired_test(other, baseline, **settings))
                stage.update(len(tests), len(tests) / len(others))
        adjusted = stats.holm([test.p_value for test in tests])
        for system, test, p_holm, (low, high) in zip(
            systems[1:], tests, adjusted, bounds[len(systems) :], strict=True
        ):
            system.setdefault("against_baseline", {})[metric] = {
                "difference": test.difference,
                "low": low,
                "high": high,
                "p_value": test.p_value,
                "p_holm": p_holm,
            }
    return systems


def _table(document: dict[str, Any], resampling: Resampling) -> Table:
    systems = document["systems"]
    several = len(systems) > 2
    heading = resampling.heading
    header = ["metric", "system", "F", heading, "difference", heading, "p"] + ["p (Holm)"] * several
    rows = []
    for metric in systems[0]["scores"]:
        for system in systems:
            bounds = system["intervals"][metric]["fmeasure"]
            row = [
                metric,
                system["name"],
                percent(system["scores"][metric]["fmeasure"]),
                interval((bounds["low"], bounds["high"])),
            ]
            if test := system.get("against_baseline", {}).get(metric):
                row += [
                    percent(test["difference"], "+"),
                    interval((test["low"], test["high"]), "+"),
                ]
                row += [p_text(test["p_value"])] + [p_text(test["p_holm"])] * several
            rows.append(row + [""] * (len(header) - len(row)))
    baseline = one_line(document["baseline"])
    notes = [
        f"{counted(document['count'], 'item')}; differences are from {baseline}",
        f"two-sided paired {resampling.method} test, {document['test_resamples']:,} resamples; "
        f"bootstrap intervals, {document['resamples']:,} resamples; seed {resampling.seed}",
        *[f"Holm's correction is for the {len(systems) - 1} tests of each metric"] * several,
        f"signature: {document['signature']}",
    ]
    return Table(header, rows, notes, n_labels=2)

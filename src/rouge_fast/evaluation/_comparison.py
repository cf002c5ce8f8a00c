"""Systems' scores with their intervals, and their differences from the first system."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from rouge_fast._output import layouts, tables
from rouge_fast._scoring.method import Key
from rouge_fast._utils.errors import RougeWarning, spell_option, warn
from rouge_fast._utils.progress import Progress
from rouge_fast.evaluation._resampling import Resampling
from rouge_fast.evaluation._scoring import Evaluation, SystemScores, as_json, mean_of_groups

LAYOUTS = {"tests": layouts.by_test, "paper": layouts.as_in_paper}


class Comparison:
    """The result of `compare`. It prints as a table, shows as one in a notebook, and pickles.

    The constructor is not public.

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

    def __init__(self, document: dict[str, Any], display: dict[str, Any], /) -> None:
        # Pickles store these two, so they hold only plain values.
        self._document = document  # This is what `rouge-fast compare --json` prints.
        self._display = display  # This is what else the table needs.

    def _table(self) -> tables.Table:
        return LAYOUTS[self._display["layout"]](self._document | self._display)

    @property
    def signature(self) -> str:
        """The version and every option that can change a score."""
        return str(self._document["signature"])

    @property
    def rows(self) -> list[dict[str, Any]]:
        """A dict for each system and metric, ready for a DataFrame.

        Its keys are ``system``, ``metric``, the three measures, the bounds ``low`` and ``high``,
        and ``length``, the mean number of tokens. ``difference``, ``difference_low``,
        ``difference_high``, ``p_value`` and ``p_holm`` compare the system with the first one, for
        which they are None. Where their lengths differ by over a quarter, there is also
        ``difference_at_equal_length``. With groups, ``group`` is a group's name,
        ``"mean of groups"`` or ``"all items"``.
        """
        rows, measure = [], self._document["measure"]
        for label, systems in layouts.blocks(self._document):
            for system in systems:
                for metric, scores in system["scores"].items():
                    bounds = system.get("intervals", {}).get(metric, {}).get(measure) or {}
                    test = system.get("against_baseline", {}).get(metric, {})
                    row: dict[str, Any] = {"group": label[0]} if label else {}
                    row |= {"system": system["name"], "metric": metric, **scores}
                    row |= {name: bounds.get(name) for name in ("low", "high")}
                    row["difference"] = test.get("difference")
                    row |= {f"difference_{name}": test.get(name) for name in ("low", "high")}
                    row |= {name: test.get(name) for name in ("p_value", "p_holm")}
                    row |= {name: test[name] for name in test if name.endswith("equal_length")}
                    rows.append(row | {"length": system.get("length")})
        return rows

    def to_markdown(self) -> str:
        """Write the table for a README or an issue.

        Returns
        -------
        str
            A Markdown table, with its notes below it.

        Examples
        --------
        >>> from rouge_fast.evaluation import compare
        >>> table = compare(systems={"ours": ["a b"]}, references=["a c"], layout="paper")
        >>> print(table.to_markdown())
        | system | ROUGE-1 | ...
        """
        return tables.markdown(self._table())

    def to_latex(self) -> str:
        r"""Write the table for a paper.

        Returns
        -------
        str
            A ``tabular`` that needs no package, under the notes as comments.

        Examples
        --------
        >>> from rouge_fast.evaluation import compare
        >>> table = compare(systems={"ours": ["a b"]}, references=["a c"], layout="paper")
        >>> print(table.to_latex())
        % F × 100 for 1 item: ...
        \begin{tabular}{lrrrrr}
        ...
        """
        return tables.latex(self._table())

    def __repr__(self) -> str:
        return tables.text(self._table())

    def _repr_html_(self) -> str:
        from rouge_fast._output.html_parts import table_html

        return table_html(self._table())

    def _repr_markdown_(self) -> str:
        return self.to_markdown()


def compared(evaluation: Evaluation, resampling: Resampling, layout: str = "tests") -> Comparison:
    """Compare the systems of an evaluation that has kept each item's score in its measure."""
    # The smallest p-value is 1 / (resamples + 1), and Holm's method multiplies it by the tests.
    smallest = (len(evaluation.names) - 1) / (resampling.for_tests + 1)
    if smallest > tables.significance_level(resampling.confidence):
        problem = "with so few resamples no difference can be significant; raise "
        warning = RougeWarning(problem + spell_option("resamples"), option="resamples")
        warn(evaluation.warnings.setdefault(warning.problem, warning))
    average, signature = evaluation.method.average, evaluation.signature
    if layout == "paper" or average != "mean":
        signature += f"|average:{average}"

    def describe(systems: Sequence[SystemScores]) -> list[dict[str, Any]]:
        described = [
            {"name": name, "scores": as_json(system.corpus()), "intervals": {}}
            | {"length": system.length}
            for name, system in zip(evaluation.names, systems, strict=True)
        ]
        for metric in Progress("Resampling", "metrics").over(evaluation.method.metrics):
            _add_statistics(described, systems, (metric, evaluation.measure), resampling)
        return described

    document: dict[str, Any] = {
        "signature": signature,
        "count": evaluation.count,
        "baseline": evaluation.names[0],
        "measure": evaluation.measure,
        "average": average,
        "method": resampling.method,
        "confidence": resampling.confidence,
        "resamples": resampling.for_intervals,
        "test_resamples": resampling.for_tests,
        "seed": resampling.seed,
        "systems": describe(evaluation.systems),
    }
    if evaluation.systems[0].item_numbers:
        document["items"] = evaluation.systems[0].n_items
    for group, systems in evaluation.groups.items():
        described = describe(systems)
        scores = {each["name"]: each["scores"] for each in described}
        block = {"count": systems[0].count, "scores": scores, "systems": described}
        document.setdefault("groups", {})[group] = block
    for i, name in enumerate(evaluation.names if evaluation.groups else ()):
        means = mean_of_groups(systems[i] for systems in evaluation.groups.values())
        document.setdefault("mean_of_groups", {})[name] = means
    display = {"layout": layout, "heading": evaluation.heading(), "added": [*evaluation.baselines]}
    return Comparison(document, display)


def _add_statistics(
    systems: list[dict[str, Any]], scores: Sequence[SystemScores], key: Key, resampling: Resampling
) -> None:
    """Give each system its interval in one metric, and its test against the first system."""
    from rouge_fast import stats

    (metric, measure), (_, _, seed, method) = key, resampling
    test = partial(stats.paired_test, method=method, n_resamples=resampling.for_tests, seed=seed)
    baseline, *others = (each.by_item(key) for each in scores)
    bounds = resampling.intervals([baseline, *others, *(o - baseline for o in others)])
    for system, interval in zip(systems, bounds, strict=False):
        system["intervals"][metric] = {measure: interval}
    tests = [test(other, baseline) for other in others]
    for i, p_holm in enumerate(stats.holm([each.p_value for each in tests])):
        difference, p_value = tests[i]
        found: dict[str, Any] = {"difference": difference, "low": None, "high": None}
        found |= {**(bounds[len(systems) + i] or {}), "p_value": p_value, "p_holm": p_holm}
        if (cut := (metric, layouts.AT_EQUAL_LENGTH)) in scores[i + 1].items:
            at_equal_length = test(scores[i + 1].by_item(cut), 0 * baseline)
            found[cut[1]], found["p_value_at_equal_length"] = at_equal_length
        systems[i + 1].setdefault("against_baseline", {})[metric] = found

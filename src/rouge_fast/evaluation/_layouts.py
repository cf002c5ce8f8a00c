"""Lays out the JSON of a comparison as a table: a row for each test, or as in a paper."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rouge_fast._utils.errors import counted, one_line
from rouge_fast.evaluation import _baselines
from rouge_fast.evaluation._resampling import Resampling
from rouge_fast.evaluation._scoring import Evaluation
from rouge_fast.evaluation._tables import (
    ALL_ITEMS,
    MEAN_OF_GROUPS,
    Cell,
    Table,
    interval,
    p_text,
    percent,
)

Document = Mapping[str, Any]

_AVERAGES = {
    "mean": "the mean over the items",
    "bootstrap": "the Perl script's bootstrap mean",
    "f-of-means": "from the mean precision and recall",
}


def blocks(document: Document) -> Iterator[tuple[list[str], Sequence[Document]]]:
    """Yield the label, if any, and the systems of each group, of their mean and of all items."""
    if "groups" not in document:
        yield [], document["systems"]
        return
    yield from (([name], group["systems"]) for name, group in document["groups"].items())
    means = document["mean_of_groups"].items()
    yield [MEAN_OF_GROUPS], [{"name": name, "scores": scores} for name, scores in means]
    yield [ALL_ITEMS], document["systems"]


def by_test(document: Document, evaluation: Evaluation, resampling: Resampling) -> Table:
    several, measure = len(evaluation.names) > 2, evaluation.measure
    labels = ["group"] * ("groups" in document) + ["metric", "system"]
    header = [
        *labels,
        evaluation.heading(),
        resampling.heading,
        "difference",
        resampling.heading,
        "p",
    ]
    header += ["p (Holm)"] * several
    rows: list[list[str]] = []
    rules = []
    for label, systems in blocks(document):
        rules += [len(rows)] * bool(rows)
        for metric in evaluation.scorer.metrics:
            for system in systems:
                row = [*label, metric, system["name"], percent(system["scores"][metric][measure])]
                if "intervals" in system:
                    row.append(interval(system["intervals"][metric][measure]))
                if test := system.get("against_baseline", {}).get(metric):
                    row += [
                        percent(test["difference"], "+"),
                        interval(test, "+"),
                        p_text(test["p_value"]),
                    ]
                    row += [p_text(test["p_holm"])] * several
                rows.append(row + [""] * (len(header) - len(row)))
    notes = [
        (
            f"{counted(document['count'], 'item')}; differences are from"
            f" {one_line(document['baseline'])}"
        ),
        (
            f"two-sided paired {resampling.method} test, {resampling.for_tests:,} resamples; "
            f"bootstrap intervals, {resampling.for_intervals:,} resamples; seed {resampling.seed}"
        ),
        *_closing_notes(document, evaluation),
    ]
    return Table(header, rows, notes, len(labels), rules)


def as_in_paper(document: Document, evaluation: Evaluation, resampling: Resampling) -> Table:
    measure, metrics = evaluation.measure, evaluation.scorer.metrics
    level = round(1 - resampling.confidence, 12)
    # The oracle and the humans are upper bounds, not competitors.
    bounds = set(filter(_baselines.sees_references, evaluation.baselines))
    rows: list[list[str | Cell]] = []
    rules = []
    for label, systems in blocks(document):
        rules += [len(rows)] * bool(rows)
        competitors = [system for system in systems if system["name"] not in bounds]
        best = {m: percent(max(s["scores"][m][measure] for s in competitors)) for m in metrics}
        for system in systems:
            row: list[str | Cell] = [*label, system["name"]]
            for metric in metrics:
                figure = percent(system["scores"][metric][measure])
                test = system.get("against_baseline", {}).get(metric)
                mark = "†‡"[test["difference"] < 0] if test and test["p_holm"] <= level else ""
                row.append(Cell(figure, figure == best[metric] and system in competitors, mark))
            rows.append([*row, f"{system['length']:,.1f}" if "length" in system else ""])
    labels = ["group"] * ("groups" in document) + ["system"]
    header = [*labels, *(re.sub("^rouge", "ROUGE-", metric) for metric in metrics), "length"]
    notes = [
        (
            f"{evaluation.heading()} × 100 for {counted(document['count'], 'item')}:"
            f" {_AVERAGES.get(document['average'], document['average'])}; length is the mean number"
            " of tokens"
        ),
        (
            f"two-sided paired {resampling.method} test of the items' scores,"
            f" {resampling.for_tests:,} resamples, seed {resampling.seed}"
        ),
        *_closing_notes(document, evaluation),
    ]
    holm = ", Holm" * (len(evaluation.names) > 2)
    key = f"† above, ‡ below {one_line(document['baseline'])} (p ≤ {level:g}{holm})"
    return Table(header, rows, notes, len(labels), rules, key)


def _closing_notes(document: Document, evaluation: Evaluation) -> list[str]:
    n_tests, within = len(evaluation.names) - 1, " in each group" * ("groups" in document)
    return [
        *[f"Holm's correction is for the {n_tests} tests of each metric{within}"] * (n_tests > 1),
        *["the mean of groups counts each group once, and is not tested"] * bool(within),
        *map(_baselines.describe, evaluation.baselines),
        f"signature: {document['signature']}",
    ]

"""`rouge-fast compare`: whether systems differ from a baseline by more than chance."""

import argparse
import math
import sys
from typing import Any

import numpy as np

from rouge_fast import stats
from rouge_fast.cli._errors import InputError, Parser, counted, warn
from rouge_fast.cli._evaluation import Tally, add_evaluation_options, build_rules, evaluate
from rouge_fast.cli._input.pairs import PairReader, add_input_arguments
from rouge_fast.cli._intervals import (
    DEFAULT_RESAMPLES,
    add_resampling_options,
    interval_heading,
    intervals,
    parse_arguments,
)
from rouge_fast.cli._options import add_scorer_options
from rouge_fast.cli._progress import Progress
from rouge_fast.cli._rules import by_metric
from rouge_fast.cli._tables import Table, add_output_options, interval, percent, print_result

_DESCRIPTION = """\
Compare systems on the same items. The first system is the baseline; each other one gets its
difference in F from the baseline, an interval for that, and a two-sided p-value."""
_EXAMPLES = """\
  rouge-fast compare -r references.txt -p baseline.txt -p system.txt
  rouge-fast compare baseline.jsonl small.jsonl large.jsonl --format latex
  rouge-fast compare outputs.csv --prediction-field old --prediction-field new"""

_TEST_RESAMPLES = 10_000
_FEWEST_FOR_BOOTSTRAP = 50


def main(argv: list[str] | None = None) -> int:
    parser = Parser("compare", description=_DESCRIPTION, examples=_EXAMPLES)
    add_input_arguments(parser)
    add_scorer_options(parser)
    add_evaluation_options(parser)
    add_resampling_options(parser, always=True).add_argument(
        "--method",
        choices=("permutation", "bootstrap"),
        default="permutation",
        metavar="NAME",
        help="the paired test: permutation (default) or bootstrap",
    )
    add_output_options(parser, per_item=True)
    arguments = parse_arguments(parser, sys.argv[1:] if argv is None else argv)

    rules = build_rules(arguments)
    with PairReader(arguments) as reader:
        if len(reader.systems) < 2:
            raise InputError(
                "compare needs two systems or more: repeat -p, INPUT or --prediction-field"
            )
        tallies = evaluate(reader, rules, arguments, keep=["fmeasure"])
    if arguments.method == "bootstrap" and tallies[0].count < _FEWEST_FOR_BOOTSTRAP:
        warn("with so few items the bootstrap's p-values are too small; use --method permutation")

    systems: list[dict[str, Any]] = [
        {"name": name, "scores": by_metric(tally.means()), "intervals": {}}
        for name, tally in zip(reader.systems, tallies, strict=True)
    ]
    _add_statistics(systems, tallies, arguments)
    document = {
        "signature": rules.signature,
        "count": tallies[0].count,
        "baseline": reader.systems[0],
        "method": arguments.method,
        "confidence": arguments.confidence,
        "resamples": arguments.resamples or DEFAULT_RESAMPLES,
        "test_resamples": arguments.resamples or _TEST_RESAMPLES,
        "seed": arguments.seed,
        "systems": systems,
    }
    print_result(arguments, _table(document, arguments), document)
    return 0


def _add_statistics(
    systems: list[dict[str, Any]], tallies: list[Tally], arguments: argparse.Namespace
) -> None:
    metrics = tallies[0].metrics
    columns = {m: [np.asarray(tally.items[m, "fmeasure"]) for tally in tallies] for m in metrics}
    for metric, (baseline, *others) in columns.items():
        bounds = intervals([baseline, *others, *(other - baseline for other in others)], arguments)
        for system, (low, high) in zip(systems, bounds, strict=False):
            system["intervals"][metric] = {"fmeasure": {"low": low, "high": high}}
        tests = _tests(baseline, others, arguments)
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


def _tests(
    baseline: Any, others: list[Any], arguments: argparse.Namespace
) -> list[stats.PairedTest]:
    tests = []
    with Progress("Testing", "tests") as progress:
        for other in others:
            tests.append(
                stats.paired_test(
                    other,
                    baseline,
                    method=arguments.method,
                    n_resamples=arguments.resamples or _TEST_RESAMPLES,
                    seed=arguments.seed,
                )
            )
            progress.update(len(tests), len(tests) / len(others))
    return tests


def _table(document: dict[str, Any], arguments: argparse.Namespace) -> Table:
    systems = document["systems"]
    several = len(systems) > 2
    heading = interval_heading(arguments)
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
                row += [_p(test["p_value"])] + [_p(test["p_holm"])] * several
            rows.append(row + [""] * (len(header) - len(row)))
    notes = [
        f"{counted(document['count'], 'item')}; differences are from {document['baseline']}",
        f"two-sided paired {arguments.method} test, {document['test_resamples']:,} resamples; "
        f"bootstrap intervals, {document['resamples']:,} resamples; seed {arguments.seed}",
        *[f"Holm's correction is for the {len(systems) - 1} tests of each metric"] * several,
        f"signature: {document['signature']}",
    ]
    return Table(header, rows, notes, n_labels=2)


def _p(value: float) -> str:
    """Rounded up, so that no p-value looks smaller than it is, nor like zero."""
    return f"{math.ceil(value * 10_000 - 1e-9) / 10_000:.4f}"

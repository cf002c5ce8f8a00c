"""`rouge-fast compare`: whether systems differ from a baseline by more than chance."""

import argparse
import sys
from typing import Any

from rouge_fast._utils.errors import InputError, counted, warn
from rouge_fast.cli._formatting import (
    Table,
    add_output_options,
    interval,
    one_line,
    percent,
    print_result,
)
from rouge_fast.cli._input_options import add_input_arguments, open_pairs
from rouge_fast.cli._options import add_scorer_options
from rouge_fast.cli._parser import Parser
from rouge_fast.evaluation._comparison import (
    TEST_RESAMPLES,
    add_comparison_options,
    compared_systems,
    p_text,
)
from rouge_fast.evaluation._evaluation import add_evaluation_options, build_rules, evaluate
from rouge_fast.evaluation._intervals import (
    DEFAULT_RESAMPLES,
    interval_heading,
    parse_arguments,
)

_DESCRIPTION = """\
Compare systems on the same items. The first system is the baseline; each other one gets its
difference in F from the baseline, an interval for that, and a two-sided p-value."""
_EXAMPLES = """\
  rouge-fast compare -r references.txt -p baseline.txt -p system.txt
  rouge-fast compare baseline.jsonl small.jsonl large.jsonl --format latex
  rouge-fast compare outputs.csv --prediction-field old --prediction-field new"""


def main(argv: list[str] | None = None) -> int:
    parser = Parser("compare", description=_DESCRIPTION, examples=_EXAMPLES)
    add_input_arguments(parser)
    add_scorer_options(parser)
    add_evaluation_options(parser)
    add_comparison_options(parser)
    add_output_options(parser, per_item=True)
    arguments = parse_arguments(parser, sys.argv[1:] if argv is None else argv)

    rules = build_rules(arguments)
    with open_pairs(arguments) as reader:
        if len(reader.systems) < 2:
            raise InputError(
                "compare needs two systems or more: repeat -p, INPUT or --prediction-field"
            )
        tallies = evaluate(reader, rules, arguments, keep=["fmeasure"])
    if tallies[0].reported.figures:
        warn(
            f"these are plain means of the items' scores; {arguments.dialect} itself reports "
            "other averages, which 'rouge-fast score' gives"
        )

    document = {
        "signature": rules.signature,
        "count": tallies[0].count,
        "baseline": reader.systems[0],
        "method": arguments.method,
        "confidence": arguments.confidence,
        "resamples": arguments.resamples or DEFAULT_RESAMPLES,
        "test_resamples": arguments.resamples or TEST_RESAMPLES,
        "seed": arguments.seed,
        "systems": compared_systems(reader.systems, tallies, arguments),
    }
    print_result(arguments, _table(document, arguments), document)
    return 0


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
                row += [p_text(test["p_value"])] + [p_text(test["p_holm"])] * several
            rows.append(row + [""] * (len(header) - len(row)))
    baseline = one_line(document["baseline"])
    notes = [
        f"{counted(document['count'], 'item')}; differences are from {baseline}",
        f"two-sided paired {arguments.method} test, {document['test_resamples']:,} resamples; "
        f"bootstrap intervals, {document['resamples']:,} resamples; seed {arguments.seed}",
        *[f"Holm's correction is for the {len(systems) - 1} tests of each metric"] * several,
        f"signature: {document['signature']}",
    ]
    return Table(header, rows, notes, n_labels=2)

"""`rouge-fast compare`: whether systems differ from a baseline by more than chance."""

import argparse
import sys

from rouge_fast._utils.errors import InputError
from rouge_fast.cli._argument_types import names, points
from rouge_fast.cli._evaluating import (
    add_evaluation_options,
    build_scorer,
    open_input,
    parse_arguments,
    resampling_of,
    score_input,
    system_names,
)
from rouge_fast.cli._gates import fail_if_worse
from rouge_fast.cli._parser import Parser
from rouge_fast.cli._printing import add_output_options, print_result
from rouge_fast.cli._progress import Progress
from rouge_fast.evaluation._baselines import checked_baselines
from rouge_fast.evaluation._comparison import LAYOUTS, compared
from rouge_fast.evaluation._long_table import evaluate_long_table
from rouge_fast.evaluation._scoring import Evaluation
from rouge_fast.io._pairs import Chunk, joined

_DESCRIPTION = """\
Compare systems on the same items. The first system is the baseline; each other one gets its
difference from the baseline, an interval for that, and a two-sided p-value."""
_EXAMPLES = """\
  rouge-fast compare -r references.txt -p baseline.txt -p system.txt
  rouge-fast compare baseline.jsonl small.jsonl large.jsonl --format latex
  rouge-fast compare outputs.csv --prediction-field old --prediction-field new
  rouge-fast compare all.jsonl --system-field model --group-by language --layout paper
  rouge-fast compare test.jsonl --source-field article --baseline lead-3,oracle"""


def main(argv: list[str] | None = None) -> int:
    arguments = parse_arguments(_parser(), sys.argv[1:] if argv is None else argv)
    scorer = build_scorer(arguments)
    has_sources = arguments.source is not None or arguments.source_field is not None
    baselines = checked_baselines(arguments.baseline, has_sources=has_sources)

    def new_evaluation(systems: list[str]) -> Evaluation:
        if len(systems) + len(baselines) < 2 and arguments.layout != "paper":
            raise InputError(
                "compare needs two systems or more: repeat -p, INPUT or --prediction-field, or give"
                " --system-field"
            )
        return Evaluation(
            scorer,
            system_names(systems, arguments.name),
            baselines=baselines,
            measure=arguments.measure,
            workers=arguments.workers,
            keep=[arguments.measure],
            lengths=arguments.layout == "paper",
        )

    is_long = arguments.system_field is not None
    if is_long and arguments.per_item is not None:
        arguments.keep_fields = list(
            dict.fromkeys([arguments.system_field, *arguments.keep_fields])
        )
    with open_input(arguments, repeats_expected=is_long) as reader:
        if not is_long:
            evaluation = new_evaluation(reader.systems)
            score_input(evaluation, reader, arguments)
        elif len(reader.systems) > 1:
            raise InputError("--system-field takes the systems from one table; give only that")
        else:  # The first pass checks the rows and writes --per-item. The second pairs them.
            chunks: list[Chunk] = []
            rows = Evaluation(scorer, reader.systems, workers=arguments.workers)
            score_input(rows, reader, arguments, lambda chunk, _: chunks.append(chunk))
            evaluation = evaluate_long_table(
                joined(chunks), arguments.system_field, arguments.group_by, new_evaluation
            )
            evaluation.signature += reader.signature
    comparison = compared(evaluation, resampling_of(arguments), arguments.layout, Progress)
    print_result(arguments, comparison._table, comparison._document)
    if arguments.fail_if_worse is None:
        return 0
    return fail_if_worse(evaluation, comparison._document, arguments.fail_if_worse)


def _parser() -> argparse.ArgumentParser:
    parser = Parser("compare", description=_DESCRIPTION, examples=_EXAMPLES)
    add_evaluation_options(parser, tests=True)
    add = parser.add_argument_group("the table").add_argument
    add(
        "--layout",
        choices=LAYOUTS,
        default="tests",
        metavar="NAME",
        help="tests (default), or paper: a row for each system and a column for each metric",
    )
    add("--system-field", metavar="FIELD", help="it names each row's system, in one long table")
    add(
        "--baseline",
        type=names,
        action="extend",
        default=[],
        metavar="LIST",
        help="add rows: lead-3 (any number), oracle and human",
    )
    add("--source", metavar="PATH", help="the source documents, for lead and oracle")
    add("--source-field", metavar="NAME", help="the field that holds them")
    add(
        "--fail-if-worse",
        type=points,
        metavar="POINTS",
        help="exit with 3 if a system is more than this below the first on any metric",
    )
    add_output_options(parser, per_item=True)
    return parser

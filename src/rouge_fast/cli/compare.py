"""`rouge-fast compare`: whether systems differ from a baseline by more than chance."""

import argparse

from rouge_fast._utils.errors import InputError
from rouge_fast.cli import _evaluating
from rouge_fast.cli._argument_types import points
from rouge_fast.cli._gates import fail_if_worse
from rouge_fast.cli._parser import Parser
from rouge_fast.cli._printing import add_output_options, print_result
from rouge_fast.evaluation._comparison import LAYOUTS, compared

_DESCRIPTION = """\
Compare systems on the same items. The first system is the baseline; each other one gets its
difference from the baseline, an interval for that, and a two-sided p-value. Where lengths differ
by over a quarter, it also gets its difference at equal length."""
_EXAMPLES = """\
  rouge-fast compare -r references.txt -p baseline.txt -p system.txt
  rouge-fast compare baseline.jsonl small.jsonl large.jsonl --format latex
  rouge-fast compare outputs.csv --prediction-field old --prediction-field new
  rouge-fast compare all.jsonl --system-field model --group-by language --layout paper
  rouge-fast compare outputs.jsonl --source-field article --baseline lead-3,oracle"""


def main(argv: list[str]) -> int:
    parser = Parser("compare", description=_DESCRIPTION, examples=_EXAMPLES)
    _evaluating.add_evaluation_options(parser, tests=True)
    add_output_options(parser, per_item=True)
    flags = {
        "--layout NAME": "tests (default), or paper, which has a row for each system",
        "--fail-if-worse POINTS": "exit with 3 if a system is more than this below the first on any"
        " metric",
    }
    layout = {"choices": LAYOUTS, "default": "tests"}
    parser.add_flags("the table and its gate", flags, layout=layout, fail_if_worse={"type": points})
    arguments = _evaluating.parse_arguments(parser, argv)
    with _evaluating.open_evaluation(arguments, compares=True) as (evaluation, reader):
        if len(reader.systems) < 2:
            _check_few_systems(arguments, reader.systems)
        _evaluating.score_input(evaluation, reader, arguments)
    result = compared(evaluation, _evaluating.resampling_of(arguments), arguments.layout)
    print_result(arguments, result._table(), result._document, reader.plan)
    margin = arguments.fail_if_worse
    return 0 if margin is None else fail_if_worse(evaluation, margin)


def _check_few_systems(arguments: argparse.Namespace, names: list[str]) -> None:
    hint = "repeat -p, INPUT or --prediction-field, or give --system-field"
    if arguments.system_field is not None and names:
        hint = f"every row's {arguments.system_field!r} is {names[0]}; check --system-field"
    if arguments.fail_if_worse is not None:
        raise InputError(f"--fail-if-worse needs a second system, other than --baseline: {hint}")
    if not arguments.baseline and arguments.layout != "paper":
        raise InputError(f"compare needs two systems or more: {hint}")

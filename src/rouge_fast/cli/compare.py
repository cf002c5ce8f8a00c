"""`rouge-fast compare`: whether systems differ from a baseline by more than chance."""

import sys

from rouge_fast._utils.errors import InputError
from rouge_fast.cli._evaluating import (
    add_evaluation_options,
    build_scorer,
    parse_arguments,
    resampling_of,
    score_input,
)
from rouge_fast.cli._input_options import open_pairs
from rouge_fast.cli._parser import Parser
from rouge_fast.cli._printing import add_output_options, print_result
from rouge_fast.cli._progress import Progress
from rouge_fast.evaluation._comparison import compared
from rouge_fast.evaluation._scoring import Evaluation

_DESCRIPTION = """\
Compare systems on the same items. The first system is the baseline; each other one gets its
difference in F from the baseline, an interval for that, and a two-sided p-value."""
_EXAMPLES = """\
  rouge-fast compare -r references.txt -p baseline.txt -p system.txt
  rouge-fast compare baseline.jsonl small.jsonl large.jsonl --format latex
  rouge-fast compare outputs.csv --prediction-field old --prediction-field new"""


def main(argv: list[str] | None = None) -> int:
    parser = Parser("compare", description=_DESCRIPTION, examples=_EXAMPLES)
    add_evaluation_options(parser, tests=True)
    add_output_options(parser, per_item=True)
    arguments = parse_arguments(parser, sys.argv[1:] if argv is None else argv)

    scorer = build_scorer(arguments)
    with open_pairs(arguments) as reader:
        if len(reader.systems) < 2:
            raise InputError(
                "compare needs two systems or more: repeat -p, INPUT or --prediction-field"
            )
        evaluation = Evaluation(
            scorer, reader.systems, workers=arguments.workers, keep=["fmeasure"]
        )
        score_input(evaluation, reader, arguments)
    comparison = compared(evaluation, resampling_of(arguments), Progress)
    print_result(arguments, comparison._table, comparison._document)
    return 0

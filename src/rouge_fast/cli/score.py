"""`rouge-fast score`: one system's scores."""

import argparse

from rouge_fast._scoring.results import Score
from rouge_fast._utils.errors import InputError
from rouge_fast.cli import _evaluating
from rouge_fast.cli._gates import check_minimums, fail_under, minimums
from rouge_fast.cli._parser import Parser
from rouge_fast.cli._printing import add_output_options, print_result
from rouge_fast.evaluation._summary import summarize

_DESCRIPTION = "Score predictions against references."
_EXAMPLES = """\
  rouge-fast score -p predictions.txt -r references.txt
  rouge-fast score pairs.jsonl --stemmer porter --confidence
  rouge-fast score outputs.csv --prediction-field output --reference-field gold --json
  rouge-fast score -p predictions.txt -r references.txt --dialect rouge155"""


def main(argv: list[str]) -> int:
    parser = Parser("score", description=_DESCRIPTION, examples=_EXAMPLES)
    _evaluating.add_evaluation_options(parser, tests=False)
    add_output_options(parser, per_item=True)
    flags = {"--fail-under LIST": "exit with 3 if a score is lower, as in rougeL=30,rouge1=40"}
    parser.add_flags("gate", flags, fail_under={"type": minimums, "default": []})
    arguments = _evaluating.parse_arguments(parser, argv)
    keep = [arguments.measure] if arguments.confidence else []
    may_be_unequal = arguments.repeats == "samples" or arguments.missing  # in numbers of samples
    if may_be_unequal or (keep and arguments.format == "json"):
        keep = [*Score._fields]
    with _evaluating.open_evaluation(arguments, keep=keep) as (evaluation, reader):
        _check_resampling(arguments, evaluation.method.average)
        check_minimums(arguments.fail_under, evaluation.method.metrics)
        if len(reader.systems) > 1:
            hint = "use 'rouge-fast compare'" + (len(arguments.prediction_field) < 2) * (
                ", or put -p before predictions and -r before references; if they are shards of"
                " one file, give their folder, or the pattern in quotes"
            )
            raise InputError(f"score takes one system, but got {', '.join(reader.systems)}; {hint}")
        _evaluating.score_input(evaluation, reader, arguments)
    resampling = _evaluating.resampling_of(arguments) if arguments.confidence else None
    print_result(arguments, *summarize(evaluation, resampling), reader.plan)
    return fail_under(evaluation, arguments.fail_under)


def _check_resampling(arguments: argparse.Namespace, average: str) -> None:
    if average == "bootstrap":
        if arguments.seed:
            raise InputError(f"{arguments.dialect} draws its own fixed resamples; leave out --seed")
    elif arguments.confidence is None and (arguments.resamples or arguments.seed):
        raise InputError("--resamples and --seed are for intervals; add --confidence")
    elif arguments.confidence and average != "mean":
        raise InputError(
            f"{arguments.dialect} has no intervals, and its F is not a mean over the items; "
            "leave out --confidence or --dialect"
        )

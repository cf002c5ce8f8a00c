"""`rouge-fast score`: one system's scores."""

import argparse
import sys
from collections.abc import Mapping

from rouge_fast._utils.errors import InputError, counted
from rouge_fast.cli._formatting import Table, add_output_options, interval, percent, print_result
from rouge_fast.cli._input_options import add_input_arguments, open_pairs
from rouge_fast.cli._options import add_scorer_options
from rouge_fast.cli._parser import Parser
from rouge_fast.cli._tally import Tally
from rouge_fast.dialects._base import PARTS, Key, by_metric
from rouge_fast.evaluation._evaluation import add_evaluation_options, build_rules, evaluate
from rouge_fast.evaluation._intervals import (
    DEFAULT_RESAMPLES,
    add_resampling_options,
    interval_heading,
    intervals,
    parse_arguments,
)

_EXAMPLES = """\
  rouge-fast score -p predictions.txt -r references.txt
  rouge-fast score pairs.jsonl --stemmer porter --confidence
  rouge-fast score outputs.csv --prediction-field output --reference-field gold --json
  rouge-fast score -p predictions.txt -r references.txt --dialect rouge155"""


def main(argv: list[str] | None = None) -> int:
    parser = Parser(
        "score", description="Score predictions against references.", examples=_EXAMPLES
    )
    add_input_arguments(parser)
    add_scorer_options(parser)
    add_evaluation_options(parser)
    add_resampling_options(parser, always=False)
    add_output_options(parser, per_item=True)
    arguments = parse_arguments(parser, sys.argv[1:] if argv is None else argv)
    _check_resampling(arguments)

    rules = build_rules(arguments)
    with open_pairs(arguments) as reader:
        if len(reader.systems) > 1:
            raise InputError(
                f"score takes one system, but got {', '.join(reader.systems)}; "
                "put -p before predictions and -r before references, or use 'rouge-fast compare'"
            )
        shown = PARTS if arguments.format == "json" else ["fmeasure"]
        [tally] = evaluate(reader, rules, arguments, keep=shown if arguments.confidence else ())

    bounds = _bounds(tally, arguments)
    document = {
        "signature": rules.signature,
        "count": tally.count,
        "scores": by_metric(tally.figures()),
    }
    if bounds:
        spans = {key: {"low": low, "high": high} for key, (low, high) in bounds.items()}
        document |= {
            "intervals": by_metric(spans),
            "confidence": arguments.confidence,
            "resamples": arguments.resamples or DEFAULT_RESAMPLES,
            "seed": None if tally.reported.intervals else arguments.seed,
        }
    print_result(arguments, _table(tally, bounds, rules.signature, arguments), document)
    return 0


def _check_resampling(arguments: argparse.Namespace) -> None:
    if arguments.dialect == "rouge155":  # even its mean is one of resamples
        if arguments.seed:
            raise InputError("rouge155 draws the Perl script's own resamples; leave out --seed")
    elif arguments.confidence is None and (arguments.resamples or arguments.seed):
        raise InputError("--resamples and --seed are for intervals; add --confidence")
    elif arguments.confidence and arguments.dialect == "rouge-metric":
        raise InputError(
            "rouge-metric has no intervals, and its F is not a mean over the items; "
            "leave out --confidence or --dialect"
        )


def _bounds(tally: Tally, arguments: argparse.Namespace) -> Mapping[Key, tuple[float, float]]:
    if not arguments.confidence:
        return {}
    return tally.reported.intervals or dict(
        zip(tally.items, intervals(list(tally.items.values()), arguments), strict=True)
    )


def _table(
    tally: Tally,
    bounds: Mapping[Key, tuple[float, float]],
    signature: str,
    arguments: argparse.Namespace,
) -> Table:
    figures = tally.figures()
    header = ["metric", "precision", "recall", "F"]
    rows = [[m, *(percent(figures.get((m, part))) for part in PARTS)] for m in tally.metrics]
    note = counted(tally.count, "pair")
    if bounds:
        header.append(interval_heading(arguments))
        for row in rows:
            row.append(interval(bounds[row[0], "fmeasure"]))
        note += f"; {counted(arguments.resamples or DEFAULT_RESAMPLES, 'bootstrap resample')}"
        note += "" if tally.reported.intervals else f", seed {arguments.seed}"
    return Table(header, rows, [note, f"signature: {signature}"])

"""`rouge-fast dedup`: drop the records whose text nearly repeats another."""

import argparse
import json
import math
import os
import sys
from contextlib import ExitStack

from rouge_fast._engine.text.chats import ChatTexts
from rouge_fast._search import search_scorer, search_signature
from rouge_fast._utils.errors import InputError, counted
from rouge_fast.cli._input_options import add_read_options, read_options
from rouge_fast.cli._options import add_scorer_options, option_paths, scorer_keywords
from rouge_fast.cli._parser import Parser
from rouge_fast.cli._printing import show
from rouge_fast.cli._progress import Progress
from rouge_fast.evaluation._deduplication import FileDeduplication
from rouge_fast.evaluation._text_records import open_texts
from rouge_fast.io._atomic import output_file
from rouge_fast.io._records import format_by_name
from rouge_fast.io._writer import KeptFile

_EXAMPLES = """\
  rouge-fast dedup texts.jsonl --field text -o kept.jsonl
  rouge-fast dedup prompts.csv --threshold 0.8 -o kept.csv --dropped dropped.jsonl
  rouge-fast dedup train.jsonl --against test.jsonl -o clean.jsonl"""


def main(argv: list[str] | None = None) -> int:
    arguments = _parse(sys.argv[1:] if argv is None else argv)
    scorer = search_scorer(arguments.metric, scorer_keywords(arguments))
    inputs = [arguments.input, *filter(None, [arguments.against]), *option_paths(arguments)]
    options, chats = read_options(arguments), ChatTexts(None, "user")
    job = FileDeduplication(scorer, arguments.threshold, arguments.workers, Progress)
    with ExitStack() as stack:
        records = stack.enter_context(
            open_texts(arguments.input, arguments.field, "field", options, arguments.id_field)
        )
        against = kept = dropped = None
        if arguments.against:
            field = arguments.against_field or arguments.field
            against = open_texts(arguments.against, field, "against_field", options)
            stack.enter_context(against)
        if arguments.output:
            kept = stack.enter_context(KeptFile(arguments.output, records).writing(inputs))
        if arguments.dropped:
            dropped = stack.enter_context(output_file(arguments.dropped, inputs=inputs))
        job.run(records, against, kept, dropped)
    _summarize(arguments, job, search_signature(scorer, arguments.threshold, chats))
    return 0


def _parse(argv: list[str]) -> argparse.Namespace:
    parser = Parser(
        "dedup",
        description="Go through the records in order, and drop each whose text has an F above the\n"
        "threshold against one that was kept.",
        examples=_EXAMPLES,
    )
    parser.add_argument(
        "input", metavar="INPUT", help="JSONL, JSON, CSV, TSV, Parquet, lines, a folder, or -"
    )
    for name, metavar, what in (
        ("--field", "NAME", "that holds the text (default: text, instruction, prompt or the like)"),
        ("--id-field", "NAME", "that names a record in --dropped (default: id)"),
        ("--against", "FILE", "compare each text with those of FILE, and with no others"),
        ("--against-field", "NAME", "that holds the text in that file (default: as --field)"),
    ):
        parser.add_argument(name, metavar=metavar, help=what)
    parser.add_argument(
        "--threshold", type=_threshold, default=0.7, metavar="F", help="0 to 1 (default: 0.7)"
    )
    parser.add_argument(
        "--metric", default="rougeL", metavar="NAME", help="rougeL (default), or any rougeN"
    )
    group = parser.add_argument_group("output")
    group.add_argument(
        "-o", "--output", metavar="FILE", help="write the kept records, in the input's format"
    )
    group.add_argument(
        "--dropped", metavar="FILE", help="write each dropped text, its match and score, as JSONL"
    )
    group.add_argument("--json", action="store_true", help="print the counts as JSON")
    add_scorer_options(parser, pairs=False)
    add_read_options(parser)
    arguments = parser.parse_args(argv)
    if arguments.against_field and not arguments.against:
        raise InputError("--against-field is for --against FILE; for INPUT give --field")
    if arguments.input == arguments.against == "-":
        raise InputError("only one of INPUT and --against can be standard input; name a file")
    if arguments.dropped and format_by_name(arguments.dropped) not in (None, "jsonl"):
        raise InputError(f"--dropped cannot write {arguments.dropped}; end the name in .jsonl")
    outputs = [os.path.realpath(path) for path in (arguments.output, arguments.dropped) if path]
    if len(set(outputs)) < len(outputs) and outputs[0] != os.devnull:
        raise InputError(f"-o and --dropped both name {arguments.output}; choose two names")
    return arguments


def _threshold(text: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not 0 <= number <= 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number from 0 to 1, such as 0.7")
    return abs(number)


def _summarize(arguments: argparse.Namespace, job: FileDeduplication, signature: str) -> None:
    count, n_kept, n_empty = job.count, job.n_kept, job.n_empty
    if arguments.json:
        counts = {"count": count, "kept": n_kept, "dropped": count - n_kept, "empty": n_empty}
        summary = json.dumps({"signature": signature, **counts}, indent=2)
    else:
        summary = f"{counted(count, 'text')}: {n_kept:,} kept, {count - n_kept:,} dropped"
        if n_empty:
            summary += f"\n{n_empty:,} of the kept had too few tokens to match anything"
        if not (arguments.output or arguments.dropped):
            summary += "\nnothing was written; give -o FILE or --dropped FILE"
        summary += f"\nsignature: {signature}"
    if "-" in (arguments.output, arguments.dropped):
        print(summary, file=sys.stderr)
    else:
        show(summary)

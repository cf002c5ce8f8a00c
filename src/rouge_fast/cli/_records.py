"""What `dedup`, `nearest` and `contamination` share: records go in, and some come out."""

import argparse
import os
import sys
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import ExitStack
from typing import IO

from rouge_fast._search.file_matching import FileMatching
from rouge_fast._search.files import Source
from rouge_fast._search.matching import Matching
from rouge_fast._search.records import Requests
from rouge_fast._utils.errors import InputError, one_line
from rouge_fast.cli._argument_types import threshold
from rouge_fast.cli._input_options import add_read_options, read_options
from rouge_fast.cli._options import FOR_PAIRS, add_scorer_options, option_paths
from rouge_fast.cli._parser import Parser
from rouge_fast.cli._printing import show
from rouge_fast.cli._progress import Progress
from rouge_fast.io._atomic import output_file
from rouge_fast.io._files import output_format
from rouge_fast.io._writer import KeptFile

KEEP_TEMPLATE = {"--keep-template": "do not leave out a prompt template that many texts share"}
_SHOWN_PIECES = 10


def add_record_arguments(parser: Parser, fields: str, role: str) -> None:
    """Add the first flags. `fields` and `role` describe their defaults."""
    flags = {
        "inputs INPUT": "JSONL, JSON, CSV, TSV, Parquet, Arrow, Excel or lines; shards; a folder;"
        " or -",
        "--field NAME...": f"the field of the text; repeat it to join several (default: {fields})",
        "--role LIST": f"whose turns of a chat to read: user, assistant, all (default: {role})",
        "--id-field NAME": "the field that names a record (default: id)",
    }
    parser.add_flags("", flags, inputs={"nargs": "*"})


def add_matching_arguments(parser: Parser, name: str, lowest: float) -> None:
    """Add the flags of `dedup` or `nearest`. `name` is the flag of the other texts."""
    add_record_arguments(parser, "all the fields of the request, or else text", "user")
    flags = {
        f"--{name} FILE...": "compare each text with those of FILE, and with no others; repeat it"
        " for several",
        f"--{name}-field NAME...": "the field of the text in those files (default: as --field)",
        "--threshold F": f"the score that a match must pass, from 0 to 1 (default: {lowest:g})",
        "--metric NAME": "rougeL (default), or any rougeN",
    }
    parser.add_flags("", flags, threshold={"type": threshold}, **{name: {"nargs": "+"}})
    parser.set_defaults(threshold=lowest, metric="rougeL")


def add_outputs(parser: Parser, files: dict[str, str], *unused_options: str) -> None:
    """Add the last flags: those of the output `files`, and those that say how to read a text."""
    parser.add_flags("output", files | {"--json": "print the result as JSON"})
    add_scorer_options(parser, but=FOR_PAIRS + unused_options)
    add_read_options(parser)


def match_files(
    parser: Parser,
    arguments: argparse.Namespace,
    matching: Matching,
    name: str,
    kept: str | None,
    log: str,
) -> Counter[float]:
    """Run `dedup` or `nearest`, and count the records with each best score.

    `name` and `log` are the flags of the other texts and of the matches. `kept` is a path.
    """
    paths, fields = other_files(parser, arguments, name), getattr(arguments, f"{name}_field")
    if fields and not paths:
        raise InputError(f"--{name}-field is for --{name} FILE; for INPUT give --field")
    reading = read_options(arguments), matching.reader, fields or arguments.field, f"{name}_field"
    others = [Source(path, *reading) for path in paths]
    with ExitStack() as stack:
        source = open_input(
            stack, arguments, matching.reader, checks_field=bool(fields or not paths)
        )
        outputs = open_outputs(stack, arguments, kept, log, source, paths, others)
        job = FileMatching(matching, source, others, *outputs)
        job.run(arguments.workers, Progress)
    return job.best


def other_files(parser: Parser, arguments: argparse.Namespace, name: str) -> list[str]:
    """Return the values of a flag such as --test, which takes all that a shell pattern gives.

    If no INPUT stands elsewhere, the flag takes one value, and INPUT is what follows that.
    """
    groups: list[list[str]] = getattr(arguments, name)
    if not arguments.inputs:
        arguments.inputs = [path for group in groups for path in group[1:]]
        groups = [group[:1] for group in groups]
    if not arguments.inputs:
        parser.error("the following arguments are required: INPUT")
    paths = list(dict.fromkeys(path for group in groups for path in group))
    if [*arguments.inputs, *paths].count("-") > 1:
        raise InputError(f"only one of INPUT and --{name} can be standard input; name a file")
    return paths


def open_input(
    stack: ExitStack, arguments: argparse.Namespace, reader: Requests, *, checks_field: bool = True
) -> Source:
    options, fields = read_options(arguments), arguments.field
    source = Source(arguments.inputs, options, reader, fields, id_field=arguments.id_field)
    records = stack.enter_context(source.records)
    if checks_field and set(fields) - {"text", ""} and not records.has_fields:
        raise InputError(
            "this is read as plain texts, which have no fields; leave --field out or, if it holds"
            " records, check the field's name or give --input-format",
            path=records.name,
        )
    return source


def open_outputs(
    stack: ExitStack,
    arguments: argparse.Namespace,
    output: str | None,
    log: str,
    source: Source,
    other_paths: Sequence[str],
    others: Sequence[Source],
) -> tuple[KeptFile | None, IO[str] | None]:
    """Open the kept records' file, and the JSONL file of the flag `log`. Neither is an input."""
    log_path = getattr(arguments, log)
    if log_path and output_format(log_path) not in (None, "jsonl"):
        raise InputError(f"--{log} cannot write {log_path}; end the name in .jsonl")
    paths = [os.path.realpath(path) for path in (output, log_path) if path and path != os.devnull]
    if len(set(paths)) < len(paths):
        raise InputError(f"-o and --{log} both name {output}; choose two names")
    inputs = [*arguments.inputs, *other_paths, *option_paths(arguments)]
    inputs += (path for each in (source, *others) for path in each.records.paths)
    return (
        stack.enter_context(KeptFile(output, source.records).writing(inputs)) if output else None,
        stack.enter_context(output_file(log_path, inputs=inputs)) if log_path else None,
    )


def template_lines(pieces: Collection[str]) -> list[str]:
    lines = [one_line(f'  "{piece}"') for piece in pieces]
    if lines[_SHOWN_PIECES:]:
        lines[_SHOWN_PIECES:] = [f"  and {len(lines) - _SHOWN_PIECES:,} more, which --json lists"]
    return lines and ["this template was left out (--keep-template keeps it):", *lines]


def show_summary(summary: str, *outputs: str | None) -> None:
    """Print to standard error if records went to standard output."""
    if "-" in outputs:
        print(summary, file=sys.stderr)
    else:
        show(summary)

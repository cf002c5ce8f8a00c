"""What `dedup`, `nearest` and `contamination` share: records go in, and some come out."""

import argparse
import os
import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from rouge_fast._search.file_matching import FileMatching
from rouge_fast._search.files import Outputs, Source
from rouge_fast._search.matching import Matching
from rouge_fast._search.records import Requests
from rouge_fast._utils.errors import InputError, one_line
from rouge_fast.cli._argument_types import threshold
from rouge_fast.cli._input_options import add_read_options, read_options
from rouge_fast.cli._options import FOR_PAIRS, add_scorer_options, option_paths
from rouge_fast.cli._parser import Parser
from rouge_fast.cli._printing import show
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


def match_files(arguments: argparse.Namespace, matching: Matching, name: str, *flags: Any) -> Any:
    """Run `dedup` or `nearest`, and count the records with each best score.

    `name` is the flag of the other texts. `flags` are those of `open_outputs`.
    """
    paths, fields = other_files(arguments, name), getattr(arguments, f"{name}_field")
    if fields and not paths:
        raise InputError(f"--{name}-field is for --{name} FILE; for INPUT give --field")
    reading = read_options(arguments), matching.reader, fields or arguments.field, f"{name}_field"
    others = [Source(path, *reading) for path in paths]
    source = input_source(arguments, matching.reader)
    with open_outputs(arguments, flags, source, others, bool(fields or not paths)) as outputs:
        job = FileMatching(matching, source, others, outputs)
        job.run(arguments.workers)
    return job.best


def other_files(arguments: argparse.Namespace, name: str) -> list[str]:
    """Return the values of a flag such as --test, which takes all that a shell pattern gives.

    If no INPUT stands elsewhere, it is the one file that follows the flag's first value.
    """
    groups: list[list[str]] = getattr(arguments, name)
    if not arguments.inputs:
        arguments.inputs = [path for group in groups for path in group[1:]]
        groups = [group[:1] for group in groups]
        if len(arguments.inputs) > 1:
            problem = f"it is unclear which files after --{name} are INPUT"
            raise InputError(f"{problem}; put those before --{name}")
    if not arguments.inputs:
        raise InputError("the following arguments are required: INPUT")
    paths = list(dict.fromkeys(path for group in groups for path in group))
    if [*arguments.inputs, *paths].count("-") > 1:
        raise InputError(f"only one of INPUT and --{name} can be standard input; name a file")
    return paths


def input_source(arguments: argparse.Namespace, reader: Requests) -> Source:
    options, fields = read_options(arguments), arguments.field
    return Source(arguments.inputs, options, reader, fields, id_field=arguments.id_field)


@contextmanager
def open_outputs(
    arguments: Any, flags: Any, source: Source, others: Sequence[Source], checks_field: bool = True
) -> Iterator[Outputs]:
    """Open the input, and the files of two `flags`: of the kept records, and of a log in JSONL."""
    kept, log = (flag and getattr(arguments, flag) for flag in flags)
    if log and output_format(log) not in (None, "jsonl"):
        raise InputError(f"--{flags[1]} cannot write {log}; end the name in .jsonl")
    if kept and log and kept != os.devnull and os.path.realpath(kept) == os.path.realpath(log):
        raise InputError(f"-o and --{flags[1]} both name {kept}; choose two names")
    inputs = [path for each in (source, *others) for path in each.records.inputs]
    inputs += option_paths(arguments)
    with source.records as records, ExitStack() as stack:
        if checks_field and set(arguments.field) - {"text", ""} and not records.has_fields:
            raise InputError(
                "this is read as plain texts, which have no fields; leave --field out or, if it"
                " holds records, check the field's name or give --input-format",
                path=records.name,
            )
        yield (
            stack.enter_context(KeptFile(kept, records).writing(inputs)) if kept else None,
            stack.enter_context(output_file(log, inputs=inputs)) if log else None,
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

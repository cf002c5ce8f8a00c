"""The flags for output, and the printing of a result."""

import argparse
import sys
from collections.abc import Mapping

from rouge_fast._output import tables
from rouge_fast.cli._parser import Parser
from rouge_fast.evaluation._summary import plan_lines


def add_output_options(parser: Parser, *, per_item: bool) -> None:
    flags = {
        "--format NAME": "text (default), json, markdown or latex",
        "--json": "short for --format json: unrounded values from 0 to 1",
    }
    if per_item:
        flags["--per-item FILE"] = "also write each item's scores and texts: .jsonl, .csv or .tsv"
        flags["--keep-fields LIST"] = "copy these fields of the input to --per-item"
    parser.add_flags(
        "output",
        flags,
        format={"choices": ("text", "json", "markdown", "latex"), "default": "text"},
        json={"dest": "format", "action": None, "nargs": 0, "const": "json"},
        keep_fields={"type": _fields, "default": []},
    )


def _fields(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def print_result(
    arguments: argparse.Namespace,
    table: tables.Table,
    document: Mapping[str, object],
    plan: Mapping[str, object],
) -> None:
    if getattr(arguments, "per_item", None) == "-":
        return  # The items are the result, and a table would spoil them for the next program.
    if arguments.format == "json":
        import json

        print(json.dumps({**document, "read": plan}, indent=2))
    elif arguments.format == "text":
        notes = [*table.notes[:-1], *plan_lines(plan), *table.notes[-1:]]  # The signature is last.
        show(tables.text(table._replace(notes=notes)))
    else:
        write = tables.markdown if arguments.format == "markdown" else tables.latex
        _print_as_utf8(write(table))


def show(text: str) -> None:
    """Print a result, whatever characters the terminal's encoding lacks."""
    encoding = sys.stdout.encoding or "utf-8"
    if not "≤".encode(encoding, "ignore"):
        text = text.replace("≤", "<=")
    print(text.encode(encoding, "backslashreplace").decode(encoding))


def _print_as_utf8(text: str) -> None:
    """Print text that is meant for a file. Windows would write it in the local code page."""
    if not hasattr(sys.stdout, "buffer"):  # A notebook has replaced standard output.
        show(text)
        return
    sys.stdout.flush()
    sys.stdout.buffer.write(f"{text}\n".encode("utf-8", "backslashreplace"))

"""Results as a table in text, Markdown or LaTeX, or as JSON. Each carries the signature."""

import argparse
import os
import re
import sys
import unicodedata
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rouge_fast.io._atomic import show


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str]
    n_labels: int = 1  # so many columns at the left hold names, and the rest hold numbers


def add_output_options(parser: argparse.ArgumentParser, *, per_item: bool) -> None:
    group = parser.add_argument_group("output")
    group.add_argument(
        "--format",
        choices=("text", "json", "markdown", "latex"),
        default="text",
        metavar="NAME",
        help="text (default), json, markdown or latex",
    )
    group.add_argument(
        "--json",
        dest="format",
        action="store_const",
        const="json",
        help="short for --format json: unrounded values from 0 to 1",
    )
    if per_item:
        group.add_argument(
            "--per-item",
            metavar="FILE",
            help="also write each item's scores and texts, as .jsonl, .csv or .tsv",
        )


def print_result(
    arguments: argparse.Namespace, table: Table, document: Mapping[str, object]
) -> None:
    if getattr(arguments, "per_item", None) == "-":
        return  # the items are the result, and a table would spoil them for the next program
    if arguments.format == "json":
        import json

        print(json.dumps(document, indent=2))
    else:
        show({"text": _text, "markdown": _markdown, "latex": _latex}[arguments.format](table))


def percent(value: float | None, sign: str = "") -> str:
    return "-" if value is None else f"{100 * value:{sign}.2f}"


def interval(bounds: tuple[float, float], sign: str = "") -> str:
    return f"[{percent(bounds[0], sign)}, {percent(bounds[1], sign)}]"


def _text(table: Table) -> str:
    rows = _aligned(table, [table.header, *table.rows])
    header, *body = ("  ".join(row).rstrip() for row in rows)
    notes = table.notes
    if _shows_styles():
        header = f"\x1b[1m{header}\x1b[0m"
        notes = [f"\x1b[2m{n}\x1b[0m" if n.startswith("signature: ") else n for n in notes]
    return "\n".join([header, *body, "", *notes])


def _shows_styles() -> bool:
    known = os.environ.get("TERM", "dumb") != "dumb" or "WT_SESSION" in os.environ
    return known and not os.environ.get("NO_COLOR") and sys.stdout.isatty()


def _markdown(table: Table) -> str:
    rows = [[_markdown_text(cell) for cell in row] for row in (table.header, *table.rows)]
    rows = _aligned(table, rows, least_width=3)
    rule = [
        ("-" if i >= table.n_labels else ":")
        + "-" * (_width(cell) - 2)
        + (":" if i >= table.n_labels else "-")
        for i, cell in enumerate(rows[0])
    ]
    lines = [f"| {' | '.join(row)} |" for row in (rows[0], rule, *rows[1:])]
    return "\n\n".join(["\n".join(lines), *map(_markdown_note, table.notes)])


def _markdown_text(text: str) -> str:
    # A bracket is harmless unless a link could follow it.
    return re.sub(r"[\\`*_<>|&~$]|\](?=[(\[])", r"\\\g<0>", text)


def _markdown_note(note: str) -> str:
    label, found, signature = note.partition("signature: ")
    if found and "`" not in signature:
        return f"{_markdown_text(label)}{found}`{signature}`"
    return _markdown_text(note)


_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


def _latex(table: Table) -> str:
    """A tabular that needs no package, under the notes as comments."""
    rows = [[_latex_text(cell) for cell in row] for row in (table.header, *table.rows)]
    header, *body = (" & ".join(row) + r" \\" for row in _aligned(table, rows))
    columns = "l" * table.n_labels + "r" * (len(table.header) - table.n_labels)
    comments = [f"% {' '.join(note.splitlines())}" for note in table.notes]
    begin, rule, end = rf"\begin{{tabular}}{{{columns}}}", r"\hline", r"\end{tabular}"
    return "\n".join([*comments, begin, rule, header, rule, *body, rule, end])


def _latex_text(text: str) -> str:
    text = re.sub(r"(?<![^\[ ])-(?=\d)", "$-$", text.translate(_LATEX))
    # After the \\ of the row before, [ and * would be read as its arguments.
    return f"{{{text}}}" if text.startswith(("[", "*")) else text


def _aligned(table: Table, rows: Sequence[Sequence[str]], least_width: int = 0) -> list[list[str]]:
    rows = [[one_line(cell) for cell in row] for row in rows]
    widths = [max(least_width, *map(_width, column)) for column in zip(*rows, strict=True)]

    def padded(i: int, cell: str) -> str:
        padding = " " * (widths[i] - _width(cell))
        return cell + padding if i < table.n_labels else padding + cell

    return [[padded(i, cell) for i, cell in enumerate(row)] for row in rows]


def one_line(cell: str) -> str:
    """A file's name may hold a line break or a terminal's escape code."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], cell)


def _width(text: str) -> int:
    """In a terminal's cells."""
    return sum(
        2 if unicodedata.east_asian_width(c) in "WF" else unicodedata.category(c) != "Mn"
        for c in text
    )

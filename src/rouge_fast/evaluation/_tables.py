"""Writes a table as text, Markdown or LaTeX."""

import math
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str]
    n_labels: int = 1  # This many columns on the left hold names. The others hold numbers.


def percent(value: float | None, sign: str = "") -> str:
    return "-" if value is None else f"{100 * value:{sign}.2f}"


def interval(bounds: tuple[float, float], sign: str = "") -> str:
    return f"[{percent(bounds[0], sign)}, {percent(bounds[1], sign)}]"


def p_text(value: float) -> str:
    """Round a p-value up, so that it never looks smaller than it is, or like zero."""
    return f"{math.ceil(value * 10_000 - 1e-9) / 10_000:.4f}"


def text(table: Table, *, styled: bool = False) -> str:
    rows = _aligned(table, [table.header, *table.rows])
    header, *body = ("  ".join(row).rstrip() for row in rows)
    notes = table.notes
    if styled:
        header = f"\x1b[1m{header}\x1b[0m"
        notes = [f"\x1b[2m{n}\x1b[0m" if n.startswith("signature: ") else n for n in notes]
    return "\n".join([header, *body, "", *notes])


def markdown(table: Table) -> str:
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


def latex(table: Table) -> str:
    """Return a tabular that needs no package, under the notes as comments."""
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
    """Escape line breaks and terminal codes, which a file's name may hold."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], cell)


def _width(text: str) -> int:
    """Return the number of cells that the text takes in a terminal."""
    return sum(
        2 if unicodedata.east_asian_width(c) in "WF" else unicodedata.category(c) != "Mn"
        for c in text
    )

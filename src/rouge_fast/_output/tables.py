"""Writes a table as text, Markdown or LaTeX."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from rouge_fast._utils.errors import counted, one_line

MEAN_OF_GROUPS = "mean of groups"
ALL_ITEMS = "all items"
_Spell = Callable[[Any], str]


class Cell(NamedTuple):
    """A score that may be the best of its column, and may have a mark of significance."""

    text: str
    is_best: bool
    mark: str


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str | Cell]]
    notes: Sequence[str]
    n_labels: int = 1  # This many columns on the left hold names. The others hold numbers.
    rules: Sequence[int] = ()  # A line or a gap stands above each of these rows.
    key: str = ""  # It explains the marks.


def percent(value: float | None, sign: str = "") -> str:
    return "-" if value is None else f"{100 * value:{sign}.2f}"


def interval(bounds: Mapping[str, Any] | None, sign: str = "") -> str:
    if not bounds or bounds["low"] is None:  # One item has no interval.
        return "-"
    return f"[{percent(bounds['low'], sign)}, {percent(bounds['high'], sign)}]"


def samples_note(n_items: int) -> str:
    return f"the samples of an id count as their mean, which leaves {counted(n_items, 'item')}"


def significance_level(confidence: float) -> float:
    """Return 0.05 for 0.95, without the rounding error of the subtraction."""
    return round(1 - confidence, 12)


def interval_heading(confidence: float) -> str:
    return f"{100 * confidence:g}% interval"


def p_text(value: float) -> str:
    """Round a p-value up, so that it never looks smaller than it is, or like zero."""
    return f"{math.ceil(value * 10_000 - 1e-9) / 10_000:.4f}"


def shortener(paths: Sequence[str]) -> Callable[[str], str]:
    """Return a function that cuts a text's leading path to the end that tells it from the others.

    A page gets shared, and a whole path may say too much.
    """
    ends = {}
    for path in paths:
        starts = [match.start() for match in re.finditer(r"[^/\\]+", path)]
        ends[path] = [*(path[start:] for start in reversed(starts) if start), path]
    counts = Counter(end for each in ends.values() for end in each)

    def shorten(text: str) -> str:
        path = max(filter(text.startswith, ends), key=len, default="")
        short = next((end for end in ends.get(path, ()) if counts[end] == 1), path)
        return short + text.removeprefix(path)

    return shorten


def text(table: Table) -> str:
    rows = _aligned(table, str, lambda cell: f"{'*' * cell.is_best}{cell.text}{cell.mark or ' '}")
    header, *body = ("  ".join(row).rstrip() for row in rows)
    body = [line for i, row in enumerate(body) for line in [""] * (i in table.rules) + [row]]
    notes = [f"* best; {table.key}", *table.notes] if table.key else table.notes
    notes = [one_line(line) for note in notes for line in note.split("\n")]
    return "\n".join([header, *body, "", *notes])


def markdown(table: Table) -> str:
    rows = _aligned(table, _markdown_text, _markdown_cell, least_width=3)
    dashes = ["-" * (_width(cell) - 1) for cell in rows[0]]
    rule = [f":{each}" if i < table.n_labels else f"{each}:" for i, each in enumerate(dashes)]
    lines = [f"| {' | '.join(row)} |" for row in (rows[0], rule, *rows[1:])]
    notes = [f"bold is best; {table.key}", *table.notes] if table.key else table.notes
    return "\n\n".join(["\n".join(lines), *map(_markdown_note, notes)])


def _markdown_cell(cell: Cell) -> str:
    return (f"**{cell.text}**" if cell.is_best else cell.text) + cell.mark


def _markdown_text(text: str) -> str:
    # A bracket is harmless unless a link could follow it.
    return re.sub(r"[\\`*_<>|&~$]|\](?=[(\[])", r"\\\g<0>", text)


def _markdown_note(note: str) -> str:
    note = one_line(note)
    # The signature and the numbered commands to paste are code.
    if found := re.fullmatch(r"(?:(signature: )|(\d+\. )\$ )([^`]*)", note):
        return f"{found[1] or found[2]}`{found[3]}`"
    return _markdown_text(note)


_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"†": r"$^\dagger$", "‡": r"$^\ddagger$", "≤": r"$\le$"}
)


def latex(table: Table) -> str:
    """Return a tabular that needs no package, under the notes as comments."""
    header, *body = (" & ".join(row) + r" \\" for row in _aligned(table, _latex_text, _latex_cell))
    columns = "l" * table.n_labels + "r" * (len(table.header) - table.n_labels)
    comments = [f"% {one_line(note)}" for note in table.notes]
    begin, rule, end = rf"\begin{{tabular}}{{{columns}}}", r"\hline", r"\end{tabular}"
    body = [line for i, row in enumerate(body) for line in [rule] * (i in table.rules) + [row]]
    key = rf"\multicolumn{{{len(columns)}}}{{l}}{{\footnotesize {_latex_text(table.key)}}} \\"
    below = [key] if table.key else []
    return "\n".join([*comments, begin, rule, header, rule, *body, rule, *below, end])


def _latex_cell(cell: Cell) -> str:
    number = rf"\textbf{{{cell.text}}}" if cell.is_best else cell.text
    return number + (rf"\rlap{{{cell.mark.translate(_LATEX)}}}" if cell.mark else "")


def _latex_text(text: str) -> str:
    text = re.sub(r"(?<![^\[ ])-(?=\d)", "$-$", text.translate(_LATEX))
    # After the \\ of the row before, [ and * would be read as its arguments.
    return f"{{{text}}}" if text.startswith(("[", "*")) else text


def _aligned(table: Table, spell_text: _Spell, spell_cell: _Spell, least_width: int = 0) -> Any:
    """Return the header and the rows in one format's spelling, padded to equal widths."""
    rows = [
        [spell_text(one_line(cell)) if isinstance(cell, str) else spell_cell(cell) for cell in row]
        for row in (table.header, *table.rows)
    ]
    widths = [max(least_width, *map(_width, column)) for column in zip(*rows, strict=True)]

    def padded(i: int, cell: str) -> str:
        padding = " " * (widths[i] - _width(cell))
        return cell + padding if i < table.n_labels else padding + cell

    return [[padded(i, cell) for i, cell in enumerate(row)] for row in rows]


def _width(text: str) -> int:
    """Return the number of cells that the text takes in a terminal."""
    width, category = unicodedata.east_asian_width, unicodedata.category
    return sum(2 if width(each) in "WF" else category(each) != "Mn" for each in text)

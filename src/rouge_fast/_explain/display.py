"""Shows an explanation as plain text, in colour or as HTML. Users' text is always escaped."""

from __future__ import annotations

import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from html import escape
from typing import IO, TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from rich.console import Group

# `repr` and HTML show this much of each text.
ECHOED_CHARACTERS = 2000
HTML_CHARACTERS = 20_000

_INDENT = 14
_EMPTY = "(empty)"
_MATCH_STYLE = "bold underline green"

# These are controls (except tab and line feed), surrogates, and marks that reorder nearby text.
_UNSAFE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
# Notebooks may strip style sheets. The colour is translucent to suit light and dark themes.
_MARK = '<mark style="background:rgba(255,190,0,.38);color:inherit;padding:0;border-radius:2px">'


class Passage(NamedTuple):
    """One text and its matches."""

    label: str
    text: str
    spans: list[tuple[int, int]]  # They are sorted and do not overlap.

    @staticmethod
    def of(label: str, text: Any, spans: Sequence[tuple[int, int]], joins: bool) -> Passage:
        """Merge overlapping spans. With `joins`, also merge those with only a space between."""
        if not isinstance(text, str):
            words = [str(token) for token in text]
            starts = [0]
            for word in words:
                starts.append(starts[-1] + len(word) + 1)
            text, spans = (
                " ".join(words),
                [(starts[start], starts[stop] - 1) for start, stop in spans],
            )
        merged: list[tuple[int, int]] = []
        for start, stop in sorted(span for span in spans if span[0] < span[1]):
            last = merged[-1][1] if merged else None
            if last is not None and (start < last or (joins and text[last:start] in ("", " "))):
                merged[-1] = merged[-1][0], max(last, stop)
            else:
                merged.append((start, stop))
        return Passage(label, text, merged)

    def pieces(self, limit: int | None = None) -> Iterable[tuple[str, bool]]:
        """Yield the text in printable pieces, each with whether it matched."""
        text = self.text[:limit]
        edges = [0, *(edge for span in self.spans for edge in span if edge < len(text)), len(text)]
        for i in range(len(edges) - 1):
            if piece := text[edges[i] : edges[i + 1]]:
                yield printable(piece), i % 2 == 1
        if len(text) < len(self.text):
            yield f" ... ({len(self.text) - len(text):,} more characters)", False


class Comparison(NamedTuple):
    """The prediction and one reference."""

    heading: str  # It is empty if there is only one reference.
    prediction: Passage
    reference: Passage
    note: str


class Section(NamedTuple):
    metric: str
    figures: list[str]  # F comes first
    comparisons: list[Comparison]


def printable(text: str) -> str:
    text = text.replace("\r\n", "\n")
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def _lines(sections: list[Section]) -> Iterable[tuple[str, str] | Passage]:
    """Yield a terminal's lines: each is a passage, or a metric's name (or "") and other text."""
    for i, (metric, figures, comparisons) in enumerate(sections):
        yield from [("", "")] * (i > 0)
        yield metric, "  ".join(["", *figures])
        for heading, prediction, reference, note in comparisons:
            yield from [("", f"  {heading}")] * bool(heading)
            yield from (prediction, reference)
            yield from [("", f"  {note}")] * bool(note)


def as_text(sections: list[Section], limit: int | None = None) -> str:
    def spell(line: tuple[str, str] | Passage) -> str:
        if not isinstance(line, Passage):
            return "".join(line)
        text = "".join(f"[{piece}]" if matched else piece for piece, matched in line.pieces(limit))
        return f"  {line.label}".ljust(_INDENT) + (text or _EMPTY).replace(
            "\n", "\n" + " " * _INDENT
        )

    return "\n".join(map(spell, _lines(sections)))


def as_rich(sections: list[Section]) -> Group:
    """Draw the sections in colour, and wrap long texts beside their labels."""
    from rich.console import Group
    from rich.table import Column, Table
    from rich.text import Text

    def draw(line: tuple[str, str] | Passage) -> Text | Table:
        if not isinstance(line, Passage):
            metric, rest = line
            return Text.assemble((metric, "bold"), (rest, "" if metric else "dim"))
        text = Text.assemble(*((piece, _MATCH_STYLE * matched) for piece, matched in line.pieces()))
        row = Table.grid(Column(width=_INDENT), Column(overflow="fold", ratio=1), expand=True)
        row.add_row(Text(f"  {line.label}", "dim"), text or Text(_EMPTY, "dim"))
        return row

    return Group(*map(draw, _lines(sections)))


def show(sections: list[Section], file: IO[str] | None) -> None:
    from rich.console import Console

    console = Console(file=file, force_jupyter=False)
    if console.is_terminal and console.color_system:
        console.print(as_rich(sections))
        return
    file = file or sys.stdout
    encoding = getattr(file, "encoding", None) or "utf-8"
    print(as_text(sections).encode(encoding, "backslashreplace").decode(encoding), file=file)


def direction(text: str) -> str:
    """Return the direction of most letters. A browser would look only at the first letter."""
    kinds = Counter(map(unicodedata.bidirectional, text[:1000]))
    return "rtl" if kinds["R"] + kinds["AL"] > kinds["L"] else "ltr"


def marked_html(passage: Passage, mark: str = "<mark>") -> str:
    return "".join(
        f"{mark}{escape(piece)}</mark>" if matched else escape(piece)
        for piece, matched in passage.pieces(HTML_CHARACTERS)
    )


def as_html(sections: list[Section]) -> str:
    faint = 'style="opacity:.7;white-space:pre-wrap"'
    parts = []
    for metric, figures, comparisons in sections:
        line = "  ".join([f"<b>{metric}</b>", *figures])
        parts.append(f'<div style="margin-top:.8em;white-space:pre-wrap">{line}</div>')
        for heading, prediction, reference, note in comparisons:
            parts.append(f"<div {faint}>{heading}</div>" * bool(heading))
            parts += [
                f'<div style="display:flex;margin:.2em 0">'
                f'<div style="opacity:.7;flex:0 0 6.5em">{each.label}</div>'
                f'<div dir="{direction(each.text)}" style="flex:1;white-space:pre-wrap;'
                f'overflow-wrap:anywhere;max-height:20em;overflow:auto">{marked_html(each, _MARK)}'
                "</div></div>"
                for each in (prediction, reference)
            ]
            parts.append(f"<div {faint}>{note}</div>" * bool(note))
    # The classes keep a notebook from reading the text between two dollar signs as TeX.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore" style="line-height:1.6">{"".join(parts)}</div>'
    )

"""Shows an explanation as plain text, in colour or as HTML. Users' text is only ever text."""

from __future__ import annotations

import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from html import escape
from typing import IO, TYPE_CHECKING, Any, NamedTuple

from rouge_fast._metrics import N, W, parse_metric

if TYPE_CHECKING:
    from rich.console import Group

    from rouge_fast._explain.result import Explanation, Overlap

ECHOED_CHARACTERS = 2000  # of each text, where a prompt echoes an explanation
HTML_CHARACTERS = 20_000

_INDENT = 14
_EMPTY = "(empty)"
_MATCH_STYLE = "bold underline green"

# Controls, surrogates, and what would reorder the text around a passage. A tab or LF is kept.
_UNSAFE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
# Inline, because a notebook may strip a style sheet. Translucent, to suit light and dark themes.
_MARK = '<mark style="background:rgba(255,190,0,.38);color:inherit;padding:0;border-radius:2px">'


class Passage(NamedTuple):
    label: str
    text: str
    spans: list[tuple[int, int]]  # in order, and apart

    def pieces(self, limit: int | None = None) -> Iterable[tuple[str, bool]]:
        """The text in printable pieces, each with whether it matched."""
        text = self.text[:limit]
        edges = [0, *(edge for span in self.spans for edge in span if edge < len(text)), len(text)]
        for i in range(len(edges) - 1):
            if piece := text[edges[i] : edges[i + 1]]:
                yield printable(piece), i % 2 == 1
        if len(text) < len(self.text):
            yield f" ... ({len(self.text) - len(text):,} more characters)", False


class Comparison(NamedTuple):
    """The prediction and one reference."""

    heading: str  # empty if there is no other reference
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


def section(explanation: Explanation, metric: str, rule: str) -> Section:
    """One metric's figures, and the texts against each reference that has a part in them."""
    overlap = explanation[metric]
    overlaps = [each[metric] for each in explanation.by_reference]
    count = len(overlaps)
    figures = _figures(overlap, metric)
    if count == 1 or rule == "best":
        heading = f"reference {overlap.reference_index + 1}, the best of {count}" * (count > 1)
        return Section(metric, figures, [_comparison(explanation, metric, overlap, heading)])
    if rule == "pooled":
        shares = [(each, "") for each in overlaps]
    else:
        best, second = sorted(overlaps, key=lambda each: -each.score.fmeasure)[:2]
        shares = [(best, f", weight {count - 1}/{count}"), (second, f", weight 1/{count}")]
    comparisons = [
        _comparison(
            explanation,
            metric,
            each,
            f"reference {each.reference_index + 1}{share}:  {'  '.join(_figures(each, metric))}",
        )
        for each, share in shares
    ]
    return Section(metric, [*figures, f"{rule} over {count} references"], comparisons)


def _figures(overlap: Overlap, metric: str) -> list[str]:
    parsed = parse_metric(metric)

    def ratio(size: float | None) -> str:
        if overlap.hits is None:
            return ""
        if parsed.family == W:
            return f" ({overlap.hits:.6g}/{size:.6g})^(1/{parsed.weight:g})"
        return f" ({overlap.hits}/{size})"

    precision, recall, fmeasure = (f"{100 * value:.2f}" for value in overlap.score)
    return [
        f"F {fmeasure}",
        f"precision {precision}{ratio(overlap.prediction_size)}",
        f"recall {recall}{ratio(overlap.reference_size)}",
    ]


def _comparison(
    explanation: Explanation, metric: str, overlap: Overlap, heading: str
) -> Comparison:
    parsed = parse_metric(metric)
    # Two n-grams or runs that only touch must not look like a longer one.
    joins = parsed.family != W and not (parsed.family == N and parsed.size > 1)
    reference = explanation.references[overlap.reference_index]
    lost = any(start == stop for start, stop in overlap.prediction_spans + overlap.reference_spans)
    return Comparison(
        heading,
        _passage("prediction", explanation.prediction, overlap.prediction_spans, joins),
        _passage("reference", reference, overlap.reference_spans, joins),
        "some matched tokens could not be found in the text, and are not marked" * lost,
    )


def _passage(label: str, text: Any, spans: Sequence[tuple[int, int]], joins: bool) -> Passage:
    if not isinstance(text, str):
        words = [str(token) for token in text]
        starts = [0]
        for word in words:
            starts.append(starts[-1] + len(word) + 1)
        text, spans = " ".join(words), [(starts[start], starts[stop] - 1) for start, stop in spans]
    merged: list[tuple[int, int]] = []
    for start, stop in sorted(span for span in spans if span[0] < span[1]):
        last = merged[-1][1] if merged else None
        if last is not None and (start < last or (joins and text[last:start] in ("", " "))):
            merged[-1] = merged[-1][0], max(last, stop)
        else:
            merged.append((start, stop))
    return Passage(label, text, merged)


def _lines(sections: list[Section]) -> Iterable[tuple[str, str] | Passage]:
    """The terminal's form. Any line but a passage is a metric's name, if any, and the rest."""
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
    """In colour, with long texts wrapped beside their labels."""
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
    """By most letters. A browser would go by the first, which may belong to a foreign name."""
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

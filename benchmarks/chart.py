"""The README's chart: how many times as fast as rouge-score-rs."""

from collections.abc import Sequence
from html import escape
from pathlib import Path

WIDTH, LABELS, ROW, TOP = 760, 230, 26, 62


def write_chart(path: Path, bars: Sequence[tuple[str, float, float]]) -> None:
    """Draw a bar for each label, from the peer's and our microseconds for a pair."""
    unit = (WIDTH - LABELS - 150) / max(theirs / ours for _, theirs, ours in bars)
    bottom = TOP + ROW * len(bars)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 30}"'
        f' width="{WIDTH}" font-family="sans-serif" font-size="13" fill="#1f2328">',
        '<rect width="100%" height="100%" rx="6" fill="#fff"/>',
        '<text x="16" y="26" font-size="16" font-weight="bold">'
        "Speed of rouge-fast, as a multiple of rouge-score-rs</text>",
        '<text x="16" y="45" fill="#59636e">'
        "Batches on one thread, from Python strings to scores</text>",
    ]
    for i, (label, theirs, ours) in enumerate(bars):
        y, length = TOP + ROW * i, unit * theirs / ours
        parts += [
            f'<text x="{LABELS - 8}" y="{y + 14}" text-anchor="end">{escape(label)}</text>',
            f'<rect x="{LABELS}" y="{y}" width="{length:.1f}" height="19" fill="#c8323c"/>',
            f'<text x="{LABELS + length + 6:.1f}" y="{y + 14}" font-weight="bold">'
            f'{theirs / ours:.1f}×<tspan dx="6" font-weight="normal" fill="#59636e">'
            f"{ours:.2g} µs a pair</tspan></text>",
        ]
    parts += [
        f'<path d="M{LABELS + unit:.1f} {TOP - 4}V{bottom + 2}" stroke="#1f2328"/>',
        f'<text x="{LABELS + unit - 4:.1f}" y="{bottom + 17}">rouge-score-rs</text>',
        "</svg>\n",
    ]
    path.write_text("\n".join(parts), encoding="utf-8")

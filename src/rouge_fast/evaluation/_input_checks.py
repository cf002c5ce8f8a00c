"""What is legal in an input, but lowers its scores and is often an accident."""

from collections.abc import Sequence
from itertools import islice

from rouge_fast._engine.lines import count_empty_lines
from rouge_fast._utils.errors import counted, warn
from rouge_fast.dialects._base import References
from rouge_fast.io._fields import as_list
from rouge_fast.io._pairs import Chunk
from rouge_fast.io._sources import Lines

# Between sentences, as PEGASUS, PreSumm and OpenNMT write them, and a line break that was escaped.
_MARKERS = ("<n>", "<q>", "<t>", "</t>", "\\n")
_SAMPLE = 100


class InputChecks:
    """Is shown every chunk, and warns at the end."""

    def __init__(self, systems: Sequence[str]) -> None:
        self._sides = [*range(len(systems)), -1]  # as `Chunk.place` numbers them
        self._n_empty = dict.fromkeys(self._sides, 0)
        self._first_empty: dict[int, str] = {}
        self._markers: dict[str, str] = {}
        self._count = 0

    def add(self, pairs: Chunk) -> None:
        self._count += pairs.size
        for side, texts in zip(self._sides, [*pairs.predictions, pairs.references], strict=True):
            self._n_empty[side] += _count_empty(texts)
            if self._n_empty[side] and side not in self._first_empty:
                row = next(row for row, item in enumerate(texts) if "" in as_list(item))
                self._first_empty[side] = pairs.place(row, side)
            if not pairs.start:
                sample = [" ".join(as_list(item)) for item in islice(texts, _SAMPLE)]
                for marker in _MARKERS:
                    rows = [row for row, text in enumerate(sample) if marker in text]
                    if 2 * len(rows) > len(sample) and not any("\n" in text for text in sample):
                        self._markers.setdefault(marker, pairs.place(rows[0], side))

    def warn(self) -> None:
        for marker, place in self._markers.items():
            warn(
                f"{place}: '{marker}' was scored as text, here and in most other items; "
                f"if it stands between sentences, give --sentence-marker '{marker}'"
            )
        for side, place in self._first_empty.items():
            noun = "reference" if side == -1 else "prediction"
            warn(
                f"an empty {noun} matches nothing, and there is one in {self._n_empty[side]:,} of "
                f"{counted(self._count, 'item')}; the first is at {place}"
            )


def _count_empty(texts: References) -> int:
    if isinstance(texts, Lines):
        return count_empty_lines(texts.data)
    return sum(not item or (isinstance(item, list) and "" in item) for item in texts)

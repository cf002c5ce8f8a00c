"""An input as columns of texts, handed out as many rows at a time as its partners can match."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from rouge_fast._engine.lines import scan_lines
from rouge_fast.io._records import Records
from rouge_fast.io._text_file import BLOCK_BYTES, TextFile, split_lines

MOST_ROWS = 1 << 14


class Lines(Sequence[str]):
    """Lines of UTF-8, each ending in LF. The core reads `data`; others get strings on demand."""

    def __init__(self, data: bytes, count: int) -> None:
        self.data = data
        self._count = count

    @cached_property
    def _texts(self) -> list[str]:
        return split_lines(self.data)

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: Any) -> Any:
        return self._texts[index]

    def __iter__(self) -> Iterator[str]:
        return iter(self._texts)


class Rows(NamedTuple):
    columns: Sequence[Sequence[Any]]  # one for each spec
    ids: Sequence[str | int | None] | None
    numbers: Sequence[int]  # for `Records.place`


class LineSource:
    """A line file. Blank lines at its end are `spare`: texts only if a partner is that long."""

    def __init__(self, file: TextFile) -> None:
        self._blocks = file.blocks()
        self._data = b""
        self._at = 0
        self._ready = 0
        self._blank: list[bytes] = []
        self.spare = 0
        self.taken = 0

    def ready(self) -> int:
        """How many rows can be taken now; 0 when only the spare ones are left."""
        while not self._ready:
            block, count = next(self._blocks, (b"", 0))
            if not count:
                return 0
            end = _end_of_text(block)
            blank = block.count(b"\n", end)
            if end:
                self._data, self._at = b"".join([*self._blank, block[:end]]), 0
                self._ready = self.spare + count - blank
                self._blank, self.spare = [], 0
            if blank:
                self._blank.append(block[end:])
                self.spare += blank
        return self._ready

    def take(self, count: int) -> Rows:
        if self._blank and not self._ready:
            self._data, self._at, self._blank = b"".join(self._blank), 0, []
        whole = count == self._ready
        end = len(self._data) if whole else scan_lines(self._data, self._at, count)[1]
        lines, self._at = self._data[self._at : end], end
        if self._ready:
            self._ready -= count
        else:
            self.spare -= count
        self.taken += count
        return Rows([Lines(lines, count)], None, range(self.taken - count + 1, self.taken + 1))


def _end_of_text(block: bytes) -> int:
    """Where the last line that is not blank ends."""
    if len(block) > 1 and block[-2] not in b" \t\n":
        return len(block)
    size = len(block.rstrip(b" \t\n"))
    return block.index(b"\n", size) + 1 if size else 0


class RecordSource:
    """Any other input."""

    spare = 0

    def __init__(self, records: Records) -> None:
        self._batches = records.batches(BLOCK_BYTES)
        self._columns: list[list[Any]] = [[]]
        self.taken = 0

    def ready(self) -> int:
        if not self._columns[0]:
            self._columns = next(self._batches, [[]])
        return len(self._columns[0])

    def take(self, count: int) -> Rows:
        *columns, ids, numbers = (column[:count] for column in self._columns)
        self._columns = [column[count:] for column in self._columns]
        self.taken += count
        return Rows(columns, None if ids.count(None) == count else ids, numbers)

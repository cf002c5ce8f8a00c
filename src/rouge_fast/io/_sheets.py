"""Reads a spreadsheet through python-calamine. A sheet is held in memory."""

from collections.abc import Iterator
from typing import Any

from rouge_fast._utils.errors import InputError, warn
from rouge_fast.io._blocks import Block
from rouge_fast.io._fields import listed
from rouge_fast.io._selector import FieldSelector
from rouge_fast.io._tables import TITLE_LINES, Table
from rouge_fast.io._text_file import TextFile

_BLOCK_ROWS = 1024


class _Sheet(Table):
    unit = "row"

    def __init__(self, file: TextFile, selector: FieldSelector, rows: list[list[Any]]) -> None:
        self._rows = rows
        super().__init__(file, selector, [(n, [("", cells)]) for n, cells in _top(rows)])

    def blocks(self) -> Iterator[Block]:
        for number, row in enumerate(self._rows[self._line :], self._line + 1):
            self._add_row(number, list(map(_cell_text, row[: len(self._names)])), None)
            if len(self._numbers) >= _BLOCK_ROWS:
                yield self._take_block()
        if self._numbers:
            yield self._take_block()


def sheet_blocks(file: TextFile, selector: FieldSelector) -> Iterator[Block]:
    """Read the first sheet that names a wanted field, or else the first that is not empty."""
    try:
        import python_calamine as calamine
    except ImportError:
        problem = "reading a spreadsheet needs python-calamine; pip install 'rouge-fast[excel]'"
        raise InputError(problem, path=file.name) from None
    try:
        book = calamine.CalamineWorkbook.from_filelike(file.seekable_file())
        sheets = {
            name: rows
            for name in book.sheet_names
            if (rows := book.get_sheet_by_name(name).to_python(skip_empty_area=False))
        }
    except calamine.CalamineError as error:
        problem = f"cannot be read as a spreadsheet ({error}); save it again as .xlsx or as CSV"
        raise InputError(problem, path=file.name) from None
    fitting = [
        n for n, rows in sheets.items() if any(selector.recognizes(c) for _, c in _top(rows))
    ]
    names = fitting or list(sheets)
    if len(names) > 1:
        warn(
            f"read the sheet {names[0]!r}, and not {listed(names[1:])}; "
            "to read another sheet, move it to the front",
            path=file.name,
        )
    if names:
        yield from _Sheet(file, selector, sheets[names[0]]).blocks()


def _top(rows: list[list[Any]]) -> list[tuple[int, list[str]]]:
    """Return the first rows that are not blank, without the empty cells at their right."""
    top = []
    for number, row in enumerate(rows[:TITLE_LINES], 1):
        cells = list(map(_cell_text, row))
        while cells and not cells[-1].strip():
            cells.pop()
        top.append((number, cells))
    return [each for each in top if each[1]]


def _cell_text(value: Any) -> str:
    """Spell a cell as a spreadsheet shows it by default. It stores every number as a float."""
    if isinstance(value, bool):
        return str(value).upper()
    return f"{value:.15g}" if isinstance(value, float) else str(value).replace("\r\n", "\n")

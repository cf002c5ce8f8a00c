"""A program that prints the sheets of the workbook on its standard input, as a pickle.

python-calamine lays a sheet out as a full grid, and aborts the process if that cannot be had.
One stray cell in a far corner is enough. So it runs in a process of its own, with a cap on memory.
"""

import os
import pickle
import re
import sys
import zipfile
from contextlib import suppress
from typing import Any

MERGED = "cells that are merged over several rows cannot be read from ODS; save the file as .xlsx"


def cell_text(value: Any) -> str:
    """Spell a cell with all its digits. A spreadsheet stores every number as a float."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e21:
        return str(int(value))
    return str(value).upper() if isinstance(value, bool) else str(value)


def sheet_rows(book: Any, name: str) -> list[list[str]]:
    """A cell that is merged over several rows counts in each of them that has other cells."""
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    except Exception:  # Before 0.12 there is no such argument, and ODS does not allow it.
        sheet = book.get_sheet_by_name(name)
    rows = [list(map(cell_text, row)) for row in sheet.to_python(skip_empty_area=False)]
    merged = []
    with suppress(Exception):  # python-calamine does not know them for every format.
        merged = list(sheet.merged_cell_ranges)
    for (top, column), (bottom, _) in merged:
        for row in (row for row in rows[top + 1 : bottom + 1] if column < len(row) and any(row)):
            row[column] = rows[top][column]
    return rows


def main(wanted: list[str]) -> None:
    """Print for each sheet whether it is visible, and its rows if it is among the `wanted`."""
    import python_calamine as calamine

    with suppress(ImportError, ValueError, OSError):  # Not every system has these limits.
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with open("/proc/self/statm") as sizes:  # Without the GIL, Python reserves a gigabyte.
            used = int(sizes.read().split()[0]) * resource.getpagesize()
        cap = used + 400_000_000 + 100 * os.fstat(0).st_size
        resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    book, sheets = calamine.CalamineWorkbook.from_filelike(sys.stdin.buffer), {}
    with suppress(zipfile.BadZipFile, KeyError):  # python-calamine does not show these in ODS.
        content = zipfile.ZipFile(sys.stdin.buffer).read("content.xml")
        if re.search(rb'rows-spanned="(?!1")', content):
            sys.exit(MERGED)
    for sheet in book.sheets_metadata:
        rows = sheet_rows(book, sheet.name) if sheet.name in wanted or not wanted else []
        sheets[sheet.name] = sheet.visible == calamine.SheetVisibleEnum.Visible, rows
    pickle.dump(sheets, sys.stdout.buffer)


if __name__ == "__main__":
    main(sys.argv[1:])

"""Reads records of one text each in batches, for deduplication and contamination."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from rouge_fast._utils.errors import InputError, RougeWarning, collected_warnings, warn
from rouge_fast.io._fields import TEXT
from rouge_fast.io._options import ReadOptions
from rouge_fast.io._records import Records
from rouge_fast.io._sources import MOST_ROWS
from rouge_fast.io._text_file import BLOCK_BYTES
from rouge_fast.io._writer import KeptFile


class Item(NamedTuple):
    number: int  # as `Records.place` takes it
    id: str | int | None
    text: str
    spelling: str  # of the whole record, for the output


def open_texts(
    path: str, field: str | None, option: str, options: ReadOptions, id_field: str | None = None
) -> Records:
    """Open an input. `option` is the keyword that names its `field`, for messages."""
    spec = TEXT._replace(given=(field,) if field else (), option=option)
    return Records(path, [spec], options, id_field=id_field, whole=False)


def batches_of(records: Records, kept: KeptFile | None = None) -> Iterator[list[Item]]:
    items: list[Item] = []
    size = 0
    for record, [text] in records:
        spelling = kept.spell(record) if kept else ""
        items.append(Item(record.number, records.id(record), str(text), spelling))
        size += len(text) + len(spelling)
        if len(items) == MOST_ROWS or size > 8 * BLOCK_BYTES:
            yield items
            items, size = [], 0
    if items:
        yield items


@contextmanager
def placed_in(records: Records, items: list[Item]) -> Iterator[None]:
    """Give the file and line to each error and warning that names a row of this batch."""

    def place(problem: InputError | RougeWarning) -> None:
        if problem.row is not None:
            problem._at(place=records.place(items[problem.row].number))

    try:
        with collected_warnings() as caught:
            yield
    except InputError as error:
        place(error)
        raise
    for warning in caught:
        place(warning)
        warn(warning)

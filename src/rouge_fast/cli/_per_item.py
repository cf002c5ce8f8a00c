"""`--per-item`: each item's scores beside its texts, as JSONL or CSV."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import IO

from rouge_fast._utils.errors import InputError
from rouge_fast.dialects._base import Columns
from rouge_fast.io._atomic import output_file
from rouge_fast.io._fields import as_list
from rouge_fast.io._pairs import Chunk
from rouge_fast.io._records import format_by_name

# A spreadsheet runs a cell that starts with one of these signs. One that expects semicolons or
# tabs ignores our quoting, so that for it a cell starts after those too, and after a line break.
_FORMULA = re.compile(r'[;\t\r\n](?=[ \xa0\u3000\ufeff"]*[=+\-@＝＋－＠])')
# Any other name gets JSONL, but the programs that open these would choke on it.
_OTHER_FORMATS = (".xlsx", ".xls", ".ods", ".html", ".pkl", ".zip", ".bz2", ".xz", ".zst")
_JSON = json.JSONEncoder(ensure_ascii=False).encode


def spreadsheet_safe(text: str) -> str:
    """The text with an apostrophe wherever a formula could begin."""
    safe = _FORMULA.sub(lambda match: match[0] + "'", "\n" + text)[1:]
    return "'" + safe if safe.startswith(("\t", "\r", "\n")) else safe


class PerItem:
    """Writes one row for each item and system, spelling a column at a time for speed."""

    def __init__(self, file: IO[str], format_name: str, systems: Sequence[str]) -> None:
        self._file = file
        self._systems = systems
        self._delimiter = {"csv": ",", "tsv": "\t"}.get(format_name)
        self._spell = _cell if self._delimiter else _json

    def write(self, pairs: Chunk, results: Sequence[Columns]) -> None:
        tables = [self._columns(pairs, system, scores) for system, scores in enumerate(results)]
        names = list(tables[0])
        if self._delimiter is None:
            template = "{" + ", ".join(f'"{name}": %s' for name in names) + "}\n"
        else:
            template = self._delimiter.join(["%s"] * len(names)) + "\n"
            if not pairs.start:
                # Without the mark, Excel would take UTF-8 for the local code page.
                self._file.write("\ufeff" + template % tuple(names))
        items = zip(*(zip(*table.values(), strict=True) for table in tables), strict=True)
        self._file.write("".join([template % row for item in items for row in item]))

    def _columns(self, pairs: Chunk, system: int, scores: Columns) -> dict[str, Iterable[object]]:
        spell = self._spell
        columns: dict[str, Iterable[object]] = {
            "item": range(pairs.start + 1, pairs.start + pairs.size + 1),
            "id": map(spell, pairs.ids) if pairs.ids else [spell(None)] * pairs.size,
        }
        if len(self._systems) > 1:
            columns["system"] = [spell(self._systems[system])] * pairs.size
        for (metric, part), column in scores.items():
            values = column.tolist()
            spellings = {value: repr(value) for value in set(values)}  # scores repeat a lot
            columns[f"{metric}_{part}"] = map(spellings.__getitem__, values)
        columns["prediction"] = map(spell, pairs.predictions[system])
        columns["references"] = map(spell, map(as_list, pairs.references))
        return columns


def _json(value: object) -> str:
    return f"[{', '.join(map(_JSON, value))}]" if isinstance(value, list) else _JSON(value)


def _cell(value: object) -> str:
    if isinstance(value, list):
        value = value[0] if len(value) == 1 else _json(value)
    if isinstance(value, str):
        return '"' + spreadsheet_safe(value).replace('"', '""') + '"'
    return "" if value is None else str(value)


@contextmanager
def per_item_file(path: str, systems: Sequence[str], inputs: Sequence[str]) -> Iterator[PerItem]:
    format_name = format_by_name(path) or "jsonl"
    if format_name not in ("jsonl", "csv", "tsv") or path.lower().endswith(_OTHER_FORMATS):
        raise InputError(f"--per-item cannot write {path}; end the name in .jsonl, .csv or .tsv")
    with output_file(path, inputs=inputs) as file:
        yield PerItem(file, format_name, systems)

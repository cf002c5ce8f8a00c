"""Writes `--per-item`: each item's scores beside its texts, as JSONL or CSV."""

import json
import re
from collections.abc import Sequence
from functools import cache
from itertools import chain
from typing import IO, Any

import msgspec

from rouge_fast._scoring.method import columns_of
from rouge_fast._scoring.results import Scores
from rouge_fast._utils.errors import InputError
from rouge_fast.io._files import output_format
from rouge_fast.io._table import Table
from rouge_fast.io._writer import spreadsheet_safe

_JSON = json.JSONEncoder(ensure_ascii=False, default=str).encode
_ENCODER = msgspec.json.Encoder(enc_hook=str)


class PerItem:
    """Writes one row for each item and system. It works on whole columns, for speed."""

    def __init__(self, path: str, systems: Sequence[str], keep_fields: Sequence[str]) -> None:
        if (kind := output_format(path) or "jsonl") not in ("jsonl", "csv", "tsv"):
            problem = f"--per-item cannot write {path}; end the name in .jsonl, .csv or .tsv"
            raise InputError(problem)
        self._systems, self._keep_fields = systems, keep_fields
        self._delimiter = {"csv": ",", "tsv": "\t"}.get(kind)

    def write(self, file: IO[bytes], chunks: Sequence[Table], results: Sequence[Scores]) -> None:
        tables = list(map(self._columns, self._systems, chunks, results))
        table = tables[0]
        if len(tables) > 1:
            table = {
                name: list(chain.from_iterable(zip(*(each[name] for each in tables), strict=True)))
                for name in table
            }
        if self._delimiter is None:
            file.write(_json_lines(table))
            return
        if not chunks[0].start:
            # Without the mark, Excel would take UTF-8 for the local code page.
            names = (name if re.fullmatch(r"\w[\w.-]*", name) else _cell(name) for name in table)
            file.write(_encode(f"\ufeff{self._delimiter.join(names)}\n"))
        rows = zip(*map(_cells, table.values()), strict=True)
        file.write(b"\n".join([*map(self._delimiter.encode().join, rows), b""]))

    def _columns(self, system: str, pairs: Table, scores: Scores) -> dict[str, Sequence[Any]]:
        columns: dict[str, Sequence[Any]] = {
            "item": range(pairs.start + 1, pairs.start + pairs.size + 1),
            "id": pairs.ids or [None] * pairs.size,
        }
        if len(self._systems) > 1:
            columns["system"] = [system] * pairs.size
        for (metric, measure), values in columns_of(scores).items():
            columns[f"{metric}_{measure}"] = values.tolist()
        columns["prediction"] = pairs.predictions[0]
        columns["references"] = [[r] if type(r) is str else r for r in pairs.references]
        for name in self._keep_fields:
            kept = name
            while kept in columns and name != "id":
                kept = f"input_{kept}"
            columns[kept] = pairs.columns[name]
        return columns


def _json_lines(table: dict[str, Sequence[Any]]) -> bytes:
    try:
        return _ENCODER.encode_lines(map(_row_type(tuple(table)), *table.values()))
    except (ValueError, TypeError):  # msgspec refuses lone surrogates, and quotes in a name.
        rows = (dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True))
        return _encode("".join(_JSON(row) + "\n" for row in rows))


@cache
def _row_type(names: tuple[str, ...]) -> Any:
    fields = {f"field_{number}": name for number, name in enumerate(names)}
    return msgspec.defstruct("Row", fields, rename=fields, gc=False)


def _encode(text: str) -> bytes:
    """Write a lone surrogate, which JSON input may hold, as JSON's own escape for it."""
    return text.encode("utf-8", "backslashreplace")


def _cells(column: Sequence[Any]) -> list[bytes]:
    """Spell a whole column in a few calls, if it has only numbers or only texts."""
    types = set(map(type, column))
    if types == {list} and set(map(len, column)) == {1}:
        return _cells([value for [value] in column])
    if types in ({int}, {float}) and b"null" not in (numbers := _ENCODER.encode_lines(column)):
        return numbers.split()
    # Each text follows a line feed here, so its start is guarded like that of a line.
    joined = "\0\n".join(column) if types == {str} else ""
    if joined.count("\0") == len(column) - 1 > 0 and not re.search("\0\n[\t\r\n]", joined):
        quoted = _encode(spreadsheet_safe(joined)).replace(b'"', b'""')
        return [b'"%b"' % text for text in quoted.split(b"\0\n")]
    return [_encode(_cell(value)) for value in column]


def _cell(value: object) -> str:
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if value is None or isinstance(value, int | float):
        return "" if value is None else str(value)
    text = _JSON(value) if isinstance(value, list | dict) else str(value)
    return '"' + spreadsheet_safe(text).replace('"', '""') + '"'

"""`--per-item`: each item's scores beside its texts, as JSONL or CSV."""

import csv
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any

from rouge_fast.cli._errors import InputError
from rouge_fast.cli._input.fields import as_list
from rouge_fast.cli._input.pairs import Pairs
from rouge_fast.cli._input.records import format_by_name
from rouge_fast.cli._output import output_file
from rouge_fast.cli._rules import Columns

# A spreadsheet runs a cell that starts with one of these signs. One that expects semicolons or
# tabs ignores our quoting, so that for it a cell starts after those too, and after a line break.
_FORMULA = re.compile(
    r"""(?:^|(?<=[;\t\r\n]))(?=[ \xa0\u3000\ufeff"]*[=+\-@＝＋－＠])|^(?=[\t\r\n])"""
)


def spreadsheet_safe(text: str) -> str:
    """The text with an apostrophe wherever a formula could begin."""
    return _FORMULA.sub("'", text)


class PerItem:
    """Writes one row for each item and system."""

    def __init__(self, file: IO[str], format_name: str, systems: Sequence[str]) -> None:
        self._file = file
        self._systems = systems
        self._encode = json.JSONEncoder(ensure_ascii=False).encode
        delimiter = {"csv": ",", "tsv": "\t"}.get(format_name)
        self._table = (
            csv.writer(file, delimiter=delimiter, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
            if delimiter
            else None
        )

    def write(self, pairs: Pairs, results: Sequence[Columns]) -> None:
        tables = [self._columns(pairs, system, scores) for system, scores in enumerate(results)]
        names = list(tables[0])
        items = zip(*(zip(*table.values(), strict=True) for table in tables), strict=True)
        rows = (row for item in items for row in item)
        if self._table is None:
            lines = [self._encode(dict(zip(names, row, strict=True))) for row in rows]
            self._file.write("\n".join([*lines, ""]))
            return
        if not pairs.start:
            self._file.write("\ufeff")  # or Excel would take UTF-8 for the local code page
            self._table.writerow(names)
        self._table.writerows([self._cell(value) for value in row] for row in rows)

    def _columns(self, pairs: Pairs, system: int, scores: Columns) -> dict[str, Sequence[Any]]:
        numbers = range(pairs.start + 1, pairs.start + pairs.size + 1)
        columns: dict[str, Sequence[Any]] = {"item": numbers}
        columns["id"] = pairs.ids or [None] * pairs.size
        if len(self._systems) > 1:
            columns["system"] = [self._systems[system]] * pairs.size
        for (metric, part), values in scores.items():
            columns[f"{metric}_{part}"] = values.tolist()
        columns["prediction"] = pairs.predictions[system]
        columns["references"] = list(map(as_list, pairs.references))
        return columns

    def _cell(self, value: Any) -> object:
        if isinstance(value, list):
            value = value[0] if len(value) == 1 else self._encode(value)
        return spreadsheet_safe(value) if isinstance(value, str) else value


@contextmanager
def per_item_file(path: str, systems: Sequence[str], inputs: Sequence[str]) -> Iterator[PerItem]:
    format_name = format_by_name(path) or "jsonl"
    if format_name not in ("jsonl", "csv", "tsv"):
        raise InputError(f"--per-item cannot write {path}; end the name in .jsonl, .csv or .tsv")
    with output_file(path, inputs=inputs) as file:
        yield PerItem(file, format_name, systems)

"""Copies chosen records of an input to a file, whole and as they were spelled."""

import codecs
import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from rouge_fast._utils.errors import InputError
from rouge_fast.io._atomic import output_file
from rouge_fast.io._files import format_by_name, output_format, suffix_of
from rouge_fast.io._json import remove_records, spell_json
from rouge_fast.io._records import Records
from rouge_fast.io._table import Missing, Repeated, Table, spell_value

_JSON = ("jsonl", "json")
_ARROW = ("parquet", "arrow")
_TABLES = ("csv", "tsv")
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_BREAK = re.compile(r"[ \t]*[\r\n][ \t\r\n]*")  # JSON has line breaks only between its tokens.
_NEGATIVE = r"-[\d.]+(e[-+]?\d+)?"
# A spreadsheet runs a cell that starts with one of these signs. If it expects semicolons or tabs,
# it ignores our quoting, so a cell can also start after those and after a line break.
_FORMULA = r'(?=[ \xa0\u3000\ufeff"]*[=+\-@＝＋－＠])'


def spreadsheet_safe(text: str) -> str:
    """Return the text with an apostrophe wherever a formula could begin."""
    for start in ";\t\r\n":  # A pattern that starts with one fixed character is ten times as fast.
        text = re.sub(start + _FORMULA, start + "'", text) if start in text else text
    return "'" + text if re.match(rf"[\t\r\n]|{_FORMULA}", text) else text


class KeptFile:
    """Writes the format that the name asks for, or else the input's. Text is UTF-8 with LF.

    Make it before reading. Call `spell` on each batch as it is read, and later `write`, in order.
    """

    def __init__(self, path: str, records: Records) -> None:
        self._path, self._records, self._format = path, records, _choose_format(path, records)
        is_same = self._format == records.format or {self._format, records.format} == {*_JSON}
        self._copies = is_same and not (records.partitions and records.has_fields)
        records.plan.spell = self._format not in _ARROW
        records.plan.reads_all |= records.plan.spell
        self._header: str | None = None
        self._opening = "[\n" if self._format == "json" else ""
        self._has_written = False
        self._are_kept = bytearray()  # for each record, if the output is written at the end
        opening = records.file.opening if records.file and records.format in _JSON else ""
        self._is_ascii = "\\u" in opening and opening.isascii()

    @property
    def _keeps_wrapper(self) -> bool:
        """Records inside other JSON stay there, unless the name asks for one on each line."""
        asks_for_lines = format_by_name(self._path) == "jsonl" != self._records.format
        return self._records.plan.records is not None and self._copies and not asks_for_lines

    @contextmanager
    def writing(self, inputs: Sequence[str]) -> Iterator["KeptFile"]:
        records, plan = self._records, self._records.plan
        with output_file(self._path, inputs=inputs, binary=self._format in _ARROW) as self._file:
            if self._format in _ARROW:
                from rouge_fast.io._arrow_writer import copying_rows

                with copying_rows(records, self._are_kept, self._file, self._format, self._path):
                    yield self
                return
            yield self
            if self._keeps_wrapper and records.file:
                remove_records(records.file, plan, map(bool, self._are_kept))
                if len(plan.documents) == 1 and not plan.is_array and self._format == "json":
                    levels = len(plan.records or ()) + 1 + (plan.shape == "split")
                    self._file.write(self._as_json(plan.documents[0], 1, levels) + "\n")
                    return
                self._put_records([self._as_json(value, 1) for value in plan.documents])
            closing = "]\n" if self._format == "json" else ""
            self._file.write(("\n" if self._has_written else self._opening) + closing)

    def spell(self, table: Table) -> Sequence[str]:
        """Return each record of the table that has just been read, as it would be written."""
        records = self._records
        if self._format in _ARROW or self._keeps_wrapper:
            return [""] * table.size
        if self._copies and table.spellings is not None:
            if self._format in _TABLES:
                self._check_header(table.header or "", table)
            if self._format != "jsonl":
                return table.spellings
            return [_BREAK.sub(" ", s) if "\n" in s or "\r" in s else s for s in table.spellings]
        if any("without a name" in note for note in records.plan.notes):
            problem = "a column has no name, and would be lost; name it in the header row"
            raise InputError(problem, path=table.where(0)["path"])
        rows = list(self._labelled(table))
        if self._format in _JSON:
            return list(map(self._as_json, rows, table.numbers))
        self._check_header(self._as_row(rows[0]), table)
        return [self._as_row(row.values()) for row in rows]

    def write(self, spellings: Sequence[str], dropped: Collection[int]) -> None:
        """Write the next batch, without the rows in `dropped`, which count from its start."""
        if self._format in _ARROW or self._keeps_wrapper:
            self._are_kept.extend(row not in dropped for row in range(len(spellings)))
        else:
            self._put_records([s for row, s in enumerate(spellings) if row not in dropped])

    def _put_records(self, kept: list[str]) -> None:
        if kept:
            between = ",\n" if self._format == "json" else "\n"
            self._file.write((between if self._has_written else self._opening) + between.join(kept))
            self._has_written = True

    def _labelled(self, table: Table) -> Iterator[dict[str, Any]]:
        """Yield each record with what the input says of it elsewhere, such as its key."""
        labels, first = dict(table.labels), (table.where(0)["line"] or 0) - 1
        if [*map(str, labels.get("index", ()))] == [*map(str, range(first, first + table.size))]:
            del labels["index"]  # It only counts the rows.
        for row, fields in enumerate(table.rows()):
            record = {name: value for name, value in fields.items() if value is not Missing}
            if any(value is Repeated for value in record.values()):
                raise self._repeated_name(table.numbers[row])
            for name, column in labels.items():
                while name in record and spell_value(record[name]) != spell_value(column[row]):
                    name = f"_{name}"
                record = {name: column[row]} | record if name == "id" else record
                record.setdefault(name, column[row])
            yield record

    def _repeated_name(self, number: int) -> InputError:
        problem = "two fields have the same name, so one would be lost; rename it"
        return InputError(problem, **self._records.locate(number))

    def _as_json(self, value: Any, number: int, levels: int = 0) -> str:
        if self._records.format in _ARROW:
            import msgspec  # It can write times, decimals and bytes.

            return msgspec.json.format(msgspec.json.encode(value, enc_hook=str), indent=0).decode()
        try:
            return spell_json(value, self._is_ascii, levels)
        except TypeError:  # Some object holds `Repeated`.
            raise self._repeated_name(number) from None

    def _as_row(self, cells: Iterable[str]) -> str:
        line, source = io.StringIO(), self._records.format
        if source == "excel" or (source, self._format) == ("tsv", "csv"):
            cells = (c if re.fullmatch(_NEGATIVE, c) else spreadsheet_safe(c) for c in cells)
        csv.writer(line, delimiter="\t" if self._format == "tsv" else ",").writerow(cells)
        return line.getvalue().removesuffix("\r\n")

    def _check_header(self, header: str, table: Table) -> None:
        file = self._records.file
        if self._header is None and file:
            # Without a byte order mark, Excel would take UTF-8 for the local code page.
            is_plain = file.encoding == "utf-8" and self._records.format != "excel"
            needs_mark = file.head.startswith(_MARKS) or not is_plain
            self._header, self._opening = header, "\ufeff" * needs_mark + header + "\n"
        elif header != self._header:
            raise InputError(
                f"the header row differs from that of {self._records.paths[0]}, so the rows cannot "
                "go in one table; end the output's name in .jsonl",
                path=table.where(0)["path"],
            )


def _choose_format(path: str, records: Records) -> str:
    """The input's format is the default. It can also become another of its family, or JSON."""
    own = "csv" if records.format == "excel" else records.format
    family = next((each for each in (_TABLES, _ARROW, ("lines",), _JSON) if own in each), ())
    # Without a name, as in a pipe, JSON and JSONL are read alike.
    if own == "json" and (file := records.file) and not format_by_name(file.name):
        own = "json" if file.opening.lstrip().startswith("[") else "jsonl"
    formats = list(dict.fromkeys([own, *family, *_JSON] if family else _JSON))
    chosen = output_format(path) or formats[0]
    is_named_txt = suffix_of(path) == ".txt" != suffix_of(records.name)
    if chosen not in formats or (is_named_txt and chosen != "lines"):
        *others, last = (".txt" if name == "lines" else f".{name}" for name in formats)
        hint = f"end the name in {', '.join(others)} or {last}"
        raise InputError(f"cannot turn the records of {records.name} into {path}; {hint}")
    if chosen in _ARROW and records.has_pipe:
        hint = "save it as a file first, or end the output's name in .jsonl"
        raise InputError(f"the input is read twice to copy its rows; {hint}", path=records.name)
    return chosen

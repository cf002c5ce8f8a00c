"""Whole records from a file of any format, or from a folder."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import Any

from rouge_fast._utils.errors import InputError, spell_option, warn
from rouge_fast.io._fields import (
    PREDICTION,
    REFERENCE,
    FieldSelector,
    FieldSpec,
    Record,
    fields_of,
    plain,
)
from rouge_fast.io._folders import file_names, read_text
from rouge_fast.io._options import ReadOptions
from rouge_fast.io._text_file import TextFile

_SUFFIXES = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".jsonlines": "jsonl",
    ".json": "json",
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".parquet": "parquet",
    ".pq": "parquet",
}
_PARQUET_ROWS = 1024
# In characters: what a record counts for beside its spelling, and in place of one that it lacks.
_RECORD_OVERHEAD = 100
_RECORD_GUESS = 1000
# The start of an object, or of an array of objects.
_JSON_RECORDS = re.compile(r'\s*(\[\s*)?\{\s*"((?:[^"\\\n]|\\.)*)"\s*:')


def format_by_name(path: str) -> str | None:
    return _SUFFIXES.get(os.path.splitext(path.lower().removesuffix(".gz"))[1])


class Records:
    """One pass over an input. Iterating gives each `Record` with one value for each spec.

    `format` is one of `FORMATS`, or "folder". Once iteration has begun, `header` is the header row
    of CSV or TSV as it is spelled. With `whole=False`, a Parquet record has only the fields that a
    spec may want.
    """

    def __init__(
        self,
        path: str,
        specs: Sequence[FieldSpec],
        options: ReadOptions,
        *,
        id_field: str | None = None,
        whole: bool = True,
    ) -> None:
        self._specs = specs
        self._options = options
        self._id_field = id_field
        self._whole = whole
        self._stack = ExitStack()
        self._fraction: float | None = None
        self._count = 0
        self.header: str | None = None
        self.file: TextFile | None = None
        self.file_names: list[str] | None = None  # of a folder; may be set to choose their order
        if path != "-" and os.path.isdir(path):
            self.name, self.format = path, "folder"
        else:
            self.file = TextFile(path, options)
            self._stack.callback(self.file.close)
            self.name, self.format = self.file.name, self._format(self.file)
        self._selector = FieldSelector(self.name, specs, id_field)

    def __enter__(self) -> "Records":
        return self

    def __exit__(self, *details: object) -> None:
        self._stack.close()

    def __iter__(self) -> Iterator[tuple[Record, list[str | list[str]]]]:
        return ((record, self._texts(record)) for record in self._records())

    def batches(self, size: int) -> Iterator[list[list[Any]]]:
        """Instead of iterating: each spec's texts, the ids and the numbers, as columns.

        A batch is cut after about `size` characters.
        """
        records = self._records()
        for first in records:
            # The first record is looked at alone, so that a wrong field is refused at once.
            rows = [(*self._texts(first), self.id(first), first.number)]
            batch, room = [], size
            for record in records:
                batch.append(record)
                room -= _RECORD_OVERHEAD + (len(record.raw) if record.raw else _RECORD_GUESS)
                if room < 0:
                    break
            columns = self._selector.columns([record.fields for record in batch])
            if columns is None:
                rows += [(*self._texts(record), self.id(record), record.number) for record in batch]
                yield list(map(list, zip(*rows, strict=True)))
            else:
                self._count += len(batch)
                columns.append([record.number for record in batch])
                yield [[value, *column] for value, column in zip(rows[0], columns, strict=True)]

    def id(self, record: Record) -> str | int | None:
        """The id of the record that iteration has just given, if it has one."""
        if self.format == "folder":
            return str(record.fields["id"])
        try:
            return self._selector.id(record.fields)
        except InputError as error:
            raise self._error(record, error) from None

    def place(self, number: int) -> str:
        """Where the record with this `number` is, for a message."""
        if self.file_names is not None:
            return os.path.join(self.name, self.file_names[number - 1])
        return f"{self.name}, {'row' if self.format == 'parquet' else 'line'} {number}"

    def fraction_read(self) -> float | None:
        if self.file is None or self.format == "parquet":
            return self._fraction
        return self.file.fraction_read()

    def _texts(self, record: Record) -> list[str | list[str]]:
        if self.format in ("lines", "folder"):
            return [str(record.fields["text"])]
        self._count += 1
        try:
            return self._selector.texts(record.fields)
        except InputError as error:
            raise self._error(record, error) from None

    def _error(self, record: Record, error: InputError) -> InputError:
        # Many records of JSON may share one line.
        which = f" (record {self._count})" if self.format == "json" else ""
        return error._at(
            path=self.name, line=record.number, place=self.place(record.number) + which
        )

    def _format(self, file: TextFile) -> str:
        if self._options.input_format:
            return self._options.input_format
        if by_name := format_by_name(file.name):
            return by_name
        if file.head.startswith(b"PAR1\x15"):
            return "parquet"
        opening = file.opening()
        json_start = _JSON_RECORDS.match(opening)
        if len(self._specs) > 1 or (json_start and any(spec.given for spec in self._specs)):
            return "json" if json_start or re.match(r"\s*(\{|\[\s*[\[\]])", opening) else "csv"
        # A model's output may be JSON, so a line file is never taken for anything else unasked.
        specs = (PREDICTION, REFERENCE, *self._specs)
        if json_start and (json_start[2] == "id" or any(r.knows(json_start[2]) for r in specs)):
            warn(
                f"{file.name} looks like JSON, but was read as one text a line; "
                f"if it holds records, name the text's field with {self._specs[0].spelled}"
            )
        return "lines"

    def _records(self) -> Iterator[Record]:
        if self.file is None:
            return self._files()
        if self.format == "lines":
            return _line_records(self.file)
        if self.format == "parquet":
            return self._parquet_rows(self.file)
        if self.format in ("json", "jsonl"):
            from rouge_fast.io._json_records import json_records

            return json_records(self.file, self._specs, one_a_line=self.format == "jsonl")
        from rouge_fast.io._csv_records import Table

        guessed = not (self._options.input_format or format_by_name(self.name))
        table = Table(self.file, self._specs, tabs=self.format == "tsv", guessed=guessed)
        self.header = table.header
        return iter(table)

    def _files(self) -> Iterator[Record]:
        if self.file_names is None:
            self.file_names = file_names(self.name)
        for number, name in enumerate(self.file_names, 1):
            path = os.path.join(self.name, name)
            if format_by_name(name) and self._options.input_format != "lines":
                raise InputError(
                    f"{path} is named like a file of records, but each file of a folder is one "
                    f"text; name the file itself, or give {spell_option('input_format', 'lines')}"
                )
            text = read_text(path, self._options)
            self._fraction = number / len(self.file_names)
            yield Record(number, {"id": name, "text": text}, text)

    def _parquet_rows(self, file: TextFile) -> Iterator[Record]:
        try:
            import pyarrow
            import pyarrow.parquet
        except ImportError:
            raise InputError(
                f"{self.name}: reading Parquet needs pyarrow; pip install 'rouge-fast[parquet]'"
            ) from None
        number = 0
        try:
            parquet = pyarrow.parquet.ParquetFile(
                self._seekable(file), buffer_size=1 << 20, pre_buffer=False
            )
            for batch in parquet.iter_batches(_PARQUET_ROWS, use_threads=False):
                names = batch.schema.names
                columns = [
                    column.to_pylist() if self._wanted(name, names) else [None] * len(column)
                    for name, column in zip(names, batch.columns, strict=True)
                ]
                for values in zip(*columns, strict=True):
                    number += 1
                    yield Record(number, fields_of(list(zip(names, values, strict=True))), None)
                self._fraction = number / max(number, parquet.metadata.num_rows)
        except InputError:
            raise
        except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
            reason = " ".join(str(error).split())
            raise InputError(
                f"{self.place(number + 1)}: cannot be read as Parquet ({reason}); "
                f"copy the file again, or give its {spell_option('input_format')}"
            ) from None

    def _wanted(self, name: str, names: Sequence[str]) -> bool:
        ids = ("id", plain((self._id_field or "").partition(".")[0]), plain(self._id_field or ""))
        known = any(spec.knows(name) for spec in self._specs)
        return self._whole or len(names) <= 2 or known or plain(name) in ids

    def _seekable(self, file: TextFile) -> Any:
        """Parquet is read from its end, so a pipe or a compressed file goes to disk first."""
        if file.seekable:
            return self._stack.enter_context(open(file.name, "rb"))
        import tempfile

        copy = self._stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        copy.writelines(file.raw_chunks())
        copy.seek(0)
        return copy


def _line_records(file: TextFile) -> Iterator[Record]:
    """Every line, but for the blank ones at the end."""
    blank: list[str] = []
    for number, line in enumerate(file.lines(), 1):
        if not line.strip(" \t"):
            blank.append(line)
            continue
        for earlier, text in enumerate([*blank, line], number - len(blank)):
            yield Record(earlier, {"text": text}, text)
        blank.clear()

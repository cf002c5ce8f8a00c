"""Copies chosen records of an input to a file, whole and as they were spelled."""

import codecs
import csv
import io
import json
import os
from array import array
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, pairwise
from typing import Any

from rouge_fast._utils.errors import InputError
from rouge_fast.io._atomic import output_file
from rouge_fast.io._blocks import Batch, Missing
from rouge_fast.io._paths import format_by_name
from rouge_fast.io._records import Records

_JSON = ("jsonl", "json")
_ARROW = ("parquet", "arrow")
# The formats in which each kind of input can be written. The first is the default.
_OUTPUTS = {
    "json": ("json", "jsonl"),
    "csv": ("csv", *_JSON),
    "tsv": ("tsv", *_JSON),
    "lines": ("lines", *_JSON),
    "excel": ("csv", "tsv", *_JSON),
    "parquet": _ARROW,
    "arrow": _ARROW[::-1],
}
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_ROW_GROUP_BYTES = 1 << 25


class KeptFile:
    """Writes the format that the name asks for, or else the input's. Text is UTF-8 with LF.

    Make it before reading. Call `spell` on each batch as it is read, and later `write`, in order.
    """

    def __init__(self, path: str, records: Records) -> None:
        self._path = path
        self._records = records
        formats = _OUTPUTS.get(records.format, _JSON)
        file = records.file
        if records.format == "json" and file and not format_by_name(file.name):
            # In a pipe, JSON and JSONL are read alike.
            formats = formats if file.opening().lstrip().startswith("[") else _JSON
        self._format = format_by_name(path) or formats[0]
        if self._format not in formats:
            suffixes = " or ".join(".txt" if name == "lines" else f".{name}" for name in formats)
            raise InputError(
                f"cannot turn the records of {records.name} into {path}; end the name in {suffixes}"
            )
        if self._format in _ARROW and file and file.is_pipe:
            problem = "the input is read twice to copy its rows; save it as a file first"
            raise InputError(problem, path=records.name)
        records._raw = "fields" if self._format in _JSON and records.format not in _JSON else True
        self._header: str | None = None
        self._opening = "[\n" if self._format == "json" else ""
        self._n_read = self._n_written = 0
        self._dropped_rows = array("q")

    @contextmanager
    def writing(self, inputs: Sequence[str]) -> Iterator["KeptFile"]:
        with output_file(self._path, inputs=inputs, binary=True) as self._file:
            yield self
            if self._format in _ARROW:
                self._copy_arrow_rows()
            elif not self._n_written:
                self._put(self._opening + ("]\n" if self._format == "json" else ""))
            elif self._format == "json":
                self._put("\n]\n")

    def spell(self, batch: Batch) -> Sequence[str]:
        """Return each record of the batch that has just been read, as it would be written."""
        raws, records = batch.raws, self._records
        if raws is None:
            return [""] * len(batch.numbers)
        if self._format in _JSON:
            return list(map(self._as_json, raws, batch.numbers))
        if records.format == "excel":
            self._check_header(self._as_row(raws[0]), batch)
            return [
                self._as_row(self._fields(*each).values())
                for each in zip(raws, batch.numbers, strict=True)
            ]
        if self._format != "lines":
            self._check_header(records.header or "", batch)
        return raws

    def write(self, spellings: Sequence[str], dropped: Collection[int]) -> None:
        """Write the next batch, without the rows in `dropped`, which count from its start."""
        if self._format in _ARROW:
            self._dropped_rows.extend(self._n_read + row for row in sorted(dropped))
        elif kept := [s for row, s in enumerate(spellings) if row not in dropped]:
            if self._format == "json":
                self._put((",\n" if self._n_written else self._opening) + ",\n".join(kept))
            else:
                self._put(("" if self._n_written else self._opening) + "\n".join([*kept, ""]))
            self._n_written += len(kept)
        self._n_read += len(spellings)

    def _put(self, text: str) -> None:
        # A lone surrogate, which JSON input may hold, is written as JSON's own escape for it.
        self._file.write(text.encode("utf-8", "backslashreplace"))

    def _fields(self, fields: Mapping[str, Any], number: int) -> dict[str, Any]:
        fields = {name: value for name, value in fields.items() if value is not Missing}
        if type in map(type, fields.values()):
            problem = "two fields have the same name, so one would be lost; rename it"
            raise InputError(problem, **self._records.locate(number))
        return fields

    def _as_json(self, raw: Any, number: int) -> str:
        if not isinstance(raw, str):
            return json.dumps(self._fields(raw, number), ensure_ascii=False)
        if self._format == "jsonl" and ("\n" in raw or "\r" in raw):
            # JSON has line breaks only between its tokens.
            return " ".join(line.strip() for line in raw.replace("\r", "\n").split("\n"))
        return raw

    def _as_row(self, cells: Iterable[str]) -> str:
        line = io.StringIO()
        csv.writer(line, delimiter="\t" if self._format == "tsv" else ",").writerow(cells)
        return line.getvalue().removesuffix("\r\n")

    def _check_header(self, header: str, batch: Batch) -> None:
        file = self._records.file
        if self._header is None and file:
            # Without a byte order mark, Excel would take UTF-8 for the local code page.
            is_plain = file.options.encoding in (None, "utf-8") and self._records.format != "excel"
            needs_mark = file.head.startswith(_MARKS) or not is_plain
            self._header, self._opening = header, "\ufeff" * needs_mark + header + "\n"
        elif header != self._header:
            raise InputError(
                f"the header row differs from that of {self._records.paths[0]}, so the rows cannot "
                "go in one table; end the output's name in .jsonl",
                path=self._records.locate(batch.numbers[0])["path"],
            )

    def _copy_arrow_rows(self) -> None:
        """Read the input again, because Python's types cannot hold every Arrow value."""
        import pyarrow

        try:
            tables = self._kept_tables()
            first = next(tables)
            with self._arrow_writer(first.schema) as writer:
                for table in chain([first], tables):
                    writer.write_table(table)
        except pyarrow.ArrowException as error:
            raise InputError(
                f"cannot copy the rows of {self._records.name} into {self._path} ({error}); "
                "write each file by itself, as Parquet"
            ) from None

    def _kept_tables(self) -> Iterator[Any]:
        import pyarrow

        rows, start, size = self._dropped_rows, 0, 0
        schema: Any = None
        pieces: list[Any] = []
        for batch in self._records.arrow_batches():
            schema = schema or batch.schema
            table = pyarrow.Table.from_batches([batch])
            if table.schema != schema:
                if sorted(table.schema.names) != sorted(schema.names):
                    raise pyarrow.ArrowInvalid("the files have different columns")
                table = table.select(schema.names).cast(schema)
            stop = start + len(batch)
            cuts = [start - 1, *rows[bisect_left(rows, start) : bisect_left(rows, stop)], stop]
            # Unlike `take`, slicing works on every Arrow type.
            pieces += (table.slice(a + 1 - start, b - a - 1) for a, b in pairwise(cuts))
            start, size = stop, size + batch.nbytes
            if size > _ROW_GROUP_BYTES:
                yield pyarrow.concat_tables(pieces).combine_chunks()
                pieces, size = [], 0
        if pieces:
            yield pyarrow.concat_tables(pieces).combine_chunks()

    def _arrow_writer(self, schema: Any) -> Any:
        import pyarrow.ipc
        import pyarrow.parquet

        if self._format == "parquet":
            return pyarrow.parquet.ParquetWriter(self._file, schema)
        # Feather is Arrow's file format. The datasets library reads only its stream format.
        suffix, file = os.path.splitext(self._path)[1].lower(), self._records.file
        was_stream = self._records.format == "arrow" and file and file.head[:6] != b"ARROW1"
        is_stream = suffix == ".arrows" or (was_stream and suffix != ".feather")
        return (pyarrow.ipc.new_stream if is_stream else pyarrow.ipc.new_file)(self._file, schema)

"""Copies chosen records of an input to a file, whole and as they were spelled."""

import codecs
import json
from array import array
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from rouge_fast._utils.errors import InputError
from rouge_fast.io._atomic import output_file
from rouge_fast.io._fields import Record
from rouge_fast.io._records import Records, format_by_name

_JSON = ("jsonl", "json")
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


class KeptFile:
    """Writes the input's format, unless the name ends in .json or .jsonl. Text is UTF-8 with LF."""

    def __init__(self, path: str, records: Records) -> None:
        self._path = path
        self._records = records
        own = "jsonl" if records.format == "folder" else records.format
        self._format = format_by_name(path) or own
        self._count = 0
        self._parquet_rows = array("q")
        if self._format != own and (own == "parquet" or self._format not in _JSON):
            suffixes = {"lines": ".txt or .jsonl", "parquet": ".parquet"}
            suffix = suffixes.get(own, ".jsonl or .json" if own in _JSON else f".{own} or .jsonl")
            raise InputError(
                f"cannot turn the records of {records.name} into {path}; end the name in {suffix}"
            )
        if own == "parquet" and not (records.file and records.file.seekable):
            raise InputError(
                f"{records.name}: copying Parquet needs two passes; decompress or save it first"
            )

    @contextmanager
    def writing(self, inputs: Sequence[str]) -> Iterator["KeptFile"]:
        with output_file(self._path, inputs=inputs, binary=True) as self._file:
            yield self
            if self._format == "parquet":
                self._copy_parquet_rows()
            elif not self._count:
                self._put(self._opening() + ("]\n" if self._format == "json" else ""))
            elif self._format == "json":
                self._put("\n]\n")

    def spell(self, record: Record) -> str:
        """Return the record as `write` takes it."""
        if self._format not in _JSON:
            return record.raw or ""
        if record.raw is None or self._records.format not in _JSON:
            try:
                return json.dumps(record.fields, ensure_ascii=False)
            except TypeError:
                raise InputError(
                    f"{self._records.place(record.number)}: two fields have the same name, so one "
                    "would be lost; rename it"
                ) from None
        if self._format == "jsonl" and ("\n" in record.raw or "\r" in record.raw):
            # JSON has line breaks only between its tokens.
            return " ".join(line.strip() for line in record.raw.replace("\r", "\n").split("\n"))
        return record.raw

    def write(self, row: int, spelling: str) -> None:
        """Keep the input's record number `row`, from 0. Rows must ascend."""
        if self._format == "parquet":
            self._parquet_rows.append(row)
        elif self._format == "json":
            self._put((",\n" if self._count else self._opening()) + spelling)
        else:
            self._put(("" if self._count else self._opening()) + spelling + "\n")
        self._count += 1

    def _put(self, text: str) -> None:
        # A lone surrogate, which JSON input may hold, is written as JSON's own escape for it.
        self._file.write(text.encode("utf-8", "backslashreplace"))

    def _opening(self) -> str:
        file = self._records.file
        if self._format in ("csv", "tsv") and file:
            # Without a mark, Excel would take UTF-8 for the local code page.
            needs_mark = file.head.startswith(_MARKS) or file.options.encoding not in (
                None,
                "utf-8",
            )
            return "\ufeff" * needs_mark + f"{self._records.header}\n"
        return "[\n" if self._format == "json" else ""

    def _copy_parquet_rows(self) -> None:
        """Read the input again, because Python's types cannot hold every Arrow value."""
        import pyarrow
        import pyarrow.parquet

        rows, start = self._parquet_rows, 0
        with (
            open(self._records.name, "rb") as file,
            pyarrow.parquet.ParquetFile(file) as source,
            pyarrow.parquet.ParquetWriter(self._file, source.schema_arrow) as writer,
        ):
            for batch in source.iter_batches():
                stop = start + len(batch)
                wanted = rows[bisect_left(rows, start) : bisect_left(rows, stop)]
                writer.write_batch(batch.take(pyarrow.array([r - start for r in wanted], "int64")))
                start = stop

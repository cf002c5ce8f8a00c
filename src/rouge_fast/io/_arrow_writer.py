"""Copies rows of Parquet or Arrow. It reads them again, as Python cannot hold every Arrow value."""

import json
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from typing import IO, Any

import pyarrow
import pyarrow.ipc
import pyarrow.parquet

from rouge_fast._utils.errors import InputError
from rouge_fast.io._arrow import record_batches
from rouge_fast.io._files import suffix_of
from rouge_fast.io._records import Records

_ROW_GROUP_BYTES = 1 << 25


@contextmanager
def copying_rows(
    records: Records, are_kept: bytearray, file: IO[bytes], format_name: str, path: str
) -> Iterator[None]:
    """Check that the shards fit together. At the end, write the rows with a 1 in `are_kept`."""
    # Feather is Arrow's file format. The datasets library reads only its stream format.
    was_stream = records.format == "arrow" and records.file and records.file.head[:6] != b"ARROW1"
    is_stream = suffix_of(path) == ".arrows" or (was_stream and suffix_of(path) != ".feather")
    ipc_class = pyarrow.ipc.new_stream if is_stream else pyarrow.ipc.new_file
    writer_class = pyarrow.parquet.ParquetWriter if format_name == "parquet" else ipc_class
    try:
        schemas = [t.schema for each in records.paths for t in islice(_tables(records, each), 1)]
        schema = schemas[0]
        if any(each != schema for each in schemas):
            schema = pyarrow.unify_schemas(schemas, promote_options="permissive")
            list(_kept_pieces(records, bytearray(), schema))  # A value may not fit its new type.
        yield
        with writer_class(file, schema) as writer:
            for pieces in _kept_pieces(records, are_kept, schema):
                writer.write_table(pyarrow.concat_tables(pieces).combine_chunks())
    except pyarrow.ArrowException as error:
        problem = f"cannot copy the rows of {records.name} into {path} ({error})"
        raise InputError(f"{problem}; end the output's name in .jsonl") from None


def _tables(records: Records, path: str) -> Iterator[Any]:
    with closing(records.open(path)) as file:
        for batch, index in record_batches(file, records.format):
            table = _with_index(pyarrow.Table.from_batches([batch]), index)
            for name, value in records.partitions.get(path, {}).items():
                if name not in table.schema.names:
                    table = table.append_column(name, pyarrow.array([value] * len(table), "string"))
            yield table


def _with_index(table: Any, index: dict[str, range]) -> Any:
    """Store an index that does more than count the rows as a column, as pandas does any other."""
    for name, values in index.items():
        [note] = (notes := table.schema.pandas_metadata)["index_columns"]
        if (note["name"], note["start"], note["step"]) != (None, 0, 1):
            field = name if name == note["name"] else "__index_level_0__"
            column = {"name": note["name"], "field_name": field, "metadata": None}
            notes["columns"].append(column | {"pandas_type": "int64", "numpy_type": "int64"})
            notes = {b"pandas": json.dumps(notes | {"index_columns": [field]})}
            table = table.append_column(field, pyarrow.array(values, "int64"))
            table = table.replace_schema_metadata(table.schema.metadata | notes)
    return table


def _kept_pieces(records: Records, are_kept: bytearray, schema: Any) -> Iterator[list[Any]]:
    """Yield the runs of kept rows, as many at a time as make a row group."""
    empty = pyarrow.Table.from_batches([], schema)
    pieces: list[Any] = []
    start = size = 0
    for table in (table for path in records.paths for table in _tables(records, path)):
        if table.schema != schema:  # This orders the columns, and fills missing ones with nulls.
            table = pyarrow.concat_tables([empty, table], promote_options="permissive")
        runs = re.finditer(b"\1+", are_kept[start : start + len(table)])
        # Unlike `take`, slicing works on every Arrow type.
        pieces += (table[run.start() : run.end()] for run in runs)
        start, size = start + len(table), size + table.get_total_buffer_size()
        if size > _ROW_GROUP_BYTES and pieces:
            yield pieces
            pieces, size = [], 0
    if pieces:
        yield pieces

"""Opens Dask data, checks its columns, and names the partition in errors."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from rouge_fast._utils.errors import InputError, import_extra, unknown_name

# A Dask DataFrame, or the path of a Parquet file or folder.
Data = Any


def open_frame(data: Data, name: str, column: str | None = None) -> Any:
    dataframe = import_extra("dask.dataframe", "dask", "rouge_fast.distributed")
    if isinstance(data, (str, os.PathLike)):
        data = dataframe.read_parquet(os.fspath(data), dtype_backend="pyarrow")
    if not isinstance(data, dataframe.DataFrame):
        raise TypeError(
            f"{name} must be a Dask DataFrame or the path of Parquet data, not"
            f" {type(data).__module__.partition('.')[0]}.{type(data).__name__}; see"
            " dask.dataframe.from_pandas"
        )
    check_columns(data.columns, [] if column is None else [column])
    return data


def records_in(partition: Any, column: str | None, options: Mapping[str, Any]) -> Any:
    """Return what a search reads of a partition. Ready tokens stand in one column."""
    if options.get("tokenizer", "") is None:
        return partition[column or "text"]
    return partition if column is None else partition[[column]]


def check_columns(
    present: Collection[str], wanted: Iterable[str], added: Iterable[str] = ()
) -> None:
    for name in wanted:
        if not isinstance(name, str) or name not in present:
            raise unknown_name("column", name, present)
    if taken := [name for name in added if name in present]:
        raise InputError(f"the column {taken[0]!r} would be overwritten; rename or drop it")


@contextmanager
def located(place: str) -> Iterator[None]:
    """Name the partition in an error, whose row counts from the start of that partition."""
    try:
        yield
    except InputError as error:
        row = error.place or (error.row is not None and f"{error.side}[{error.row}]")
        error._at(place=f"{place}: {row}" if row else place)
        raise
    except TypeError as error:  # such as a missing text. Python 3.10 lacks `add_note`.
        error.__notes__ = [*getattr(error, "__notes__", ()), f"in {place}"]
        raise

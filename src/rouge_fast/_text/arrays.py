"""Finds the Arrow array or the array of token ids behind a batch, to read it without a copy."""

import sys
from typing import Any

from rouge_fast import _core
from rouge_fast._core import Column
from rouge_fast._utils.errors import InputError


def is_table(batch: object) -> bool:
    return hasattr(type(batch), "columns") or hasattr(type(batch), "column_names")


def borrow_column(batch: Any, name: str, *, ids: bool, grouped: bool) -> Column | None:
    """Read strings, or with `ids` rows of integers, in place. Return None for any other batch."""
    if type(batch) in (list, tuple) or is_table(batch):
        return None
    if ids and getattr(batch, "ndim", 1) in (2, 2 + grouped):
        return _id_column(batch)
    if (exporter := _arrow_exporter(batch)) is None:
        return None
    return _core.arrow_column(exporter, name, ids=ids, grouped=grouped)


def extension_rows(batch: Any, name: str) -> list[Any] | None:
    """Return the values of an Arrow column with an extension type, or None for any other batch.

    pyarrow, pandas and Polars all give the JSON type as its source, with quotes and escapes.
    """
    exporter = _arrow_exporter(batch)
    if exporter is None or not _has_extension(field := _core.arrow_field(exporter, name)):
        return None
    if _is_instance(exporter, "polars", "Series"):
        rows: list[Any] = exporter.to_list()
    elif hasattr(exporter, "to_pylist"):
        rows = exporter.to_pylist()
    else:
        import pyarrow as pa

        is_array = hasattr(exporter, "__arrow_c_array__")
        rows = (pa.array if is_array else pa.chunked_array)(exporter).to_pylist()
    for row, stored in enumerate(rows):
        try:
            value = _decode_json(stored, field)
        except (ValueError, RecursionError) as error:
            problem = f"the column has Arrow's JSON type, but this is not valid JSON ({error})"
            raise InputError(problem, side=name, row=row) from None
        # datasets stores a text such as "1999" or "true" without quotes.
        rows[row] = stored if isinstance(value, (int, float)) else value
    return rows


def _has_extension(field: tuple[Any, ...]) -> bool:
    _, _, extension, children = field
    return bool(extension) or any(map(_has_extension, children))


def _decode_json(value: Any, field: tuple[Any, ...]) -> Any:
    """Decode the parts of a value that have the JSON type. `field` is from `arrow_field`."""
    _, layout, extension, children = field
    if extension == "arrow.json" and isinstance(value, str):
        import json

        return json.loads(value)
    if layout == "+s" and isinstance(value, dict):
        return value | {c[0]: _decode_json(value[c[0]], c) for c in children if c[0] in value}
    if children and (layout == "+r" or not layout.startswith("+")):  # runs, or a dictionary
        return _decode_json(value, children[-1])
    if len(children) == 1 and isinstance(value, list):
        return [_decode_json(item, children[0]) for item in value]
    return value


def _is_instance(value: object, module: str, *names: str) -> bool:
    """Check a class without importing its module. If it is not imported, it has no instances."""
    classes = (getattr(sys.modules.get(module), name, ()) for name in names)
    return isinstance(value, tuple(classes))


def _arrow_exporter(batch: Any) -> Any:
    if _is_instance(batch, "pandas", "Series", "Index"):
        batch = batch.array  # a Series also exports Python's strings, and copies them to do so
    if _is_instance(batch, "pandas.arrays", "ArrowExtensionArray"):
        batch = batch.__arrow_array__()
    elif _is_instance(batch, "datasets.arrow_dataset", "Column"):
        batch = _dataset_column(batch)
    elif _is_instance(batch, "polars", "Series") and batch.dtype == sys.modules["polars"].Object:
        return None
    exports = hasattr(batch, "__arrow_c_array__") or hasattr(batch, "__arrow_c_stream__")
    return batch if exports else None


def _dataset_column(column: Any) -> Any:
    """Return the Arrow array of ``dataset[name]``, unless it is nested or has a transform."""
    dataset = column.source
    if not _is_instance(dataset, "datasets", "Dataset") or dataset.format["type"] == "custom":
        return None
    return dataset.with_format("arrow", columns=[column.column_name])[:].column(0)


def _id_column(batch: Any) -> Column | None:
    import numpy as np

    try:
        array = np.asanyarray(batch)
    except (TypeError, RuntimeError):  # a tensor on a GPU gives no array, but it gives a list
        return None
    if hasattr(array, "mask") or array.dtype.kind not in "iu" or 0 in array.shape[1:]:
        return None
    if array.dtype not in (np.int32, np.int64):
        if array.size and int(array.max()) >= 2**63:
            return None
        array = array.astype(np.int64)
    if array.strides[-1] != array.itemsize:
        array = np.ascontiguousarray(array)
    return _core.id_column(array)

"""Searches a Dask DataFrame for test items, in one pass over its partitions."""

import pickle
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from rouge_fast._search.contamination import Contamination, finder_of, result_of, search_texts
from rouge_fast._text.arrays import is_table
from rouge_fast._text.chats import ChatTexts
from rouge_fast._text.inputs import as_rows
from rouge_fast.distributed._frames import Data, located, open_frame, records_in


def find_contamination(
    data: Data,
    *,
    test: Iterable[Any] | Mapping[str, Iterable[Any]],
    column: str | None = None,
    ngram: int | None = None,
    threshold: float = 0.0,
    role: str | Iterable[str] | None = None,
    keep_template: bool = False,
    **options: Any,
) -> Contamination:
    """Apply `rouge_fast.find_contamination` to a Dask DataFrame, now.

    Parameters
    ----------
    data
        A Dask DataFrame, or the path of a Parquet file or folder.
    column
        The only column to read and search. By default, every string of every column is searched.
    test, ngram, threshold, role, keep_template, **options
        The same as for `rouge_fast.find_contamination`. The test items go to every worker.

    Returns
    -------
    Contamination
        The positions of texts count the rows of all partitions, from 0.

    Examples
    --------
    >>> import dask.dataframe as dd
    >>> texts = dd.from_dict({"text": ["Sort a list.", "So why is the sky blue?"]}, 2)
    >>> find_contamination(texts, test=["Why is the sky blue?"]).matches
    [Leak(text=1, item=0, recall=1.0)]
    """
    frame = open_frame(data, "data", column)
    finder, task = _shared(column, _listed(test), ngram, threshold, role, keep_template, options)
    frame = frame if column is None else frame[[column]]
    held: dict[int, Any] = {}
    for part in frame.map_partitions(_leaks, task, meta=(None, object)).compute():
        held |= {finder.n_texts + row: text for row, text in part.held.items()}
        finder.n_texts += part.n_texts
        finder.leaked |= part.leaked
        finder.reader.chats.seen_roles |= part.chats.seen_roles
    return result_of(finder, held)


def drop_contaminated(
    data: Data,
    *,
    test: Iterable[Any] | Mapping[str, Iterable[Any]],
    column: str | None = None,
    ngram: int | None = None,
    threshold: float = 0.0,
    role: str | Iterable[str] | None = None,
    keep_template: bool = False,
    **options: Any,
) -> Any:
    """Remove the rows of a Dask DataFrame whose text holds a test item.

    Parameters
    ----------
    data, test, column, ngram, threshold, role, keep_template, **options
        The same as for `find_contamination`.

    Returns
    -------
    dask.dataframe.DataFrame
        A lazy frame of the other rows, with all their columns.

    Examples
    --------
    >>> import dask.dataframe as dd
    >>> texts = dd.from_dict({"text": ["Sort a list.", "So why is the sky blue?"]}, 2)
    >>> drop_contaminated(texts, test=["Why is the sky blue?"])["text"].compute().tolist()
    ['Sort a list.']
    """
    frame = open_frame(data, "data", column)
    _, task = _shared(column, _listed(test), ngram, threshold, role, keep_template, options)
    return frame.map_partitions(_clean, task, meta=frame._meta, enforce_metadata=False)


def _shared(column: str | None, *arguments: Any) -> tuple[Any, Any]:
    """Return the finder, and one node of the graph, so that a worker gets its items only once."""
    import cloudpickle
    from dask.delayed import delayed

    return finder_of(*arguments), delayed(cloudpickle.dumps((column, arguments)))


class _Part(NamedTuple):
    """The result of one partition."""

    held: dict[int, Any]  # the texts that hold an item, by row
    n_texts: int
    leaked: set[int]
    chats: ChatTexts


def _listed(test: Any, name: str = "test") -> Any:
    if isinstance(test, Mapping) and name == "test":
        return {key: _listed(items, f"test[{key!r}]") for key, items in test.items()}
    return test if is_table(test) else as_rows(test, name)


def _search(partition: Any, task: bytes, number: int) -> _Part:
    column, arguments = pickle.loads(task)
    finder = finder_of(*arguments)
    with located(f"partition {number}"):
        held = search_texts(finder, records_in(partition, column, arguments[-1]), 1)
    return _Part(held, finder.n_texts, finder.leaked, finder.reader.chats)


def _leaks(partition: Any, task: bytes, partition_info: Any = None) -> Any:
    import pandas as pd

    return pd.Series([_search(partition, task, partition_info["number"])], dtype=object)


def _clean(partition: Any, task: bytes, partition_info: Any = None) -> Any:
    import numpy as np

    part = _search(partition, task, partition_info["number"])
    part.chats.check_roles(is_whole=False)
    is_clean = np.ones(len(partition), bool)
    is_clean[list(part.held)] = False
    return partition[is_clean]

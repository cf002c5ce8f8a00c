"""Deduplicates a Dask DataFrame exactly, two partitions at a time.

Each partition is compared with the kept texts of every earlier one, in order, and then with itself.
Many partitions are in progress at once. Every task is a pure function of its inputs, so Dask can
run it again when a worker is lost.
"""

from __future__ import annotations

import uuid
from collections.abc import Iterable
from functools import partial
from importlib import import_module
from operator import methodcaller
from typing import TYPE_CHECKING, Any, NamedTuple

from rouge_fast._core import BestMatches
from rouge_fast._scoring.results import Score
from rouge_fast._search.collection import Texts
from rouge_fast._search.matching import Matching, as_arrays
from rouge_fast._search.template import FIRST_TEXTS, first_batches
from rouge_fast.distributed._frames import Data, check_columns, located, open_frame, records_in

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


def deduplicate(
    data: Data,
    threshold: float = 0.7,
    metric: str = "rougeL",
    *,
    column: str | None = None,
    against: Data | None = None,
    against_column: str | None = None,
    role: str | Iterable[str] | None = None,
    keep_template: bool = False,
    **options: Any,
) -> Any:
    """Apply `rouge_fast.deduplicate` to a Dask DataFrame.

    Each pair of partitions is a task, so use few and large partitions. The first 10,000 rows are
    read at once, to find the template.

    Parameters
    ----------
    data
        A Dask DataFrame, or the path of a Parquet file or folder.
    threshold, metric, role, keep_template
        As for `rouge_fast.deduplicate`.
    column
        The column of the texts or chats. By default, the rows are compared as records.
    against
        Other such data. Each text is then compared with all of these and with nothing else, and
        ``duplicate_of`` holds positions in `against`.
    against_column
        The column of `against`, if its name is not `column`.
    **options
        Those of `Scorer`, such as `tokenizer`, `stemmer`, `stopwords` and `beta`.

    Returns
    -------
    dask.dataframe.DataFrame
        A lazy frame: `data` with the columns ``position`` (the row's number in all of `data`, from
        0), ``duplicate_of`` (the position of its match, or -1 if it is kept), ``precision``,
        ``recall`` and ``fmeasure``.

    Examples
    --------
    >>> import dask.dataframe as dd
    >>> texts = dd.from_dict({"text": ["a b c d", "x y", "a b c e"]}, 2)
    >>> deduplicate(texts)["duplicate_of"].compute().tolist()
    [-1, -1, 0]
    """
    matching = Matching(metric, threshold, role, options, keep_template=keep_template)
    # Optimizing may join partitions, so it comes before they are counted.
    frame = open_frame(data, "data", column).optimize()
    check_columns(frame.columns, [], ["position", "duplicate_of", *Score._fields])
    read = partial(_read, matching, options, column, "texts")
    if against is not None:
        name = against_column or column
        others = open_frame(against, "against", name)
        others = (others if name is None else others[[name]]).optimize()
        read_other = partial(_read, matching, options, name, "against")
    elif against_column is not None:
        raise TypeError("against_column is for against=; name the column of data with column=")
    matching.plan(_first(frame, read), [] if against is None else _first(others, read_other))
    graph = dict(frame.__dask_graph__())
    run = uuid.uuid4().hex

    def task(name: str, function: Any, *inputs: Any) -> tuple[str, int]:
        key = (f"rouge-{name}-{run}", len(graph))
        graph[key] = (function, *inputs)
        return key

    originals = []
    if against is not None:
        graph.update(others.__dask_graph__())
        for number, partition in enumerate(others.__dask_keys__()):
            originals.append(task("read", partial(read_other, number), partition))

    results, offset = [], task("offset", int)
    for number, partition in enumerate(frame.__dask_keys__()):
        part = task("read", partial(read, number), partition)
        best = task("start", _start, partition)
        for other in originals:
            best = task("match", partial(_match, matching), part, best, other)
        if against is None:
            best = task("within", partial(_match_within, matching), part, best)
            originals.append(task("kept", _kept, part, best))
        results.append(task("result", _with_verdicts, partition, best, offset))
        offset = task("offset", sum, [offset, task("count", len, partition)])

    meta = _with_verdicts(frame._meta, _start(frame._meta), 0)
    # Unlike from_delayed, this is quick on many tasks and leaves columns of lists as they are.
    from_graph = import_module("dask.dataframe").from_graph
    return from_graph(graph, meta, frame.divisions, results, "rouge-deduplicate")


class _Part(NamedTuple):
    """Some or all of the texts of one partition."""

    texts: Texts
    rows: NDArray[np.intp]  # where they are in the partition
    n_rows: int  # of the whole partition
    place: str


class _Best(NamedTuple):
    """The best matches of a partition's texts so far."""

    positions: NDArray[np.int64]
    scores: NDArray[np.float64]  # three rows: precision, recall and F
    n_passed: int  # the position of the next partition to compare with


def _first(frame: Any, read: Any) -> list[Texts]:
    head = methodcaller("head", FIRST_TEXTS)
    heads = frame.map_partitions(head, meta=frame._meta, enforce_metadata=False).partitions
    return first_batches(read(i, heads[i].compute()).texts for i in range(frame.npartitions))


def _read(
    matching: Matching, options: Any, column: str | None, name: str, number: int, partition: Any
) -> _Part:
    import numpy as np

    place = f"partition {number}{' of against' * (name == 'against')}"
    with located(place):
        texts = matching.reader.read(records_in(partition, column, options), name)
    matching.reader.chats.check_roles(is_whole=False)
    return _Part(matching.compared(texts), np.arange(texts.size), texts.size, place)


def _kept(part: _Part, best: _Best) -> _Part:
    [rows] = (best.positions < 0).nonzero()
    return part._replace(texts=part.texts.take(rows.tolist()), rows=rows)


def _start(partition: Any) -> _Best:
    return _Best(*as_arrays(BestMatches(len(partition), 0, 1, 0)), 0)


def _match(matching: Matching, part: _Part, best: _Best, originals: _Part) -> _Best:
    with located(originals.place):
        collection = matching.collect([originals.texts])
    with located(part.place):
        collection.match(part.texts, found := matching.no_matches(part.n_rows), 1)
    return _improved(best, found, originals)


def _match_within(matching: Matching, part: _Part, best: _Best) -> _Best:
    found = matching.no_matches(part.n_rows)
    as_arrays(found)[1][:] = best.scores
    with located(part.place):
        matching.collect([part.texts]).find_duplicates(found, 1)
    return _improved(best, found, part)


def _improved(best: _Best, found: BestMatches, originals: _Part) -> _Best:
    """Merge new matches into `best`. The partitions come in order, so `best` wins a tie."""
    matches, scores = as_arrays(found)
    better = scores[2] > best.scores[2]
    result = _Best(best.positions.copy(), best.scores.copy(), best.n_passed + originals.n_rows)
    result.positions[better] = best.n_passed + originals.rows[matches[better]]
    result.scores[:, better] = scores[:, better]
    return result


def _with_verdicts(partition: Any, best: _Best, offset: int) -> Any:
    import numpy as np

    positions = np.arange(offset, offset + len(partition), dtype=np.int64)
    scores = dict(zip(Score._fields, best.scores, strict=True))
    return partition.assign(position=positions, duplicate_of=best.positions, **scores)

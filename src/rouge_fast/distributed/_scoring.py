"""Scores the rows of a Dask DataFrame."""

import re
from functools import partial
from typing import Any

from rouge_fast._scoring.results import Score, Scores, Totals
from rouge_fast._scoring.scorer import Scorer
from rouge_fast._utils.errors import InputError
from rouge_fast.distributed._frames import Data, check_columns, located, open_frame

_PRINTED_LIST = re.compile(r"""\[(['"]).*['"]\]""", re.DOTALL)


def score(
    data: Data, *, predictions: str = "prediction", references: str = "reference", **options: Any
) -> Any:
    """Score each row of a Dask DataFrame.

    Parameters
    ----------
    data
        A Dask DataFrame, or the path of a Parquet file or folder.
    predictions, references
        The names of two columns. The second holds texts, or lists of texts.
    **options
        Those of `Scorer`, including `metrics`.

    Returns
    -------
    dask.dataframe.DataFrame
        A lazy frame: `data` with the columns of `Scores.to_dict` added.

    Examples
    --------
    >>> import dask.dataframe as dd
    >>> pairs = dd.from_dict({"prediction": ["a b", "c"], "reference": ["a b", "d"]}, 2)
    >>> score(pairs, metrics=["rougeL"])["rougeL_fmeasure"].compute().tolist()
    [1.0, 0.0]
    """
    frame, scorer = open_frame(data, "data"), Scorer(**options)
    empty = scorer.score_batch(predictions=[], references=[]).to_dict()
    check_columns(frame.columns, [predictions, references], empty)
    task = partial(_score_partition, scorer, predictions, references)
    meta = frame._meta.assign(**empty)
    return frame.map_partitions(_with_scores, task, meta=meta, enforce_metadata=False)


def mean(
    data: Data, *, predictions: str = "prediction", references: str = "reference", **options: Any
) -> dict[str, Score]:
    """Score a Dask DataFrame now, and return the mean scores. Only the two columns are read.

    Parameters
    ----------
    data, predictions, references, **options
        The same as for `score`.

    Returns
    -------
    dict of str to Score
        Exactly what `Scores.mean` gives, however the data is partitioned.

    Examples
    --------
    >>> import dask.dataframe as dd
    >>> pairs = dd.from_dict({"prediction": ["a b", "c"], "reference": ["a b", "d"]}, 2)
    >>> mean(pairs, metrics=["rougeL"])
    {'rougeL': Score(precision=0.5, recall=0.5, fmeasure=0.5)}
    """
    frame, scorer = open_frame(data, "data"), Scorer(**options)
    check_columns(frame.columns, [predictions, references])
    sums = frame[list({predictions: None, references: None})].map_partitions(
        _totals, partial(_score_partition, scorer, predictions, references), meta=(None, object)
    )
    whole = Totals()
    for part in sums.compute():
        whole.merge(part)
    return whole.mean()


def _score_partition(
    scorer: Scorer, predictions: str, references: str, partition: Any, number: int
) -> Scores:
    sample = partition[references].iloc[:20].tolist()
    if sample and all(isinstance(text, str) and _PRINTED_LIST.fullmatch(text) for text in sample):
        raise InputError(
            f"the column {references!r} seems to hold lists that Dask has turned into strings;"
            ' give it an Arrow list type, or set Dask\'s "dataframe.convert-string" to False'
        )
    with located(f"partition {number}"):
        return scorer.score_batch(
            predictions=partition[predictions], references=partition[references]
        )


def _with_scores(partition: Any, scores_of: Any, partition_info: Any = None) -> Any:
    return partition.assign(**scores_of(partition, partition_info["number"]).to_dict())


def _totals(partition: Any, scores_of: Any, partition_info: Any = None) -> Any:
    import pandas as pd

    totals = Totals()
    totals.add(scores_of(partition, partition_info["number"]))
    return pd.Series([totals], dtype=object)

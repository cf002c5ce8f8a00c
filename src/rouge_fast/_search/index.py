"""Finds the texts that are most like a query: `Index`."""

import operator
import os
import sys
import threading
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple
from weakref import WeakSet

from rouge_fast._scoring.options import check_threshold
from rouge_fast._scoring.results import Score
from rouge_fast._scoring.scorer import Scorer, Text, stored_scorer
from rouge_fast._search.collection import PLAIN, Collection, Texts, search_scorer
from rouge_fast._text.inputs import as_rows
from rouge_fast._utils.arguments import as_count


class Match(NamedTuple):
    """A text that `Index.search` found.

    Attributes
    ----------
    index
        The position of the text in the index.
    score
        The score with the query as the prediction, and this text as the reference.

    Examples
    --------
    >>> Index(["a b", "c d"]).search("c")
    [Match(index=1, score=Score(precision=1.0, recall=0.5, fmeasure=0.6666666666666666))]
    """

    index: int  # type: ignore[assignment]
    score: Score


Match.__module__ = "rouge_fast"


class Index:
    """A growing list of texts that finds those most like a query. Threads may share it.

    The matches are exactly those of scoring the query against every text.

    Parameters
    ----------
    texts
        The first texts.
    metric
        ``"rougeL"``, or ``"rouge1"``, ``"rouge2"`` and so on.
    **options
        Those of `Scorer`, such as `tokenizer`, `stemmer`, `stopwords` and `beta`.

    Examples
    --------
    >>> index = Index(["Write a poem about the sea.", "Sort a list."])
    >>> index.add("Write a poem about the moon.")
    2
    >>> [match.index for match in index.search("A poem about the moon", limit=5)]
    [2, 0, 1]
    """

    __module__ = "rouge_fast"
    __slots__ = ("__weakref__", "_collection", "_is_busy", "_lock", "_scorer", "_texts")

    def __init__(self, texts: Iterable[Text] = (), metric: str = "rougeL", **options: Any) -> None:
        self._start(search_scorer(metric, options), texts)

    def _start(self, scorer: Scorer, texts: Iterable[Text]) -> None:
        rows = as_rows(texts, "texts")
        self._scorer = scorer
        self._lock = threading.RLock()
        self._is_busy = False
        self._collection = Collection(scorer)
        self._collection.extend(Texts({PLAIN: rows}, len(rows), "texts"))
        self._texts = list(map(_immutable, rows))
        with _registry_lock:
            _indexes.add(self)

    def _exclusively(self, function: Callable[..., Any], *arguments: Any) -> Any:
        with self._lock:
            if self._is_busy:
                raise RuntimeError("an Index cannot be used from within its own add or search")
            try:
                self._is_busy = True
                return function(*arguments)
            finally:
                self._is_busy = False

    @property
    def signature(self) -> str:
        """The version and every option that can change a score."""
        return self._scorer.signature

    def add(self, text: Text) -> int:
        """Add a text. After an error the index is unchanged.

        Parameters
        ----------
        text
            A str, or with ``tokenizer=None`` a sequence of tokens.

        Returns
        -------
        int
            The position of the text.

        Examples
        --------
        >>> Index(["a"]).add("b")
        1
        """
        return int(self._exclusively(self._append, text))

    def _append(self, text: Text) -> int:
        try:
            self._collection.append(text)
            self._texts.append(_immutable(text))
        except BaseException:
            self._collection.corpus.truncate(len(self._texts))
            raise
        return len(self._texts) - 1

    def search(self, text: Text, threshold: float = 0.0, limit: int | None = 1) -> list[Match]:
        """Find the texts whose F against a query is above `threshold`.

        Parameters
        ----------
        text
            The query, which is scored as the prediction.
        threshold
            From 0 to 1. The higher it is, the quicker the search.
        limit
            The most matches to return, or None for all.

        Returns
        -------
        list of Match
            The best match comes first. On a tie, the earlier text comes first.

        Examples
        --------
        >>> Index(["a b c d"]).search("a b x y", threshold=0.5)
        []
        """
        limit = as_count(sys.maxsize if limit is None else limit, "limit", 1, None, "None is all")
        threshold = check_threshold(threshold)
        matches = self._exclusively(self._collection.search, text, threshold, limit)
        return list(map(Match._make, matches))

    def __len__(self) -> int:
        return len(self._texts)

    def __getitem__(self, position: int) -> Text:
        return self._texts[operator.index(position)]

    def __getstate__(self) -> dict[str, Any]:
        return {"options": self._scorer.__getstate__(), "texts": self._texts.copy()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._start(stored_scorer(state["options"]), state["texts"])

    def __repr__(self) -> str:
        return f"<Index of {len(self):,} texts, by {self._scorer.metrics[0]}>"


# A fork waits until no other thread uses an index, or the child could never use that index.
_indexes: WeakSet[Index] = WeakSet()
_registry_lock = threading.RLock()
_held_for_fork: list[threading.RLock] = []


def _lock_indexes() -> None:
    _registry_lock.acquire()
    _held_for_fork.append(_registry_lock)
    for index in _indexes:
        index._lock.acquire()
        _held_for_fork.append(index._lock)


def _unlock_indexes() -> None:
    for _ in range(len(_held_for_fork)):
        _held_for_fork.pop().release()


if sys.platform != "win32":
    os.register_at_fork(
        before=_lock_indexes, after_in_parent=_unlock_indexes, after_in_child=_unlock_indexes
    )


def _immutable(text: Any) -> Text:
    """Copy a list of tokens, so that changing it later cannot change a pickle of the index."""
    if isinstance(text, str):
        return text
    return tuple(text.tolist() if hasattr(text, "tolist") else text)

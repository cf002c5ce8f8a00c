"""Finds similar texts: `Index` and `deduplicate`."""

from __future__ import annotations

import operator
import os
import sys
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakSet

from rouge_fast._engine.inputs import as_rows
from rouge_fast._engine.search import BestMatches, Collection
from rouge_fast._engine.text.chats import ChatTexts
from rouge_fast._metrics import L, N, parse_metric
from rouge_fast._results import Score, ScoreArrays
from rouge_fast._scorer import Scorer, Text
from rouge_fast._utils.arguments import as_float, as_integer
from rouge_fast._utils.errors import InputError
from rouge_fast._utils.parallel import count_workers

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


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
        self._collection = Collection(scorer._engine)
        self._collection.extend(rows, "texts")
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
        threshold, limit = check_threshold(threshold), _check_limit(limit)
        matches = self._exclusively(self._collection.search, text, threshold, limit)
        return list(map(Match._make, matches))

    def __len__(self) -> int:
        return len(self._texts)

    def __getitem__(self, position: int) -> Text:
        return self._texts[operator.index(position)]

    def __getstate__(self) -> dict[str, Any]:
        return {"options": self._scorer.__getstate__(), "texts": self._texts.copy()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._start(Scorer(**state["options"]), state["texts"])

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


@dataclass(frozen=True, eq=False, repr=False)
class Deduplication:
    """The result of `deduplicate`. Its arrays are read-only.

    Attributes
    ----------
    kept
        The positions of the texts that are kept, in ascending order, as int64.
    duplicate_of
        For each text the position of its best match, or -1 if it is kept, as int64.
    scores
        Arrays `precision`, `recall` and `fmeasure` of each text against that match, or 0.
    n_empty
        How many texts were kept because they have no tokens, or for ROUGE-N fewer than N.
    signature
        The version and every option that can change the result.

    Examples
    --------
    >>> deduplicate(["a b", "", "A b!"])
    <Deduplication of 3 texts: 2 kept (1 empty), 1 dropped>
    """

    kept: NDArray[np.int64]
    duplicate_of: NDArray[np.int64]
    scores: ScoreArrays
    n_empty: int
    signature: str

    def __repr__(self) -> str:
        count, n_kept = len(self.duplicate_of), len(self.kept)
        empty = f" ({self.n_empty:,} empty)" if self.n_empty else ""
        return (
            f"<Deduplication of {count:,} texts: {n_kept:,} kept{empty},"
            f" {count - n_kept:,} dropped>"
        )


Deduplication.__module__ = "rouge_fast"


def deduplicate(
    texts: Iterable[Text],
    threshold: float = 0.7,
    metric: str = "rougeL",
    workers: int = 1,
    *,
    against: Iterable[Text] | None = None,
    role: str | Iterable[str] | None = None,
    **options: Any,
) -> Deduplication:
    """Go through the texts in order, and drop each whose F against a kept one is > `threshold`.

    The result is exactly that of the plain loop. A text is the prediction, and the kept text the
    reference. Its match is the kept text with the highest F, and the earliest on a tie.

    Parameters
    ----------
    texts
        Texts or chats: a list, a generator, or a NumPy, pandas, Polars or Arrow column. A chat is
        a list of messages, or a dict that has them as ``messages`` or ``conversations``.
    threshold
        From 0 to 1.
    metric
        ``"rougeL"``, or ``"rouge1"``, ``"rouge2"`` and so on.
    workers
        The number of threads, or -1 for every usable CPU. No result depends on it.
    against
        Other texts, such as a test set. Each text is then compared with all of these and with
        nothing else, and `duplicate_of` holds positions in `against`.
    role
        Whose turns to compare in chats: ``"user"`` (the default), another role, a list of roles,
        or ``"all"``.
    **options
        Those of `Scorer`, such as `tokenizer`, `stemmer`, `stopwords` and `beta`.

    Returns
    -------
    Deduplication
        The texts that are kept, and the match and score of each other text.

    Examples
    --------
    >>> result = deduplicate(["Name three red fruits.", "Sort a list.", "Name two red fruits."])
    >>> result.kept, result.duplicate_of
    (array([0, 1]), array([-1, -1,  0]))
    """
    import numpy as np

    scorer = search_scorer(metric, options)
    threshold = check_threshold(threshold)
    count_workers(workers)
    collection, chats = Collection(scorer._engine), ChatTexts(role, "user")
    texts = read_chats(chats, scorer, texts, "texts")
    if against is not None:
        against = read_chats(chats, scorer, against, "against")
    chats.check_roles()
    if against is None:
        collection.extend(texts, "texts")
        best, n_empty = BestMatches(len(collection)), collection.corpus.count_empty()
        collection.find_duplicates(threshold, workers, best)
    else:
        collection.extend(against, "against")
        best, n_empty = collection.match(texts, threshold, workers)
    duplicate_of, scores = as_arrays(best)
    kept = np.flatnonzero(duplicate_of < 0).astype(np.int64, copy=False)
    for array in (kept, duplicate_of, scores):
        array.setflags(write=False)
    signature = search_signature(scorer, threshold, chats)
    return Deduplication(kept, duplicate_of, ScoreArrays(*scores), n_empty, signature)


def as_arrays(best: BestMatches) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Return views of the matches, and of the scores as three rows."""
    import numpy as np

    matches = np.frombuffer(best.matches, np.int64)
    return matches, np.frombuffer(best.scores).reshape(3, len(matches))


def search_scorer(metric: str, options: dict[str, Any]) -> Scorer:
    if "metrics" in options or not isinstance(metric, str):
        raise TypeError("texts are matched by one metric; name it as in metric='rougeL'")
    try:
        family = parse_metric(metric).family
    except ValueError:
        family = None
    if family not in (L, N):
        raise InputError(
            f"cannot match texts by {metric!r}; choose from rougeL, rouge1 and rouge2"
            " (any N from 1)",
            option="metric",
        )
    return Scorer([metric], **options)


def search_signature(scorer: Scorer, threshold: float, chats: ChatTexts) -> str:
    return f"{scorer.signature}|threshold:{threshold!r}{chats.signature()}"


def read_chats(chats: ChatTexts, scorer: Scorer, batch: Any, name: str) -> Any:
    """Replace the chats in a batch by their texts, unless the scorer takes ready tokens."""
    return batch if scorer._engine.rules.tokenizer is None else chats.convert(batch, name)


def check_threshold(threshold: float) -> float:
    threshold = as_float(threshold, "threshold")
    if not 0 <= threshold <= 1:
        raise InputError(
            f"threshold must be from 0 to 1, such as 0.7, not {threshold!r}", option="threshold"
        )
    return threshold


def _check_limit(limit: int | None) -> int:
    if limit is None:
        return sys.maxsize
    limit = as_integer(limit, "limit", "an integer or None")
    if limit < 1:
        raise InputError(
            f"limit must be at least 1, or None for every match, not {limit}", option="limit"
        )
    return min(limit, sys.maxsize)


def _immutable(text: Any) -> Text:
    """Copy a list of tokens, so that changing it later cannot change a pickle of the index."""
    if isinstance(text, str):
        return text
    return tuple(text.tolist() if hasattr(text, "tolist") else text)

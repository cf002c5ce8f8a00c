"""Finds the best matches of many texts in a corpus: `nearest`."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from rouge_fast._scoring.results import ScoreArrays
from rouge_fast._search.matching import MAX_LIMIT, Matching
from rouge_fast._utils.arguments import as_count
from rouge_fast._utils.errors import counted

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


@dataclass(frozen=True, eq=False, repr=False)
class Nearest:
    """The result of `nearest`. Its arrays are read-only, and have a row for each query.

    Attributes
    ----------
    positions
        The positions of the query's `limit` best matches, as int64. The best comes first, and on a
        tie the earlier. Where no more texts are above the threshold, it has -1.
    scores
        Arrays `precision`, `recall` and `fmeasure` against those matches, or 0.
    signature
        The version and every option that can change the result.

    Examples
    --------
    >>> nearest(["a b", "a c", "x"], limit=2)
    <Nearest: the 2 best matches of 3 texts>
    """

    positions: NDArray[np.int64]
    scores: ScoreArrays
    signature: str

    def __repr__(self) -> str:
        count, limit = self.positions.shape
        best = "best match" if limit == 1 else f"{limit:,} best matches"
        return f"<Nearest: the {best} of {counted(count, 'text')}>"


def nearest(
    queries: Iterable[Any],
    *,
    among: Iterable[Any] | None = None,
    limit: int = 1,
    metric: str = "rougeL",
    measure: str = "fmeasure",
    threshold: float = 0.0,
    workers: int = 1,
    role: str | Iterable[str] | None = None,
    **options: Any,
) -> Nearest:
    """Find each query's best matches. They are exactly the top of the matrix of all scores.

    The query is the prediction. Texts are compared whole, with any template.

    Parameters
    ----------
    queries, among
        Texts, chats or records, as for `deduplicate`. The fields of a request are joined. Without
        `among`, each query is compared with the other queries.
    limit
        How many matches to find for each query.
    metric
        ``"rougeL"``, or ``"rouge1"``, ``"rouge2"`` and so on.
    measure
        What ranks the matches: ``"fmeasure"``, ``"precision"`` (how much of the query is in the
        match) or ``"recall"``.
    threshold
        From 0 to 1. The measure of a match must be greater. A higher threshold is quicker.
    workers, role, **options
        As for `deduplicate`.

    Returns
    -------
    Nearest
        The positions and scores of the matches.

    Examples
    --------
    >>> found = nearest(["the red fox", "no such thing"], among=["a dog", "the quick red fox"])
    >>> found.positions.tolist(), found.scores.precision.tolist()
    ([[1], [-1]], [[1.0], [0.0]])
    """
    limit = as_count(limit, "limit", 1, MAX_LIMIT)
    matching = Matching(metric, threshold, role, options, limit=limit, measure=measure)
    positions, scores = matching.run_whole({"queries": queries, "among": among}, workers)
    arrays = ScoreArrays(*scores.reshape(3, -1, limit))
    return Nearest(positions.reshape(-1, limit), arrays, matching.signature())


Nearest.__module__ = nearest.__module__ = "rouge_fast"

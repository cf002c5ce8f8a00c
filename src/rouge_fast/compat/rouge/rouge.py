"""The scorers of texts and of files."""

from typing import Any, ClassVar

from rouge_fast.compat import _pltrdy, _pltrdy_metrics
from rouge_fast.compat.rouge import rouge_score

__all__ = ["FilesRouge", "Rouge", "rouge_score"]


class Rouge(_pltrdy.BaseRouge):
    """ROUGE on words between spaces, with case kept and a sentence ending at every full stop.

    Parameters
    ----------
    metrics
        From "rouge-1" to "rouge-5" and "rouge-l". By default 1, 2 and l.
    stats
        From "r", "p" and "f". By default all.
    return_lengths
        Add the number of words on each side, under "lengths".
    raw_results
        Give the counts "hyp", "ref" and "overlap" in place of `stats`.
    exclusive
        Count each distinct n-gram once.

    Examples
    --------
    >>> Rouge().get_scores("the cat sat", "the cat")[0]["rouge-2"]
    {'r': 1.0, 'p': 0.5, 'f': 0.6666666622222223}
    """

    _DIALECT = _pltrdy_metrics.ROUGE
    _OWN_METRICS = _pltrdy_metrics.by_name(_DIALECT)

    DEFAULT_METRICS: ClassVar = ["rouge-1", "rouge-2", "rouge-l"]
    DEFAULT_STATS: ClassVar = ["r", "p", "f"]
    AVAILABLE_METRICS: ClassVar = dict(_OWN_METRICS)


Rouge._TABLES = Rouge


class FilesRouge(_pltrdy.BaseFilesRouge):
    """`Rouge`, with the same options, for files of one text a line."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self.rouge = Rouge(*args, **kwargs)

"""The scorers of texts and of files."""

from typing import Any, ClassVar

from rouge_fast.compat import _pltrdy, _pltrdy_metrics
from rouge_fast.compat.rouge import rouge_score

__all__ = ["FilesRouge", "Rouge", "rouge_score"]


class Rouge(_pltrdy.BaseRouge):
    """Scores the words between spaces. Case matters, and every full stop ends a sentence.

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
    _ORIGINAL_METRICS = _pltrdy_metrics.by_name(_DIALECT)

    DEFAULT_METRICS: ClassVar = ["rouge-1", "rouge-2", "rouge-l"]
    DEFAULT_STATS: ClassVar = ["r", "p", "f"]
    AVAILABLE_METRICS: ClassVar = dict(_ORIGINAL_METRICS)


Rouge._TABLES = Rouge


class FilesRouge(_pltrdy.BaseFilesRouge):
    """Scores two files that have one text on each line.

    Parameters
    ----------
    *args, **kwargs
        The options of `Rouge`.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("hyp.txt").write_text("a b"), Path("ref.txt").write_text("a c")
    >>> FilesRouge().get_scores("hyp.txt", "ref.txt", avg=True)["rouge-1"]["r"]
    0.5
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self.rouge = Rouge(*args, **kwargs)

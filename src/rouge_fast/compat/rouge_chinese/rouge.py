"""The scorers of texts and of files."""

import re
from typing import Any, ClassVar

from rouge_fast.compat import _pltrdy, _pltrdy_metrics
from rouge_fast.compat.rouge_chinese import rouge_score

__all__ = ["FilesRouge", "Rouge", "rouge_score"]

# Each kind of marker, and the characters before which it does not end a sentence.
_SENTENCE_ENDS = (
    ("[。！？?]", "”’"),
    (r"\.{6}", "”’"),
    ("……", "”’"),
    ("[。！？?][”’]", "，。！？?"),
)


class Rouge(_pltrdy.BaseRouge):
    """ROUGE on words between spaces, which the caller supplies, with ROUGE-L of the whole texts.

    The parameters are those of `rouge_fast.compat.rouge.Rouge`.

    Examples
    --------
    >>> Rouge().get_scores("今天 天气 不错", "今天 天气")[0]["rouge-2"]
    {'r': 1.0, 'p': 0.5, 'f': 0.6666666622222223}
    """

    _DIALECT = _pltrdy_metrics.ROUGE_CHINESE
    _OWN_METRICS = _pltrdy_metrics.by_name(_DIALECT)

    DEFAULT_METRICS: ClassVar = ["rouge-1", "rouge-2", "rouge-l"]
    DEFAULT_STATS: ClassVar = ["r", "p", "f"]
    AVAILABLE_METRICS: ClassVar = dict(_OWN_METRICS)

    def cut_sent(self, para: str) -> list[str]:
        """Cut a text into sentences."""
        for marker, exceptions in _SENTENCE_ENDS:
            para = re.sub(f"({marker})([^{exceptions}])", "\\1\n\\2", para)
        return para.rstrip().split("\n")

    def _sentence_pieces(self, text: str) -> list[str]:
        return self.cut_sent(text)

    def _has_own_rules(self) -> bool:
        return (
            getattr(self.cut_sent, "__func__", None) is _own_cut_sent
            and Rouge.AVAILABLE_METRICS == self._OWN_METRICS
        )


Rouge._TABLES = Rouge
_own_cut_sent = Rouge.cut_sent


class FilesRouge(_pltrdy.BaseFilesRouge):
    """`Rouge`, with the same options, for files of one text a line."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self.rouge = Rouge(*args, **kwargs)

"""Exact, fast ROUGE for any language.

>>> import rouge_fast
>>> scores = rouge_fast.score(
...     prediction="police kill the gunman", reference="police killed the gunman"
... )
>>> scores["rougeL"]
Score(precision=0.75, recall=0.75, fmeasure=0.75)
"""

from rouge_fast._utils import moved as _moved  # noqa: F401
from rouge_fast._version import __version__

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rouge_fast import dialects, distributed, evaluation, rewards, stats
    from rouge_fast import io as io
    from rouge_fast._explain.result import Explanation, Overlap
    from rouge_fast._scoring.results import Score, ScoreArrays, Scores
    from rouge_fast._scoring.scorer import Scorer, score
    from rouge_fast._search.contamination import (
        Contamination,
        Leak,
        LeakedShare,
        find_contamination,
    )
    from rouge_fast._search.deduplication import Deduplication, deduplicate
    from rouge_fast._search.index import Index, Match
    from rouge_fast._search.nearest import Nearest, nearest
    from rouge_fast._utils.errors import InputError, RougeWarning

# `io` is left out, because `import *` would hide Python's own.
__all__ = [
    "Contamination", "Deduplication", "Explanation", "Index", "InputError", "Leak", "LeakedShare",
    "Match", "Nearest", "Overlap", "RougeWarning", "Score", "ScoreArrays", "Scorer", "Scores",
    "__version__", "deduplicate", "dialects", "distributed", "evaluation", "find_contamination",
    "nearest", "rewards", "score", "stats",
]  # fmt: skip

# Imported on first use, so that importing the package stays quick.
_LAZY_MODULES = ("compat", "dialects", "distributed", "evaluation", "io", "rewards", "stats")
_LAZY_NAMES = {
    **dict.fromkeys(("Score", "ScoreArrays", "Scores"), "_scoring.results"),
    **dict.fromkeys(("Scorer", "score"), "_scoring.scorer"),
    **dict.fromkeys(("InputError", "RougeWarning"), "_utils.errors"),
    **dict.fromkeys(("Explanation", "Overlap"), "_explain.result"),
    **dict.fromkeys(("Index", "Match"), "_search.index"),
    **dict.fromkeys(("Nearest", "nearest"), "_search.nearest"),
    **dict.fromkeys(("Deduplication", "deduplicate"), "_search.deduplication"),
    **dict.fromkeys(
        ("Contamination", "Leak", "LeakedShare", "find_contamination"), "_search.contamination"
    ),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name in _LAZY_MODULES:
            return import_module(f"{__name__}.{name}")
        if name in _LAZY_NAMES:
            value = getattr(import_module(f"{__name__}.{_LAZY_NAMES[name]}"), name)
            return globals().setdefault(name, value)  # Later uses then skip this function.
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__

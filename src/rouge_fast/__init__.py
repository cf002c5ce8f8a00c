"""Exact, fast ROUGE for any language.

>>> import rouge_fast
>>> scores = rouge_fast.score(
...     prediction="police kill the gunman", reference="police killed the gunman"
... )
>>> scores["rougeL"]
Score(precision=0.75, recall=0.75, fmeasure=0.75)
"""

from importlib import import_module as _import_module

from rouge_fast._errors import RougeWarning
from rouge_fast._results import Score, Scores
from rouge_fast._scorer import Scorer, score
from rouge_fast._version import __version__

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rouge_fast import stats

__all__ = ["RougeWarning", "Score", "Scorer", "Scores", "__version__", "score", "stats"]

# Imported on first use, so that importing the package stays quick.
_LAZY_MODULES = ("compat", "stats")

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name in _LAZY_MODULES:
            return _import_module(f"{__name__}.{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__

"""Exact, fast ROUGE."""

from rouge_fast._results import RougeWarning
from rouge_fast._version import __version__

__all__ = ["RougeWarning", "__version__"]

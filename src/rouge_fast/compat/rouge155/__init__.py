"""A drop-in for the Perl script ROUGE-1.5.5, with the same options, numbers and output."""

from rouge_fast.compat.rouge155._lists import files2rouge, score  # noqa: I001
from rouge_fast.compat.rouge155._results import (
    Counts, Estimate, Metric, Result, Rouge155Error, Scores,
)  # fmt: skip

__all__ = [
    "Counts", "Estimate", "Metric", "Result", "Rouge155Error", "Scores", "files2rouge", "score",
]  # fmt: skip

# Pickles then name this public module, so the private modules can be renamed.
for _name in __all__:
    globals()[_name].__module__ = __name__

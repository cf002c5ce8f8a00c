"""A drop-in for the Perl script ROUGE-1.5.5, with the same options, numbers and output."""

from rouge_fast.compat.rouge155._errors import Rouge155Error
from rouge_fast.compat.rouge155._lists import files2rouge, score
from rouge_fast.compat.rouge155._results import Counts, Estimate, Metric, Result, Scores

__all__ = [
    "Counts",
    "Estimate",
    "Metric",
    "Result",
    "Rouge155Error",
    "Scores",
    "files2rouge",
    "score",
]

# Pickles then name this public module, so the private modules can be renamed.
for _class in (Counts, Estimate, Metric, Result, Rouge155Error, Scores):
    _class.__module__ = __name__

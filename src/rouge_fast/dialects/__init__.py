"""Scorers that follow the rules of other ROUGE packages. None of those needs to be installed."""

from rouge_fast.dialects._base import BatchScorer
from rouge_fast.dialects._registry import get, names

__all__ = ["BatchScorer", "get", "names"]

"""Scores, and bootstrap intervals for their mean. The fork has not changed rouge-score's."""

from rouge_fast.compat.rouge_score.scoring import (  # noqa: I001
    AggregateScore, BaseScorer, BootstrapAggregator, Score, fmeasure,
)  # fmt: skip

__all__ = ["AggregateScore", "BaseScorer", "BootstrapAggregator", "Score", "fmeasure"]

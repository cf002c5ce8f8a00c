"""Scores, and bootstrap intervals for their mean. The fork has not changed rouge-score's."""

from rouge_fast.compat.rouge_score.scoring import (
    AggregateScore,
    BaseScorer,
    BootstrapAggregator,
    Score,
    fmeasure,
)

__all__ = ["AggregateScore", "BaseScorer", "BootstrapAggregator", "Score", "fmeasure"]

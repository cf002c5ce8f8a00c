"""PyRouge of the package rouge-metric."""

from collections.abc import Sequence
from typing import ClassVar

from rouge_fast._results import Score
from rouge_fast.dialects._base import (
    COMMON_OPTIONS,
    SENTENCES,
    UNEDITED,
    Dialect,
    Option,
    References,
    Scored,
)


class RougeMetric(Dialect):
    name = "rouge-metric"
    description = (
        "Its PyRouge keeps case and punctuation, pools references, and takes F from the mean "
        "precision and recall. Its rougeL is summary-level, like rougeLsum."
    )
    metric_pattern = "rouge([1-9]|L)"
    metrics_in_words = "rouge1 to rouge9 and rougeL"
    options: ClassVar = COMMON_OPTIONS | {
        "sentences": SENTENCES,
        "multi_reference": Option("pooled", ("pooled", "best", "mean", "first")),
    }
    own_reference_rules = ("pooled",)
    average = "f-of-means"

    def _score(self, predictions: Sequence[str], references: References, workers: int) -> Scored:
        scorer = self.similar_scorer(self.metrics, multi_reference="pooled", **UNEDITED)
        scores = scorer.score_batch(predictions=predictions, references=references, workers=workers)
        items = self._as_own(scores)
        corpus = {
            metric: Score(p, r, 2 * p * r / (p + r) if p + r else 0.0)
            for metric, (p, r, _) in items.mean().items()
        }
        return Scored(items, corpus)

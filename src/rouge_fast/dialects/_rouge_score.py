"""Google's rouge-score."""

from typing import Any, ClassVar

from rouge_fast._utils.errors import RougeWarning, collected_warnings, warn
from rouge_fast.dialects._base import COMMON_OPTIONS, Dialect, Option, Scored, score_items


class RougeScore(Dialect):
    name = "rouge-score"
    description = (
        "Also Hugging Face's evaluate, which reports a random bootstrap median near this mean. "
        "Reads only a-z and 0-9, so accents split words and other scripts vanish."
    )
    default_metrics = ("rouge1", "rouge2", "rougeL", "rougeLsum")
    metric_pattern = "rouge([1-9]|L|Lsum)"
    metrics_in_words = "rouge1 to rouge9, rougeL and rougeLsum"
    options: ClassVar = COMMON_OPTIONS | {"stemmer": Option(None, (None, "porter"), "always")}
    tokenizer = "ascii"
    l_is_summary_level = False

    def score_items(self, predictions: Any, references: Any, workers: int) -> Scored:
        with collected_warnings() as warnings:
            scored = score_items(
                self.similar_scorer(self.metrics), predictions, references, workers
            )
        for warning in warnings:
            if warning.option == "tokenizer":  # Its hint names an option that this dialect fixes.
                problem = f"{self.name} dropped most letters of a text, so its scores mean little"
                warning = RougeWarning(problem, side=warning.side, row=warning.row)
            warn(warning)
        return Scored(self._as_own(scored.items))

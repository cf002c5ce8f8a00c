"""Drop-ins for `ROUGEScore` and `rouge_score` of torchmetrics 1.9.0, which must be installed."""

# This import must come first. Under the switch it imports `_metric`, and needs all of it.
import torchmetrics  # noqa: F401

from rouge_fast.compat.torchmetrics._metric import ROUGEScore, rouge_score

__all__ = ["ROUGEScore", "rouge_score"]

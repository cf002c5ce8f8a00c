"""A drop-in for XL-Sum's multilingual fork of rouge-score, as in multilingual-rouge 0.0.1."""

from rouge_fast.compat.multilingual_rouge import rouge_scorer, scoring

__all__ = ["rouge_scorer", "scoring"]

"""A drop-in for the class PyRouge of rouge-metric 1.0.1."""

from rouge_fast.compat.rouge_metric.py_rouge import PyRouge

__version__ = "1.0.1"
__all__ = ["PyRouge"]

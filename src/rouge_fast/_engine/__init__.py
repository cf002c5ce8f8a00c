"""The only importer of the core: adapts inputs, and runs the work in chunks."""

from rouge_fast._core import Column, Plan, exact_sum

__all__ = ["Column", "Plan", "exact_sum"]

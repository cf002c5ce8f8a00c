"""A drop-in for py-rouge 1.1, which installs under the name `rouge`."""

from rouge_fast.compat.py_rouge.rouge import Rouge

__version__ = "1.0.0"  # Release 1.1 gives this number too.
__all__ = ["Rouge"]

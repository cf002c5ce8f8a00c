"""A drop-in for the package `rouge` 1.0.1, by pltrdy."""

from rouge_fast.compat.rouge.rouge import FilesRouge, Rouge

__version__ = "1.0.1"
__all__ = ["FilesRouge", "Rouge"]

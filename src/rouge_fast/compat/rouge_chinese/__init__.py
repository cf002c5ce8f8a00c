"""A drop-in for rouge-chinese 1.0.3."""

from rouge_fast.compat.rouge_chinese.rouge import FilesRouge, Rouge

__version__ = "1.0.3"
__all__ = ["FilesRouge", "Rouge"]

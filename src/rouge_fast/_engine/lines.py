"""What the command line's readers need from the core."""

from rouge_fast._core import scan_lines, valid_utf8_size

__all__ = ["scan_lines", "valid_utf8_size"]

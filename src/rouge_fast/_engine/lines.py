"""The functions of the core that `rouge_fast.io` uses."""

from rouge_fast._core import count_empty_lines, json_value_ends, scan_lines

__all__ = ["count_empty_lines", "json_value_ends", "scan_lines"]

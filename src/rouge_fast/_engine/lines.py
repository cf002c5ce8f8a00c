"""What the command line's readers need from the core."""

from rouge_fast._core import count_empty_lines, json_value_ends, scan_lines, valid_utf8_size

__all__ = ["count_empty_lines", "json_value_ends", "scan_lines", "valid_utf8_size"]

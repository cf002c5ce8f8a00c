# Scans blocks of a text file for `rouge_fast.io`. It needs no other include.

from rouge_fast._native.tokens.lines cimport LineScan, lines_json_ends, lines_scan


def scan_lines(bytes data not None, Py_ssize_t start, Py_ssize_t limit):
    """Return the count, the end and the greatest size of up to `limit` lines from `start`."""
    if not 0 <= start <= len(data):
        raise IndexError("start is outside the data")
    cdef LineScan scan = lines_scan(<const char*>data + start, len(data) - start, limit)
    return scan.count, start + scan.size, scan.longest


def count_empty_lines(bytes data not None):
    return lines_scan(data, len(data), len(data)).n_empty


def json_value_ends(bytes data not None):
    """Whether a parser would need no more than this to finish or refuse the first value."""
    return lines_json_ends(data, len(data))

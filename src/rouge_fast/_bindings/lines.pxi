# Scanning blocks of a text file, for the command line's readers.

from libc.stdint cimport uint8_t

from rouge_fast._native.tokens.lines cimport LineScan, lines_json_ends, lines_scan, lines_valid_utf8


def scan_lines(bytes data not None, Py_ssize_t start, Py_ssize_t limit):
    """Of up to `limit` whole lines from `start`: their count, their end, the longest's size."""
    if not 0 <= start <= len(data):
        raise IndexError("start is outside the data")
    cdef LineScan scan = lines_scan(<const char*>data + start, len(data) - start, limit)
    return scan.count, start + scan.size, scan.longest


def count_empty_lines(bytes data not None):
    return lines_scan(data, len(data), len(data)).n_empty


def json_value_ends(bytes data not None):
    """Whether a parser would need no more than this to finish or refuse the first value."""
    return lines_json_ends(data, len(data))


def valid_utf8_size(bytes data not None):
    """How many bytes at the start are well-formed UTF-8."""
    return lines_valid_utf8(<const uint8_t*>data, len(data))

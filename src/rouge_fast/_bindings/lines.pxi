# Scans blocks of a text file for `rouge_fast.io`. It needs no other include.

from libc.string cimport memcmp

from rouge_fast._native.memory cimport Buffer, buffer_free, buffer_reserve
from rouge_fast._native.tokens.lines cimport (
    CsvCell, JsonScan, LineScan, csv_scan_row, json_scan, lines_scan
)
from rouge_fast._native.tokens.utf8 cimport is_ascii


def scan_lines(bytes data not None, Py_ssize_t start, Py_ssize_t limit):
    """Return the count, the end and the greatest size of up to `limit` lines from `start`."""
    if not 0 <= start <= len(data):
        raise IndexError("start is outside the data")
    cdef LineScan scan = lines_scan(<const char*>data + start, len(data) - start, limit)
    return scan.count, start + scan.size, scan.longest


def without_ascii_runs(bytes data not None):
    """Return the data with its long runs of ASCII cut short. It is valid UTF-8 if `data` is."""
    cdef const char* text = data
    cdef Py_ssize_t start = 0, end, size = len(data)
    cdef list parts = []
    while start < size:
        end = start
        while end < size and not is_ascii(<unsigned char*>text + end, min(256, size - end)):
            end = min(end + 256, size)
        if end > start:
            parts.append(data if end - start == size else text[start:end])
        start = end + 256
    return b" ".join(parts)


def split_json(
    bytes data not None, Py_ssize_t start, Py_ssize_t stop, Py_ssize_t line,
    bytes separators not None, Py_ssize_t max_size, Py_ssize_t max_depth,
):
    """Find the whole JSON values that begin from `start`, which is in `line`, to before `stop`.

    The bytes of `separators` stand between the values in turn. The search ends at anything else,
    and before a value past a limit. Return the starts, ends and lines of the values, whether an
    object may have a name twice, and the depth of the last value that was looked at.
    """
    cdef const char* text = data
    cdef Py_ssize_t size = len(data)
    cdef list starts = [], ends = [], lines = []
    cdef bint may_repeat = False
    cdef char awaited = 0, byte
    cdef JsonScan scan = JsonScan(0, 0, 0, False)
    if start < 0:
        raise IndexError("start is outside the data")
    while start < size and (start < stop or len(starts) % max(len(separators), 1)):
        byte = text[start]
        if byte in b" \t\r\n":
            line += byte == c"\n"
            start += 1
        elif awaited:
            if byte != awaited:
                break
            awaited = 0
            start += 1
        else:
            if starts and (byte in b"]}" or byte & 0x80):
                break
            scan = json_scan(text + start, size - start)
            if not 0 < scan.size <= max_size or scan.depth > max_depth:
                break
            if separators:
                awaited = separators[len(starts) % len(separators)]
            starts.append(start)
            lines.append(line)
            start += scan.size
            line += scan.n_line_feeds
            ends.append(start)
            may_repeat |= scan.may_repeat
    return starts, ends, lines, may_repeat, scan.depth


def split_rows(
    bytes data not None, Py_ssize_t start, Py_ssize_t line, bytes header not None, char delimiter,
    bint quoting, bint one_line, Py_ssize_t max_size,
    list columns not None, list lines not None, list spellings,
):
    """Append the ordinary CSV rows from `start`, which is in `line`, to the three lists.

    Stop before a row that is cut, broken, ragged, blank or too long, that ends in `header`, or,
    with `one_line`, that has a line break. Return the position and the line of that row.
    """
    cdef Py_ssize_t width = len(columns), n_header = len(header), size, n_lines, i
    cdef const char* row
    cdef Buffer memory = Buffer(NULL, 0)
    cdef CsvCell* cells
    cdef str text
    cdef list texts = [None] * width
    cdef bint is_blank
    if not 0 <= start <= len(data):
        raise IndexError("start is outside the data")
    try:
        cells = <CsvCell*>buffer_reserve(&memory, (width + 1) * sizeof(CsvCell))
        while True:
            row = <const char*>data + start
            size = csv_scan_row(row, len(data) - start, delimiter, quoting, cells, width)
            if not 0 <= size <= max_size:
                break
            n_lines = 1 + lines_scan(row, size, size).count
            if one_line and n_lines > 1:
                break
            if size >= n_header and not memcmp(row + size - n_header, <char*>header, n_header):
                break
            is_blank = True
            for i in range(width):
                text = row[cells[i].start:cells[i].start + cells[i].size].decode("utf-8")
                is_blank = is_blank and (not text or text.isspace())
                texts[i] = text.replace('""', '"') if cells[i].has_doubled_quotes else text
            if is_blank:
                break
            for i in range(width):
                (<list?>columns[i]).append(texts[i])
            lines.append(line)
            if spellings is not None:
                spellings.append(row[:size].decode("utf-8"))
            start += size + 1
            line += n_lines
    finally:
        buffer_free(&memory)
    return start, line

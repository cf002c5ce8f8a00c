# Finds the ends of lines, JSON values and CSV cells in a block of UTF-8.

from libc.string cimport memchr, memcmp


cdef struct LineScan:
    Py_ssize_t count
    Py_ssize_t size  # of these lines with their line feeds
    Py_ssize_t longest  # without its line feed


cdef inline LineScan lines_scan(const char* data, Py_ssize_t size, Py_ssize_t limit) noexcept nogil:
    """Pass over the first `limit` lines that end in a line feed, or as many as there are."""
    cdef LineScan scan = LineScan(0, 0, 0)
    cdef const char* end
    cdef Py_ssize_t length
    while scan.count < limit:
        end = <const char*>memchr(data + scan.size, c"\n", size - scan.size)
        if end == NULL:
            break
        length = end - (data + scan.size)
        scan.longest = max(scan.longest, length)
        scan.size += length + 1
        scan.count += 1
    return scan


cdef inline Py_ssize_t find_byte(
    const char* data, Py_ssize_t start, Py_ssize_t size, char byte
) noexcept nogil:
    """Return the first position of `byte` from `start` on, or `size` if there is none."""
    cdef const char* found = <const char*>memchr(data + start, byte, size - start)
    return size if found == NULL else found - data


cdef enum:
    MOST_OPEN_NAMES = 256


cdef struct JsonName:
    Py_ssize_t start
    Py_ssize_t size


cdef struct JsonScan:
    Py_ssize_t size  # 0 if the value does not end in the data
    Py_ssize_t depth
    Py_ssize_t n_line_feeds
    bint may_repeat  # an object has a name twice, or too many names to check


cdef inline Py_ssize_t json_string_end(
    const char* data, Py_ssize_t start, Py_ssize_t size
) noexcept nogil:
    """Return the position of the quote that closes the one at `start`, or `size`."""
    cdef Py_ssize_t end = start, before
    while True:
        end = find_byte(data, end + 1, size, c'"')
        before = end - 1
        while data[before] == c"\\":
            before -= 1
        if end == size or (end - before) % 2:
            return end


cdef inline JsonScan json_scan(const char* data, Py_ssize_t size) noexcept nogil:
    """Pass over the value at the start. Only a parser can tell whether it is valid."""
    cdef JsonScan scan = JsonScan(0, 0, 0, False)
    cdef JsonName names[MOST_OPEN_NAMES]  # of the open objects; a size of -1 marks each one's start
    cdef JsonName text = JsonName(0, 0)
    cdef Py_ssize_t i = 0, depth = 0, n_names = 0, k
    cdef char byte = data[0]
    if byte not in b'"[{':  # a number or a word
        for i in range(1, size):
            byte = data[i]
            if byte in b' \t\r\n,:]}':
                scan.size = i
                break
        return scan
    while i < size:
        byte = data[i]
        if byte == c'"':
            text = JsonName(i, json_string_end(data, i, size) - i)
            i += text.size
            if i == size:
                break
        elif byte in b"[{":
            depth += 1
            scan.depth = max(scan.depth, depth)
        elif byte in b"]}":
            depth -= 1
        elif byte == c"\n":
            scan.n_line_feeds += 1
        if byte in b"{:}" and not scan.may_repeat:
            k = n_names - 1
            while byte != c"{" and k >= 0 and names[k].size >= 0:
                if byte == c":" and names[k].size == text.size:
                    if not memcmp(data + names[k].start, data + text.start, text.size):
                        scan.may_repeat = True
                k -= 1
            if byte == c"}":
                n_names = max(k, 0)
            else:
                names[n_names] = text if byte == c":" else JsonName(0, -1)
                n_names += 1
                scan.may_repeat |= n_names == MOST_OPEN_NAMES
        i += 1
        if depth <= 0:
            scan.size = i
            break
    return scan


cdef struct CsvCell:
    Py_ssize_t start
    Py_ssize_t size
    bint has_doubled_quotes


cdef inline Py_ssize_t csv_scan_row(
    const char* data, Py_ssize_t size, char delimiter, bint quoting,
    CsvCell* cells, Py_ssize_t width,
) noexcept nogil:
    """Find the cells of the first row, and return the position of the line feed that ends it.

    Return -1 unless the row is whole, rightly quoted (RFC 4180) and has `width` cells.
    """
    cdef Py_ssize_t column, at = 0, end = -1, line_end = -1
    for column in range(width):
        if quoting and at < size and data[at] == c'"':
            cells[column] = CsvCell(at + 1, 0, False)
            end = find_byte(data, at + 1, size, c'"') + 1
            while end < size and data[end] == c'"':
                cells[column].has_doubled_quotes = True
                end = find_byte(data, end + 1, size, c'"') + 1
            cells[column].size = end - at - 2
        else:
            if line_end < at:
                line_end = find_byte(data, at, size, c"\n")
            end = find_byte(data, at, line_end, delimiter)
            cells[column] = CsvCell(at, end - at, False)
        if end >= size or data[end] != (delimiter if column + 1 < width else c"\n"):
            return -1
        at = end + 1
    return end

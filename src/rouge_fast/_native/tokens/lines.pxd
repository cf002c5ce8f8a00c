# Finds the ends of lines and of JSON values in a block of UTF-8.

from libc.string cimport memchr


cdef struct LineScan:
    Py_ssize_t count
    Py_ssize_t size  # of these lines with their line feeds
    Py_ssize_t longest  # without its line feed
    Py_ssize_t n_empty


cdef inline LineScan lines_scan(const char* data, Py_ssize_t size, Py_ssize_t limit) noexcept nogil:
    """Pass over the first `limit` lines that end in a line feed, or as many as there are."""
    cdef LineScan scan = LineScan(0, 0, 0, 0)
    cdef const char* end
    cdef Py_ssize_t length
    while scan.count < limit:
        end = <const char*>memchr(data + scan.size, c"\n", size - scan.size)
        if end == NULL:
            break
        length = end - (data + scan.size)
        scan.longest = max(scan.longest, length)
        scan.n_empty += length == 0
        scan.size += length + 1
        scan.count += 1
    return scan


cdef inline bint lines_json_ends(const char* data, Py_ssize_t size) noexcept nogil:
    """Whether the string, array or object at the start is closed, or has a string that breaks."""
    cdef Py_ssize_t i = 0, depth = 0
    while i < size:
        if data[i] == c'"':
            i += 1
            while i < size and data[i] != c'"':
                if data[i] == c"\n":
                    return True
                i += 2 if data[i] == c"\\" else 1
            if i >= size:
                return False
        elif data[i] == c"[" or data[i] == c"{":
            depth += 1
        elif data[i] == c"]" or data[i] == c"}":
            depth -= 1
        if depth <= 0:
            return True
        i += 1
    return False

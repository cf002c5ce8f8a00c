# Finding the ends of lines and JSON values, and checking UTF-8 (Unicode, table 3-7), in a block
# that is not decoded.

from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memchr, memcpy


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


cdef inline Py_ssize_t lines_skip_ascii(
    const uint8_t* data, Py_ssize_t i, Py_ssize_t size
) noexcept nogil:
    cdef uint64_t words[4]
    while size - i >= 32:
        memcpy(words, data + i, 32)
        if (words[0] | words[1] | words[2] | words[3]) & 0x8080808080808080ULL:
            break
        i += 32
    while i < size and data[i] < 0x80:
        i += 1
    return i


cdef inline Py_ssize_t lines_valid_utf8(const uint8_t* data, Py_ssize_t size) noexcept nogil:
    """The size of the longest prefix that is whole, well-formed characters."""
    cdef Py_ssize_t i = 0
    cdef uint8_t lead, second
    while i < size:
        lead = data[i]
        if lead < 0x80:
            i += 1
            # A lone space between the words of another script is not worth a wide look.
            if i < size and data[i] < 0x80:
                i = lines_skip_ascii(data, i, size)
            continue
        if size - i < 2 or data[i + 1] & 0xC0 != 0x80:
            break
        if lead < 0xE0:
            if lead < 0xC2:
                break
            i += 2
            continue
        if size - i < 3 or data[i + 2] & 0xC0 != 0x80:
            break
        second = data[i + 1]
        if lead < 0xF0:
            if (lead == 0xE0 and second < 0xA0) or (lead == 0xED and second > 0x9F):
                break
            i += 3
            continue
        if size - i < 4 or data[i + 3] & 0xC0 != 0x80 or lead > 0xF4:
            break
        if (lead == 0xF0 and second < 0x90) or (lead == 0xF4 and second > 0x8F):
            break
        i += 4
    return i

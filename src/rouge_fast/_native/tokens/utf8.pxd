# Reading and writing UTF-8.

from libc.stdint cimport uint8_t, uint32_t

from rouge_fast._native.errors cimport refuse
from rouge_fast._native.machine cimport bytes_all, bytes_top_bits, vector_load, vector_or, vector_t
from rouge_fast._native.memory cimport Buffer, buffer_reserve
from rouge_fast._native.tokens.text cimport ASCII, UCS4, Source


cdef inline uint8_t* write_utf8(uint8_t* out, uint32_t code) noexcept nogil:
    """Write a character, a surrogate like any other, and return the end."""
    if code < 0x80:
        out[0] = <uint8_t>code
        return out + 1
    if code < 0x800:
        out[0] = <uint8_t>(0xC0 | code >> 6)
        out += 1
    elif code < 0x10000:
        out[0] = <uint8_t>(0xE0 | code >> 12)
        out[1] = 0x80 | (code >> 6 & 0x3F)
        out += 2
    else:
        out[0] = <uint8_t>(0xF0 | code >> 18)
        out[1] = 0x80 | (code >> 12 & 0x3F)
        out[2] = 0x80 | (code >> 6 & 0x3F)
        out += 3
    out[0] = 0x80 | (code & 0x3F)
    return out + 1


cdef inline bint is_ascii(const uint8_t* data, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t i = 0
    cdef uint8_t seen = 0
    if n < 16:
        for i in range(n):
            seen |= data[i]
        return seen < 0x80
    cdef vector_t union = bytes_all(0)
    while i < n - 16:
        union = vector_or(union, vector_load(data + i))
        i += 16
    return bytes_top_bits(vector_or(union, vector_load(data + n - 16))) == 0


cdef inline int refuse_utf8(Py_ssize_t offset) except -1 with gil:
    return refuse(
        f"byte {offset} of the text is not UTF-8; decode it with its own encoding", None, None
    )


cdef inline int decode_utf8(Source* source, Buffer* memory) except -1 nogil:
    """Turn a UTF8 source into one of fixed width, which may live in `memory`."""
    cdef const uint8_t* data = <const uint8_t*>source.data
    cdef Py_ssize_t n = source.length
    if is_ascii(data, n):
        source.encoding = ASCII
        return 0
    cdef uint32_t* codes = <uint32_t*>buffer_reserve(memory, 4 * n)
    cdef Py_ssize_t k, n_more, i = 0, length = 0
    cdef uint32_t code, least
    while i < n:
        code = data[i]
        if code >= 0x80:
            n_more = 1 + (code >= 0xE0) + (code >= 0xF0)
            if code < 0xC0 or code > 0xF4 or i + n_more >= n:
                refuse_utf8(i)
            code &= 0x3F >> n_more
            for k in range(i + 1, i + n_more + 1):
                if data[k] & 0xC0 != 0x80:
                    refuse_utf8(i)
                code = code << 6 | (data[k] & 0x3F)
            least = 0x80 if n_more == 1 else 0x800 if n_more == 2 else 0x10000
            if code < least or code > 0x10FFFF or 0xD800 <= code <= 0xDFFF:
                refuse_utf8(i)
            i += n_more
        codes[length] = code
        length += 1
        i += 1
    source[0] = Source(codes, length, UCS4)
    return 0

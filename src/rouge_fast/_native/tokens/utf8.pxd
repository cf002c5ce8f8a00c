# Reading and writing UTF-8.

from libc.stdint cimport uint8_t, uint16_t, uint32_t
from libc.string cimport memcpy, memset

from ..errors cimport refuse
from ..machine cimport (
    bytes_all, bytes_top_bits, lowest_bit, vector_load, vector_or, vector_store, vector_t,
)
from ..memory cimport Buffer, buffer_reserve
from .text cimport ASCII, UCS2, UCS4, Source, character_t
from .unicode cimport CLOSING, character


cdef inline uint8_t* write_utf8(uint8_t* out, uint32_t code) noexcept nogil:
    """Write a character, a surrogate like any other, and return the end."""
    cdef int k, n_more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000)
    out[0] = <uint8_t>((0xFF80 >> n_more if n_more else 0) | code >> 6 * n_more)
    for k in range(n_more):
        out[n_more - k] = 0x80 | (code >> 6 * k & 0x3F)
    return out + n_more + 1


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


cdef inline Py_ssize_t decode_as(
    character_t* codes, const uint8_t* data, Py_ssize_t n
) except -1 nogil:
    """Return the number of characters, or 0 if one is too large for the type."""
    cdef const character_t* first = codes
    cdef Py_ssize_t k, n_more, last, i = 0
    cdef uint32_t code, others
    cdef uint8_t sixteen[16]  # Compilers widen such a copy with vector instructions.
    while i < n:
        last = n - 16 if data[i] < 0x80 and i + 16 < n and data[i + 1] < 0x80 else 0
        while i < last:
            vector_store(sixteen, vector_load(data + i))
            for k in range(16):
                codes[k] = sixteen[k]
            others = bytes_top_bits(vector_load(sixteen))
            if others:
                i, codes = i + lowest_bit(others), codes + lowest_bit(others)
                break
            i, codes = i + 16, codes + 16
        code = data[i]
        if code < 0x80:
            i += 1
        elif 0xC2 <= code < 0xE0 and i + 1 < n and data[i + 1] & 0xC0 == 0x80:
            code, i = (code & 0x1F) << 6 | (data[i + 1] & 0x3F), i + 2
        else:
            if character_t is uint16_t and code >= 0xF0:
                return 0
            n_more = 3 if character_t is uint32_t and code >= 0xF0 else 2
            if not 0xE0 <= code <= 0xF4 or i + n_more >= n:
                refuse_utf8(i)
            code &= 0x3F >> n_more
            for k in range(1, n_more + 1):
                if data[i + k] & 0xC0 != 0x80:
                    refuse_utf8(i)
                code = code << 6 | (data[i + k] & 0x3F)
            if not (0x800 if n_more == 2 else 0x10000) <= code <= 0x10FFFF or code >> 11 == 0x1B:
                refuse_utf8(i)  # It has a shorter spelling, is too large, or is a surrogate.
            i += n_more + 1
        codes[0] = <character_t>code
        codes += 1
    return codes - first


cdef inline bint spell_in_ascii(Source* source, Buffer* memory) except -1 nogil:
    """Make a UTF8 source ASCII, if all else in it is curly quotes and dashes. Or return False.

    Their bytes become plain quotes or hyphens, which cut words and sentences in the same way.
    """
    cdef Py_ssize_t i = 0, n = source.length
    cdef uint32_t code, others
    cdef uint8_t* text = <uint8_t*>source.data
    if not is_ascii(text, n):
        text = <uint8_t*>memcpy(buffer_reserve(memory, n + 16), text, n)
        memset(text + n, 0, 16)
        while i < n:
            others = bytes_top_bits(vector_load(text + i))
            if not others:
                i += 16
                continue
            i += lowest_bit(others)
            code = 0x1F80 + text[i + 2] if text[i] == 0xE2 and text[i + 1] == 0x80 else 0
            if not 0x2010 <= code <= 0x201F or code == 0x2017:  # NFKC takes that one apart.
                return False
            memset(text + i, c'"' if character(code).punctuation & CLOSING else c"-", 3)
            i += 3
    source[0] = Source(text, n, ASCII)
    return True


cdef inline int decode_utf8(Source* source, Buffer* memory) except -1 nogil:
    """Turn a UTF8 source into one of fixed width, which may live in `memory`."""
    cdef const uint8_t* data = <const uint8_t*>source.data
    cdef Py_ssize_t n = source.length
    if is_ascii(data, n):
        source[0] = Source(data, n, ASCII)
        return 0
    cdef void* codes = buffer_reserve(memory, 4 * n)
    source[0] = Source(codes, decode_as(<uint16_t*>codes, data, n), UCS2)
    if source.length == 0:
        source[0] = Source(codes, decode_as(<uint32_t*>codes, data, n), UCS4)
    return 0

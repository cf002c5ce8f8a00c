# XL-Sum's default tokenizer, as two rewrites of a lower-cased text that spaces then split.
#
# Cleaning deletes control characters and turns punctuation into spaces. Segmenting then puts a
# space between letters, numbers, symbols and ideographs, as OpenNMT's "aggressive" mode does.

from libc.stdint cimport uint8_t, uint32_t


cdef enum:  # The kinds of characters, as numbered in compat/multilingual_rouge/_text.py.
    XL_UNKNOWN
    XL_DELETED
    XL_BREAK
    XL_LETTER
    XL_NUMBER
    XL_MARK
    XL_SYMBOL
    XL_IDEOGRAPH


cdef inline uint32_t space_for(uint32_t code) noexcept nogil:
    """Return what replaces a break. Line feeds stay, because they end sentences."""
    return code if code == c"\n" else c" "


cdef inline bint clean_simple_ascii(const uint8_t* text, Py_ssize_t n, uint8_t* out) noexcept nogil:
    """Clean an ASCII text. Return False if it has a control character or needs segmenting."""
    cdef uint8_t code, is_word, other = 0
    cdef Py_ssize_t i
    for i in range(n):  # The loops have no branches, so that the compiler vectorizes them.
        code = text[i]
        is_word = (<uint8_t>(code - c"a") < 26) | (<uint8_t>(code - c"0") < 10)
        out[i] = code if is_word | (code == c"\n") else c" "
        other |= ((code < c" ") & (code != c"\n")) | (code == 0x7F)
    for i in range(1, n):  # Only letters have bit 6, and only a digit is from 0x30 to 0x3F.
        other |= (out[i - 1] >= c"0") & (out[i] >= c"0") & ((out[i - 1] ^ out[i]) >= 0x40)
    return not other


cdef inline Py_ssize_t segment_words(
    const uint32_t* clean, Py_ssize_t n, const uint8_t* kinds, uint32_t* out
) noexcept nogil:
    """Segment a clean text into `out`, which has room for 4 * n characters. Return its length."""
    cdef Py_ssize_t i, k, length = 0
    cdef uint32_t code
    cdef int kind, run = XL_BREAK
    cdef bint has_word = False, after_ideograph = False
    for i in range(n):
        code = clean[i]
        kind = kinds[code]
        if kind == XL_MARK and run == XL_BREAK:
            run = XL_SYMBOL
            if has_word:  # OpenNMT attaches the mark to the space before it, and escapes that.
                out[length] = 0xFF05
                for k in range(4):
                    out[length + 1 + k] = c"2" if k == 2 else c"0"
                length += 5
        elif after_ideograph or kind >= XL_SYMBOL or (kind != run and kind != XL_MARK):
            if run != XL_BREAK and kind != XL_BREAK:
                out[length] = c" "
                length += 1
            if kind != XL_MARK:
                run = XL_LETTER if kind == XL_IDEOGRAPH else kind
        if kind == XL_SYMBOL:  # OpenNMT replaces the three symbols that it uses itself.
            code = c"_" if code == 0x2581 else 0x25A0 if code == 0xFFED else code
            code = 0x2502 if code == 0xFFE8 else code
        out[length] = code
        length += 1
        has_word |= kind != XL_BREAK
        after_ideograph = kind == XL_IDEOGRAPH
    return length

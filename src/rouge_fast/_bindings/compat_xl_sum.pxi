# XL-Sum's default tokenizer.
# Needs tokens.pxi.

from rouge_fast._native.compat.xl_sum_text cimport (
    XL_BREAK, XL_DELETED, XL_UNKNOWN, clean_simple_ascii, segment_words, space_for,
)


@cython.final
cdef class XlSumTokenizer:
    """Calls `kind_of` once for each new character, because the original follows Python's tables."""

    cdef object kind_of
    cdef Buffer kinds  # uint8, for each code point

    def __cinit__(self, kind_of):
        self.kind_of = kind_of
        cdef uint8_t* kinds = <uint8_t*>buffer_reserve_zeros(&self.kinds, 0x110000)
        kinds[c" "] = kinds[c"\n"] = XL_BREAK

    def __dealloc__(self):
        buffer_free(&self.kinds)

    def split(self, text):
        """Return a lower-cased text cleaned, and also segmented. If equal, they are one object."""
        cdef Source source = str_source(text)
        cdef uint8_t* kinds = <uint8_t*>self.kinds.data
        cdef Buffer memory = Buffer(NULL, 0)
        cdef uint32_t* codes
        cdef uint32_t code
        cdef Py_ssize_t i, length, n = 0
        try:
            buffer_reserve(&memory, source.length + 1)
            if source.encoding == ASCII and clean_simple_ascii(
                <const uint8_t*>source.data, source.length, <uint8_t*>memory.data
            ):
                clean = PyUnicode_FromKindAndData(1, memory.data, source.length)
                return clean, clean
            codes = <uint32_t*>buffer_reserve(&memory, 5 * sizeof(uint32_t) * source.length)
            for i in range(source.length):
                code = source_character(source, i)
                if kinds[code] == XL_UNKNOWN:
                    kinds[code] = self.kind_of(chr(code))
                codes[n] = space_for(code) if kinds[code] == XL_BREAK else code
                n += kinds[code] != XL_DELETED
            clean = PyUnicode_FromKindAndData(4, codes, n)
            length = segment_words(codes, n, kinds, codes + n)
            segmented = PyUnicode_FromKindAndData(4, codes + n, length)
            return clean, (clean if segmented == clean else segmented)
        finally:
            buffer_free(&memory)

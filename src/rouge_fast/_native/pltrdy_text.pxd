# How the packages `rouge` (by pltrdy) and `rouge_chinese` cut a text into sentences of words.
#
# In both, a piece of no characters is dropped, but a piece of nothing but whitespace becomes a
# sentence of one blank word, which counts and matches like any other.

from libc.stdint cimport INT32_MAX, uint8_t, uint16_t, uint32_t
from libc.string cimport memchr

from rouge_fast._native.meter cimport Meter, meter_add
from rouge_fast._native.text cimport (
    UCS2, UCS4, Source, Text, character_t, source_character, source_slice, text_end_sentence,
    text_reserve,
)
from rouge_fast._native.tokenize cimport Tokenizer, tokenize
from rouge_fast._native.transcode cimport WHITESPACE_RULE
from rouge_fast._native.unicode cimport SPACE, character
from rouge_fast._native.word cimport Word


cdef enum:
    IDEOGRAPHIC_STOP = 0x3002
    WIDE_EXCLAMATION = 0xFF01
    WIDE_COMMA = 0xFF0C
    WIDE_QUESTION = 0xFF1F
    CLOSING_SINGLE_QUOTE = 0x2019
    CLOSING_DOUBLE_QUOTE = 0x201D
    ELLIPSIS = 0x2026


cdef struct Cutter:
    Tokenizer* tokenizer
    Meter* meter
    Source source
    Text* text  # what the sentences are appended to
    Py_ssize_t n_blanks


cdef inline int add_piece(Cutter* cutter, Py_ssize_t start, Py_ssize_t stop) except -1 nogil:
    if start == stop:
        return 0
    cdef Text* text = cutter.text
    cdef Py_ssize_t before = text.length
    tokenize(
        cutter.tokenizer, WHITESPACE_RULE, source_slice(cutter.source, start, stop), False,
        INT32_MAX - 1, text, cutter.meter,
    )
    if text.length == before:
        text_reserve(text, 1)[0] = Word(0, 0)
        text.length += 1
        cutter.n_blanks += 1
        text_end_sentence(text, text.length)
    return 0


cdef inline Py_ssize_t find_full_stop(Source source, Py_ssize_t start) noexcept nogil:
    """Return the length if there is none."""
    cdef const char* data = <const char*>source.data
    cdef const char* found
    if source.encoding == UCS2 or source.encoding == UCS4:
        while start < source.length and source_character(source, start) != c".":
            start += 1
        return start
    found = <const char*>memchr(data + start, c".", source.length - start)
    return source.length if found == NULL else found - data


cdef inline int cut_at_full_stops(Cutter* cutter) except -1 nogil:
    cdef Py_ssize_t stop, start = 0
    while start < cutter.source.length:
        stop = find_full_stop(cutter.source, start)
        add_piece(cutter, start, stop)
        meter_add(cutter.meter, 10)
        start = stop + 1
    return 0


cdef inline bint is_end_mark(uint32_t code) noexcept nogil:
    return (
        (code == IDEOGRAPHIC_STOP) | (code == WIDE_EXCLAMATION) | (code == WIDE_QUESTION)
        | (code == c"?")
    )


cdef inline bint is_closing_quote(uint32_t code) noexcept nogil:
    return (code == CLOSING_SINGLE_QUOTE) | (code == CLOSING_DOUBLE_QUOTE)


cdef inline bint may_end_sentence(uint32_t code) noexcept nogil:
    return is_end_mark(code) | (code == c"\n") | (code == c".") | (code == ELLIPSIS)


cdef inline int cut_chinese_characters(
    Cutter* cutter, const character_t* text, Py_ssize_t n
) except -1 nogil:
    """rouge_chinese has a regular expression for each kind of marker. Each consumes the character
    after its marker, so that one starts no marker of the same kind."""
    cdef Py_ssize_t i, cut, start = 0
    cdef Py_ssize_t marks_from = 0, dots_from = 0, ellipses_from = 0  # the first not consumed
    cdef Py_ssize_t n_repeats = 0
    cdef uint32_t code, following
    for i in range(n - 1):
        code = text[i]
        if not may_end_sentence(code):
            continue
        meter_add(cutter.meter, 10)
        following = text[i + 1]
        n_repeats = n_repeats + 1 if i and text[i - 1] == code else 1
        cut = i + 1
        if code == c"\n":
            add_piece(cutter, start, i)
            start = cut
            continue
        if is_closing_quote(following):
            cut += 1
            if not is_end_mark(code) or cut == n:
                continue
            if is_end_mark(text[cut]) or <uint32_t>text[cut] == WIDE_COMMA:
                continue
        elif code == c".":
            if min(n_repeats, cut - dots_from) < 6:
                continue
            dots_from = cut + 1
        elif code == ELLIPSIS:
            if min(n_repeats, cut - ellipses_from) < 2:
                continue
            ellipses_from = cut + 1
        else:
            if i < marks_from:
                continue
            marks_from = cut + 1
        add_piece(cutter, start, cut)
        start = cut
    return add_piece(cutter, start, n)


cdef inline int cut_like_rouge_chinese(Cutter* cutter) except -1 nogil:
    cdef Source source = cutter.source
    cdef Py_ssize_t n = source.length
    while n and character(source_character(source, n - 1)).flags & SPACE:
        n -= 1
    if source.encoding == UCS4:
        return cut_chinese_characters(cutter, <const uint32_t*>source.data, n)
    if source.encoding == UCS2:
        return cut_chinese_characters(cutter, <const uint16_t*>source.data, n)
    return cut_chinese_characters(cutter, <const uint8_t*>source.data, n)

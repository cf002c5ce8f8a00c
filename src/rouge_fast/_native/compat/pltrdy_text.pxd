# How the packages `rouge` (by pltrdy) and `rouge_chinese` cut a text into sentences of words.
#
# Both drop an empty piece. But a piece that holds only whitespace becomes a sentence with one
# blank word, and that word counts and matches like any other.

from libc.stdint cimport uint8_t, uint16_t, uint32_t
from libc.string cimport memchr

from ..interrupts cimport InterruptCheck, count_work
from ..machine cimport opaque, rarely
from ..memory cimport buffer_reserve
from ..tokens.text cimport (
    NO_SENTENCES, UCS2, UCS4, UTF8, Source, Text, character_t, source_character, source_slice,
    text_end_sentence, text_reserve,
)
from ..tokens.tokenize cimport Tokenizer, tokenize, tokenize_bytes
from ..tokens.transcode cimport WHITESPACE_RULE
from ..tokens.unicode cimport SPACE, character
from ..tokens.utf8 cimport write_utf8
from ..tokens.word cimport Word


cdef enum:
    MAX_WORDS = 0x7FFFFFFE  # leaves room for a blank
    IDEOGRAPHIC_STOP = 0x3002
    WIDE_EXCLAMATION = 0xFF01
    WIDE_COMMA = 0xFF0C
    WIDE_QUESTION = 0xFF1F
    CLOSING_SINGLE_QUOTE = 0x2019
    CLOSING_DOUBLE_QUOTE = 0x201D
    ELLIPSIS = 0x2026


cdef struct MarkerPositions:
    # rouge_chinese has a regular expression for each kind of marker. It consumes the character
    # after the marker too, so these are the earliest starts for the next marker of each kind.
    Py_ssize_t marks
    Py_ssize_t full_stops
    Py_ssize_t ellipses


cdef struct SentenceReader:
    Tokenizer* tokenizer
    InterruptCheck* interrupts
    Source source
    Text* text  # what the sentences are appended to
    Py_ssize_t n_blanks


cdef inline int end_piece(SentenceReader* reader, Py_ssize_t first_word) except -1 nogil:
    cdef Text* text = reader.text
    if text.length == first_word:
        text_reserve(text, 1)[0] = Word(0, 0)
        text.length += 1
        reader.n_blanks += 1
        text_end_sentence(text, text.length)
    return 0


cdef inline Py_ssize_t find_full_stop(Source source, Py_ssize_t start) noexcept nogil:
    """Return the position of the next full stop, or the length if there is none."""
    cdef const char* data = <const char*>source.data
    cdef const char* found
    if source.encoding == UCS2 or source.encoding == UCS4:
        while start < source.length and source_character(source, start) != c".":
            start += 1
        return start
    found = <const char*>memchr(data + start, c".", source.length - start)
    return source.length if found == NULL else found - data


cdef inline int cut_at_full_stops(SentenceReader* reader) except -1 nogil:
    cdef Py_ssize_t first_word, stop, start = 0
    while start < reader.source.length:
        stop = find_full_stop(reader.source, start)
        if stop > start:
            first_word = reader.text.length
            tokenize(
                reader.tokenizer, WHITESPACE_RULE, source_slice(reader.source, start, stop),
                NO_SENTENCES, MAX_WORDS, reader.text, reader.interrupts,
            )
            end_piece(reader, first_word)
        count_work(reader.interrupts, 10)
        start = stop + 1
    return 0


cdef inline bint is_end_mark(uint32_t code) noexcept nogil:
    return code in (IDEOGRAPHIC_STOP, WIDE_EXCLAMATION, WIDE_QUESTION, c"?")


cdef inline bint is_closing_quote(uint32_t code) noexcept nogil:
    return code in (CLOSING_SINGLE_QUOTE, CLOSING_DOUBLE_QUOTE)


cdef inline bint ends_chinese_sentence(
    const character_t* text, Py_ssize_t i, MarkerPositions* earliest
) noexcept nogil:
    """Return whether a marker ends at `i`, which is not the last position."""
    cdef uint32_t code = text[i], following = text[i + 1]
    cdef Py_ssize_t k, width = 1
    cdef Py_ssize_t* free_from = &earliest.marks
    if is_closing_quote(code):
        return (
            i > 0 and is_end_mark(text[i - 1])
            and following != WIDE_COMMA and not is_end_mark(following)
        )
    if code == c".":
        width, free_from = 6, &earliest.full_stops
    elif code == ELLIPSIS:
        width, free_from = 2, &earliest.ellipses
    elif not is_end_mark(code):
        return False
    if is_closing_quote(following) or i + 1 - width < free_from[0]:
        return False
    for k in range(i + 1 - width, i):
        if text[k] != code:
            return False
    free_from[0] = i + 2
    return True


cdef inline int add_utf8_piece(
    SentenceReader* reader, const uint8_t* data, Py_ssize_t n
) except -1 nogil:
    if n == 0:
        return 0
    cdef Py_ssize_t first_word = reader.text.length
    tokenize_bytes(
        reader.tokenizer, WHITESPACE_RULE, Source(data, n, UTF8), NO_SENTENCES, MAX_WORDS,
        reader.text, reader.interrupts,
    )
    return end_piece(reader, first_word)


cdef inline int cut_chinese_characters(
    SentenceReader* reader, const character_t* text, Py_ssize_t n
) except -1 nogil:
    """Cut and encode in one pass. The shared transcoder branches between spaces and ideographs,
    which is slow on segmented Chinese because they alternate irregularly."""
    cdef uint8_t* piece = <uint8_t*>buffer_reserve(&reader.tokenizer.transcoder.output, 4 * n + 4)
    cdef uint8_t* out = piece
    cdef MarkerPositions earliest = MarkerPositions(0, 0, 0)
    cdef uint32_t code, wide
    cdef Py_ssize_t i
    for i in range(n):
        code = text[i]
        # No character in this range is a space or part of a marker, and each takes three bytes.
        wide = <uint32_t>opaque(-<uint32_t>(
            <uint32_t>(code - IDEOGRAPHIC_STOP - 1) < WIDE_EXCLAMATION - IDEOGRAPHIC_STOP - 1
        ))
        if not rarely((code ^ c" ") & ~wide != 0):
            out[0] = <uint8_t>(c" " + ((0xC0 | code >> 12) & wide))
            out[1] = <uint8_t>(0x80 | (code >> 6 & 0x3F))
            out[2] = <uint8_t>(0x80 | (code & 0x3F))
            out += 1 + (2 & wide)
            continue
        count_work(reader.interrupts, 5)
        if code != c"\n":
            out = write_utf8(out, c" " if character(code).flags & SPACE else code)
        if code == c"\n" or (i + 1 < n and ends_chinese_sentence(text, i, &earliest)):
            add_utf8_piece(reader, piece, out - piece)
            out = piece
    return add_utf8_piece(reader, piece, out - piece)


cdef inline int cut_like_rouge_chinese(SentenceReader* reader) except -1 nogil:
    cdef Source source = reader.source
    cdef Py_ssize_t n = source.length
    while n and character(source_character(source, n - 1)).flags & SPACE:
        n -= 1
    if source.encoding == UCS4:
        return cut_chinese_characters(reader, <const uint32_t*>source.data, n)
    if source.encoding == UCS2:
        return cut_chinese_characters(reader, <const uint16_t*>source.data, n)
    return cut_chinese_characters(reader, <const uint8_t*>source.data, n)

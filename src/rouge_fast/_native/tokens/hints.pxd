# Searches a text for up to 64 short strings at once, sixteen characters at a time.
#
# The command uses this to find the few texts that may hold markup. `Markup.hints` in
# _engine/text/markup.py states when a hint counts.

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memchr

from rouge_fast._native.machine cimport (
    bytes_equal, bytes_from_ucs2, bytes_from_ucs4, bytes_top_bits, lowest_bit, vector_load,
    vector_or, vector_t,
)
from rouge_fast._native.tokens.text cimport (
    UCS2, UCS4, UTF8, Source, character_t, source_character,
)
from rouge_fast._native.tokens.transcode cimport is_ascii_digit, is_ascii_letter
from rouge_fast._native.tokens.unicode cimport JOINING, SOLITARY, character


cdef enum:
    MAX_HINTS = 64
    MAX_HINT_LENGTH = 15
    N_ASCII_ANCHORS = 8
    N_OTHER_ANCHORS = 4


cdef struct Hints:
    # The hints in one encoding: as code points, or as bytes of UTF-8.
    uint32_t units[MAX_HINTS][MAX_HINT_LENGTH]
    int lengths[MAX_HINTS]
    uint64_t starting_with[256]  # a bit for each hint, by the low byte of its first unit
    # These are the first units to search for, ASCII first. 255 stands for all larger units too.
    uint8_t anchors[N_ASCII_ANCHORS + N_OTHER_ANCHORS]


cdef inline uint64_t hints_at(
    const Hints* hints, const character_t* text, Py_ssize_t n
) noexcept nogil:
    """Return a bit for each hint that the text starts with. The text is not empty."""
    cdef uint64_t found = 0, candidates = hints.starting_with[text[0] & 255]
    cdef Py_ssize_t i, k
    while candidates:
        k = lowest_bit(candidates)
        candidates &= candidates - 1
        i = 0
        while i < min(n, hints.lengths[k]) and text[i] == hints.units[k][i]:
            i += 1
        if i == hints.lengths[k] and not (i == 1 and text[0] < 0x80 and n > 1 and text[1] == c" "):
            found |= <uint64_t>1 << k
    return found


cdef inline vector_t equals_one_of_four(vector_t v, const uint8_t* values) noexcept nogil:
    """This is not a loop, so that compilers prepare the four vectors once for each text."""
    return vector_or(
        vector_or(bytes_equal(v, values[0]), bytes_equal(v, values[1])),
        vector_or(bytes_equal(v, values[2]), bytes_equal(v, values[3])),
    )


cdef inline uint64_t hints_among(
    const Hints* hints, const character_t* text, Py_ssize_t n
) noexcept nogil:
    cdef uint64_t found = hints_at(hints, text, n) if n else 0
    cdef uint32_t places
    cdef Py_ssize_t i, start = 0
    cdef vector_t narrow, equal
    if n < 16:
        for i in range(1, n):
            if not is_ascii_letter(text[i]):
                found |= hints_at(hints, text + i, n - i)
        return found
    while start < n:
        start = min(start, n - 16)  # The last vector may overlap the one before it.
        if character_t is uint8_t:
            narrow = vector_load(text + start)
        elif character_t is uint16_t:
            narrow = bytes_from_ucs2(text + start)
        else:
            narrow = bytes_from_ucs4(text + start)
        equal = vector_or(
            equals_one_of_four(narrow, hints.anchors), equals_one_of_four(narrow, hints.anchors + 4)
        )
        if bytes_top_bits(narrow):
            equal = vector_or(equal, equals_one_of_four(narrow, hints.anchors + N_ASCII_ANCHORS))
        places = bytes_top_bits(equal)
        while places:
            i = start + lowest_bit(places)
            places &= places - 1
            found |= hints_at(hints, text + i, n - i)
        start += 16
    return found


cdef inline uint64_t find_hints(const Hints* hints, Source source) noexcept nogil:
    """Return a bit for each hint in the text. `hints` must be in the text's encoding."""
    if source.encoding == UCS4:
        return hints_among(hints, <const uint32_t*>source.data, source.length)
    if source.encoding == UCS2:
        return hints_among(hints, <const uint16_t*>source.data, source.length)
    return hints_among(hints, <const uint8_t*>source.data, source.length)


cdef struct Lookahead:
    # Texts that follow each other in one block of UTF-8 can be skipped with the C library's
    # memchr, which is faster than our vectors.
    const uint8_t* stop  # the end of the block
    const uint8_t* places[N_ASCII_ANCHORS + N_OTHER_ANCHORS]  # where each anchor is next, or NULL
    const uint8_t* nearest


cdef inline uint64_t find_hints_in_block(
    const Hints* hints, Source source, Lookahead* ahead
) noexcept nogil:
    """Do the same as `find_hints` for the next text of a block."""
    cdef const uint8_t* text = <const uint8_t*>source.data
    cdef const uint8_t* end = text + source.length
    cdef const uint8_t* place
    cdef int k
    if ahead.nearest != NULL and ahead.nearest >= end:
        return hints_at(hints, text, source.length) if source.length else 0
    ahead.nearest = ahead.stop
    for k in range(N_ASCII_ANCHORS + N_OTHER_ANCHORS * (source.encoding == UTF8)):
        if hints.anchors[k] and (ahead.places[k] == NULL or ahead.places[k] < end):
            place = <const uint8_t*>memchr(end, hints.anchors[k], ahead.stop - end)
            ahead.places[k] = ahead.stop if place == NULL else place
        if hints.anchors[k] and ahead.places[k] < ahead.nearest:
            ahead.nearest = ahead.places[k]
    return hints_among(hints, text, source.length)


cdef inline bint has_word(Source source) noexcept nogil:
    """Does the text have a letter or a number? In UTF-8, only those up to U+FFFF are seen."""
    cdef Py_ssize_t i
    cdef uint32_t code
    cdef const uint8_t* data = <const uint8_t*>source.data
    for i in range(source.length):
        code = source_character(source, i)
        if code < 0x80:
            if is_ascii_letter(code) or is_ascii_digit(code):
                return True
            continue
        if source.encoding == UTF8:
            if 0xC0 <= code < 0xE0 and i + 1 < source.length:
                code = (code & 0x1F) << 6 | (data[i + 1] & 0x3F)
            elif 0xE0 <= code < 0xF0 and i + 2 < source.length:
                code = (code & 0x0F) << 12 | (data[i + 1] & 0x3F) << 6 | (data[i + 2] & 0x3F)
            else:
                continue
        if character(code).role in (JOINING, SOLITARY):
            return True
    return False

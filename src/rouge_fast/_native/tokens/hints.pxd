# Decides whether a text may hold markup, so that only a few texts are cleaned in Python.
#
# A hint is a short string that markup contains. Its first character is its anchor. An opening is a
# hint that counts only at the start of a text, for markup that is made of plain words.

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from ..machine cimport (
    bytes_all, bytes_equal, bytes_top_bits, lowest_bit, rarely, vector_and, vector_or, vector_t,
)
from .text cimport ASCII, UCS2, UCS4, UTF8, Source, character_t, load_as_bytes, source_character
from .unicode cimport is_ascii_digit, is_ascii_letter
from .utf8 cimport is_ascii


cdef enum:
    MAX_HINTS = 64
    MAX_HINT_LENGTH = 15
    N_OPENINGS = 5
    OPENING_SLOTS = 4093


cdef struct Hints:
    uint8_t spellings[MAX_HINTS][MAX_HINT_LENGTH + 1]  # ASCII, ended by a zero
    uint64_t starting_with[128]  # a bit for each hint, by its anchor
    uint8_t pairs[MAX_HINTS][2]  # the first two characters of those without a usual anchor
    int n_pairs
    uint16_t ranges[MAX_HINTS][2]  # the first and last of hints that are one character, not ASCII
    int n_ranges
    uint8_t openings[N_OPENINGS][MAX_HINT_LENGTH + 1]  # each has four characters or more
    uint8_t may_open[OPENING_SLOTS]  # true where an opening's first four bytes, as a number, fall
    bint is_scanned  # the tokenizer notices every anchor, and every character of the ranges


cdef inline vector_t usual_anchors_among(vector_t v) noexcept nogil:
    """Find the anchors of clean="auto": & < @ [ and _."""
    return vector_or(
        vector_or(bytes_equal(v, c"&"), bytes_equal(v, c"<")),
        vector_or(bytes_equal(v, c"@"), bytes_equal(vector_or(v, bytes_all(4)), c"_")),
    )


cdef inline bint starts_with(
    const character_t* text, Py_ssize_t n, const uint8_t* spelling
) noexcept nogil:
    cdef Py_ssize_t i = 0
    while i < n and spelling[i] and text[i] == spelling[i]:
        i += 1
    return not spelling[i]


cdef inline bint may_start_markup(const character_t* text, Py_ssize_t n) noexcept nogil:
    """A hint of one character does not count as it stands in "Q&A", "p<0.05" and "<unk>"."""
    cdef Py_ssize_t i = 1
    if text[0] == c"&":
        while i < n and (is_ascii_letter(text[i]) or is_ascii_digit(text[i]) or text[i] == c"#"):
            i += 1
        return i < n and text[i] == c";"
    return n > 1 and not (
        text[1] == c" " or is_ascii_digit(text[1]) or starts_with(text, n, <uint8_t*>"<unk>")
    )


cdef inline bint is_hint_at(
    const Hints* hints, const character_t* text, Py_ssize_t n
) noexcept nogil:
    cdef uint64_t candidates = hints.starting_with[text[0]] if text[0] < 0x80 else 0
    cdef const uint8_t* spelling
    while candidates:
        spelling = hints.spellings[lowest_bit(candidates)]
        candidates &= candidates - 1
        if starts_with(text, n, spelling) if spelling[1] else may_start_markup(text, n):
            return True
    return False


cdef inline bint may_have_opening(const Hints* hints, Source source) noexcept nogil:
    """A quick test for a source of fixed width."""
    cdef uint32_t four
    cdef Py_ssize_t i, start = 0
    while start < source.length and rarely(source_character(source, start) <= c" "):
        start += 1
    if source.length < start + 4:
        return False
    memcpy(&four, <const uint8_t*>source.data + start, 4)
    for i in range(0 if source.encoding == ASCII else 4):
        four = four >> 8 | source_character(source, start + i) << 24
    return hints.may_open[four % <uint32_t>OPENING_SLOTS]


cdef inline bint has_in_range(
    const character_t* text, Py_ssize_t n, uint16_t first, uint16_t last
) noexcept nogil:
    """This has no early exit, so that compilers turn it into vector instructions."""
    cdef character_t found = 0, span = <character_t>(last - first)
    cdef Py_ssize_t i
    for i in range(n if <character_t>first == first else 0):
        found |= <character_t>(text[i] - first) <= span
    return found


cdef inline bint has_ascii_hint(
    const Hints* hints, const character_t* text, Py_ssize_t n
) noexcept nogil:
    cdef uint32_t places
    cdef Py_ssize_t i, start = 0
    cdef vector_t first, second, equal
    if n <= 16:
        for i in range(n):
            if is_hint_at(hints, text + i, n - i):
                return True
        return False
    while start < n - 1:  # No hint starts at the last character.
        start = min(start, n - 17)  # The last vector may overlap the one before it.
        first, second = load_as_bytes(text + start), load_as_bytes(text + start + 1)
        equal = usual_anchors_among(first)
        for i in range(hints.n_pairs):
            equal = vector_or(equal, vector_and(
                bytes_equal(first, hints.pairs[i][0]), bytes_equal(second, hints.pairs[i][1])
            ))
        places = bytes_top_bits(equal)
        while places:
            i = start + lowest_bit(places)
            places &= places - 1
            if is_hint_at(hints, text + i, n - i):
                return True
        start += 16
    return False


cdef inline bint has_hint_among(
    const Hints* hints, const character_t* text, Py_ssize_t n, int n_ranges
) noexcept nogil:
    cdef Py_ssize_t k, start = 0
    while start < n and text[start] <= c" ":
        start += 1
    for k in range(N_OPENINGS):
        if hints.openings[k][0] and starts_with(text + start, n - start, hints.openings[k]):
            return True
    for k in range(n_ranges):
        if has_in_range(text, n, hints.ranges[k][0], hints.ranges[k][1]):
            return True
    return has_ascii_hint(hints, text, n)


cdef inline bint has_hint(const Hints* hints, Source source) noexcept nogil:
    """Return whether a text has a hint or an opening. UTF-8 that is not decoded may have one."""
    cdef int n_ranges = 0 if source.encoding in (ASCII, UTF8) else hints.n_ranges
    if source.encoding == UTF8 and not is_ascii(<const uint8_t*>source.data, source.length):
        return True
    if source.encoding == UCS4:
        return has_hint_among(hints, <const uint32_t*>source.data, source.length, n_ranges)
    if source.encoding == UCS2:
        return has_hint_among(hints, <const uint16_t*>source.data, source.length, n_ranges)
    return has_hint_among(hints, <const uint8_t*>source.data, source.length, n_ranges)

# Character properties, and the normal form NFKC(fold(NFKC(text))), as Unicode Annex 15 defines it.
#
# Folding also makes letters equal that are one letter typed in two ways, and drops optional marks.

from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from ..memory cimport Buffer, buffer_free, buffer_reserve


cdef extern from "unicode_tables.h" nogil:
    ctypedef struct Character:
        int32_t shift  # to the normal form, if SIMPLE
        uint16_t decomposition  # places in EXPANSIONS, which hold a length and then characters
        uint16_t folding
        uint8_t role
        uint8_t combining_class
        uint8_t flags
        uint8_t punctuation

    enum:
        UNICODE_BLOCK_BITS
        N_COMPOSITIONS

    const uint16_t UNICODE_BLOCKS[]
    const uint16_t UNICODE_RECORDS[]
    const Character CHARACTERS[]
    const uint32_t EXPANSIONS[]
    const uint64_t COMPOSING_PAIRS[]
    const uint32_t COMPOSITES[]


cdef enum:  # roles in a token
    SEPARATOR
    JOINING  # a letter or number that joins its neighbours
    SOLITARY  # one that is a token alone, with its marks
    MARK


cdef enum:  # flags
    NORMAL_ROLE = 3  # these bits hold the role of the normal form, if SIMPLE
    LETTER = 4
    SPACE = 8
    IGNORABLE = 16
    BOUNDARY = 32  # normalising never joins it to what comes before
    SIMPLE = 64  # its normal form is one character, which composes with nothing before it
    APART = 128  # a symbol such as ™, ² or ½, whose normal form has letters or digits


cdef enum:  # punctuation
    TERMINAL = 1
    CLOSING = 2
    CAPITAL = 4  # it can be an initial


cdef enum:
    DOT_ABOVE = 0x307


cdef enum:  # Hangul syllables compose by arithmetic
    FIRST_SYLLABLE = 0xAC00
    N_SYLLABLES = 11172
    FIRST_LEAD = 0x1100
    N_LEADS = 19
    FIRST_VOWEL = 0x1161
    N_VOWELS = 21
    NO_TAIL = 0x11A7
    N_TAILS = 28


cdef struct Normalizer:
    Buffer characters  # uint32: the input, and then the result
    Buffer spare


cdef inline const Character* character(uint32_t code) noexcept nogil:
    cdef size_t block = UNICODE_BLOCKS[code >> UNICODE_BLOCK_BITS]
    cdef size_t within = code & ((1 << UNICODE_BLOCK_BITS) - 1)
    return &CHARACTERS[UNICODE_RECORDS[(block << UNICODE_BLOCK_BITS) + within]]


cdef inline bint is_ascii_letter(uint32_t code) noexcept nogil:
    return <uint32_t>((code | 0x20) - c"a") < 26


cdef inline bint is_ascii_digit(uint32_t code) noexcept nogil:
    return <uint32_t>(code - c"0") < 10


cdef inline Py_ssize_t expand(Normalizer* normalizer, Py_ssize_t n, bint fold) except -1 nogil:
    """Replace each character by its case folding or its decomposition. Return the new length.

    Hangul syllables stay whole, since their letters would only be composed again.
    """
    cdef const uint32_t* codes = <uint32_t*>normalizer.characters.data
    cdef uint32_t* result
    cdef Py_ssize_t i, place, size, length = 0
    for i in range(n):
        place = character(codes[i]).folding if fold else character(codes[i]).decomposition
        size = EXPANSIONS[place] if place else 1
        if fold and codes[i] == DOT_ABOVE and i and codes[i - 1] == c"i":  # This is "İ".lower().
            continue
        result = <uint32_t*>buffer_reserve(&normalizer.spare, 4 * (length + size))
        memcpy(result + length, &EXPANSIONS[place + 1] if place else &codes[i], 4 * size)
        length += size
    normalizer.characters, normalizer.spare = normalizer.spare, normalizer.characters
    return length


cdef inline int sort_marks(uint32_t* marks, Py_ssize_t n, Buffer* spare) except -1 nogil:
    """A stable counting sort by combining class: linear, however many marks are piled up."""
    cdef uint32_t* copy = <uint32_t*>memcpy(buffer_reserve(spare, 4 * n), marks, 4 * n)
    cdef uint32_t places[257]
    cdef Py_ssize_t i
    memset(places, 0, sizeof(places))
    for i in range(n):
        places[character(copy[i]).combining_class + 1] += 1
    for i in range(256):
        places[i + 1] += places[i]
    for i in range(n):
        marks[places[character(copy[i]).combining_class]] = copy[i]
        places[character(copy[i]).combining_class] += 1
    return 0


cdef inline int order_marks(Normalizer* normalizer, Py_ssize_t n) except -1 nogil:
    cdef uint32_t* codes = <uint32_t*>normalizer.characters.data
    cdef Py_ssize_t i, start = 0
    cdef int current, previous = 0
    cdef bint ordered = True
    for i in range(n + 1):
        current = character(codes[i]).combining_class if i < n else 0
        if current == 0:
            if not ordered:
                sort_marks(codes + start, i - start, &normalizer.spare)
            start = i + 1
            ordered = True
        elif current < previous:
            ordered = False
        previous = current
    return 0


cdef inline uint32_t composite(uint32_t first, uint32_t second) noexcept nogil:
    """The character that two compose to, or 0."""
    cdef uint32_t lead = first - FIRST_LEAD, syllable = first - FIRST_SYLLABLE
    cdef uint32_t vowel = second - FIRST_VOWEL, tail = second - NO_TAIL
    if lead < N_LEADS and vowel < N_VOWELS:
        return FIRST_SYLLABLE + (lead * N_VOWELS + vowel) * N_TAILS
    if syllable < N_SYLLABLES and syllable % N_TAILS == 0 and 0 < tail < N_TAILS:
        return first + tail
    cdef uint64_t pair = <uint64_t>first << 21 | second
    cdef int middle, low = 0, high = N_COMPOSITIONS - 1
    while low < high:
        middle = (low + high) // 2
        if COMPOSING_PAIRS[middle] < pair:
            low = middle + 1
        else:
            high = middle
    return COMPOSITES[low] if COMPOSING_PAIRS[low] == pair else 0


cdef inline Py_ssize_t compose(uint32_t* codes, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t i, starter = -1, length = 0
    cdef int current, previous = 0
    cdef uint32_t joined
    for i in range(n):
        current = character(codes[i]).combining_class
        if starter >= 0 and (starter == length - 1 or previous < current):
            joined = composite(codes[starter], codes[i])
            if joined:
                codes[starter] = joined
                continue
        if current == 0:
            starter = length
        previous = current
        codes[length] = codes[i]
        length += 1
    return length


cdef inline Py_ssize_t apply_nfkc(Normalizer* normalizer, Py_ssize_t n) except -1 nogil:
    n = expand(normalizer, n, False)
    order_marks(normalizer, n)
    return compose(<uint32_t*>normalizer.characters.data, n)


cdef inline Py_ssize_t normalize(Normalizer* normalizer, Py_ssize_t n) except -1 nogil:
    """Delete the ignorable ones of `n` characters, normalise the rest, and return their count."""
    cdef uint32_t* codes = <uint32_t*>normalizer.characters.data
    cdef Py_ssize_t i, length = 0
    for i in range(n):
        codes[length] = codes[i]
        length += not (character(codes[i]).flags & IGNORABLE)
    if length == 0:
        return 0
    return apply_nfkc(normalizer, expand(normalizer, apply_nfkc(normalizer, length), True))


cdef inline void normalizer_free(Normalizer* normalizer) noexcept nogil:
    buffer_free(&normalizer.characters)
    buffer_free(&normalizer.spare)

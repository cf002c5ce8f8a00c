# The "punctuation" sentence rule. docs/definitions.md states it.
#
# Any change here changes scores, and must raise PUNCTUATION_VERSION in _text/rules.py.

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcmp, memset

from ..machine cimport bytes_equal, vector_or, vector_t
from .text cimport ASCII, Source, source_character
from .unicode cimport (
    CAPITAL, CLOSING, JOINING, LETTER, MARK, SOLITARY, SPACE, TERMINAL, Character, character,
    is_ascii_digit, is_ascii_letter,
)


cdef inline bint is_title(const char* word) noexcept nogil:
    """`word` has four bytes: small letters, and then spaces."""
    cdef const char* titles = (
        "captcf  col dr  fig gen gov jr  lt  mr  mrs ms  mt  profrep rev sen sgt sr  st  vs  "
    )
    cdef bint found = False
    cdef int i
    for i in range(21):
        found |= memcmp(titles + 4 * i, word, 4) == 0
    return found


cdef inline bint is_abbreviation(Source source, Py_ssize_t stop) noexcept nogil:
    """Is the word that ends before `stop` a title, an initial or the end of "e.g"?

    Marks belong to their letters, so that NFC and NFD agree: "hält" does not end in "Lt".
    """
    cdef Py_ssize_t i = stop, start = stop, n_bases = 0
    while i and n_bases < 5:
        i -= 1
        if character(source_character(source, i)).role == JOINING:
            start = i
            n_bases += 1
        elif character(source_character(source, i)).role != MARK:
            break
    cdef uint32_t code = source_character(source, start)
    cdef const Character* first = character(code)
    cdef uint32_t before = source_character(source, start - 1) if start else c" "
    cdef bint is_hangul_syllable = 0xAC00 <= code <= 0xD7A3  # several letters in NFD
    if n_bases == 1 and first.flags & LETTER and not is_hangul_syllable:
        return before == c"." or (first.punctuation & CAPITAL and character(before).flags & SPACE)
    if n_bases != stop - start or n_bases > 4:
        return False
    cdef char word[4]
    memset(word, c" ", 4)
    for i in range(start, stop):
        if not is_ascii_letter(source_character(source, i)):
            return False
        word[i - start] = <char>(source_character(source, i) | 0x20)
    return is_title(word)


cdef inline bint ends_sentence(Source source, Py_ssize_t first, Py_ssize_t stop) noexcept nogil:
    """Do the marks from `first` to `stop` end a sentence? More text follows them."""
    cdef uint32_t mark = source_character(source, first)
    cdef uint32_t following = source_character(source, stop)
    if mark >= 0x80:
        if mark != 0xFF0E:  # the full-width full stop is also a decimal point
            return True
        return not (is_ascii_digit(following) or 0xFF10 <= following <= 0xFF19)
    if not (character(following).flags & SPACE or character(following).role == SOLITARY):
        return False
    return mark != c"." or stop - first > 1 or not is_abbreviation(source, first)


cdef inline bint ends_ascii_sentence(
    const uint8_t* text, Py_ssize_t n, Py_ssize_t mark
) noexcept nogil:
    """Does this mark end a sentence? Of a run of marks, only the last does."""
    cdef Py_ssize_t i = mark + 1
    while i < n and text[i] != c" " and character(text[i]).punctuation & CLOSING:
        i += 1
    return i < n and ends_sentence(Source(text, n, ASCII), mark, i)


cdef inline vector_t stops_among(vector_t v) noexcept nogil:
    return vector_or(bytes_equal(v, c"."), vector_or(bytes_equal(v, c"!"), bytes_equal(v, c"?")))


cdef inline Py_ssize_t end_of_marks(Source source, Py_ssize_t first) noexcept nogil:
    """Return the end of the terminal and closing marks that follow the one at `first`."""
    cdef Py_ssize_t i
    for i in range(first + 1, source.length):
        if not character(source_character(source, i)).punctuation & (TERMINAL | CLOSING):
            return i
    return source.length


cdef inline Py_ssize_t sentence_end(Source source, Py_ssize_t start) noexcept nogil:
    """Return where the sentence that begins at `start` ends. The source has a fixed width."""
    cdef Py_ssize_t first, i = start
    while i < source.length:
        first, i = i, i + 1
        if source_character(source, first) == c"\n":
            break
        if character(source_character(source, first)).punctuation & TERMINAL:
            i = end_of_marks(source, first)
            if i < source.length and ends_sentence(source, first, i):
                break
    return i

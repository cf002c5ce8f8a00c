# The "punctuation" sentence rule. docs/definitions.md states it.
#
# Any change here changes scores, and must raise PUNCTUATION_VERSION in _engine/text/rules.py.

from libc.stdint cimport uint32_t
from libc.string cimport strstr

from rouge_fast._native.tokens.text cimport Source, source_character
from rouge_fast._native.tokens.transcode cimport is_ascii_digit, is_ascii_letter
from rouge_fast._native.tokens.unicode cimport (
    CLOSING, JOINING, LETTER, MARK, SOLITARY, SPACE, TERMINAL, Character, character,
)


cdef inline bint is_abbreviation(Source source, Py_ssize_t stop) noexcept nogil:
    """Is the word that ends before `stop` a title, an initial or the end of "e.g"?

    Marks belong to their letters, so that NFC and NFD agree: "hält" does not end in "Lt".
    """
    cdef Py_ssize_t i = stop, start = stop, n_bases = 0
    while i and n_bases < 6:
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
        return before == c"." or (first.folding != 0 and character(before).flags & SPACE)
    if n_bases != stop - start:
        return False
    cdef char word[9]
    word[0] = word[stop - start + 1] = c" "
    word[stop - start + 2] = 0
    for i in range(start, stop):
        if not is_ascii_letter(source_character(source, i)):
            return False
        word[i - start + 1] = <char>(source_character(source, i) | 0x20)
    return strstr(
        " capt cf col dr fig gen gov jr lt mr mrs ms mt prof rep rev sen sgt sr st vs ", word
    ) != NULL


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


cdef inline Py_ssize_t sentence_end(Source source, Py_ssize_t start) noexcept nogil:
    """Return where the sentence that begins at `start` ends. The source has a fixed width."""
    cdef Py_ssize_t first, i = start
    cdef uint32_t code
    while i < source.length:
        code = source_character(source, i)
        i += 1
        if code == c"\n":
            break
        if character(code).punctuation & TERMINAL:
            first = i - 1
            while i < source.length:
                if not character(source_character(source, i)).punctuation & (TERMINAL | CLOSING):
                    break
                i += 1
            if i == source.length or ends_sentence(source, first, i):
                break
    return i

# Porter's stemmer (1980), with the changes of NLTK's default mode, which rouge-score uses.

from libc.stdint cimport uint8_t

from .unicode cimport is_ascii_digit


cdef extern from "suffix.h" nogil:
    ctypedef struct Stem:
        uint8_t* letters
        Py_ssize_t length

    bint is_plain_vowel(uint8_t letter)
    int measure(const uint8_t* letters, Py_ssize_t n)
    bint ends_with(const Stem* stem, const char* suffix)
    bint swap_suffix(Stem* stem, const char* suffix, const char* replacement, int least_measure)
    bint swap_word(Stem* stem, const char* word, const char* replacement)


cdef inline bint is_consonant(const uint8_t* letters, Py_ssize_t i) noexcept nogil:
    """A y is a vowel after a consonant, so the y's of a run alternate."""
    cdef bint flipped = False
    while i and letters[i] == c"y":
        flipped = not flipped
        i -= 1
    return is_plain_vowel(letters[i]) == flipped


cdef inline bint has_vowel(const uint8_t* letters, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        if is_plain_vowel(letters[i]) or (i and letters[i] == c"y"):
            return True
    return False


cdef inline bint ends_cvc(const uint8_t* letters, Py_ssize_t n) noexcept nogil:
    """Return whether the end is a consonant, a vowel, and a consonant other than w, x or y."""
    return (
        n >= 3
        and letters[n - 1] not in b"wxy"
        and is_consonant(letters, n - 1)
        and not is_consonant(letters, n - 2)
        and is_consonant(letters, n - 3)
    )


cdef inline bint nltk_irregular(Stem* s) noexcept nogil:
    return (
        swap_word(s, "skies", "sky") or swap_word(s, "dying", "die")
        or swap_word(s, "lying", "lie") or swap_word(s, "tying", "tie")
        or swap_word(s, "news", "news") or swap_word(s, "howe", "howe")
        or swap_word(s, "inning", "inning") or swap_word(s, "innings", "inning")
        or swap_word(s, "outing", "outing") or swap_word(s, "outings", "outing")
        or swap_word(s, "canning", "canning") or swap_word(s, "cannings", "canning")
        or swap_word(s, "proceed", "proceed") or swap_word(s, "exceed", "exceed")
        or swap_word(s, "succeed", "succeed")
    )


cdef inline bint nltk_ends_short(const uint8_t* letters, Py_ssize_t n) noexcept nogil:
    if n == 2:
        return is_plain_vowel(letters[0]) and is_consonant(letters, 1)
    return ends_cvc(letters, n)


cdef inline bint porter_step_1a(Stem* s) noexcept nogil:
    return (
        swap_suffix(s, "sses", "ss", 0) or swap_suffix(s, "ies", "i", 0)
        or ends_with(s, "ss") or swap_suffix(s, "s", "", 0)
    )


cdef inline void nltk_step_1b(Stem* s) noexcept nogil:
    if s.length == 4 and swap_suffix(s, "ied", "ie", 0):
        return
    if swap_suffix(s, "ied", "i", 0) or swap_suffix(s, "eed", "ee", 1):
        return
    cdef Py_ssize_t n = s.length - (2 if ends_with(s, "ed") else 3 if ends_with(s, "ing") else 0)
    if n == s.length or not has_vowel(s.letters, n):
        return
    s.length = n
    if ends_with(s, "at") or ends_with(s, "bl") or ends_with(s, "iz"):
        swap_suffix(s, "", "e", 0)
    elif n >= 2 and s.letters[n - 1] == s.letters[n - 2] and is_consonant(s.letters, n - 1):
        s.length -= s.letters[n - 1] not in b"lsz"
    elif measure(s.letters, n) == 1 and nltk_ends_short(s.letters, n):
        swap_suffix(s, "", "e", 0)


cdef inline bint porter_step_2(Stem* s) noexcept nogil:
    """Apply the rules that all variants share: those of 1980, with "bli" for "abli"."""
    cdef uint8_t last = s.letters[s.length - 1]
    if last == c"i":
        return (
            swap_suffix(s, "enci", "ence", 1) or swap_suffix(s, "anci", "ance", 1)
            or swap_suffix(s, "bli", "ble", 1) or swap_suffix(s, "alli", "al", 1)
            or swap_suffix(s, "entli", "ent", 1) or swap_suffix(s, "eli", "e", 1)
            or swap_suffix(s, "ousli", "ous", 1) or swap_suffix(s, "aliti", "al", 1)
            or swap_suffix(s, "iviti", "ive", 1) or swap_suffix(s, "biliti", "ble", 1)
        )
    return last in b"lmnrs" and (
        swap_suffix(s, "ational", "ate", 1) or swap_suffix(s, "tional", "tion", 1)
        or swap_suffix(s, "izer", "ize", 1) or swap_suffix(s, "ization", "ize", 1)
        or swap_suffix(s, "ation", "ate", 1) or swap_suffix(s, "ator", "ate", 1)
        or swap_suffix(s, "alism", "al", 1) or swap_suffix(s, "iveness", "ive", 1)
        or swap_suffix(s, "fulness", "ful", 1) or swap_suffix(s, "ousness", "ous", 1)
    )


cdef inline void nltk_step_2(Stem* s) noexcept nogil:
    swap_suffix(s, "alli", "al", 1)  # what is left goes through the step again
    if porter_step_2(s) or swap_suffix(s, "fulli", "ful", 1):
        return
    if ends_with(s, "logi"):
        swap_suffix(s, "ogi", "og", 1)  # the l counts towards the measure


cdef inline bint porter_step_3(Stem* s) noexcept nogil:
    return s.letters[s.length - 1] in b"eils" and (
        swap_suffix(s, "icate", "ic", 1) or swap_suffix(s, "ative", "", 1)
        or swap_suffix(s, "alize", "al", 1) or swap_suffix(s, "iciti", "ic", 1)
        or swap_suffix(s, "ical", "ic", 1) or swap_suffix(s, "ful", "", 1)
        or swap_suffix(s, "ness", "", 1)
    )


cdef inline bint porter_step_4(Stem* s) noexcept nogil:
    """Apply the step, except for "ment", "ent" and "ion", which variants treat differently."""
    if s.letters[s.length - 1] == c"e":
        return (
            swap_suffix(s, "ance", "", 2) or swap_suffix(s, "ence", "", 2)
            or swap_suffix(s, "able", "", 2) or swap_suffix(s, "ible", "", 2)
            or swap_suffix(s, "ate", "", 2) or swap_suffix(s, "ive", "", 2)
            or swap_suffix(s, "ize", "", 2)
        )
    return (
        swap_suffix(s, "al", "", 2) or swap_suffix(s, "er", "", 2)
        or swap_suffix(s, "ic", "", 2) or swap_suffix(s, "ant", "", 2)
        or swap_suffix(s, "ement", "", 2) or swap_suffix(s, "ou", "", 2)
        or swap_suffix(s, "ism", "", 2) or swap_suffix(s, "iti", "", 2)
        or swap_suffix(s, "ous", "", 2)
    )


cdef inline void nltk_step_4(Stem* s) noexcept nogil:
    if porter_step_4(s) or swap_suffix(s, "ment", "", 2) or swap_suffix(s, "ent", "", 2):
        return
    if ends_with(s, "sion") or ends_with(s, "tion"):
        swap_suffix(s, "ion", "", 2)


cdef inline void nltk_step_5(Stem* s) noexcept nogil:
    cdef int m
    if ends_with(s, "e"):
        m = measure(s.letters, s.length - 1)
        s.length -= m > 1 or (m == 1 and not nltk_ends_short(s.letters, s.length - 1))
    if ends_with(s, "ll"):
        swap_suffix(s, "l", "", 2)


cdef inline Py_ssize_t porter_stem(
    uint8_t* letters, Py_ssize_t length, const void* _context
) noexcept nogil:
    """Stem a token of four or more bytes from a-z0-9 in place, and return its new length."""
    cdef Stem s = Stem(letters, length)
    cdef Py_ssize_t i
    if length < 4:
        return length
    for i in range(length):
        if not (c"a" <= letters[i] <= c"z" or is_ascii_digit(letters[i])):
            return length
    if nltk_irregular(&s):
        return s.length
    if not (length == 4 and swap_suffix(&s, "ies", "ie", 0)):
        porter_step_1a(&s)
    nltk_step_1b(&s)
    if s.length > 2 and ends_with(&s, "y") and is_consonant(letters, s.length - 2):
        letters[s.length - 1] = c"i"
    nltk_step_2(&s)
    porter_step_3(&s)
    nltk_step_4(&s)
    nltk_step_5(&s)
    return s.length

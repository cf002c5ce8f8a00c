# The stemmer of ROUGE-1.5.5: a table of irregular forms, and then its variant of Porter (1980).

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcmp, memcpy

from rouge_fast._native.tokens.porter cimport (
    Stem, ends_cvc, ends_with, has_vowel, measure, porter_step_1a, porter_step_2, porter_step_3,
    porter_step_4, swap_suffix,
)
from rouge_fast._native.tokens.word cimport Spelling


cdef enum:
    N_FORM_SLOTS = 16384


cdef struct IrregularForm:
    Spelling form
    Spelling base


cdef struct IrregularForms:
    # A hash table with open addressing. It borrows the spellings. A free slot has an empty form.
    IrregularForm slots[N_FORM_SLOTS]


cdef inline bint is_short(const uint8_t* letters, Py_ssize_t n) noexcept nogil:
    return ends_cvc(letters, n) and measure(letters, n) == 1


cdef inline void rouge155_step_1b(Stem* s) noexcept nogil:
    if swap_suffix(s, "eed", "ee", 1):
        return
    cdef Py_ssize_t n = s.length - (2 if ends_with(s, "ed") else 3 if ends_with(s, "ing") else 0)
    if n == s.length or not has_vowel(s.letters, n):
        return
    s.length = n
    if n >= 2 and s.letters[n - 1] == s.letters[n - 2]:
        s.length -= s.letters[n - 1] not in b"aeiouylsz"
    elif ends_with(s, "at") or ends_with(s, "bl") or ends_with(s, "iz") or is_short(s.letters, n):
        swap_suffix(s, "", "e", 0)


cdef inline Py_ssize_t rouge155_porter(uint8_t* letters, Py_ssize_t length) noexcept nogil:
    """Stem any bytes in place, and return their new length."""
    cdef Stem s = Stem(letters, length)
    cdef int m
    if length < 3:
        return length
    porter_step_1a(&s)
    rouge155_step_1b(&s)
    if ends_with(&s, "y") and has_vowel(letters, s.length - 1):
        letters[s.length - 1] = c"i"
    if not porter_step_2(&s):
        swap_suffix(&s, "logi", "log", 1)
    porter_step_3(&s)
    # Porter's step 4 removes one suffix at most. The script makes three steps of it.
    porter_step_4(&s)
    swap_suffix(&s, "ment", "", 2)
    if not swap_suffix(&s, "ent", "", 2) and (ends_with(&s, "sion") or ends_with(&s, "tion")):
        swap_suffix(&s, "ion", "", 2)
    if ends_with(&s, "e"):
        m = measure(letters, s.length - 1)
        s.length -= m > 1 or (m == 1 and not ends_cvc(letters, s.length - 1))
    if ends_with(&s, "ll"):
        swap_suffix(&s, "l", "", 2)
    return s.length


cdef inline size_t find_form(const IrregularForms* table, Spelling word) noexcept nogil:
    """Return the slot that holds a word, or the free slot where it belongs."""
    cdef uint32_t slot = 0
    cdef Py_ssize_t i
    cdef Spelling form
    for i in range(word.length):
        slot = (slot ^ word.data[i]) * 16777619U
    while True:
        slot &= N_FORM_SLOTS - 1
        form = table.slots[slot].form
        if form.length == 0:
            return slot
        if form.length == word.length and memcmp(form.data, word.data, word.length) == 0:
            return slot
        slot += 1


cdef inline Py_ssize_t rouge155_stem(
    uint8_t* letters, Py_ssize_t length, const IrregularForms* table
) noexcept nogil:
    """A base form is not stemmed, so "studied" (study) and "studies" (studi) differ."""
    cdef Spelling base = table.slots[find_form(table, Spelling(letters, length))].base
    if base.length == 0:
        return rouge155_porter(letters, length)
    memcpy(letters, base.data, base.length)
    return base.length


cdef inline Py_ssize_t rouge155_stem_token(
    uint8_t* letters, Py_ssize_t length, const void* table
) noexcept nogil:
    return length if length <= 3 else rouge155_stem(letters, length, <const IrregularForms*>table)

# The stemmer of ROUGE-1.5.5: a table of irregular forms, and then its variant of Porter (1980).
# py-rouge uses the same table with other variants.

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcmp, memcpy, memmove

from ..tokens.porter cimport (
    Stem, ends_cvc, ends_with, has_vowel, is_consonant, measure, nltk_step_4, porter_stem,
    porter_step_1a, porter_step_2, porter_step_3, porter_step_4, swap_suffix,
)
from ..tokens.word cimport Spelling


cdef enum:
    N_FORM_SLOTS = 16384


cdef enum PorterVariant:  # compat/py_rouge/_rules.py uses these numbers
    ROUGE155_PORTER
    ORIGINAL_PORTER
    NLTK_PORTER


cdef struct IrregularForm:
    Spelling form
    Spelling base


cdef struct IrregularForms:
    # A hash table with open addressing. It borrows the spellings. A free slot has an empty form.
    IrregularForm slots[N_FORM_SLOTS]
    PorterVariant porter  # for the words that are not in the table
    bint protects_cannot


cdef inline bint is_short(const uint8_t* letters, Py_ssize_t n) noexcept nogil:
    return ends_cvc(letters, n) and measure(letters, n) == 1


cdef inline void rouge155_step_1b(Stem* s, bint original) noexcept nogil:
    if swap_suffix(s, "eed", "ee", 1):
        return
    cdef Py_ssize_t n = s.length - (2 if ends_with(s, "ed") else 3 if ends_with(s, "ing") else 0)
    if n == s.length or not has_vowel(s.letters, n):
        return
    s.length = n
    if n >= 2 and s.letters[n - 1] == s.letters[n - 2]:
        if is_consonant(s.letters, n - 1) and (original or s.letters[n - 1] != c"y"):
            s.length -= s.letters[n - 1] not in b"lsz"
    elif ends_with(s, "at") or ends_with(s, "bl") or ends_with(s, "iz") or is_short(s.letters, n):
        swap_suffix(s, "", "e", 0)


cdef inline Py_ssize_t rouge155_porter(
    uint8_t* letters, Py_ssize_t length, bint original
) noexcept nogil:
    """Stem any bytes in place, and return their new length. `original` follows the paper."""
    cdef Stem s = Stem(letters, length)
    cdef int m
    if length < 3:
        return length
    porter_step_1a(&s)
    rouge155_step_1b(&s, original)
    if ends_with(&s, "y") and has_vowel(letters, s.length - 1):
        letters[s.length - 1] = c"i"
    if original and ends_with(&s, "bli"):
        swap_suffix(&s, "abli", "able", 1)
    elif not porter_step_2(&s) and not original:
        swap_suffix(&s, "logi", "log", 1)
    porter_step_3(&s)
    if original:
        nltk_step_4(&s)
    else:  # Porter's step 4 removes one suffix at most. The script makes three steps of it.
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
    if base.length:
        memcpy(letters, base.data, base.length)
        return base.length
    if table.porter == NLTK_PORTER:
        return porter_stem(letters, length, NULL)
    return rouge155_porter(letters, length, table.porter == ORIGINAL_PORTER)


cdef inline Py_ssize_t rouge155_stem_token(
    uint8_t* letters, Py_ssize_t length, const void* context
) noexcept nogil:
    cdef const IrregularForms* table = <const IrregularForms*>context
    cdef Py_ssize_t end = length if table.protects_cannot else 0
    while end >= 6 and memcmp(letters + end - 6, b"cannot", 6) != 0:
        end -= 1
    if end < 6:
        return length if length <= 3 else rouge155_stem(letters, length, table)
    # py-rouge stems with an underscore after "cannot", so no suffix reaches into that word.
    # A digit that differs from the next character has the same effect.
    memmove(letters + end + 1, letters + end, length - end)
    letters[end] = c"1" if end < length and letters[end + 1] == c"0" else c"0"
    length = rouge155_stem(letters, length + 1, table) - 1
    memmove(letters + end, letters + end + 1, length - end)
    return length

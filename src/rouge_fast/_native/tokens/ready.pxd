# Turns a short str or an int into a Word, without hashing it or running any Python code.
#
# Python stores equal strs with the same width and the same bytes. The Word holds up to 15 of those
# bytes at its end, and then a tag with the width and the size, which is above every WordTag.

from cpython.object cimport PyObject
from cpython.unicode cimport PyUnicode_FromKindAndData
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from ..machine cimport PREFIX_MASKS, rarely, vector_load, vector_store, vector_without
from .ids cimport id_word
from .word cimport (
    INTEGER_WORD, MAX_INLINE_BYTES, OBJECT_WORD, Spelling, Spellings, Word, spellings_add,
    tagged_word,
)


cdef enum:
    MAX_LONG_BYTES = 256


cdef extern from "objects.h" nogil:  # A str never changes, so it may be read without the GIL.
    bint is_plain_str(PyObject* token)
    bint plain_int_value(PyObject* token, int64_t* value)
    bint is_str "PyUnicode_Check"(PyObject* text)
    bint str_is_ascii "PyUnicode_IS_ASCII"(PyObject* text)
    int str_width "PyUnicode_KIND"(PyObject* text)
    void* str_data "PyUnicode_DATA"(PyObject* text)
    Py_ssize_t str_length "PyUnicode_GET_LENGTH"(PyObject* text)


cdef inline bint str_word(PyObject* token, Py_ssize_t width, Word* word) noexcept:
    cdef Py_ssize_t size = width * str_length(token)
    if size > MAX_INLINE_BYTES:
        return False
    # These 16 bytes start in the object's header and end with its terminator, so all are readable.
    cdef const uint8_t* start = <uint8_t*>str_data(token) + size - MAX_INLINE_BYTES
    vector_store(word, vector_without(vector_load(start), vector_load(&PREFIX_MASKS[1] + size)))
    (<uint8_t*>word)[MAX_INLINE_BYTES] = <uint8_t>(16 * width + size)
    return True


cdef inline bint inline_word(PyObject* token, Word* word) noexcept:
    """Make the Word of a plain str of up to 15 bytes or a 64-bit int. Return False for others."""
    cdef int64_t value
    if is_plain_str(token):
        if rarely(not str_is_ascii(token)):
            return str_word(token, str_width(token), word)
        return str_word(token, 1, word)
    if not plain_int_value(token, &value):
        return False
    word[0] = id_word(value)
    return True


cdef inline bint long_str_word(PyObject* token, Spellings* table, Word* word) except -1:
    """Make the Word of a plain str that is not inline. Return False if it is too long to copy."""
    cdef int width = str_width(token)
    cdef Spelling letters = Spelling(<uint8_t*>str_data(token), width * str_length(token))
    if letters.length > MAX_LONG_BYTES:
        return False
    word[0] = tagged_word(OBJECT_WORD, 8 * spellings_add(table, letters) + width)
    return True


cdef inline bint holds_str(Word word) noexcept:
    return word.high >> 56 >= 16


cdef inline bint holds_int(Word word) noexcept:
    return word.high >> 56 == <uint64_t>INTEGER_WORD


cdef inline object inline_token(Word word):
    """Return the token for which `inline_word` made this Word."""
    if holds_int(word):
        return <int64_t>word.low
    cdef int width = <int>(word.high >> 60), size = word.high >> 56 & 15
    cdef uint32_t aligned[4]
    memcpy(aligned, <uint8_t*>&word + MAX_INLINE_BYTES - size, size)
    return PyUnicode_FromKindAndData(width, aligned, size // width)

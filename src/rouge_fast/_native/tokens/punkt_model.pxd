# What Punkt knows about a language's words, and about characters.

from cpython.object cimport PyObject
from libc.stdint cimport uint8_t, uint16_t, uint32_t

from ..machine cimport rarely
from ..memory cimport Buffer, buffer_free, buffer_reserve
from .text cimport Source, source_character
from .vocabulary cimport Vocabulary, vocabulary_free
from .word cimport Spelling, Spellings, spellings_add, spellings_free, spellings_slot


cdef extern from "Python.h" nogil:
    uint32_t simple_lower_case "Py_UNICODE_TOLOWER"(uint32_t code)


cdef enum:
    MAX_KEY_LENGTH = 500
    CAPITAL_I_WITH_DOT = 0x130
    CAPITAL_SIGMA = 0x3A3


cdef enum:  # The kinds of characters, in the order of the model's `kind_tests`.
    IS_SPACE = 1
    IS_DIGIT = 2
    IS_LETTER = 4
    IS_STOP = 8  # it ends a word
    IS_CLOSER = 16  # a quote or bracket that belongs to the sentence before it
    IS_SINGLE = 32  # it cannot start a word
    IS_KNOWN = 64


cdef enum:  # The facts about a word. Bits 2 to 64 are NLTK's record of the cases it was seen in.
    CAPITAL_INSIDE = 4
    CAPITAL_ANYWHERE = 2 | 4 | 8
    LOWER_CASE_FIRST = 16
    LOWER_CASE_ANYWHERE = 16 | 32 | 64
    ABBREVIATION = 128
    STARTS_SENTENCES = 256
    STARTS_COLLOCATION = 512


cdef struct PunktModel:
    Spellings words  # as 32-bit characters. A word's key is its number plus one; 0 is any other
    Buffer facts  # uint16, by key
    Vocabulary collocations  # each Word holds two keys
    uint32_t number_key  # the key that all numbers share
    # The releases of NLTK use different libraries for their patterns, which disagree on rare
    # characters. So Python is asked about each character once.
    PyObject* kind_tests
    Buffer kinds  # uint8, by character; 0 until it has been asked


cdef inline int learn_kind(const PunktModel* model, uint32_t code) except -1 with gil:
    cdef int bit, kind = IS_KNOWN
    for bit, test in enumerate(<tuple>model.kind_tests):
        kind |= <bint>test(chr(code)) << bit
    (<uint8_t*>model.kinds.data)[code] = kind  # threads that meet here write the same byte
    return kind


cdef inline int kind_at(const PunktModel* model, Source text, Py_ssize_t i) except -1 nogil:
    """Return the kind of character `i`. Past the end of the text there are spaces."""
    cdef uint32_t code = character_at(text, i)
    cdef int kind = (<uint8_t*>model.kinds.data)[code]
    return learn_kind(model, code) if rarely(kind == 0) else kind


cdef inline uint32_t character_at(Source text, Py_ssize_t i) noexcept nogil:
    return source_character(text, i) if i < text.length else c" "


cdef inline Spelling padded(uint32_t* codes, Py_ssize_t length) noexcept nogil:
    """Fill a word up to the 16 bytes that the table needs."""
    codes[length] = codes[length + 1] = codes[length + 2] = codes[length + 3] = 0x110000
    return Spelling(<const uint8_t*>codes, 4 * max(length, 4))


cdef inline Py_ssize_t model_add(PunktModel* model, Source word, int facts) except -1:
    """Record facts about a word, and return its key."""
    cdef uint32_t codes[MAX_KEY_LENGTH + 4]
    cdef Py_ssize_t i, n_words = model.words.count
    if word.length > MAX_KEY_LENGTH:
        raise ValueError("a word of the model is too long")
    for i in range(word.length):
        codes[i] = source_character(word, i)
    cdef Py_ssize_t key = spellings_add(&model.words, padded(codes, word.length)) + 1
    cdef uint16_t* table = <uint16_t*>buffer_reserve(&model.facts, 2 * (key + 1))
    table[0] = 0
    table[key] = facts if key > n_words else table[key] | facts
    return key


cdef inline Py_ssize_t write_lower_case(Source word, uint32_t* codes) except -1 with gil:
    cdef str lowered = "".join([chr(source_character(word, i)) for i in range(word.length)]).lower()
    for i, letter in enumerate(lowered):
        codes[i] = ord(letter)
    return len(lowered)


cdef inline Py_ssize_t word_key(const PunktModel* model, Source word) except -1 nogil:
    """Return the key of the word's `str.lower`."""
    cdef uint32_t codes[2 * MAX_KEY_LENGTH + 4]
    cdef uint32_t code
    cdef Py_ssize_t i, length = word.length
    if length > MAX_KEY_LENGTH:
        return 0
    for i in range(word.length):
        code = source_character(word, i)
        if code < 0x80:
            codes[i] = code | 0x20 if c"A" <= code <= c"Z" else code
        elif code != CAPITAL_I_WITH_DOT and code != CAPITAL_SIGMA:
            codes[i] = simple_lower_case(code)
        else:  # The first becomes two characters, and the second depends on its neighbours.
            length = write_lower_case(word, codes)
            break
    return spellings_slot(&model.words, padded(codes, length))[0]


cdef inline int facts_of(const PunktModel* model, Py_ssize_t key) noexcept nogil:
    return (<const uint16_t*>model.facts.data)[key]


cdef inline void model_free(PunktModel* model) noexcept nogil:
    spellings_free(&model.words)
    buffer_free(&model.facts)
    vocabulary_free(&model.collocations)
    buffer_free(&model.kinds)

# A growing set of words, numbered from 0 in the order in which they were added.

from libc.stdint cimport uint32_t, uint64_t

from ..memory cimport Buffer, buffer_free, buffer_reserve, buffer_reserve_zeros
from .word cimport Word, word_difference, word_hash


cdef struct Vocabulary:
    Buffer words  # Word, by number
    Buffer slots  # uint32: a word's number plus one
    size_t n_slots
    size_t count


cdef inline uint32_t* vocabulary_first_slot(const Vocabulary* vocabulary, Word word) noexcept nogil:
    """Return the slot where the search for a word starts. The vocabulary must not be empty."""
    return <uint32_t*>vocabulary.slots.data + (word_hash(word) & (vocabulary.n_slots - 1))


cdef inline uint32_t* vocabulary_slot(const Vocabulary* vocabulary, Word word) noexcept nogil:
    cdef uint32_t* slots = <uint32_t*>vocabulary.slots.data
    cdef const Word* words = <Word*>vocabulary.words.data
    cdef uint64_t slot = word_hash(word) & (vocabulary.n_slots - 1)
    while slots[slot] and word_difference(words[slots[slot] - 1], word):
        slot = (slot + 1) & (vocabulary.n_slots - 1)
    return slots + slot


cdef inline Py_ssize_t vocabulary_find(const Vocabulary* vocabulary, Word word) noexcept nogil:
    """Return the word's number, or -1."""
    if vocabulary.count == 0:
        return -1
    return <Py_ssize_t>vocabulary_slot(vocabulary, word)[0] - 1


cdef inline int vocabulary_widen(Vocabulary* vocabulary) except -1 nogil:
    cdef size_t number, n_slots = max(<size_t>1024, 2 * vocabulary.n_slots)
    cdef const Word* words = <Word*>buffer_reserve(&vocabulary.words, n_slots // 4 * sizeof(Word))
    buffer_reserve_zeros(&vocabulary.slots, n_slots * sizeof(uint32_t))
    vocabulary.n_slots = n_slots
    for number in range(vocabulary.count):
        vocabulary_slot(vocabulary, words[number])[0] = <uint32_t>number + 1
    return 0


cdef inline Py_ssize_t vocabulary_add(Vocabulary* vocabulary, Word word) except -1 nogil:
    """Return the word's number, giving it the next one if it is new."""
    if 4 * vocabulary.count >= vocabulary.n_slots:
        vocabulary_widen(vocabulary)
    cdef uint32_t* slot = vocabulary_slot(vocabulary, word)
    if slot[0] == 0:
        (<Word*>vocabulary.words.data)[vocabulary.count] = word
        vocabulary.count += 1
        slot[0] = <uint32_t>vocabulary.count
    return slot[0] - 1


cdef inline void vocabulary_free(Vocabulary* vocabulary) noexcept nogil:
    buffer_free(&vocabulary.words)
    buffer_free(&vocabulary.slots)
    vocabulary.n_slots = vocabulary.count = 0

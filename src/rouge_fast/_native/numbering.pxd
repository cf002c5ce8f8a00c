# Gives each key of a reference a small number, and looks a prediction's keys up.
#
# A key's number is the position where it first occurs in the reference. A key that the reference
# lacks gets the reference's length. The table is so sparse that the only branch, on a collision,
# is predicted, and it is never cleared: a slot holds `base` plus a position, and `base` moves on
# with each reference, which makes the older slots read as empty.

from libc.stdint cimport UINT32_MAX, uint32_t, uint64_t
from libc.string cimport memset

from rouge_fast._native.machine cimport folded_product, highest_bit, opaque, rarely, hash_seeds
from rouge_fast._native.memory cimport Buffer, buffer_reserve_zeros
from rouge_fast._native.word cimport Word, word_difference

ctypedef uint32_t token_t

ctypedef fused key_t:
    Word
    uint64_t


cdef struct Numbering:
    Buffer slots
    uint64_t mask
    uint32_t base
    uint32_t length  # of the reference


cdef inline uint64_t key_hash(key_t key, uint64_t seed0, uint64_t seed1) noexcept nogil:
    if key_t is Word:
        return folded_product(key.low ^ seed0, key.high ^ seed1)
    else:
        return folded_product(key ^ seed0, seed1)


cdef inline uint64_t key_difference(key_t a, key_t b) noexcept nogil:
    if key_t is Word:
        return word_difference(a, b)
    else:
        return a ^ b


cdef inline int numbering_start(Numbering* table, Py_ssize_t n) except -1 nogil:
    cdef uint64_t n_slots = 4096
    if n > 256:
        n_slots = <uint64_t>1 << (highest_bit(n) + (4 if n < 16384 else 2))
    buffer_reserve_zeros(&table.slots, n_slots * sizeof(uint32_t))
    if rarely(<uint64_t>table.base + table.length + n + 2 >= UINT32_MAX):
        memset(table.slots.data, 0, table.slots.capacity)
        table.base = table.length = 0
    table.base += table.length + 1
    table.length = <uint32_t>n
    table.mask = n_slots - 1
    return 0


cdef inline int number_reference(
    Numbering* table, const key_t* keys, Py_ssize_t n, token_t* tokens
) except -1 nogil:
    numbering_start(table, n)
    cdef uint32_t* slots = <uint32_t*>table.slots.data
    cdef uint64_t seed0 = hash_seeds[0], seed1 = hash_seeds[1], mask = table.mask
    cdef uint32_t base = table.base
    cdef uint64_t i, slot, first
    for i in range(<uint64_t>n):
        slot = key_hash(keys[i], seed0, seed1) & mask
        first = opaque(min(<uint64_t><uint32_t>(slots[slot] - base), i))
        while rarely(key_difference(keys[first], keys[i]) != 0):
            slot = (slot + 1) & mask
            first = min(<uint64_t><uint32_t>(slots[slot] - base), i)
        slots[slot] = base + <uint32_t>first
        tokens[i] = <token_t>first
    return 0


cdef inline void number_prediction(
    const Numbering* table, const key_t* reference, const key_t* keys, Py_ssize_t n, token_t* tokens
) noexcept nogil:
    """`reference` is what `number_reference` was last given."""
    cdef const uint32_t* slots = <uint32_t*>table.slots.data
    cdef uint64_t seed0 = hash_seeds[0], seed1 = hash_seeds[1], mask = table.mask
    cdef uint32_t base = table.base
    cdef uint64_t slot, first, taken, absent = table.length
    cdef Py_ssize_t i
    if absent == 0:
        memset(tokens, 0, n * sizeof(token_t))
        return
    for i in range(n):
        slot = key_hash(keys[i], seed0, seed1) & mask
        while True:
            first = <uint32_t>(slots[slot] - base)
            taken = opaque(-<uint64_t>(first < absent))
            if not rarely(key_difference(reference[first & taken], keys[i]) & taken != 0):
                break
            slot = (slot + 1) & mask
        tokens[i] = <token_t>min(first, absent)

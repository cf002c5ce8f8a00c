# Gives each key of a reference a small number, and looks a prediction's keys up.
#
# A key's number is the position where it first occurs in the reference. A key that the reference
# lacks gets the reference's length. The hash table is sparse, so collisions are rare. It is never
# cleared: a slot holds `base` plus a position, and `base` grows with each reference, so that the
# slots of earlier references read as empty.

from libc.stdint cimport UINT32_MAX, uint32_t, uint64_t
from libc.string cimport memset

from rouge_fast._native.machine cimport (
    folded_product, hash_seeds, highest_bit, opaque, rarely, vector_difference, vector_load,
)
from rouge_fast._native.memory cimport Buffer, buffer_reserve_zeros
from rouge_fast._native.tokens.word cimport Word

ctypedef uint32_t token_t

ctypedef fused key_t:
    Word
    uint64_t


cdef struct Numbering "Numbering":
    Buffer slots
    uint64_t mask
    uint32_t base
    uint32_t length  # of the reference


cdef extern from "dispatch.h" nogil:
    """
    struct Numbering;
    DISPATCH(int, insert_keys,
             (struct Numbering *table, int are_words, const void *keys, uint32_t *tokens),
             (table, are_words, keys, tokens))
    DISPATCH(int, find_keys,
             (const struct Numbering *table, int are_words, const void *reference,
              const void *keys, Py_ssize_t n, uint32_t *tokens),
             (table, are_words, reference, keys, n, tokens))
    """
    int insert_keys(Numbering* table, bint are_words, const void* keys, token_t* tokens)
    int find_keys(
        const Numbering* table, bint are_words, const void* reference, const void* keys,
        Py_ssize_t n, token_t* tokens,
    )


cdef inline uint64_t key_hash(key_t key, uint64_t seed0, uint64_t seed1) noexcept nogil:
    if key_t is Word:
        return folded_product(key.low ^ seed0, key.high ^ seed1)
    else:
        return folded_product(key ^ seed0, seed1)


cdef inline uint64_t key_difference(const key_t* a, const key_t* b) noexcept nogil:
    if key_t is Word:
        return vector_difference(vector_load(a), vector_load(b))
    else:
        return a[0] ^ b[0]


cdef inline int numbering_start(Numbering* table, Py_ssize_t n) except -1 nogil:
    cdef uint64_t n_slots = 4096
    if n > 256:
        n_slots = <uint64_t>1 << (highest_bit(n) + (5 if n < 2048 else 4 if n < 16384 else 2))
    buffer_reserve_zeros(&table.slots, n_slots * sizeof(uint32_t))
    if rarely(<uint64_t>table.base + table.length + n + 2 >= UINT32_MAX):
        memset(table.slots.data, 0, table.slots.capacity)
        table.base = table.length = 0
    table.base += table.length + 1
    table.length = <uint32_t>n
    table.mask = n_slots - 1
    return 0


cdef inline void insert_each(Numbering* table, const key_t* keys, token_t* tokens) noexcept nogil:
    cdef uint32_t* slots = <uint32_t*>table.slots.data
    cdef uint64_t seed0 = hash_seeds[0], seed1 = hash_seeds[1], mask = table.mask
    cdef uint32_t base = table.base
    cdef uint64_t i, slot, first
    for i in range(<uint64_t>table.length):
        slot = key_hash(keys[i], seed0, seed1) & mask
        first = opaque(min(<uint64_t><uint32_t>(slots[slot] - base), i))
        while rarely(key_difference(keys + first, keys + i) != 0):
            slot = (slot + 1) & mask
            first = min(<uint64_t><uint32_t>(slots[slot] - base), i)
        slots[slot] = base + <uint32_t>first
        tokens[i] = <token_t>first


cdef inline void find_each(
    const Numbering* table, const key_t* reference, const key_t* keys, Py_ssize_t n, token_t* tokens
) noexcept nogil:
    cdef const uint32_t* slots = <uint32_t*>table.slots.data
    cdef uint64_t seed0 = hash_seeds[0], seed1 = hash_seeds[1], mask = table.mask
    cdef uint32_t base = table.base
    cdef uint64_t slot, first, taken, absent = table.length
    cdef Py_ssize_t i
    for i in range(n):
        slot = key_hash(keys[i], seed0, seed1) & mask
        while True:
            first = <uint32_t>(slots[slot] - base)
            taken = opaque(-<uint64_t>(first < absent))
            if not rarely(key_difference(reference + (first & taken), keys + i) & taken != 0):
                break
            slot = (slot + 1) & mask
        tokens[i] = <token_t>min(first, absent)


cdef inline int insert_keys_body "insert_keys_body"(
    bint _avx2, Numbering* table, bint are_words, const void* keys, token_t* tokens
) noexcept nogil:
    if are_words:
        insert_each(table, <const Word*>keys, tokens)
    else:
        insert_each(table, <const uint64_t*>keys, tokens)
    return 0


cdef inline int find_keys_body "find_keys_body"(
    bint _avx2, const Numbering* table, bint are_words, const void* reference, const void* keys,
    Py_ssize_t n, token_t* tokens,
) noexcept nogil:
    if are_words:
        find_each(table, <const Word*>reference, <const Word*>keys, n, tokens)
    else:
        find_each(table, <const uint64_t*>reference, <const uint64_t*>keys, n, tokens)
    return 0


cdef inline int number_reference(
    Numbering* table, const key_t* keys, Py_ssize_t n, token_t* tokens
) except -1 nogil:
    numbering_start(table, n)
    return insert_keys(table, key_t is Word, keys, tokens)


cdef inline void number_prediction(
    const Numbering* table, const key_t* reference, const key_t* keys, Py_ssize_t n, token_t* tokens
) noexcept nogil:
    """Look up the keys. `reference` must be the keys of the last call of `number_reference`."""
    if table.length == 0:
        memset(tokens, 0, n * sizeof(token_t))
    else:
        find_keys(table, key_t is Word, reference, keys, n, tokens)

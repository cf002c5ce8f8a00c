# Gives each key of a reference a small number, and looks a prediction's keys up.
#
# A key's number is the position where it first occurs in the reference. A key that the reference
# lacks gets the reference's length. The hash table is sparse, so collisions are rare. It is never
# cleared: a slot holds `base` plus a position, and `base` grows with each reference, so that the
# slots of earlier references read as empty.

from libc.stdint cimport UINT32_MAX, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from ..machine cimport (
    folded_product, hash_keys_avx2, hash_seeds, highest_bit, look_up_eight_avx2, lowest_bit, opaque,
    rarely, vector_difference, vector_load,
)
from ..memory cimport Buffer, buffer_reserve_zeros
from ..tokens.word cimport Word, word_hash

ctypedef uint32_t token_t

ctypedef fused key_t:
    Word
    uint64_t


cdef struct Numbering "Numbering":
    Buffer slots
    int bits  # of a slot's index
    uint64_t mask
    uint32_t base
    uint32_t length  # of the reference


cdef extern from "dispatch.h" nogil:
    """
    struct Numbering;
    DISPATCH(int, number_all,
             (int inserts, const struct Numbering *table, int are_words, const void *reference,
              const void *keys, Py_ssize_t n, uint32_t *tokens),
             (inserts, table, are_words, reference, keys, n, tokens))
    """
    int number_all(
        bint inserts, const Numbering* table, bint are_words, const void* reference,
        const void* keys, Py_ssize_t n, token_t* tokens,
    )


cdef inline uint64_t key_hash(const key_t* key) noexcept nogil:
    if key_t is Word:
        return word_hash(key[0])
    else:
        return folded_product(key[0] ^ hash_seeds[0], hash_seeds[1])


cdef inline uint64_t key_difference(const key_t* a, const key_t* b) noexcept nogil:
    if key_t is Word:
        return vector_difference(vector_load(a), vector_load(b))
    else:
        return a[0] ^ b[0]


cdef inline int numbering_start(Numbering* table, Py_ssize_t n) except -1 nogil:
    table.bits = 12 if n < 32 else max(13, highest_bit(n) + (4 if n < 16384 else 2))
    cdef uint64_t n_slots = <uint64_t>1 << table.bits
    buffer_reserve_zeros(&table.slots, n_slots * sizeof(uint32_t))
    if rarely(<uint64_t>table.base + table.length + n + 2 >= UINT32_MAX):
        memset(table.slots.data, 0, table.slots.capacity)
        table.base = table.length = 0
    table.base += table.length + 1
    table.length = <uint32_t>n
    table.mask = n_slots - 1
    return 0


cdef inline token_t insert_key(
    const Numbering* table, const key_t* keys, uint64_t i, uint64_t slot, uint64_t n_placed
) noexcept nogil:
    """Only keys before position `n_placed` can be in the table."""
    cdef uint32_t* slots = <uint32_t*>table.slots.data
    cdef uint64_t first
    while True:
        first = opaque(min(<uint64_t><uint32_t>(slots[slot] - table.base), n_placed))
        if n_placed != i and first == n_placed:
            first = i
        if not rarely(key_difference(keys + first, keys + i) != 0):
            slots[slot] = table.base + <uint32_t>first
            return <token_t>first
        slot = (slot + 1) & table.mask


cdef inline token_t find_key(
    const Numbering* table, const key_t* reference, const key_t* key, uint64_t slot
) noexcept nogil:
    cdef const uint32_t* slots = <uint32_t*>table.slots.data
    cdef uint64_t first, taken, absent = table.length
    while True:
        first = opaque(min(<uint64_t><uint32_t>(slots[slot] - table.base), absent))
        taken = opaque(-<uint64_t>(first < absent))
        if not rarely(key_difference(reference + (first & taken), key) & taken != 0):
            return <token_t>first
        slot = (slot + 1) & table.mask


cdef inline void number_eight(
    bint inserts, const Numbering* table, const key_t* reference, const key_t* keys,
    Py_ssize_t start, const uint32_t* hashes, token_t* tokens,
) noexcept nogil:
    cdef size_t i, slot
    cdef uint32_t saved[8]  # the tokens overwrite the hashes
    memcpy(saved, hashes, sizeof(saved))
    cdef uint32_t collisions = look_up_eight_avx2(
        <uint32_t*>table.slots.data, table.base, reference, table.length, keys + start,
        sizeof(key_t), hashes, inserts, tokens + start,
    )
    while rarely(collisions):
        i = lowest_bit(collisions)
        slot = (saved[i] + 1) & table.mask
        if inserts:
            tokens[start + i] = insert_key(table, keys, start + i, slot, table.length)
        else:
            tokens[start + i] = find_key(table, reference, keys + start + i, slot)
        collisions &= collisions - 1


cdef inline void number_keys(
    bint avx2, bint inserts, Numbering table, const key_t* reference, const key_t* keys,
    Py_ssize_t n, token_t* tokens,
) noexcept nogil:
    """With AVX2, take eight keys at a time, and probe only for those whose slot is taken."""
    cdef Py_ssize_t i, start
    cdef uint64_t slot
    if avx2:  # each token holds its key's hash at first
        hash_keys_avx2(keys, sizeof(key_t), n, table.bits, tokens)
    if not avx2 or n < 8:
        for i in range(n):
            slot = tokens[i] if avx2 else key_hash(keys + i) & table.mask
            if inserts:
                tokens[i] = insert_key(&table, keys, i, slot, i)
            else:
                tokens[i] = find_key(&table, reference, keys + i, slot)
        return
    cdef uint32_t* slots = <uint32_t*>table.slots.data
    cdef uint32_t last_hashes[8]  # the last block overlaps the one before, which overwrites them
    memcpy(last_hashes, tokens + n - 8, sizeof(last_hashes))
    start = n
    while inserts and start:  # backwards, so that each slot ends with its first key
        start = max(start - 8, 0)
        for i in range(7, -1, -1):
            slots[tokens[start + i]] = table.base + <uint32_t>(start + i)
    for start in range(0, n - 8, 8):
        number_eight(inserts, &table, reference, keys, start, tokens + start, tokens)
    number_eight(inserts, &table, reference, keys, n - 8, last_hashes, tokens)


cdef inline int number_all_body "number_all_body"(
    bint avx2, bint inserts, const Numbering* table, bint are_words, const void* reference,
    const void* keys, Py_ssize_t n, token_t* tokens,
) noexcept nogil:
    if inserts and are_words:
        number_keys(avx2, True, table[0], <Word*>keys, <Word*>keys, n, tokens)
    elif inserts:
        number_keys(avx2, True, table[0], <uint64_t*>keys, <uint64_t*>keys, n, tokens)
    elif are_words:
        number_keys(avx2, False, table[0], <Word*>reference, <Word*>keys, n, tokens)
    else:
        number_keys(avx2, False, table[0], <uint64_t*>reference, <uint64_t*>keys, n, tokens)
    return 0


cdef inline int number_reference(
    Numbering* table, const key_t* keys, Py_ssize_t n, token_t* tokens
) except -1 nogil:
    numbering_start(table, n)
    return number_all(True, table, key_t is Word, keys, keys, n, tokens)


cdef inline void number_prediction(
    const Numbering* table, const key_t* reference, const key_t* keys, Py_ssize_t n, token_t* tokens
) noexcept nogil:
    """Look up the keys. `reference` must be the keys of the last call of `number_reference`."""
    if table.length == 0:
        memset(tokens, 0, n * sizeof(token_t))
    else:
        number_all(False, table, key_t is Word, reference, keys, n, tokens)

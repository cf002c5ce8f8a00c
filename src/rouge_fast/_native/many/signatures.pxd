# Rules out listed texts by their signatures, without reading the texts.
#
# A key is a text's signature, with its size in the top byte. Each bit in which signatures differ
# stands for an element that only one text has. So with h hits, at most m + n - 2h bits differ.

from libc.stdint cimport int64_t, uint64_t

from rouge_fast._native.machine cimport popcount
from rouge_fast._native.many.sketch cimport SIGNATURE_BITS, Sketch


cdef enum:
    FRACTION_BITS = 30
    MAX_KEY_SIZE = 255  # a key stores this in place of any larger size, and is never ruled out


cdef struct HitBound:
    # A match of size n needs more than `base + n * per_element` hits, in fixed-point numbers.
    int64_t base
    int64_t per_element


cdef extern from "many/vectors.h" nogil:
    uint64_t four_are_near_avx2(
        const uint64_t* keys, uint64_t signature, int64_t size, int64_t base, int64_t per_element
    )
    uint64_t near_keys(const uint64_t* keys, size_t count, const void* query, const void* bound)


cdef inline uint64_t key_of(const Sketch* sketch) noexcept nogil:
    return sketch.signature | <uint64_t>min(sketch.size, MAX_KEY_SIZE) << SIGNATURE_BITS


cdef inline int64_t hits_needed(HitBound bound, int64_t size) noexcept nogil:
    return ((bound.base + bound.per_element * size) >> FRACTION_BITS) + 1


cdef inline int64_t most_different(
    const Sketch* query, int64_t size, HitBound bound
) noexcept nogil:
    return query.size + size - 2 * hits_needed(bound, size)


cdef inline bint is_near(uint64_t key, const Sketch* query, HitBound bound) noexcept nogil:
    cdef int64_t size = key >> SIGNATURE_BITS
    cdef int n_different = popcount((key ^ query.signature) << (64 - SIGNATURE_BITS))
    return n_different <= most_different(query, size, bound) or size == MAX_KEY_SIZE


cdef inline uint64_t near_keys_body "near_keys_body"(
    bint avx2, const uint64_t* keys, size_t count, const void* sketch, const void* hit_bound
) noexcept nogil:
    """Return a bit for each of 1 to 64 keys that may match. It reads a multiple of four keys."""
    cdef const Sketch* query = <const Sketch*>sketch
    cdef HitBound bound = (<const HitBound*>hit_bound)[0]
    cdef uint64_t near = 0
    cdef size_t i = 0
    while i < count:
        if avx2:
            near |= four_are_near_avx2(
                keys + i, query.signature, query.size, bound.base, bound.per_element
            ) << i
        else:
            near |= <uint64_t>is_near(keys[i], query, bound) << i
        i += 4 if avx2 else 1
    return near & ~<uint64_t>0 >> (64 - count)

# The contents of bits.h and simd.h.

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t


cdef extern from "bits.h" nogil:
    uint64_t hash_seeds[2]

    int lowest_bit(uint64_t x)
    int highest_bit(uint64_t x)
    int popcount(uint64_t x)
    uint64_t folded_product(uint64_t a, uint64_t b)
    uint8_t add_with_carry(uint8_t carry, uint64_t a, uint64_t b, unsigned long long* total)
    uint64_t opaque(uint64_t x)
    bint rarely(bint condition)
    void prefetch(const void* address)


cdef extern from "simd.h" nogil:
    const char* SIMD_NAME
    const uint8_t PREFIX_MASKS[32]
    uint32_t bit_positions[256][4]
    uint8_t bit_counts[256]
    void fill_bit_tables()

    ctypedef struct vector_t:
        pass

    vector_t vector_load(const void* address)
    void vector_store(void* address, vector_t v)
    vector_t vector_and(vector_t a, vector_t b)
    vector_t vector_or(vector_t a, vector_t b)
    vector_t vector_without(vector_t a, vector_t b)
    vector_t bytes_all(uint8_t x)
    vector_t bytes_equal(vector_t v, uint8_t x)
    vector_t bytes_between(vector_t v, uint8_t low, uint8_t high)
    uint32_t bytes_top_bits(vector_t v)
    vector_t bytes_from_ucs2(const uint16_t* characters)  # larger characters become 255
    vector_t bytes_from_ucs4(const uint32_t* characters)
    vector_t quads_all(uint32_t x)
    vector_t quads_add(vector_t a, vector_t b)
    vector_t lanes_add(vector_t a, vector_t b)
    vector_t lanes_subtract(vector_t a, vector_t b)
    vector_t lanes_reverse(vector_t v)

# Declares the contents of bits.h, simd.h and dispatch.h.

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t


cdef extern from "bits.h" nogil:
    uint64_t hash_seeds[2]
    const size_t HUGE_PAGE

    Py_ssize_t lowest_bit(uint64_t x)
    int highest_bit(uint64_t x)
    int leading_zeros(uint64_t x)
    int popcount(uint64_t x)
    uint64_t folded_product(uint64_t a, uint64_t b)
    uint64_t add_with_carry(uint64_t a, uint64_t b, uint8_t* carry)
    uint64_t opaque(uint64_t x)
    bint rarely(bint condition)
    void prefetch(const void* address)
    void ask_for_huge_page(void* address)


cdef extern from "simd.h" nogil:
    const char* SIMD_NAME
    const uint8_t PREFIX_MASKS[32]

    ctypedef struct vector_t:
        pass

    vector_t vector_load(const void* address)
    void vector_store(void* address, vector_t v)
    vector_t vector_and(vector_t a, vector_t b)
    vector_t vector_or(vector_t a, vector_t b)
    vector_t vector_without(vector_t a, vector_t b)
    uint32_t vector_difference(vector_t a, vector_t b)  # zero if they are equal
    vector_t bytes_all(uint8_t x)
    vector_t bytes_equal(vector_t v, uint8_t x)
    vector_t bytes_between(vector_t v, uint8_t low, uint8_t high)
    uint32_t bytes_top_bits(vector_t v)
    vector_t bytes_from_ucs2(const uint16_t* characters)  # larger characters become 255
    vector_t bytes_from_ucs4(const uint32_t* characters)
    vector_t lanes_add(vector_t a, vector_t b)
    vector_t lanes_subtract(vector_t a, vector_t b)
    vector_t lanes_reverse(vector_t v)


cdef extern from "dispatch.h" nogil:
    bint has_avx2()

    # Only for the AVX2 copy of a loop.
    vector_t lanes_reverse_avx2(vector_t v)
    uint32_t mask_ascii_avx2(const uint8_t* data, uint8_t* masked, bint keep_high)
    uint32_t find_line_feeds_avx2(const uint8_t* data)
    bint cut_block_avx2(const uint8_t* masked, uint64_t starts, void* words)

# Computes the length of the longest common subsequence, 64 cells at a time (Hyyrö, 2004).
#
# A row of the usual table is stored as one bit for each reference token. The bit is zero where the
# row's value grows. The reference is cut into stripes of 256 tokens. Only one carry for each
# prediction token passes from a stripe to the next, so memory is linear for any vocabulary.

from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memset

from rouge_fast._native.machine cimport add_with_carry, popcount
from rouge_fast._native.memory cimport buffer_reserve
from rouge_fast._native.interrupts cimport count_work
from rouge_fast._native.pairs.numbering cimport token_t
from rouge_fast._native.pairs.pair cimport STRIPE_WORDS, Pair, pair_stripe_masks


cdef enum:
    STRIPE_TOKENS = 64 * STRIPE_WORDS


cdef struct Row:
    # Compilers would keep an array in memory, but they keep these in registers.
    uint64_t a, b, c, d


cdef extern from "dispatch.h" nogil:
    """
    DISPATCH(int, stripe_steps,
             (const uint64_t *masks, const uint32_t *prediction, Py_ssize_t n, uint8_t *carries),
             (masks, prediction, n, carries))
    """
    int stripe_steps(
        const uint64_t* masks, const token_t* prediction, Py_ssize_t n, uint8_t* carries
    )


cdef inline void set_masks(uint64_t* masks, const token_t* stripe, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t word, i
    cdef uint64_t bit
    for word in range((n + 63) >> 6):
        bit = 1
        for i in range(64 * word, min(64 * word + 64, n)):
            masks[<size_t>stripe[i] * STRIPE_WORDS + word] |= bit
            bit += bit


cdef inline void clear_masks(uint64_t* masks, const token_t* stripe, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        memset(masks + <size_t>stripe[i] * STRIPE_WORDS, 0, STRIPE_WORDS * sizeof(uint64_t))


cdef inline Row first_row() noexcept nogil:
    return Row(~<uint64_t>0, ~<uint64_t>0, ~<uint64_t>0, ~<uint64_t>0)


cdef inline Row row_without(Row row, const uint64_t* mask) noexcept nogil:
    return Row(row.a & ~mask[0], row.b & ~mask[1], row.c & ~mask[2], row.d & ~mask[3])


cdef inline Row next_row(Row row, const uint64_t* mask, uint8_t* carry_through) noexcept nogil:
    """Return the row after one more prediction token. Its carry passes from stripe to stripe."""
    cdef Row matches = Row(row.a & mask[0], row.b & mask[1], row.c & mask[2], row.d & mask[3])
    cdef Row total
    cdef uint8_t carry = carry_through[0]
    total.a = add_with_carry(row.a, matches.a, &carry)
    total.b = add_with_carry(row.b, matches.b, &carry)
    total.c = add_with_carry(row.c, matches.c, &carry)
    total.d = add_with_carry(row.d, matches.d, &carry)
    carry_through[0] = carry
    return Row(
        total.a | (row.a - matches.a), total.b | (row.b - matches.b),
        total.c | (row.c - matches.c), total.d | (row.d - matches.d),
    )


cdef inline int stripe_steps_body "stripe_steps_body"(
    bint _avx2, const uint64_t* masks, const token_t* prediction, Py_ssize_t n, uint8_t* carries
) noexcept nogil:
    """Run the prediction over one stripe, and return how often its last row steps up."""
    cdef Row row = first_row()
    cdef Py_ssize_t i
    for i in range(n):
        row = next_row(row, masks + <size_t>prediction[i] * STRIPE_WORDS, carries + i)
    return popcount(~row.a) + popcount(~row.b) + popcount(~row.c) + popcount(~row.d)


cdef inline Py_ssize_t lcs_length(
    Pair* pair, const token_t* prediction, Py_ssize_t n_prediction,
    const token_t* reference, Py_ssize_t n_reference,
) except -1 nogil:
    """Return the length of the LCS. The tokens are the pair's, or any selection of them."""
    cdef uint64_t* masks = pair_stripe_masks(pair)
    cdef uint8_t* carries = <uint8_t*>buffer_reserve(&pair.carries, n_prediction)
    cdef Py_ssize_t width, start = 0, length = 0
    memset(carries, 0, n_prediction)
    while start < n_reference:
        width = min(n_reference - start, <Py_ssize_t>STRIPE_TOKENS)
        set_masks(masks, reference + start, width)
        length += stripe_steps(masks, prediction, n_prediction, carries)
        clear_masks(masks, reference + start, width)
        count_work(&pair.interrupts, 3 * n_prediction + width)
        start += width
    return length

# Length of the longest common subsequence, 64 reference tokens per word (Hyyrö, 2004).
#
# A row of the usual table is a bit for each reference token, zero where the row steps up. The
# reference is taken in stripes of 256 tokens, and only a carry for each prediction token passes
# from one to the next, so memory is linear whatever the vocabulary.

from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memset

from rouge_fast._native.machine cimport add_with_carry, popcount
from rouge_fast._native.memory cimport buffer_reserve
from rouge_fast._native.meter cimport meter_add
from rouge_fast._native.numbering cimport token_t
from rouge_fast._native.pair cimport STRIPE_WORDS, Pair, pair_stripe_masks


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


cdef inline int stripe_steps_body "stripe_steps_body"(
    bint _avx2, const uint64_t* masks, const token_t* prediction, Py_ssize_t n, uint8_t* carries
) noexcept nogil:
    """Run the prediction over one stripe, and return how often its last row steps up."""
    cdef uint64_t row0 = ~<uint64_t>0, row1 = row0, row2 = row0, row3 = row0
    cdef uint64_t matches0, matches1, matches2, matches3
    cdef uint64_t sum0, sum1, sum2, sum3
    cdef const uint64_t* mask
    cdef uint8_t carry
    cdef Py_ssize_t i
    for i in range(n):
        mask = masks + <size_t>prediction[i] * STRIPE_WORDS
        matches0 = row0 & mask[0]
        matches1 = row1 & mask[1]
        matches2 = row2 & mask[2]
        matches3 = row3 & mask[3]
        carry = carries[i]
        sum0 = add_with_carry(row0, matches0, &carry)
        sum1 = add_with_carry(row1, matches1, &carry)
        sum2 = add_with_carry(row2, matches2, &carry)
        sum3 = add_with_carry(row3, matches3, &carry)
        carries[i] = carry
        row0 = sum0 | (row0 - matches0)
        row1 = sum1 | (row1 - matches1)
        row2 = sum2 | (row2 - matches2)
        row3 = sum3 | (row3 - matches3)
    return popcount(~row0) + popcount(~row1) + popcount(~row2) + popcount(~row3)


cdef inline Py_ssize_t lcs_length(
    Pair* pair, const token_t* prediction, Py_ssize_t n_prediction,
    const token_t* reference, Py_ssize_t n_reference,
) except -1 nogil:
    """The tokens are the pair's, or any selection of them."""
    cdef uint64_t* masks = pair_stripe_masks(pair)
    cdef uint8_t* carries = <uint8_t*>buffer_reserve(&pair.carries, n_prediction)
    cdef Py_ssize_t width, start = 0, length = 0
    memset(carries, 0, n_prediction)
    while start < n_reference:
        width = min(n_reference - start, 64 * STRIPE_WORDS)
        set_masks(masks, reference + start, width)
        length += stripe_steps(masks, prediction, n_prediction, carries)
        clear_masks(masks, reference + start, width)
        meter_add(&pair.meter, 3 * n_prediction + width)
        start += width
    return length

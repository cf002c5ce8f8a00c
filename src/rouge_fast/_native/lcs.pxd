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


cdef inline void set_masks(uint64_t* masks, const token_t* stripe, Py_ssize_t n) noexcept nogil:
    cdef size_t i
    for i in range(<size_t>n):
        masks[<size_t>stripe[i] * STRIPE_WORDS + i // 64] |= <uint64_t>1 << (i % 64)


cdef inline void clear_masks(uint64_t* masks, const token_t* stripe, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        memset(masks + <size_t>stripe[i] * STRIPE_WORDS, 0, STRIPE_WORDS * sizeof(uint64_t))


cdef inline int stripe_steps(
    const uint64_t* masks, const token_t* prediction, Py_ssize_t n, uint8_t* carries
) noexcept nogil:
    """Run the prediction over one stripe, and return how often its last row steps up."""
    cdef uint64_t row0 = ~<uint64_t>0, row1 = row0, row2 = row0, row3 = row0
    cdef uint64_t matches0, matches1, matches2, matches3
    cdef unsigned long long sum0, sum1, sum2, sum3
    cdef const uint64_t* mask
    cdef uint8_t carry
    cdef Py_ssize_t i
    for i in range(n):
        mask = masks + <size_t>prediction[i] * STRIPE_WORDS
        matches0 = row0 & mask[0]
        matches1 = row1 & mask[1]
        matches2 = row2 & mask[2]
        matches3 = row3 & mask[3]
        carry = add_with_carry(carries[i], row0, matches0, &sum0)
        carry = add_with_carry(carry, row1, matches1, &sum1)
        carry = add_with_carry(carry, row2, matches2, &sum2)
        carries[i] = add_with_carry(carry, row3, matches3, &sum3)
        row0 = sum0 | (row0 - matches0)
        row1 = sum1 | (row1 - matches1)
        row2 = sum2 | (row2 - matches2)
        row3 = sum3 | (row3 - matches3)
    return popcount(~row0) + popcount(~row1) + popcount(~row2) + popcount(~row3)


cdef inline Py_ssize_t lcs_length(
    Pair* pair, const token_t* prediction, Py_ssize_t n_prediction,
    const token_t* reference, Py_ssize_t n_reference,
) except -1 nogil:
    """The tokens are the pair's, or any stretch of them."""
    cdef uint64_t* masks = pair_stripe_masks(pair)
    cdef token_t* shared = <token_t*>buffer_reserve(&pair.spare, n_prediction * sizeof(token_t))
    cdef token_t absent = <token_t>pair.reference.length
    cdef Py_ssize_t i, width, n_shared = 0, start = 0, length = 0
    for i in range(n_prediction):
        shared[n_shared] = prediction[i]
        n_shared += prediction[i] != absent
    cdef uint8_t* carries = <uint8_t*>memset(buffer_reserve(&pair.carries, n_shared), 0, n_shared)
    while start < n_reference:
        width = min(n_reference - start, 64 * STRIPE_WORDS)
        set_masks(masks, reference + start, width)
        length += stripe_steps(masks, shared, n_shared, carries)
        clear_masks(masks, reference + start, width)
        meter_add(&pair.meter, 3 * n_shared + width)
        start += width
    return length

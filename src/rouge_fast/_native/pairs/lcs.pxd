# Computes the length of the longest common subsequence, 64 cells at a time (Hyyrö, 2004).
#
# A row of the usual table is stored as one bit for each reference token. The bit is set where the
# row's value grows. The reference is cut into stripes of 256 tokens. Only one borrow for each
# prediction token passes from a stripe to the next, so memory is linear for any vocabulary.

from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memset

from ..interrupts cimport count_work
from ..machine cimport FourWords, popcount, subtract_four
from ..memory cimport buffer_reserve
from .numbering cimport token_t
from .pair cimport STRIPE_WORDS, Pair, pair_stripe_masks


cdef enum:
    STRIPE_TOKENS = 64 * STRIPE_WORDS


cdef extern from "dispatch.h" nogil:
    """
    DISPATCH_UNROLLED(int, stripe_steps,
                      (uint64_t *masks, const uint32_t *stripe, Py_ssize_t width,
                       const uint32_t *prediction, Py_ssize_t n, uint8_t *borrows),
                      (masks, stripe, width, prediction, n, borrows))
    """
    int stripe_steps(
        uint64_t* masks, const token_t* stripe, Py_ssize_t width, const token_t* prediction,
        Py_ssize_t n, uint8_t* borrows,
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


cdef inline FourWords next_row(
    FourWords row, const uint64_t* mask, uint8_t* borrow, int n_words
) noexcept nogil:
    """Return the row after one more prediction token. Its borrow passes from stripe to stripe.

    `n_words` is a constant. Only the last stripe may have fewer than four.
    """
    cdef FourWords matches = FourWords(
        mask[0] & ~row.a, mask[1] & ~row.b if n_words > 1 else 0,
        mask[2] & ~row.c if n_words > 2 else 0, mask[3] & ~row.d if n_words > 3 else 0,
    )
    cdef FourWords both = FourWords(
        row.a + matches.a, row.b + matches.b, row.c + matches.c, row.d + matches.d
    )
    row = subtract_four(row, matches, borrow)
    return FourWords(row.a & both.a, row.b & both.b, row.c & both.c, row.d & both.d)


cdef inline int count_steps(
    const uint64_t* masks, const token_t* prediction, Py_ssize_t n, uint8_t* borrows, int n_words
) noexcept nogil:
    cdef FourWords row = FourWords(0, 0, 0, 0)
    cdef Py_ssize_t i
    for i in range(n):
        row = next_row(row, masks + <size_t>prediction[i] * STRIPE_WORDS, borrows + i, n_words)
    return popcount(row.a) + popcount(row.b) + popcount(row.c) + popcount(row.d)


cdef inline int stripe_steps_body "stripe_steps_body"(
    bint _avx2, uint64_t* masks, const token_t* stripe, Py_ssize_t width,
    const token_t* prediction, Py_ssize_t n, uint8_t* borrows,
) noexcept nogil:
    """Run the prediction over one stripe, and return how often its last row steps up."""
    cdef int steps
    set_masks(masks, stripe, width)
    if width > 192:
        steps = count_steps(masks, prediction, n, borrows, 4)
    elif width > 128:
        steps = count_steps(masks, prediction, n, borrows, 3)
    elif width > 64:
        steps = count_steps(masks, prediction, n, borrows, 2)
    else:
        steps = count_steps(masks, prediction, n, borrows, 1)
    clear_masks(masks, stripe, width)
    return steps


cdef inline Py_ssize_t lcs_length(
    Pair* pair, const token_t* prediction, Py_ssize_t n_prediction,
    const token_t* reference, Py_ssize_t n_reference,
) except -1 nogil:
    """Return the length of the LCS. The tokens are the pair's, or any selection of them."""
    cdef uint64_t* masks = pair_stripe_masks(pair)
    cdef uint8_t* borrows = <uint8_t*>buffer_reserve(&pair.carries, n_prediction)
    cdef Py_ssize_t width, start = 0, length = 0
    memset(borrows, 0, n_prediction)
    while start < n_reference:
        width = min(n_reference - start, <Py_ssize_t>STRIPE_TOKENS)
        length += stripe_steps(masks, reference + start, width, prediction, n_prediction, borrows)
        count_work(&pair.interrupts, 3 * n_prediction + width)
        start += width
    return length

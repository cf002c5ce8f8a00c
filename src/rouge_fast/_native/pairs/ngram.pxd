# Counts shared n-grams, for any n and any length.
#
# Two numbers make a key, and numbering the keys gives numbers for n-grams of up to twice the
# length. So n takes log(n) rounds, and no n-gram is ever compared token by token.

from libc.stdint cimport uint64_t

from ..interrupts cimport count_work
from ..memory cimport buffer_reserve
from .numbering cimport number_prediction, number_reference, token_t
from .pair cimport Pair, Side, tally_tokens, use_tallies


cdef inline void join_tokens(Side side, Py_ssize_t distance, uint64_t* keys) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(side.length - distance):
        keys[i] = <uint64_t>side.tokens[i] << 32 | side.tokens[i + distance]


cdef inline int number_ngrams(
    Pair* pair, Py_ssize_t n, Side* prediction, Side* reference
) except -1 nogil:
    """Number the pair's n-grams in the same way as its words. Each side needs n tokens."""
    prediction[0] = pair.prediction
    reference[0] = pair.reference
    if n == 1:
        return 0
    cdef Py_ssize_t total = prediction.length + reference.length
    cdef uint64_t* reference_keys = <uint64_t*>buffer_reserve(&pair.rows, total * sizeof(uint64_t))
    cdef uint64_t* prediction_keys = reference_keys + reference.length
    cdef token_t* reference_tokens = <token_t*>buffer_reserve(&pair.spare, total * sizeof(token_t))
    cdef token_t* prediction_tokens = reference_tokens + reference.length
    cdef Py_ssize_t step, reached = 1
    while reached < n:
        step = min(reached, n - reached)
        join_tokens(reference[0], step, reference_keys)
        join_tokens(prediction[0], step, prediction_keys)
        reference[0] = Side(reference_tokens, reference.length - step, NULL, 0)
        prediction[0] = Side(prediction_tokens, prediction.length - step, NULL, 0)
        number_reference(&pair.ngrams, reference_keys, reference.length, reference_tokens)
        count_work(&pair.interrupts, 5 * total)
        number_prediction(
            &pair.ngrams, reference_keys, prediction_keys, prediction.length, prediction_tokens
        )
        reached += step
        count_work(&pair.interrupts, 5 * total)
    return 0


cdef inline Py_ssize_t clipped_hits(
    Pair* pair, const token_t* prediction, Py_ssize_t m, const token_t* reference, Py_ssize_t n
) except -1 nogil:
    """Count the shared tokens, each at most as often as on either side."""
    return use_tallies(tally_tokens(pair, prediction, m, n), reference, n)


cdef inline Py_ssize_t ngram_hits(Pair* pair, Py_ssize_t n) except -1 nogil:
    if n > pair.prediction.length or n > pair.reference.length:
        return 0
    cdef Side prediction, reference
    number_ngrams(pair, n, &prediction, &reference)
    return clipped_hits(
        pair, prediction.tokens, prediction.length, reference.tokens, reference.length
    )

# Counts ROUGE-1, ROUGE-2 and ROUGE-L when the reference is too long for short.pxd.
#
# One pass over each side drops the words that the other lacks, which is about half of natural
# text. Those words cannot be in a shared bigram or subsequence, so the later steps skip them.

from libc.stdint cimport int32_t, uint32_t, uint64_t
from libc.string cimport memcpy

from ..interrupts cimport count_work
from ..machine cimport differ_from_avx2, opaque, select_eight_avx2
from ..memory cimport buffer_reserve
from .lcs cimport lcs_length
from .ngram cimport clipped_hits
from .numbering cimport number_prediction, number_reference, token_t
from .pair cimport Kept, Pair, fill_tallies, use_tallies


cdef extern from "dispatch.h" nogil:
    """
    struct Pair;
    DISPATCH_UNROLLED(Py_ssize_t, keep_both_sides, (struct Pair *pair, int32_t *tallies),
                      (pair, tallies))
    """
    Py_ssize_t keep_both_sides(Pair* pair, int32_t* tallies)


cdef inline void keep_tokens(
    bint avx2, const token_t* tokens, Py_ssize_t n, const uint32_t* flags, uint32_t dropped,
    Kept* kept,
) noexcept nogil:
    """Keep the tokens whose flag is not `dropped`, and the bigrams of two such, in any order.

    Every token is written, but the count advances only past those kept. That needs no branch.
    """
    cdef token_t* token = kept.tokens
    cdef uint64_t* bigram = kept.bigrams
    cdef uint32_t keep, both
    cdef Py_ssize_t i = 0
    while avx2 and i + 8 < n:
        keep = differ_from_avx2(flags + i, dropped)
        both = keep & differ_from_avx2(flags + i + 1, dropped)
        token += select_eight_avx2(tokens + i, keep, token)
        bigram += select_eight_avx2(tokens + i, 3 * (both & 0x55), bigram) >> 1
        bigram += select_eight_avx2(tokens + i + 1, 3 * (both >> 1 & 0x55), bigram) >> 1
        i += 8
    cdef size_t keeps_this, keeps_next = i < n and flags[i] != dropped
    for i in range(i, n - 1):
        keeps_this, keeps_next = keeps_next, flags[i + 1] != dropped
        token[0] = tokens[i]
        token += keeps_this
        memcpy(bigram, tokens + i, sizeof(uint64_t))
        bigram += keeps_this & keeps_next
    if n:
        token[0] = tokens[n - 1]
        token += keeps_next
    kept.n_tokens = token - kept.tokens
    kept.n_bigrams = bigram - kept.bigrams


cdef inline Py_ssize_t keep_both_sides_body "keep_both_sides_body"(
    bint avx2, Pair* pair, int32_t* tallies
) noexcept nogil:
    """`tallies` has room for two numbers for each reference token, and one more."""
    cdef const token_t* prediction = pair.prediction.tokens
    cdef const token_t* reference = pair.reference.tokens
    cdef Py_ssize_t i, n = pair.reference.length
    cdef uint32_t* flags = <uint32_t*>tallies + n + 1
    keep_tokens(
        avx2, prediction, pair.prediction.length, prediction, <token_t>n, &pair.kept_prediction
    )
    fill_tallies(tallies, pair.kept_prediction.tokens, pair.kept_prediction.n_tokens, n)
    for i in range(n):  # without `opaque`, GCC makes a slower vector loop
        flags[i] = <uint32_t>opaque(<uint32_t>tallies[reference[i]])
    keep_tokens(avx2, reference, n, flags, 0, &pair.kept_reference)
    return use_tallies(tallies, pair.kept_reference.tokens, pair.kept_reference.n_tokens)


cdef inline Py_ssize_t keep_shared(Pair* pair) except -1 nogil:
    """Fill in the pair's kept sides, and return the number of shared unigrams."""
    cdef Py_ssize_t m = pair.prediction.length, n = pair.reference.length
    cdef token_t* tokens = <token_t*>buffer_reserve(&pair.kept_tokens, (m + n) * sizeof(token_t))
    cdef uint64_t* keys = <uint64_t*>buffer_reserve(&pair.kept_bigrams, (m + n) * sizeof(uint64_t))
    pair.kept_prediction = Kept(tokens, keys, 0, 0)
    pair.kept_reference = Kept(tokens + m, keys + m, 0, 0)
    return keep_both_sides(pair, <int32_t*>buffer_reserve(&pair.tallies, 4 * (2 * n + 1)))


cdef inline Py_ssize_t kept_bigram_hits(Pair* pair) except -1 nogil:
    cdef const uint64_t* prediction = pair.kept_prediction.bigrams
    cdef const uint64_t* reference = pair.kept_reference.bigrams
    cdef Py_ssize_t m = pair.kept_prediction.n_bigrams, n = pair.kept_reference.n_bigrams
    cdef token_t* tokens = <token_t*>buffer_reserve(&pair.spare, (m + n) * sizeof(token_t))
    count_work(&pair.interrupts, 3 * (m + n))
    number_reference(&pair.ngrams, reference, n, tokens + m)
    count_work(&pair.interrupts, 5 * n)
    number_prediction(&pair.ngrams, reference, prediction, m, tokens)
    count_work(&pair.interrupts, 5 * m)
    return clipped_hits(pair, tokens, m, tokens + m, n)


cdef inline Py_ssize_t kept_lcs_length(Pair* pair) except -1 nogil:
    cdef Kept shorter = pair.kept_prediction, longer = pair.kept_reference
    if shorter.n_tokens > longer.n_tokens:  # fewer and wider rows are faster
        shorter, longer = longer, shorter
    return lcs_length(pair, shorter.tokens, shorter.n_tokens, longer.tokens, longer.n_tokens)

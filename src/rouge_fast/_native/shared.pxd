# ROUGE-1, ROUGE-2 and ROUGE-L of a reference too long for short.pxd.
#
# One pass over each side drops the words that the other lacks, which is about half of natural
# text. They can be in no shared bigram or subsequence, so both of those get less to do.

from libc.stdint cimport int32_t, uint64_t

from rouge_fast._native.memory cimport buffer_reserve
from rouge_fast._native.ngram cimport clipped_hits
from rouge_fast._native.numbering cimport number_prediction, number_reference, token_t
from rouge_fast._native.pair cimport Kept, Pair, tally_tokens


cdef extern from "dispatch.h" nogil:
    """
    struct Kept;
    DISPATCH(Py_ssize_t, keep_prediction,
             (const uint32_t *tokens, Py_ssize_t n, uint32_t absent, int32_t *left, struct Kept *kept),
             (tokens, n, absent, left, kept))
    DISPATCH(Py_ssize_t, keep_reference,
             (const uint32_t *tokens, Py_ssize_t n, int32_t *left, struct Kept *kept),
             (tokens, n, left, kept))
    """
    Py_ssize_t keep_prediction(
        const token_t* tokens, Py_ssize_t n, token_t absent, int32_t* left, Kept* kept
    )
    Py_ssize_t keep_reference(const token_t* tokens, Py_ssize_t n, int32_t* left, Kept* kept)


cdef inline void keep_if(
    size_t keep, size_t kept_last, token_t token, token_t last, Kept* kept
) noexcept nogil:
    """Always write, and only sometimes move on: that needs no branch."""
    kept.tokens[kept.n_tokens] = token
    kept.n_tokens += keep
    kept.bigrams[kept.n_bigrams] = <uint64_t>last << 32 | token
    kept.n_bigrams += keep & kept_last


cdef inline Py_ssize_t keep_prediction_body "keep_prediction_body"(
    bint _avx2, const token_t* tokens, Py_ssize_t n, token_t absent, int32_t* left, Kept* result
) noexcept nogil:
    """Also set `left` to twice the count of each token that occurs, plus one."""
    cdef Kept kept = result[0]
    cdef size_t keep, kept_last = 0
    cdef token_t token, last = 0
    cdef Py_ssize_t i
    for i in range(n):
        token = tokens[i]
        left[token] = (left[token] + 2) | 1
        keep = token != absent
        keep_if(keep, kept_last, token, last, &kept)
        kept_last = keep
        last = token
    result[0] = kept
    return 0


cdef inline Py_ssize_t keep_reference_body "keep_reference_body"(
    bint _avx2, const token_t* tokens, Py_ssize_t n, int32_t* left, Kept* result
) noexcept nogil:
    """Also use `left` up, and return the shared unigrams."""
    cdef Kept kept = result[0]
    cdef size_t keep, kept_last = 0
    cdef token_t token, last = 0
    cdef Py_ssize_t i, misses = 0
    cdef int32_t count
    for i in range(n):
        token = tokens[i]
        count = left[token] - 2
        left[token] = count
        misses += count < 0
        keep = count & 1
        keep_if(keep, kept_last, token, last, &kept)
        kept_last = keep
        last = token
    result[0] = kept
    return n - misses


cdef inline Py_ssize_t keep_shared(Pair* pair) except -1 nogil:
    """Fill in the pair's kept sides, and return the number of shared unigrams."""
    cdef Py_ssize_t m = pair.prediction.length, n = pair.reference.length
    cdef token_t* tokens = <token_t*>buffer_reserve(&pair.kept_tokens, (m + n) * sizeof(token_t))
    cdef uint64_t* keys = <uint64_t*>buffer_reserve(&pair.kept_bigrams, (m + n) * sizeof(uint64_t))
    cdef int32_t* left = tally_tokens(pair, NULL, 0, n)
    pair.kept_prediction = Kept(tokens, keys, 0, 0)
    pair.kept_reference = Kept(tokens + m, keys + m, 0, 0)
    keep_prediction(pair.prediction.tokens, m, <token_t>n, left, &pair.kept_prediction)
    return keep_reference(pair.reference.tokens, n, left, &pair.kept_reference)


cdef inline Py_ssize_t kept_bigram_hits(Pair* pair) except -1 nogil:
    cdef const uint64_t* prediction = pair.kept_prediction.bigrams
    cdef const uint64_t* reference = pair.kept_reference.bigrams
    cdef Py_ssize_t m = pair.kept_prediction.n_bigrams, n = pair.kept_reference.n_bigrams
    cdef token_t* tokens = <token_t*>buffer_reserve(&pair.spare, (m + n) * sizeof(token_t))
    number_reference(&pair.ngrams, reference, n, tokens + m)
    number_prediction(&pair.ngrams, reference, prediction, m, tokens)
    return clipped_hits(pair, tokens, m, tokens + m, n)

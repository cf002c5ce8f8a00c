# Counts ROUGE-1, ROUGE-2 and ROUGE-L when the reference is too long for short.pxd.
#
# One pass over each side drops the words that the other lacks, which is about half of natural
# text. Those words cannot be in a shared bigram or subsequence, so the later steps skip them.

from libc.stdint cimport int32_t, uint64_t

from rouge_fast._native.memory cimport buffer_reserve
from rouge_fast._native.interrupts cimport count_work
from rouge_fast._native.pairs.ngram cimport clipped_hits
from rouge_fast._native.pairs.numbering cimport number_prediction, number_reference, token_t
from rouge_fast._native.pairs.pair cimport Kept, Pair, tally_tokens, use_tallies


cdef extern from "dispatch.h" nogil:
    """
    struct Kept;
    DISPATCH(int, keep_tokens,
             (const uint32_t *tokens, Py_ssize_t n, uint32_t absent, const int32_t *tallies,
              struct Kept *kept),
             (tokens, n, absent, tallies, kept))
    """
    int keep_tokens(
        const token_t* tokens, Py_ssize_t n, token_t absent, const int32_t* tallies, Kept* kept
    )


cdef inline Kept keep_each(
    const token_t* tokens, Py_ssize_t n, token_t absent, const int32_t* tallies, Kept kept
) noexcept nogil:
    """Write every token, but advance only past those that are kept. That needs no branch."""
    cdef size_t keep, kept_last = 0
    cdef uint64_t token, bigram = 0
    cdef Py_ssize_t i
    for i in range(n):
        token = tokens[i]
        bigram = bigram << 32 | token
        keep = token != absent if tallies == NULL else tallies[token] != 0
        kept.tokens[kept.n_tokens] = <token_t>token
        kept.n_tokens += keep
        kept.bigrams[kept.n_bigrams] = bigram
        kept.n_bigrams += keep & kept_last
        kept_last = keep
    return kept


cdef inline int keep_tokens_body "keep_tokens_body"(
    bint _avx2, const token_t* tokens, Py_ssize_t n, token_t absent, const int32_t* tallies,
    Kept* kept,
) noexcept nogil:
    """Keep the tokens that have a tally or, without tallies, those that are not `absent`."""
    if tallies == NULL:
        kept[0] = keep_each(tokens, n, absent, NULL, kept[0])
    else:
        kept[0] = keep_each(tokens, n, absent, tallies, kept[0])
    return 0


cdef inline Py_ssize_t keep_shared(Pair* pair) except -1 nogil:
    """Fill in the pair's kept sides, and return the number of shared unigrams."""
    cdef Py_ssize_t m = pair.prediction.length, n = pair.reference.length
    cdef token_t* tokens = <token_t*>buffer_reserve(&pair.kept_tokens, (m + n) * sizeof(token_t))
    cdef uint64_t* keys = <uint64_t*>buffer_reserve(&pair.kept_bigrams, (m + n) * sizeof(uint64_t))
    pair.kept_prediction = Kept(tokens, keys, 0, 0)
    pair.kept_reference = Kept(tokens + m, keys + m, 0, 0)
    keep_tokens(pair.prediction.tokens, m, <token_t>n, NULL, &pair.kept_prediction)
    cdef int32_t* left = tally_tokens(pair, tokens, pair.kept_prediction.n_tokens, n)
    keep_tokens(pair.reference.tokens, n, <token_t>n, left, &pair.kept_reference)
    return use_tallies(left, tokens + m, pair.kept_reference.n_tokens)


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

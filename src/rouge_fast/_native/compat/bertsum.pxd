# BertSum's greedy oracle. The first text of the corpus is the abstract, and the rest are sentences.
#
# Its n-grams are sets, and a summary's set is the union of its sentences' sets.

from libc.stdint cimport uint8_t

from ..interrupts cimport count_work
from ..many.corpus cimport WHOLE_VIEW, EncodedCorpus, Extent, corpus_ngrams, text_extent
from ..memory cimport Buffer, buffer_free, buffer_reserve_zeros
from ..pairs.numbering cimport token_t
from ..pairs.pair cimport Counts, Pair, Side
from .pltrdy_counts cimport smoothed_scores


cdef enum:  # what is known of an n-gram
    IN_ABSTRACT = 1
    IN_SUMMARY = 2
    IN_CANDIDATE = 4


cdef struct NgramSet:
    Py_ssize_t n
    const token_t* keys  # by position in the corpus
    Buffer flags  # uint8, by key
    Counts summary


cdef struct BertSum:
    const EncodedCorpus* corpus
    NgramSet sets[2]
    double score


cdef inline Counts mark_ngrams(
    const EncodedCorpus* corpus, NgramSet* ngrams, Py_ssize_t text, uint8_t flag
) noexcept nogil:
    """Return the summary's counts with a text's n-grams added. IN_CANDIDATE does not stay set."""
    cdef Extent extent = text_extent(&corpus.references, text, WHOLE_VIEW)
    cdef Py_ssize_t i, stop = <Py_ssize_t>extent.start + extent.length - ngrams.n + 1
    cdef uint8_t* flags = <uint8_t*>ngrams.flags.data
    cdef Py_ssize_t n_new = 0, n_hits = 0
    for i in range(extent.start, stop):
        n_new += not flags[ngrams.keys[i]] & (flag | IN_SUMMARY)
        n_hits += flags[ngrams.keys[i]] == IN_ABSTRACT
        flags[ngrams.keys[i]] |= flag
    for i in range(extent.start, stop):
        flags[ngrams.keys[i]] &= IN_ABSTRACT | IN_SUMMARY
    return Counts(
        ngrams.summary.hits + n_hits, ngrams.summary.prediction_size + n_new,
        ngrams.summary.reference_size,
    )


cdef inline int bertsum_start(
    BertSum* state, const EncodedCorpus* corpus, Pair* pair
) except -1 nogil:
    """Number the n-grams. The keys stay in the pair's memory."""
    cdef Side unused, numbered
    cdef NgramSet* ngrams
    cdef int k
    state.corpus = corpus
    for k in range(2):
        ngrams = state.sets + k
        ngrams.n = k + 1
        if corpus_ngrams(corpus, pair, ngrams.n, &unused, &numbered):
            ngrams.keys = numbered.tokens
        buffer_reserve_zeros(&ngrams.flags, corpus.references.n_tokens)
        ngrams.summary.reference_size = mark_ngrams(corpus, ngrams, 0, IN_ABSTRACT).prediction_size
    return 0


cdef inline Py_ssize_t bertsum_choose(BertSum* state, Pair* pair) except -1 nogil:
    """Add the sentence that raises the score most. Return its text's number, or 0 for none."""
    cdef Py_ssize_t text, best_text = 0
    cdef double score
    cdef Counts counts
    cdef int k
    for text in range(1, state.corpus.references.n_texts):  # a chosen one raises nothing
        score = 0
        for k in range(2):
            counts = mark_ngrams(state.corpus, state.sets + k, text, IN_CANDIDATE)
            score += smoothed_scores(counts).fmeasure
        if score > state.score:
            state.score = score
            best_text = text
    for k in range(2 if best_text else 0):
        state.sets[k].summary = mark_ngrams(state.corpus, state.sets + k, best_text, IN_SUMMARY)
    count_work(&pair.interrupts, 5 * state.corpus.references.n_tokens)
    return best_text


cdef inline void bertsum_free(BertSum* state) noexcept nogil:
    buffer_free(&state.sets[0].flags)
    buffer_free(&state.sets[1].flags)

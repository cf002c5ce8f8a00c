# Computes, for each sentence, an upper bound on the summed F of the summary with that sentence.
#
# The hits inside sentences are counted exactly. An n-gram that spans two sentences is assumed to be
# a hit if the references have the words on both sides of the boundary. ROUGE-L and ROUGE-Lsum have
# at most the hits of ROUGE-1. For any other metric the bound is infinite.

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, uint32_t
from libc.string cimport memcpy

from ..interrupts cimport count_work
from ..memory cimport Buffer, buffer_free, buffer_reserve, buffer_reserve_zeros
from ..pairs.metrics cimport POOLED, ROUGE_L, ROUGE_LSUM, ROUGE_N, Metric
from ..pairs.numbering cimport token_t
from ..pairs.pair cimport Pair, Side
from ..pairs.scoring cimport Options
from .corpus cimport (
    WHOLE_VIEW, EncodedCorpus, Extent, metric_view, text_tokens, text_extent, corpus_ngrams,
)


cdef struct Occurrence:
    token_t key
    int32_t rank  # how often the key occurs earlier in the same sentence


cdef struct SharedNgrams:
    # The n-grams of the sentences that a reference may have.
    Py_ssize_t n
    int view
    Py_ssize_t n_metrics  # how many metrics take their bound from these n-grams
    Buffer reference_keys  # token_t, by position in the side
    Buffer occurrences
    Buffer firsts  # uint32: each sentence's first occurrence, and the count


cdef struct Candidate:
    bint is_chosen
    double upper_bound
    Py_ssize_t n_boundaries  # places in its summary where a shared n-gram may span sentences
    double size  # of its summary, in n-grams of the current size
    double part  # the part of the bound that comes from n-grams of the current size


cdef struct UpperBounds:
    const EncodedCorpus* corpus
    const Options* options
    bint is_unbounded
    SharedNgrams* ngrams
    Py_ssize_t n_kinds
    Candidate* candidates  # by sentence
    int32_t* left  # for each token of the corpus, and zero between uses
    Buffer ngrams_memory
    Buffer candidates_memory
    Buffer left_memory


cdef inline int find_shared(UpperBounds* bounds, SharedNgrams* ngrams, Pair* pair) except -1 nogil:
    cdef const EncodedCorpus* corpus = bounds.corpus
    cdef Side sentences, references
    if not corpus_ngrams(corpus, pair, ngrams.n, &sentences, &references):
        ngrams.n_metrics = 0
        return 0
    cdef size_t size = references.length * sizeof(token_t)
    memcpy(buffer_reserve(&ngrams.reference_keys, size), references.tokens, size)
    cdef Occurrence* found = <Occurrence*>buffer_reserve(
        &ngrams.occurrences, sentences.length * sizeof(Occurrence)
    )
    cdef uint32_t* firsts = <uint32_t*>buffer_reserve(
        &ngrams.firsts, (corpus.predictions.n_texts + 1) * sizeof(uint32_t)
    )
    cdef int32_t* seen = bounds.left
    cdef Py_ssize_t text, i, count = 0
    cdef Extent extent
    for text in range(corpus.predictions.n_texts):
        extent = text_extent(corpus.predictions, text, ngrams.view)
        firsts[text] = <uint32_t>count
        for i in range(extent.start, <Py_ssize_t>extent.start + extent.length - ngrams.n + 1):
            found[count].key = sentences.tokens[i]
            count += sentences.tokens[i] != references.length
        for i in range(firsts[text], count):
            found[i].rank = seen[found[i].key]
            seen[found[i].key] += 1
        for i in range(firsts[text], count):
            seen[found[i].key] = 0
    firsts[corpus.predictions.n_texts] = <uint32_t>count
    return count_work(&pair.interrupts, 3 * sentences.length)


cdef inline int bounds_start(
    UpperBounds* bounds, const EncodedCorpus* corpus, const Options* options, Pair* pair
) except -1 nogil:
    cdef const Metric* metric
    cdef SharedNgrams* ngrams
    cdef Py_ssize_t k, n
    bounds.corpus = corpus
    bounds.options = options
    bounds.ngrams = <SharedNgrams*>buffer_reserve_zeros(
        &bounds.ngrams_memory, options.n_metrics * sizeof(SharedNgrams)
    )
    bounds.candidates = <Candidate*>buffer_reserve_zeros(
        &bounds.candidates_memory, corpus.predictions.n_texts * sizeof(Candidate)
    )
    bounds.left = <int32_t*>buffer_reserve_zeros(
        &bounds.left_memory, (corpus.references.n_tokens + 1) * sizeof(int32_t)
    )
    for k in range(options.n_metrics):
        bounds.is_unbounded |= options.metrics[k].family not in (ROUGE_N, ROUGE_L, ROUGE_LSUM)
    for k in range(0 if bounds.is_unbounded else options.n_metrics):
        metric = options.metrics + k
        n = metric.size if metric.family == ROUGE_N else 1
        ngrams = bounds.ngrams
        while ngrams.n and (ngrams.n != n or ngrams.view != metric_view(corpus, metric)):
            ngrams += 1
        bounds.n_kinds += ngrams.n == 0
        ngrams.n = n
        ngrams.view = metric_view(corpus, metric)
        ngrams.n_metrics += 1
    for k in range(bounds.n_kinds):
        find_shared(bounds, bounds.ngrams + k, pair)
    return 0


cdef inline bint may_span(
    const EncodedCorpus* corpus, Py_ssize_t first, Py_ssize_t second
) noexcept nogil:
    """Return whether a reference may have an n-gram that spans the two sentences."""
    cdef Side a = text_tokens(corpus.predictions, first, WHOLE_VIEW)
    cdef Side b = text_tokens(corpus.predictions, second, WHOLE_VIEW)
    if a.length == 0 or b.length == 0:
        return True
    return max(a.tokens[a.length - 1], b.tokens[0]) < corpus.references.n_tokens


cdef inline void count_boundaries(
    UpperBounds* bounds, const Py_ssize_t* chosen, Py_ssize_t n_chosen
) noexcept nogil:
    cdef const EncodedCorpus* corpus = bounds.corpus
    cdef Py_ssize_t i, text, n_boundaries = 0, n_before = 0
    for i in range(1, n_chosen):
        n_boundaries += may_span(corpus, chosen[i - 1], chosen[i])
    for text in range(corpus.predictions.n_texts):
        bounds.candidates[text].n_boundaries = (
            n_boundaries
            + <int>(n_before > 0 and may_span(corpus, chosen[n_before - 1], text))
            + <int>(n_before < n_chosen and may_span(corpus, text, chosen[n_before]))
        )
        n_before += bounds.candidates[text].is_chosen


cdef inline Py_ssize_t count_gains(
    const SharedNgrams* ngrams, Extent reference, const Py_ssize_t* chosen, Py_ssize_t n_chosen,
    Py_ssize_t n_occurrences, int32_t* left, uint32_t* gains,
) noexcept nogil:
    """Return the hits of the chosen sentences. `gains` gets a running total of new hits."""
    cdef const token_t* keys = <const token_t*>ngrams.reference_keys.data
    cdef const Occurrence* found = <const Occurrence*>ngrams.occurrences.data
    cdef const uint32_t* firsts = <const uint32_t*>ngrams.firsts.data
    cdef Py_ssize_t i, k, stop = <Py_ssize_t>reference.start + reference.length - ngrams.n + 1
    cdef Py_ssize_t hits = 0
    cdef uint32_t total = 0
    for i in range(reference.start, stop):
        left[keys[i]] += 1
    for k in range(n_chosen):
        for i in range(firsts[chosen[k]], firsts[chosen[k] + 1]):
            hits += left[found[i].key] > 0
            left[found[i].key] -= left[found[i].key] > 0
    for i in range(n_occurrences):
        gains[i] = total
        total += left[found[i].key] > found[i].rank
    gains[n_occurrences] = total
    for i in range(reference.start, stop):
        left[keys[i]] = 0
    return hits


cdef inline int add_bounds(
    UpperBounds* bounds, const SharedNgrams* ngrams, const Py_ssize_t* chosen, Py_ssize_t n_chosen,
    Pair* pair,
) except -1 nogil:
    """Use F = hits / a weighted mean of the sizes. No mean over references exceeds the best F."""
    cdef const EncodedCorpus* corpus = bounds.corpus
    cdef const uint32_t* firsts = <const uint32_t*>ngrams.firsts.data
    cdef Py_ssize_t i, text, n_texts = corpus.predictions.n_texts, length = 1 - ngrams.n, hits
    cdef uint32_t* gains = <uint32_t*>buffer_reserve(
        &pair.tallies, (<size_t>firsts[n_texts] + 1) * sizeof(uint32_t)
    )
    cdef double square = bounds.options.beta * bounds.options.beta
    cdef double own = 1 / (1 + square), other = 1 / (1 + 1 / square) if square else 0
    cdef double most, size, pooled_size = 0
    cdef bint is_pooled = bounds.options.rule == POOLED
    cdef Candidate* each
    cdef Extent reference
    for i in range(n_chosen):
        length += text_extent(corpus.predictions, chosen[i], ngrams.view).length
    for text in range(n_texts):
        each = bounds.candidates + text
        each.size = max(length + text_extent(corpus.predictions, text, ngrams.view).length, 0)
        each.part = 0
    for i in range(corpus.references.n_texts):
        reference = text_extent(&corpus.references, i, ngrams.view)
        hits = count_gains(
            ngrams, reference, chosen, n_chosen, firsts[n_texts], bounds.left, gains
        )
        size = max(<Py_ssize_t>reference.length - ngrams.n + 1, 0)
        pooled_size += size
        for text in range(n_texts):
            each = bounds.candidates + text
            most = hits + (gains[firsts[text + 1]] - gains[firsts[text]])
            most += <double>each.n_boundaries * (ngrams.n - 1)
            if is_pooled:
                each.part += most
            else:
                each.part = max(each.part, most / max(own * each.size + other * size, 0.5))
        count_work(&pair.interrupts, 2 * (n_texts + firsts[n_texts] + reference.length) + 50)
    for text in range(n_texts):
        each = bounds.candidates + text
        if is_pooled:
            each.part /= max(own * each.size * corpus.references.n_texts + other * pooled_size, 0.5)
        each.upper_bound += ngrams.n_metrics * each.part * (1 + 1e-9)  # a margin for rounding
    return 0


cdef inline int bounds_update(
    UpperBounds* bounds, const Py_ssize_t* chosen, Py_ssize_t n_chosen, Pair* pair
) except -1 nogil:
    """Recompute every bound. `chosen` lists the chosen sentences in ascending order."""
    cdef Py_ssize_t text, k
    for text in range(bounds.corpus.predictions.n_texts):
        bounds.candidates[text].upper_bound = INFINITY if bounds.is_unbounded else 0
    count_boundaries(bounds, chosen, n_chosen)
    for k in range(bounds.n_kinds):
        if bounds.ngrams[k].n_metrics:
            add_bounds(bounds, bounds.ngrams + k, chosen, n_chosen, pair)
    for k in range(n_chosen):
        bounds.candidates[chosen[k]].upper_bound = 0
    return 0


cdef inline void bounds_free(UpperBounds* bounds) noexcept nogil:
    cdef Py_ssize_t k
    for k in range(bounds.n_kinds):
        buffer_free(&bounds.ngrams[k].reference_keys)
        buffer_free(&bounds.ngrams[k].occurrences)
        buffer_free(&bounds.ngrams[k].firsts)
    buffer_free(&bounds.ngrams_memory)
    buffer_free(&bounds.candidates_memory)
    buffer_free(&bounds.left_memory)

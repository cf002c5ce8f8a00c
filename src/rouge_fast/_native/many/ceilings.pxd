# For each sentence, a summed F that the summary cannot exceed if that sentence joins it.
#
# The n-grams inside sentences are counted exactly, in one pass over those that any reference has.
# Where two sentences meet in words that references have, the n-grams across are taken for hits.
# ROUGE-L and ROUGE-Lsum have at most the hits of ROUGE-1. Other metrics get no ceiling.

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, uint32_t
from libc.string cimport memcpy

from rouge_fast._native.many.shelf cimport (
    WHOLE_VIEW, Shelf, Stretch, metric_view, rack_side, rack_stretch, shelf_ngrams,
)
from rouge_fast._native.memory cimport Buffer, buffer_free, buffer_reserve, buffer_reserve_zeros
from rouge_fast._native.interrupts cimport count_work
from rouge_fast._native.pairs.metrics cimport POOLED, ROUGE_L, ROUGE_LSUM, ROUGE_N, Metric
from rouge_fast._native.pairs.numbering cimport token_t
from rouge_fast._native.pairs.pair cimport Pair, Side
from rouge_fast._native.pairs.scoring cimport Options


cdef struct Occurrence:
    token_t key
    int32_t rank  # how often its sentence had the key before


cdef struct SharedNgrams:
    # The n-grams of the sentences that a reference may have.
    Py_ssize_t n
    int view
    Py_ssize_t n_metrics  # whose ceiling they give
    Buffer reference_keys  # token_t, by position in the rack
    Buffer occurrences
    Buffer firsts  # uint32: each sentence's first occurrence, and the count


cdef struct Candidate:
    bint is_chosen
    double ceiling
    Py_ssize_t n_joints  # places in its summary where a shared n-gram may span sentences
    double size  # of its summary, in the n-grams at hand
    double part  # of the ceiling, from the n-grams at hand


cdef struct Ceilings:
    const Shelf* shelf
    const Options* options
    bint is_endless
    SharedNgrams* ngrams
    Py_ssize_t n_kinds
    Candidate* candidates  # by sentence
    int32_t* left  # for each token of the shelf, and zero between uses
    Buffer ngrams_memory
    Buffer candidates_memory
    Buffer left_memory


cdef inline int find_shared(Ceilings* ceilings, SharedNgrams* ngrams, Pair* pair) except -1 nogil:
    cdef const Shelf* shelf = ceilings.shelf
    cdef Side sentences, references
    if not shelf_ngrams(shelf, pair, ngrams.n, &sentences, &references):
        ngrams.n_metrics = 0
        return 0
    cdef size_t size = references.length * sizeof(token_t)
    memcpy(buffer_reserve(&ngrams.reference_keys, size), references.tokens, size)
    cdef Occurrence* found = <Occurrence*>buffer_reserve(
        &ngrams.occurrences, sentences.length * sizeof(Occurrence)
    )
    cdef uint32_t* firsts = <uint32_t*>buffer_reserve(
        &ngrams.firsts, (shelf.predictions.n_texts + 1) * sizeof(uint32_t)
    )
    cdef int32_t* seen = ceilings.left
    cdef Py_ssize_t text, i, count = 0
    cdef Stretch stretch
    for text in range(shelf.predictions.n_texts):
        stretch = rack_stretch(shelf.predictions, text, ngrams.view)
        firsts[text] = <uint32_t>count
        for i in range(stretch.start, <Py_ssize_t>stretch.start + stretch.length - ngrams.n + 1):
            found[count].key = sentences.tokens[i]
            count += sentences.tokens[i] != references.length
        for i in range(firsts[text], count):
            found[i].rank = seen[found[i].key]
            seen[found[i].key] += 1
        for i in range(firsts[text], count):
            seen[found[i].key] = 0
    firsts[shelf.predictions.n_texts] = <uint32_t>count
    return count_work(&pair.interrupts, 3 * sentences.length)


cdef inline int ceilings_start(
    Ceilings* ceilings, const Shelf* shelf, const Options* options, Pair* pair
) except -1 nogil:
    cdef const Metric* metric
    cdef SharedNgrams* ngrams
    cdef Py_ssize_t k, n
    ceilings.shelf = shelf
    ceilings.options = options
    ceilings.ngrams = <SharedNgrams*>buffer_reserve_zeros(
        &ceilings.ngrams_memory, options.n_metrics * sizeof(SharedNgrams)
    )
    ceilings.candidates = <Candidate*>buffer_reserve_zeros(
        &ceilings.candidates_memory, shelf.predictions.n_texts * sizeof(Candidate)
    )
    ceilings.left = <int32_t*>buffer_reserve_zeros(
        &ceilings.left_memory, (shelf.references.n_tokens + 1) * sizeof(int32_t)
    )
    for k in range(options.n_metrics):
        ceilings.is_endless |= options.metrics[k].family not in (ROUGE_N, ROUGE_L, ROUGE_LSUM)
    for k in range(0 if ceilings.is_endless else options.n_metrics):
        metric = options.metrics + k
        n = metric.size if metric.family == ROUGE_N else 1
        ngrams = ceilings.ngrams
        while ngrams.n and (ngrams.n != n or ngrams.view != metric_view(shelf, metric)):
            ngrams += 1
        ceilings.n_kinds += ngrams.n == 0
        ngrams.n = n
        ngrams.view = metric_view(shelf, metric)
        ngrams.n_metrics += 1
    for k in range(ceilings.n_kinds):
        find_shared(ceilings, ceilings.ngrams + k, pair)
    return 0


cdef inline bint may_join(const Shelf* shelf, Py_ssize_t first, Py_ssize_t second) noexcept nogil:
    """May a reference have an n-gram that runs from one sentence into the other?"""
    cdef Side a = rack_side(shelf.predictions, first, WHOLE_VIEW)
    cdef Side b = rack_side(shelf.predictions, second, WHOLE_VIEW)
    if a.length == 0 or b.length == 0:
        return True
    return max(a.tokens[a.length - 1], b.tokens[0]) < shelf.references.n_tokens


cdef inline void count_joints(
    Ceilings* ceilings, const Py_ssize_t* chosen, Py_ssize_t n_chosen
) noexcept nogil:
    cdef const Shelf* shelf = ceilings.shelf
    cdef Py_ssize_t i, text, n_joints = 0, n_before = 0
    for i in range(1, n_chosen):
        n_joints += may_join(shelf, chosen[i - 1], chosen[i])
    for text in range(shelf.predictions.n_texts):
        ceilings.candidates[text].n_joints = (
            n_joints
            + <int>(n_before > 0 and may_join(shelf, chosen[n_before - 1], text))
            + <int>(n_before < n_chosen and may_join(shelf, text, chosen[n_before]))
        )
        n_before += ceilings.candidates[text].is_chosen


cdef inline Py_ssize_t count_gains(
    const SharedNgrams* ngrams, Stretch reference, const Py_ssize_t* chosen, Py_ssize_t n_chosen,
    Py_ssize_t n_occurrences, int32_t* left, uint32_t* gains,
) noexcept nogil:
    """Return the hits of the chosen sentences. `gains` sums those that occurrences would add."""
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


cdef inline int add_ceilings(
    Ceilings* ceilings, const SharedNgrams* ngrams, const Py_ssize_t* chosen, Py_ssize_t n_chosen,
    Pair* pair,
) except -1 nogil:
    """F is the hits over a weighted mean of the sizes. The best F bounds the jackknife's too."""
    cdef const Shelf* shelf = ceilings.shelf
    cdef const uint32_t* firsts = <const uint32_t*>ngrams.firsts.data
    cdef Py_ssize_t i, text, n_texts = shelf.predictions.n_texts, length = 1 - ngrams.n, hits
    cdef uint32_t* gains = <uint32_t*>buffer_reserve(
        &pair.tallies, (<size_t>firsts[n_texts] + 1) * sizeof(uint32_t)
    )
    cdef double square = ceilings.options.beta * ceilings.options.beta
    cdef double own = 1 / (1 + square), other = 1 / (1 + 1 / square) if square else 0
    cdef double most, size, pooled_size = 0
    cdef bint is_pooled = ceilings.options.rule == POOLED
    cdef Candidate* each
    cdef Stretch reference
    for i in range(n_chosen):
        length += rack_stretch(shelf.predictions, chosen[i], ngrams.view).length
    for text in range(n_texts):
        each = ceilings.candidates + text
        each.size = max(length + rack_stretch(shelf.predictions, text, ngrams.view).length, 0)
        each.part = 0
    for i in range(shelf.references.n_texts):
        reference = rack_stretch(&shelf.references, i, ngrams.view)
        hits = count_gains(
            ngrams, reference, chosen, n_chosen, firsts[n_texts], ceilings.left, gains
        )
        size = max(<Py_ssize_t>reference.length - ngrams.n + 1, 0)
        pooled_size += size
        for text in range(n_texts):
            each = ceilings.candidates + text
            most = hits + (gains[firsts[text + 1]] - gains[firsts[text]])
            most += <double>each.n_joints * (ngrams.n - 1)
            if is_pooled:
                each.part += most
            else:
                each.part = max(each.part, most / max(own * each.size + other * size, 0.5))
        count_work(&pair.interrupts, 2 * (<Py_ssize_t>firsts[n_texts] + reference.length + n_texts) + 50)
    for text in range(n_texts):
        each = ceilings.candidates + text
        if is_pooled:
            each.part /= max(own * each.size * shelf.references.n_texts + other * pooled_size, 0.5)
        each.ceiling += ngrams.n_metrics * each.part * (1 + 1e-9)  # far more than rounding takes
    return 0


cdef inline int ceilings_update(
    Ceilings* ceilings, const Py_ssize_t* chosen, Py_ssize_t n_chosen, Pair* pair
) except -1 nogil:
    """`chosen` rises, and lists the candidates that are marked as chosen."""
    cdef Py_ssize_t text, k
    for text in range(ceilings.shelf.predictions.n_texts):
        ceilings.candidates[text].ceiling = INFINITY if ceilings.is_endless else 0
    count_joints(ceilings, chosen, n_chosen)
    for k in range(ceilings.n_kinds):
        if ceilings.ngrams[k].n_metrics:
            add_ceilings(ceilings, ceilings.ngrams + k, chosen, n_chosen, pair)
    for k in range(n_chosen):
        ceilings.candidates[chosen[k]].ceiling = 0
    return 0


cdef inline void ceilings_free(Ceilings* ceilings) noexcept nogil:
    cdef Py_ssize_t k
    for k in range(ceilings.n_kinds):
        buffer_free(&ceilings.ngrams[k].reference_keys)
        buffer_free(&ceilings.ngrams[k].occurrences)
        buffer_free(&ceilings.ngrams[k].firsts)
    buffer_free(&ceilings.ngrams_memory)
    buffer_free(&ceilings.candidates_memory)
    buffer_free(&ceilings.left_memory)

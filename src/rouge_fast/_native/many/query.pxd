# The state of one search, and the scoring of the candidates that an index gives for it.
#
# Bounds only choose which texts get scored. Every score comes from the scorer's own kernels and
# formula.

from libc.stdint cimport int64_t, uint32_t

from rouge_fast._native.interrupts cimport count_work
from rouge_fast._native.many.bit_matrix cimport MatrixScan
from rouge_fast._native.many.corpus cimport (
    forget_reference, pair_take_prediction, pair_take_reference,
)
from rouge_fast._native.many.index cimport TextIndex, next_copy
from rouge_fast._native.many.prefix_tree cimport Posting, Weights, fewest_hits, weights_for
from rouge_fast._native.many.signatures cimport FRACTION_BITS, HitBound, hits_needed
from rouge_fast._native.many.sketch cimport Sketch, sketch_free, sketch_sort, sketch_text
from rouge_fast._native.many.store cimport StoredText, store_text
from rouge_fast._native.memory cimport Buffer, buffer_free, buffer_reserve, buffer_reserve_zeros
from rouge_fast._native.pairs.metrics cimport (
    ROUGE_L, Metric, Triple, plain_hits, score_counts, unknown_hits,
)
from rouge_fast._native.pairs.pair cimport Counts, Pair, Side
from rouge_fast._native.pairs.short cimport MAX_SHORT_TOKENS, ShortHits


cdef enum:
    SCAN_BATCH = 64
    CANDIDATE_BATCH = 32


cdef struct Neighbour:
    Triple score
    uint32_t number


cdef struct Candidate:
    const Posting* posting
    int64_t depth  # of the node that lists it
    int64_t rest  # how many elements of the query follow


cdef struct Query:
    # One thread's memory. The query is the prediction.
    const TextIndex* index
    const Metric* metric
    Pair* pair
    StoredText text
    Sketch sketch
    bint is_numbered  # whether `pair` holds the text

    double threshold
    Py_ssize_t limit
    Py_ssize_t spare  # how many hits may come before a meeting that is still needed
    Neighbour* found  # a heap with the worst on top
    Py_ssize_t n_found

    # These rise with the worst match, once there are `limit`.
    Weights weights
    Py_ssize_t least_hits
    HitBound bound

    Candidate candidates[CANDIDATE_BATCH + SCAN_BATCH]
    Py_ssize_t n_candidates
    Buffer marks  # uint32, by text: `epoch` plus its meetings so far; less if it has none
    uint32_t epoch

    Buffer found_memory
    Buffer visits
    MatrixScan scan
    Buffer token_memory
    Buffer places  # uint32, by word: see `pair_take_reference`


cdef inline int query_set(Query* query, const TextIndex* index, StoredText text) except -1 nogil:
    query.index = index
    query.text = text
    sketch_text(&query.sketch, text, index.n, &query.pair.interrupts)
    sketch_sort(&query.sketch, &index.frequencies, &query.pair.interrupts)
    return count_work(&query.pair.interrupts, 50 * query.sketch.size + 50)


cdef inline void set_bounds(Query* query, double fmeasure) noexcept nogil:
    """Set the bounds to rule out texts whose F is below `fmeasure`. An equal F passes."""
    cdef Weights weights = weights_for(fmeasure, query.index.beta)
    query.weights = weights
    query.least_hits = fewest_hits(query.sketch.size, weights.query, weights.stored)
    query.bound.base = <int64_t>(weights.query * query.sketch.size * (1 << FRACTION_BITS))
    query.bound.per_element = <int64_t>(weights.stored * (1 << FRACTION_BITS))


cdef inline bint is_worse(const Neighbour* a, const Neighbour* b) noexcept nogil:
    if a.score.fmeasure == b.score.fmeasure:
        return a.number > b.number
    return a.score.fmeasure < b.score.fmeasure


cdef inline void replace_worst(Neighbour* heap, Py_ssize_t count, Neighbour new) noexcept nogil:
    cdef Py_ssize_t place = 0, child = 1
    while child < count:
        child += child + 1 < count and is_worse(heap + child + 1, heap + child)
        if not is_worse(heap + child, &new):
            break
        heap[place] = heap[child]
        place = child
        child = 2 * place + 1
    heap[place] = new


cdef inline int keep_if_best(Query* query, Neighbour new) except -1 nogil:
    """Keep the match if it is among the best so far, and return whether it is."""
    cdef Py_ssize_t place = query.n_found
    if place < query.limit:
        query.found = <Neighbour*>buffer_reserve(
            &query.found_memory, (place + 1) * sizeof(Neighbour)
        )
        while place and is_worse(&new, query.found + (place - 1) // 2):
            query.found[place] = query.found[(place - 1) // 2]
            place = (place - 1) // 2
        query.found[place] = new
        query.n_found += 1
    elif is_worse(query.found, &new):
        replace_worst(query.found, place, new)
    else:
        return False
    if query.n_found == query.limit:
        set_bounds(query, query.found.score.fmeasure)
    return True


cdef inline Side as_side(StoredText text) noexcept nogil:
    return Side(text.tokens, text.length, NULL, 0)


cdef inline int set_pair(Query* query, StoredText other) except -1 nogil:
    """Set up the pair. Hits are symmetric, so the query is the reference, numbered only once."""
    cdef size_t size = 4 * (query.index.store.vocabulary.count + 1)
    if not query.is_numbered:
        if size >= query.places.capacity:  # allocate extra, as the store may be growing
            buffer_reserve_zeros(&query.places, size + query.places.capacity)
        pair_take_reference(query.pair, as_side(query.text), <uint32_t*>query.places.data)
        query.is_numbered = True
    return pair_take_prediction(query.pair, as_side(other), <uint32_t*>query.places.data)


cdef inline void query_finish(Query* query) noexcept nogil:
    if query.is_numbered:
        forget_reference(as_side(query.text), <uint32_t*>query.places.data)
    query.is_numbered = False


cdef inline int score_candidate(Query* query, uint32_t number) except -1 nogil:
    cdef StoredText other = store_text(query.index.store, number)
    cdef Py_ssize_t n = query.index.n, size = other.length - n + 1
    cdef ShortHits known = unknown_hits()
    set_pair(query, other)
    if query.metric.family == ROUGE_L:
        n = 0
        if query.text.length > MAX_SHORT_TOKENS:  # counting shared words is then much quicker
            if plain_hits(query.pair, 1, &known) < hits_needed(query.bound, size):
                return 0
    cdef Py_ssize_t hits = plain_hits(query.pair, n, &known)
    if hits < hits_needed(query.bound, size):
        return 0
    cdef Counts counts = Counts(<double>hits, <double>query.sketch.size, <double>size)
    cdef Neighbour match  # its constructor would make Cython emit an unused converter
    match.score = score_counts(counts, query.metric, query.index.beta)
    match.number = number
    if match.score.fmeasure > query.threshold:
        while keep_if_best(query, match):
            match.number = next_copy(query.index, match.number)
            if match.number == 0:
                break
            count_work(&query.pair.interrupts, 50)
    return 0


cdef inline Neighbour query_pop_worst(Query* query) noexcept nogil:
    cdef Neighbour worst = query.found[0]
    query.n_found -= 1
    replace_worst(query.found, query.n_found, query.found[query.n_found])
    return worst


cdef inline void query_free(Query* query) noexcept nogil:
    sketch_free(&query.sketch)
    buffer_free(&query.marks)
    buffer_free(&query.found_memory)
    buffer_free(&query.visits)
    buffer_free(&query.scan.rows)
    buffer_free(&query.token_memory)
    buffer_free(&query.places)

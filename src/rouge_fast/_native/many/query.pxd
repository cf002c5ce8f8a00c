# The state of one search, and the scoring of the candidates that an index gives for it.
#
# Bounds only choose which texts get scored. Every score comes from the scorer's own kernels and
# formula.
#
# F > t needs more than t * (m + beta^2 * n) / (1 + beta^2) hits, for sizes m and n. This is linear,
# so if each field of two records passes, their sums pass too.

from libc.math cimport INFINITY
from libc.stdint cimport uint32_t
from libc.string cimport memcmp

from ..interrupts cimport count_work
from ..memory cimport Buffer, buffer_free, buffer_reserve, buffer_reserve_zeros
from ..pairs.metrics cimport (
    ROUGE_L, Metric, Triple, plain_counts, plain_hits, score_counts, unknown_hits,
)
from ..pairs.pair cimport Counts, Pair, Side
from ..pairs.short cimport ShortHits
from .bit_matrix cimport Scan, scan_free
from .corpus cimport forget_reference, pair_take_both, pair_take_prediction, pair_take_reference
from .index cimport Entry, TextIndex, next_copy
from .prefix_lists cimport ShortText, Weights, weights_for
from .record cimport Record, record_free
from .sketch cimport Sketch, sketch_free, sketch_text
from .store cimport FIELD_END, StoredText, store_text, take_key, take_until


cdef enum Measure:  # in the order of the fields of Score
    PRECISION
    RECALL
    FMEASURE


cdef struct Neighbour:
    Triple score
    double value  # of the measure that ranks
    uint32_t number


cdef struct Query:
    # One thread's memory. The query is the prediction.
    const TextIndex* index
    const Metric* metric
    double beta
    Pair* pair
    StoredText text
    Sketch sketch
    ShortText short_text  # for the prefix lists. Its size is 0 until they are searched.
    bint by_fields  # whether the text, or any stored one, is a record
    bint is_numbered  # whether `pair` holds the text

    Measure measure
    double threshold
    Py_ssize_t limit
    Py_ssize_t excluded  # the number of a text that is no match, or -1
    Neighbour* found  # a heap with the worst on top
    Py_ssize_t n_found

    Weights weights  # these rise with the worst match, once there are `limit`

    Buffer found_memory
    Scan scan
    Record record
    Buffer places  # uint32, by word: see `pair_take_reference`


cdef inline int query_set(Query* query, const TextIndex* index, StoredText text) except -1 nogil:
    query.index, query.text, query.short_text.size = index, text, 0
    sketch_text(&query.sketch, text, index.n, &query.pair.interrupts)
    query.by_fields = index.store.has_records or query.sketch.is_record
    cdef size_t size = 4 * (index.store.vocabulary.count + 1)
    if size >= query.places.capacity:  # allocate extra, as the store may be growing
        buffer_reserve_zeros(&query.places, size + query.places.capacity)
    return 0


cdef inline void set_bounds(Query* query, double value) noexcept nogil:
    """Rule out the texts whose measure is below `value`. An equal one passes."""
    cdef double beta = query.beta
    if query.measure != FMEASURE:
        beta = 0 if query.measure == PRECISION else INFINITY
    query.weights = weights_for(value, beta)


cdef inline Py_ssize_t hits_needed(const Query* query, Py_ssize_t size) noexcept nogil:
    return <Py_ssize_t>(query.weights.query * query.sketch.size + query.weights.stored * size) + 1


cdef inline bint is_worse(const Neighbour* a, const Neighbour* b) noexcept nogil:
    return a.number > b.number if a.value == b.value else a.value < b.value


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
        set_bounds(query, query.found.value)
    return True


cdef inline Side as_side(StoredText text) noexcept nogil:
    return Side(text.tokens, text.length, NULL, 0)


cdef inline void set_score(const Query* query, Neighbour* match, Counts counts) noexcept nogil:
    match.score = score_counts(counts, query.metric, query.beta)
    match.value = (
        match.score.fmeasure if query.measure == FMEASURE
        else match.score.recall if query.measure == RECALL else match.score.precision
    )


cdef inline Py_ssize_t count_hits(Query* query) except -1 nogil:
    cdef ShortHits known = unknown_hits()
    return plain_hits(query.pair, 0 if query.metric.family == ROUGE_L else query.index.n, &known)


cdef inline int score_whole(Query* query, StoredText other, Neighbour* match) except -1 nogil:
    """Hits are symmetric, so the query is the pair's reference, which is numbered only once."""
    if not query.is_numbered:
        pair_take_reference(query.pair, as_side(query.text), <uint32_t*>query.places.data)
        query.is_numbered = True
    pair_take_prediction(query.pair, as_side(other), <uint32_t*>query.places.data)
    cdef Py_ssize_t hits = count_hits(query)
    set_score(query, match, plain_counts(hits, query.text.length, other.length, query.index.n))
    return match.value > query.threshold


cdef inline int score_fields(Query* query, StoredText other, Neighbour* match) except -1 nogil:
    """Give the score of the worst field. A field that is too short to score must be equal."""
    cdef StoredText a, b, own = query.text
    cdef Py_ssize_t n = query.index.n
    cdef Neighbour field
    if take_key(&own) != take_key(&other):
        return False
    field.number = match.number
    match.score, match.value = Triple(1, 1, 1), INFINITY
    while own.length or other.length:
        a, b = take_until(&own, FIELD_END), take_until(&other, FIELD_END)
        if min(a.length, b.length) < n:
            if a.length != b.length or memcmp(a.tokens, b.tokens, 4 * a.length):
                return False
            continue
        pair_take_both(query.pair, as_side(a), as_side(b), <uint32_t*>query.places.data)
        set_score(query, &field, plain_counts(count_hits(query), a.length, b.length, n))
        if field.value <= query.threshold:
            return False
        if field.value < match.value or (  # The order of the fields must not decide a tie.
            field.value == match.value and field.score.precision < match.score.precision
        ):
            match[0] = field
    return True


cdef inline int score_candidate(Query* query, Entry entry, Py_ssize_t most_hits) except -1 nogil:
    """Score a text that has at most `most_hits`, unless these are too few, and keep a match."""
    cdef Neighbour match  # its constructor would make Cython emit an unused converter
    if most_hits < hits_needed(query, entry.size):
        return 0
    match.number = entry.number
    if query.n_found == query.limit and not query.by_fields:  # it may at best lose a tie
        set_score(query, &match, Counts(<double>most_hits, <double>query.sketch.size, entry.size))
        if is_worse(&match, query.found):
            return 0
    cdef StoredText other = store_text(query.index.store, entry.number)
    if score_fields(query, other, &match) if query.by_fields else score_whole(query, other, &match):
        while match.number == query.excluded or keep_if_best(query, match):
            match.number = next_copy(query.index, match.number)
            if match.number == 0:
                break
            count_work(&query.pair.interrupts, 50)
    return 0


cdef inline void query_finish(Query* query) noexcept nogil:
    if query.is_numbered:
        forget_reference(as_side(query.text), <uint32_t*>query.places.data)
    query.is_numbered = False


cdef inline Neighbour query_pop_worst(Query* query) noexcept nogil:
    cdef Neighbour worst = query.found[0]
    query.n_found -= 1
    replace_worst(query.found, query.n_found, query.found[query.n_found])
    return worst


cdef inline void query_free(Query* query) noexcept nogil:
    sketch_free(&query.sketch)
    scan_free(&query.scan)
    record_free(&query.record)
    buffer_free(&query.found_memory)
    buffer_free(&query.places)

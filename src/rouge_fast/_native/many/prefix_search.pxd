# Finds the best match of a short text in the lists of prefix_lists.pxd.
#
# Candidates are checked in small batches, so that their memory can be prefetched. A search gives up
# once it would take longer than the rows of bits, so no corpus makes it much slower than those.

from libc.stdint cimport int64_t, uint64_t

from ..interrupts cimport count_work
from ..machine cimport lowest_bit, popcount, prefetch
from .index cimport Entry, describe_short
from .prefix_lists cimport (
    MAX_LISTED_SIZE, Posting, PrefixList, ShortText, fewest_hits, postings_of, prefix_list, tier_of,
)
from .query cimport FMEASURE, Query, hits_needed, score_candidate
from .store cimport store_text


cdef extern from "many/signatures.h" nogil:
    uint64_t four_are_near_avx2(
        const uint64_t* keys, uint64_t key, int64_t size, int64_t base, int64_t per_element
    )
    uint64_t near_keys(const uint64_t* keys, size_t count, const void* walk)


cdef enum:
    FRACTION_BITS = 30
    KEYS_PER_STEP = 64
    CANDIDATE_BATCH = 32
    PREFETCHED_KEYS = 128
    # Costs, where reading a key costs 1. So does reading this many columns of a row of bits.
    COLUMNS_PER_KEY = 24
    CANDIDATE_COST = 20
    SCORING_COST = 200


cdef struct Walk:
    const ShortText* text
    int64_t budget
    # A match of size n needs more than `base + n * per_element` hits, in fixed-point numbers.
    int64_t base
    int64_t per_element
    const Posting* candidates[CANDIDATE_BATCH + KEYS_PER_STEP]
    Py_ssize_t reaches[CANDIDATE_BATCH + KEYS_PER_STEP]  # of the query, for each candidate
    Py_ssize_t n_candidates


cdef inline uint64_t near_keys_body "near_keys_body"(
    bint avx2, const uint64_t* keys, size_t count, const void* state
) noexcept nogil:
    """Return a bit for each of 1 to 64 keys that may match. It reads a multiple of four keys."""
    cdef const Walk* walk = <const Walk*>state
    cdef int64_t other, hits, size = walk.text.size, base = walk.base, slope = walk.per_element
    cdef uint64_t near = 0, key = walk.text.key
    cdef size_t i = 0
    while i < count:
        if avx2:
            near |= four_are_near_avx2(keys + i, key, size, base, slope) << i
        else:
            other = keys[i] >> 56
            hits = (base + slope * other >> FRACTION_BITS) + 1
            near |= <uint64_t>(popcount((keys[i] ^ key) << 8) <= size + other - 2 * hits) << i
        i += 4 if avx2 else 1
    return near & ~<uint64_t>0 >> (64 - count)


cdef inline int check_candidates(Query* query, Walk* walk) except -1 nogil:
    """Score the candidates that their reach and second signatures allow, and renew the bounds."""
    cdef Entry entries[CANDIDATE_BATCH + KEYS_PER_STEP]
    cdef Py_ssize_t most_hits[CANDIDATE_BATCH + KEYS_PER_STEP]
    cdef Py_ssize_t i, n_different, n_left = 0, size = walk.text.size
    cdef Posting posting
    for i in range(walk.n_candidates):
        posting = walk.candidates[i][0]
        n_different = popcount(posting.second_signature ^ walk.text.second_signature)
        entries[n_left] = Entry(posting.number, posting.size)
        most_hits[n_left] = min(
            <Py_ssize_t>posting.reach, walk.reaches[i], (size + posting.size - n_different) >> 1
        )
        n_left += most_hits[n_left] >= hits_needed(query, posting.size)
    for i in range(n_left):
        prefetch(store_text(query.index.store, entries[i].number).tokens)
    for i in range(n_left):
        score_candidate(query, entries[i], most_hits[i])
    walk.budget -= CANDIDATE_COST * walk.n_candidates + SCORING_COST * n_left
    walk.n_candidates = 0
    walk.base = <int64_t>(query.weights.query * size * (1 << FRACTION_BITS))
    walk.per_element = <int64_t>(query.weights.stored * (1 << FRACTION_BITS))
    return 0


cdef inline size_t count_in_reach(
    const Query* query, const PrefixList* listed, Py_ssize_t reach
) noexcept nogil:
    """Return how many postings of a list could match the last `reach` elements of the query."""
    cdef double own = query.weights.query, other = query.weights.stored
    cdef double slack = <double>reach / query.sketch.size - own
    if reach < fewest_hits(query.sketch.size, own, other) or slack <= 0:
        return 0
    return listed.ends[tier_of(&query.index.prefixes, other * (1 + own / slack))]


cdef inline int read_list(
    Query* query, Walk* walk, const PrefixList* listed, Py_ssize_t reach
) except -1 nogil:
    """Make a candidate of each posting whose key allows enough hits."""
    cdef size_t start = 0, count = count_in_reach(query, listed, reach)
    cdef uint64_t near
    if count > PREFETCHED_KEYS and walk.n_candidates:
        check_candidates(query, walk)  # a match could spare this long list
        count = count_in_reach(query, listed, reach)
    while start < count and walk.budget > 0:
        near = near_keys(listed.keys + start, min(count - start, <size_t>KEYS_PER_STEP), walk)
        while near:
            walk.candidates[walk.n_candidates] = postings_of(listed) + start + lowest_bit(near)
            walk.reaches[walk.n_candidates] = reach
            prefetch(walk.candidates[walk.n_candidates])
            walk.n_candidates += 1
            near &= near - 1
        if walk.n_candidates >= CANDIDATE_BATCH:
            check_candidates(query, walk)
        start += KEYS_PER_STEP
    return count_work(&query.pair.interrupts, 2 * <int64_t>count + 30)


cdef inline int search_prefixes(Query* query) except -1 nogil:
    """Return False if the lists cannot serve this query, or if the search gives up."""
    cdef Py_ssize_t i, size = query.sketch.size
    if not 0 < query.index.prefixes.threshold <= query.threshold or query.measure != FMEASURE:
        return False
    if query.limit > 1 or size > MAX_LISTED_SIZE or size >= hits_needed(query, MAX_LISTED_SIZE + 1):
        return False
    cdef Walk walk
    cdef const PrefixList* listed
    cdef size_t key, count
    cdef Py_ssize_t least = fewest_hits(size, query.weights.query, query.weights.stored)
    cdef Py_ssize_t n_lists = size - least + 1
    describe_short(query.index, &query.sketch, &query.short_text)
    walk.text, walk.n_candidates = &query.short_text, 0
    walk.budget = query.index.n_texts * n_lists // COLUMNS_PER_KEY + 5 * SCORING_COST
    check_candidates(query, &walk)
    for i in range(n_lists):
        listed = prefix_list(&query.index.prefixes, walk.text.lists[i])
        count = count_in_reach(query, listed, size - i)
        walk.budget -= count
        for key in range(0, min(count, <size_t>PREFETCHED_KEYS), 8):
            prefetch(listed.keys + key)
    for i in range(n_lists):
        read_list(query, &walk, prefix_list(&query.index.prefixes, walk.text.lists[i]), size - i)
    if walk.budget <= 0:
        return False
    check_candidates(query, &walk)
    return True

# Finds the best matches of one text in a prefix tree (prefix_tree.pxd explains the terms).
#
# Bounds only choose which texts get scored. Every score comes from the scorer's own kernels and
# formula. Work goes in small batches, so that memory can be prefetched for each step.

from libc.stdint cimport UINT32_MAX, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from rouge_fast._native.machine cimport popcount, prefetch, rarely
from rouge_fast._native.many.prefix_tree cimport (
    HUGE_SIZE, MAX_MEETINGS, MAX_MOVABLE_SIZE, N_BRANCHES, Node, Posting, PrefixTree, Weights,
    branch_of, fewest_hits, meetings_for, next_copy, tier_of, weights_for,
)
from rouge_fast._native.many.sketch cimport Sketch, sketch_free, sketch_sort, sketch_text
from rouge_fast._native.many.store cimport StoredText, store_text
from rouge_fast._native.memory cimport Buffer, buffer_free, buffer_reserve, buffer_reserve_zeros
from rouge_fast._native.interrupts cimport count_work
from rouge_fast._native.pairs.metrics cimport (
    ROUGE_L, Metric, Triple, plain_hits, score_counts, unknown_hits,
)
from rouge_fast._native.pairs.numbering cimport number_prediction, number_reference, token_t
from rouge_fast._native.pairs.pair cimport Counts, Pair, Side
from rouge_fast._native.pairs.short cimport MAX_SHORT_TOKENS, ShortHits


cdef enum:
    SCAN_BATCH = 128
    CANDIDATE_BATCH = 32
    VISITS_AHEAD = 3
    FRACTION_BITS = 30
    SCORED = MAX_MEETINGS + 1


cdef struct Neighbour:
    Triple score
    uint32_t number


cdef struct Visit:
    uint32_t place
    uint32_t depth
    Py_ssize_t rest  # how many elements of the query follow


cdef struct Candidate:
    uint32_t number
    uint32_t size
    int64_t reach  # the most hits that it can have, besides the earlier meetings


cdef struct Query:
    # One thread's memory. The query is the prediction.
    const PrefixTree* tree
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
    int64_t base_hits  # fixed-point numbers: see `hits_needed`
    int64_t hits_per_element

    Candidate candidates[CANDIDATE_BATCH + SCAN_BATCH]
    Py_ssize_t n_candidates
    Buffer marks  # uint32, by text: `epoch` plus its meetings so far; less if it has none
    uint32_t epoch

    Buffer found_memory
    Buffer visits
    Buffer token_memory
    Buffer own_keys
    Buffer other_keys


cdef extern from "dispatch.h" nogil:
    """
    DISPATCH(int, scan_postings,
             (void *state, const void *listed, Py_ssize_t count, int64_t depth, int64_t own_rest),
             (state, listed, count, depth, own_rest))
    """
    int scan_postings(
        void* state, const void* listed, Py_ssize_t count, int64_t depth, int64_t own_rest
    )


cdef inline int query_set(Query* query, const PrefixTree* tree, StoredText text) except -1 nogil:
    query.tree = tree
    query.text = text
    query.is_numbered = False
    sketch_text(&query.sketch, text, tree.n, &query.pair.interrupts)
    sketch_sort(&query.sketch, &tree.frequencies, &query.pair.interrupts)
    return count_work(&query.pair.interrupts, 50 * query.sketch.size + 50)


cdef inline void set_bounds(Query* query, double fmeasure) noexcept nogil:
    """Set the bounds to rule out texts whose F is below `fmeasure`. An equal F passes."""
    cdef Weights weights = weights_for(fmeasure, query.tree.beta)
    query.weights = weights
    query.least_hits = fewest_hits(query.sketch.size, weights.query, weights.stored)
    query.base_hits = <int64_t>(weights.query * query.sketch.size * (1 << FRACTION_BITS))
    query.hits_per_element = <int64_t>(weights.stored * (1 << FRACTION_BITS))


cdef inline int64_t hits_needed(const Query* query, int64_t size) noexcept nogil:
    return ((query.base_hits + query.hits_per_element * size) >> FRACTION_BITS) + 1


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


cdef inline const uint64_t* widen(StoredText text, Buffer* memory) except NULL nogil:
    cdef uint64_t* keys = <uint64_t*>buffer_reserve(memory, text.length * sizeof(uint64_t))
    cdef Py_ssize_t i
    for i in range(text.length):
        keys[i] = text.tokens[i]
    return keys


cdef inline int set_pair(Query* query, StoredText other) except -1 nogil:
    """Set up the pair. Hits are symmetric, so the query is the reference, numbered only once."""
    cdef Pair* pair = query.pair
    cdef token_t* tokens
    cdef Py_ssize_t length = query.text.length
    if not query.is_numbered:
        tokens = <token_t*>buffer_reserve(&pair.reference_memory, length * sizeof(token_t))
        number_reference(&pair.words, widen(query.text, &query.own_keys), length, tokens)
        pair.reference = Side(tokens, length, NULL, 0)
        pair.has_short_masks = False
        query.is_numbered = True
        count_work(&pair.interrupts, 5 * length)
    tokens = <token_t*>buffer_reserve(&pair.prediction_memory, other.length * sizeof(token_t))
    number_prediction(
        &pair.words, <const uint64_t*>query.own_keys.data, widen(other, &query.other_keys),
        other.length, tokens,
    )
    pair.prediction = Side(tokens, other.length, NULL, 0)
    return count_work(&pair.interrupts, 5 * other.length + length + 100)


cdef inline int score_candidate(Query* query, uint32_t number) except -1 nogil:
    cdef StoredText other = store_text(query.tree.store, number)
    cdef Py_ssize_t n = query.tree.n, size = other.length - n + 1
    cdef ShortHits known = unknown_hits()
    set_pair(query, other)
    if query.metric.family == ROUGE_L:
        n = 0
        if query.text.length > MAX_SHORT_TOKENS:  # counting shared words is then much quicker
            if plain_hits(query.pair, 1, &known) < hits_needed(query, size):
                return 0
    cdef Py_ssize_t hits = plain_hits(query.pair, n, &known)
    if hits < hits_needed(query, size):
        return 0
    cdef Counts counts = Counts(<double>hits, <double>query.sketch.size, <double>size)
    cdef Neighbour match  # its constructor would make Cython emit an unused converter
    match.score = score_counts(counts, query.metric, query.tree.beta)
    match.number = number
    if match.score.fmeasure > query.threshold:
        while keep_if_best(query, match):
            match.number = next_copy(query.tree, match.number)
            if match.number == 0:
                break
            count_work(&query.pair.interrupts, 50)
    return 0


cdef inline int check_candidates(Query* query) except -1 nogil:
    """Count a meeting with each candidate, and score those that have enough meetings."""
    cdef const PrefixTree* tree = query.tree
    cdef uint32_t* marks = <uint32_t*>query.marks.data
    cdef uint32_t meetings, epoch = query.epoch
    cdef Candidate candidate
    cdef Py_ssize_t i, n_ready = 0
    for i in range(query.n_candidates):
        prefetch(marks + query.candidates[i].number)
        prefetch(<size_t*>tree.store.ends.data + query.candidates[i].number)
    for i in range(query.n_candidates):
        candidate = query.candidates[i]
        meetings = max(marks[candidate.number], epoch) - epoch
        if meetings == SCORED or meetings + candidate.reach < hits_needed(query, candidate.size):
            continue
        meetings += 1
        if meetings >= meetings_for(tree, min(<Py_ssize_t>candidate.size, query.sketch.size)):
            meetings = SCORED
            query.candidates[n_ready] = candidate
            n_ready += 1
        marks[candidate.number] = epoch + meetings
    query.n_candidates = 0
    for i in range(n_ready):
        prefetch(store_text(tree.store, query.candidates[i].number).tokens)
    for i in range(n_ready):
        score_candidate(query, query.candidates[i].number)
    return 0


cdef inline int scan_postings_body "scan_postings_body"(
    bint _avx2, void* state, const void* listed, Py_ssize_t count, int64_t depth, int64_t own_rest
) noexcept nogil:
    """Make a candidate of each posting whose position and signature allow enough hits."""
    cdef Query* query = <Query*>state
    cdef const Posting* posting = <const Posting*>listed
    cdef int64_t size, needed, rest, own_size = query.sketch.size
    cdef Py_ssize_t _
    for _ in range(count):
        size = posting.size
        needed = hits_needed(query, size)
        # Each bit in which signatures differ stands for an element that only one text has.
        if rarely(
            popcount(posting.signature ^ query.sketch.signature)
            <= own_size + size - 2 * needed or size == HUGE_SIZE
        ):
            rest = own_rest if size == HUGE_SIZE else min(<int64_t>posting.rest, own_rest)
            query.candidates[query.n_candidates] = Candidate(
                posting.number, <uint32_t>size, depth + rest
            )
            query.n_candidates += depth + query.spare + rest >= needed
        posting += 1
    return 0


cdef inline uint32_t count_in_reach(const Query* query, Visit visit) noexcept nogil:
    """Return how many postings of a node could match the rest of the query."""
    cdef Weights weights = query.weights
    cdef Py_ssize_t reach = visit.depth + query.spare + visit.rest
    cdef double slack = <double>reach / query.sketch.size - weights.query
    if reach < query.least_hits or slack <= 0:
        return 0
    cdef int tier = tier_of(query.tree, weights.stored * (1 + weights.query / slack))
    return (<Node*>query.tree.nodes.data)[visit.place].ends[tier]


cdef inline Py_ssize_t plan_roots(Query* query) except -1 nogil:
    """List the roots that a match could be at, in order, and return their count."""
    cdef const Node* nodes = <Node*>query.tree.nodes.data
    cdef const uint64_t* elements = query.sketch.elements
    cdef Py_ssize_t i, size = query.sketch.size
    cdef Py_ssize_t count = min(size - query.least_hits + 1 + query.spare, size)
    cdef Visit* visits = <Visit*>buffer_reserve(&query.visits, count * sizeof(Visit))
    for i in range(count):
        visits[i] = Visit(elements[i] & query.tree.frequencies.mask, 1, size - 1 - i)
        prefetch(nodes + visits[i].place)
    return count


cdef inline Py_ssize_t plan_level(Query* query, Py_ssize_t start, Py_ssize_t stop) except -1 nogil:
    """List the level below the last visits after them, and return where it ends."""
    cdef const Node* nodes = <Node*>query.tree.nodes.data
    cdef const uint64_t* elements = query.sketch.elements
    cdef Visit* visits = <Visit*>query.visits.data
    cdef Py_ssize_t i, rest, size = query.sketch.size, count = stop
    cdef Visit visit
    cdef const Node* node
    cdef uint8_t branch
    cdef uint8_t taken[N_BRANCHES]  # an earlier element reaches all that a later one could
    for i in range(start, stop):
        visit = visits[i]
        node = nodes + visit.place
        prefetch(node.postings)
        prefetch(&node.capacity)
        if node.children == 0 or query.least_hits > MAX_MOVABLE_SIZE:
            continue
        visits = <Visit*>buffer_reserve(&query.visits, (count + N_BRANCHES) * sizeof(Visit))
        memset(taken, 0, N_BRANCHES)
        rest = visit.rest
        while rest and visit.depth + rest >= query.least_hits:
            branch = branch_of(elements[size - rest])
            rest -= 1
            if not taken[branch]:
                taken[branch] = True
                visits[count] = Visit(node.children + branch, visit.depth + 1, rest)
                prefetch(nodes + visits[count].place)
                count += 1
        count_work(&query.pair.interrupts, 2 * visit.rest)
    return count


cdef inline int read_level(Query* query, const Visit* visits, Py_ssize_t n_visits) except -1 nogil:
    cdef Py_ssize_t i, start, count
    cdef const Node* nodes = <Node*>query.tree.nodes.data
    for i in range(n_visits):
        if i + VISITS_AHEAD < n_visits:
            for start in range(4, min(count_in_reach(query, visits[i + VISITS_AHEAD]), 48), 4):
                prefetch(nodes[visits[i + VISITS_AHEAD].place].postings + start)
        count = count_in_reach(query, visits[i])
        start = 0
        while start < count:
            scan_postings(
                query, nodes[visits[i].place].postings + start, min(count - start, SCAN_BATCH),
                visits[i].depth, visits[i].rest,
            )
            start += SCAN_BATCH
            if query.n_candidates >= CANDIDATE_BATCH:
                check_candidates(query)
        count_work(&query.pair.interrupts, 2 * count + 30)
    return check_candidates(query)


cdef inline int start_epoch(Query* query) except -1 nogil:
    cdef size_t size = query.tree.store.count * sizeof(uint32_t)
    if size >= query.marks.capacity:  # allocate extra, as the store may be growing
        buffer_reserve_zeros(&query.marks, size + query.marks.capacity)
    if query.epoch > UINT32_MAX - 4 * SCORED:
        memset(query.marks.data, 0, query.marks.capacity)
        query.epoch = 0
    query.epoch += SCORED + 1
    return 0


cdef inline int query_run(Query* query, double threshold, Py_ssize_t limit) except -1 nogil:
    """Find the `limit` best texts with F > `threshold`, which is at least the tree's."""
    query.threshold = threshold
    query.limit = limit
    query.n_found = query.n_candidates = 0
    if query.sketch.size == 0:
        return 0
    start_epoch(query)
    set_bounds(query, threshold)
    query.spare = meetings_for(query.tree, query.sketch.size) - 1
    # A level's nodes are fetched while the one above is read, whose matches then narrow the search.
    cdef Py_ssize_t end, start = 0, stop = plan_roots(query)
    while start < stop:
        end = plan_level(query, start, stop)
        read_level(query, <Visit*>query.visits.data + start, stop - start)
        start, stop = stop, end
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
    buffer_free(&query.token_memory)
    buffer_free(&query.own_keys)
    buffer_free(&query.other_keys)

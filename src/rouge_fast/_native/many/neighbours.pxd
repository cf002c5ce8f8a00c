# Finds the best matches of one text in an index (prefix_tree.pxd explains the tree's terms).
#
# Work goes in small batches, so that memory can be prefetched for each step.

from libc.stdint cimport UINT32_MAX, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from rouge_fast._native.interrupts cimport count_work
from rouge_fast._native.machine cimport lowest_bit, popcount, prefetch
from rouge_fast._native.many.bit_matrix cimport (
    BLOCKS_PER_SCAN, BitMatrix, block_t, count_blocks, scan_matrix, size_class,
)
from rouge_fast._native.many.prefix_tree cimport (
    HUGE_SIZE, MAX_MEETINGS, MAX_MOVABLE_SIZE, N_BRANCHES, Node, Posting, PrefixTree, Weights,
    branch_of, meetings_for, node_postings, tier_of,
)
from rouge_fast._native.many.query cimport (
    CANDIDATE_BATCH, SCAN_BATCH, Candidate, Query, query_finish, score_candidate, set_bounds,
)
from rouge_fast._native.many.signatures cimport HitBound, hits_needed, most_different, near_keys
from rouge_fast._native.many.sketch cimport Sketch
from rouge_fast._native.many.store cimport store_text
from rouge_fast._native.memory cimport buffer_reserve, buffer_reserve_zeros


cdef enum:
    PREFETCHED_KEYS = 128
    SCORED = MAX_MEETINGS + 1


cdef struct Visit:
    uint32_t place
    uint32_t depth
    Py_ssize_t rest  # how many elements of the query follow
    uint32_t count  # how many postings to read


cdef inline int check_candidates(Query* query) except -1 nogil:
    """Count a meeting with each candidate, and score those that have enough meetings."""
    cdef const PrefixTree* tree = &query.index.tree
    cdef uint32_t* marks = <uint32_t*>query.marks.data
    cdef uint32_t meetings, epoch = query.epoch
    cdef Posting postings[CANDIDATE_BATCH + SCAN_BATCH]
    cdef int64_t shortfalls[CANDIDATE_BATCH + SCAN_BATCH]  # the earlier meetings that each needs
    cdef const uint64_t* signatures = <const uint64_t*>tree.second_signatures.data
    cdef const Sketch* own = &query.sketch
    cdef HitBound bound = query.bound
    cdef Posting posting
    cdef int64_t rest, n_different
    cdef Py_ssize_t i, n_left = 0, n_ready = 0
    for i in range(query.n_candidates):
        posting = query.candidates[i].posting[0]
        rest = query.candidates[i].rest
        rest = rest if posting.size == HUGE_SIZE else min(<int64_t>posting.rest, rest)
        postings[n_left] = posting
        shortfalls[n_left] = hits_needed(bound, posting.size) - query.candidates[i].depth - rest
        n_left += shortfalls[n_left] <= query.spare
    query.n_candidates = 0
    for i in range(n_left):
        prefetch(marks + postings[i].number)
        prefetch(signatures + (postings[i].number - tree.first))
        prefetch(<size_t*>tree.store.ends.data + postings[i].number)
    for i in range(n_left):
        posting = postings[i]
        n_different = popcount(signatures[posting.number - tree.first] ^ own.second_signature)
        if posting.size != HUGE_SIZE and n_different > most_different(own, posting.size, bound):
            continue
        meetings = max(marks[posting.number], epoch) - epoch
        if meetings == SCORED or meetings < shortfalls[i]:
            continue
        meetings += 1
        if meetings >= meetings_for(tree, min(<Py_ssize_t>posting.size, own.size)):
            meetings = SCORED
            postings[n_ready] = posting
            n_ready += 1
        marks[posting.number] = epoch + meetings
    for i in range(n_ready):
        prefetch(store_text(tree.store, postings[i].number).tokens)
        prefetch(store_text(tree.store, postings[i].number).tokens + 16)
    for i in range(n_ready):
        score_candidate(query, postings[i].number)
    return 0


cdef inline int read_list(Query* query, const Node* node, Visit visit) except -1 nogil:
    """Make a candidate of each posting whose signature allows enough hits."""
    cdef const Posting* posting
    cdef uint64_t near
    cdef size_t start = 0
    while start < visit.count:
        near = near_keys(
            node.keys + start, min(visit.count - start, <size_t>SCAN_BATCH), &query.sketch,
            &query.bound,
        )
        while near:
            posting = node_postings(node) + start + lowest_bit(near)
            near &= near - 1
            prefetch(posting)
            query.candidates[query.n_candidates] = Candidate(posting, visit.depth, visit.rest)
            query.n_candidates += 1
        if query.n_candidates >= CANDIDATE_BATCH:
            check_candidates(query)
        start += SCAN_BATCH
    return count_work(&query.pair.interrupts, 2 * <int64_t>visit.count + 30)


cdef inline uint32_t count_in_reach(const Query* query, Visit visit) noexcept nogil:
    """Return how many postings of a node could match the rest of the query."""
    cdef Weights weights = query.weights
    cdef Py_ssize_t reach = visit.depth + query.spare + visit.rest
    cdef double slack = <double>reach / query.sketch.size - weights.query
    if reach < query.least_hits or slack <= 0:
        return 0
    cdef int tier = tier_of(&query.index.tree, weights.stored * (1 + weights.query / slack))
    return (<Node*>query.index.tree.nodes.data)[visit.place].ends[tier]


cdef inline void prefetch_node(const Node* node) noexcept nogil:
    prefetch(node)
    prefetch(&node.capacity)


cdef inline Py_ssize_t plan_roots(Query* query) except -1 nogil:
    """List the roots that a match could be at, in order, and return their count."""
    cdef const Node* nodes = <Node*>query.index.tree.nodes.data
    cdef const uint64_t* elements = query.sketch.elements
    cdef Py_ssize_t i, size = query.sketch.size
    cdef Py_ssize_t count = min(size - query.least_hits + 1 + query.spare, size)
    cdef Visit* visits = <Visit*>buffer_reserve(&query.visits, count * sizeof(Visit))
    for i in range(count):
        visits[i] = Visit(elements[i] & query.index.tree.root_mask, 1, size - 1 - i, 0)
        prefetch_node(nodes + visits[i].place)
    return count


cdef inline Py_ssize_t plan_level(Query* query, Py_ssize_t start, Py_ssize_t stop) except -1 nogil:
    """List the level below the last visits after them, and return where it ends."""
    cdef const Node* nodes = <Node*>query.index.tree.nodes.data
    cdef const uint64_t* elements = query.sketch.elements
    cdef Visit* visits = <Visit*>query.visits.data
    cdef Py_ssize_t i, key, rest, size = query.sketch.size, count = stop
    cdef Visit visit
    cdef const Node* node
    cdef uint8_t branch
    cdef uint8_t taken[N_BRANCHES]  # an earlier element reaches all that a later one could
    for i in range(start, stop):
        visit = visits[i]
        node = nodes + visit.place
        visits[i].count = count_in_reach(query, visit)
        for key in range(0, min(visits[i].count, <uint32_t>PREFETCHED_KEYS), 8):
            prefetch(node.keys + key)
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
                visits[count] = Visit(node.children + branch, visit.depth + 1, rest, 0)
                prefetch_node(nodes + visits[count].place)
                count += 1
        count_work(&query.pair.interrupts, 2 * visit.rest)
    return count


cdef inline int read_level(Query* query, Py_ssize_t start, Py_ssize_t stop) except -1 nogil:
    cdef const Node* nodes = <Node*>query.index.tree.nodes.data
    cdef Visit* visits = <Visit*>query.visits.data
    cdef Py_ssize_t i
    for i in range(start, stop):
        if visits[i].count > PREFETCHED_KEYS and query.n_candidates:
            check_candidates(query)  # a match could spare this long list
        if query.n_found == query.limit:  # the bounds have risen
            visits[i].count = count_in_reach(query, visits[i])
        read_list(query, nodes + visits[i].place, visits[i])
    return 0


cdef inline int start_epoch(Query* query) except -1 nogil:
    cdef size_t size = query.index.store.count * sizeof(uint32_t)
    if size >= query.marks.capacity:  # allocate extra, as the store may be growing
        buffer_reserve_zeros(&query.marks, size + query.marks.capacity)
    if query.epoch > UINT32_MAX - 4 * SCORED:
        memset(query.marks.data, 0, query.marks.capacity)
        query.epoch = 0
    query.epoch += SCORED + 1
    return 0


cdef inline int search_tree(Query* query) except -1 nogil:
    start_epoch(query)
    query.spare = meetings_for(&query.index.tree, query.sketch.size) - 1
    # A level's nodes are fetched while the level above is read.
    cdef Py_ssize_t end, start = 0, stop = plan_roots(query)
    while start < stop:
        end = plan_level(query, start, stop)
        read_level(query, start, stop)
        start, stop = stop, end
    return check_candidates(query)


cdef inline bint search_blocks(Query* query, const BitMatrix* matrix, size_t start) except -1 nogil:
    """Search BLOCKS_PER_SCAN blocks of a matrix. Return False if its sizes allow no match."""
    cdef int64_t size = query.sketch.size, needed = hits_needed(query.bound, matrix.min_size)
    if needed > min(size, matrix.max_size):
        return False
    cdef uint64_t passed, blocks = scan_matrix(
        &query.scan, matrix, &query.sketch, start, <uint32_t>(size - needed)
    )
    cdef const uint32_t* numbers
    cdef size_t block, word
    while blocks:
        block = lowest_bit(blocks)
        blocks &= blocks - 1
        numbers = <uint32_t*>matrix.numbers.data + (start + block) * 8 * sizeof(block_t)
        for word in range(sizeof(block_t) // 8):
            passed = query.scan.passed[block][word]
            while passed:
                score_candidate(query, numbers[64 * word + lowest_bit(passed)])
                passed &= passed - 1
    count_work(&query.pair.interrupts, size * BLOCKS_PER_SCAN)
    return True


cdef inline int search_matrix(Query* query, const BitMatrix* matrix) except -1 nogil:
    cdef size_t start = 0
    while start < count_blocks(matrix) and search_blocks(query, matrix, start):
        start += BLOCKS_PER_SCAN
    return 0


cdef inline int search_matrices(Query* query) except -1 nogil:
    """Start with texts of about the query's size, whose matches narrow the search most."""
    cdef const BitMatrix* matrices = query.index.matrices
    cdef Py_ssize_t i, own = min(size_class(query.sketch.size), query.index.n_matrices)
    for i in range(own, query.index.n_matrices):
        if hits_needed(query.bound, matrices[i].min_size) > query.sketch.size:
            break
        search_matrix(query, matrices + i)
    for i in range(own - 1, size_class(query.least_hits) - 1, -1):
        search_matrix(query, matrices + i)
    return 0


cdef inline int query_run(Query* query, double threshold, Py_ssize_t limit) except -1 nogil:
    """Find the `limit` best texts with F > `threshold`, which is at least the index's."""
    query.threshold = threshold
    query.limit = limit
    query.n_found = query.n_candidates = 0
    if query.sketch.size == 0:
        return 0
    set_bounds(query, threshold)
    if query.index.matrices == NULL:
        search_tree(query)
    else:
        search_matrices(query)
    query_finish(query)
    return 0

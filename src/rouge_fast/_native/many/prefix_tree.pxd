# An inverted index of the rare elements of texts, for one lowest threshold.
#
# F > t needs more than t * (m + beta^2 * n) / (1 + beta^2) hits, for sizes m and n. If two sorted
# texts share h elements, the k-th shared one has at least h - k after it in both. So a text is
# listed only under its first few elements (prefix filtering: Chaudhuri, Ganti and Kaushik, 2006).
#
# Lists grow with the corpus, which would make the work quadratic. So a long list is split: its
# short texts move down to one child for each element that could be the next shared one. Long
# texts would have too many such paths. They stay at the roots, listed under a few more elements.
# A "meeting" is a list that holds the text and that the query reads. A long text is scored only
# after several meetings.
#
# An element late in one text can start a match only if the other text is much shorter, and has
# it early. So a list is ordered in tiers from early to late, and most visits read just its start.

from libc.math cimport isinf
from libc.stdint cimport UINT16_MAX, UINT32_MAX, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memmove, memset

from rouge_fast._native.machine cimport prefetch
from rouge_fast._native.many.signatures cimport key_of
from rouge_fast._native.many.sketch cimport Sketch
from rouge_fast._native.many.store cimport Store, store_offset
from rouge_fast._native.memory cimport (
    Buffer, PyMem_RawFree, PyMem_RawRealloc, buffer_free, buffer_reserve, buffer_reserve_zeros,
    out_of_memory,
)
from rouge_fast._native.interrupts cimport InterruptCheck, count_work


cdef enum:
    N_BRANCHES = 128
    N_TIERS = 7
    MAX_DEPTH = 5
    MAX_PATHS = 128  # the most lists that one text may be in
    MAX_MOVABLE_SIZE = 63
    MAX_MEETINGS = 16
    HUGE_SIZE = 65535  # a posting stores this in place of any larger size


cdef struct Weights:
    # F > t only if hits > query * m + stored * n. Both are a little too low, so that no rounding,
    # here or in F, can rule out a match.
    double query
    double stored


cdef struct Posting:
    uint32_t number  # in the store
    uint16_t size
    uint16_t rest  # how many elements follow the one that it is listed under


cdef struct Node:
    uint64_t* keys  # `capacity` keys (signatures.pxd), and then as many Postings
    uint32_t children  # the first of N_BRANCHES nodes, or 0
    uint32_t n_movable
    uint32_t ends[N_TIERS]
    uint32_t capacity


cdef struct PrefixTree:
    const Store* store
    Py_ssize_t first  # no text has a lower number
    double beta
    double threshold
    double tier_scale
    uint32_t split_count  # a list splits when this many of its texts can move down
    uint32_t root_mask  # the low bits of an element choose its root
    Buffer second_signatures  # uint64, by number from `first`
    Buffer nodes
    size_t n_nodes
    Buffer branches  # uint8: the child for each sorted element, placed as the store's tokens are
    uint8_t depths[MAX_MOVABLE_SIZE + 1]  # by size: how far down a text may go
    uint8_t least_hits[MAX_MOVABLE_SIZE + 1]


cdef inline Weights weights_for(double threshold, double beta) noexcept nogil:
    cdef double square = beta * beta, share = threshold * (1 - 1e-9)
    if isinf(square):
        return Weights(0, share)
    return Weights(share / (1 + square), share * (square / (1 + square)))


cdef inline Py_ssize_t fewest_hits(Py_ssize_t size, double own, double other) noexcept nogil:
    """Return the fewest hits that a match needs. That is when the other text has only hits."""
    return min(<Py_ssize_t>(own * size / (1 - other) * (1 - 1e-6)) + 1, size)


cdef inline Py_ssize_t meetings_for(const PrefixTree* tree, Py_ssize_t size) noexcept nogil:
    """Return how many meetings a match must have. `size` is that of the smaller text."""
    return max(1, min(<Py_ssize_t>(size * tree.threshold * (1.0 / 12)), MAX_MEETINGS))


cdef inline Py_ssize_t prefix_length(const PrefixTree* tree, Py_ssize_t size) noexcept nogil:
    """Return under how many of its elements a text is listed."""
    cdef Weights weights = weights_for(tree.threshold, tree.beta)
    cdef Py_ssize_t least = fewest_hits(size, weights.stored, weights.query)
    return min(size - least + meetings_for(tree, size), size)


cdef inline int tier_of(const PrefixTree* tree, double share) noexcept nogil:
    """Return a posting's tier, given the share of its text that can still be hits."""
    return <int>max(0.0, min((1 - share) * tree.tier_scale, N_TIERS - 1.0))


cdef inline uint32_t node_count(const Node* node) noexcept nogil:
    return node.ends[N_TIERS - 1]


cdef inline Posting* node_postings(const Node* node) noexcept nogil:
    return <Posting*>(node.keys + node.capacity)


cdef inline uint8_t branch_of(uint64_t element) noexcept nogil:
    return element >> 19 & (N_BRANCHES - 1)


cdef inline int tree_start(PrefixTree* tree, uint32_t root_mask) except -1 nogil:
    """Make the roots, and decide how far down a text of each size may move."""
    cdef Weights weights = weights_for(tree.threshold, tree.beta)
    cdef Py_ssize_t size, least, depth, paths
    buffer_reserve_zeros(&tree.nodes, (<size_t>root_mask + 1) * sizeof(Node))
    tree.root_mask = root_mask
    tree.n_nodes = <size_t>root_mask + 1
    tree.tier_scale = N_TIERS / (1 - weights.stored / (1 - weights.query))
    for size in range(1, MAX_MOVABLE_SIZE + 1):
        least = fewest_hits(size, weights.stored, weights.query)
        depth = 1
        paths = size - least + 1
        while depth < min(least, MAX_DEPTH) and meetings_for(tree, size) == 1:
            paths = paths * (size - least + depth + 1) // (depth + 1)
            if paths > MAX_PATHS:
                break
            depth += 1
        tree.depths[size] = <uint8_t>depth
        tree.least_hits[size] = <uint8_t>least
    return 0


cdef inline int node_insert(Node* node, uint64_t key, Posting posting, int tier) except -1 nogil:
    cdef size_t capacity, count = node_count(node)
    cdef uint64_t* keys = NULL
    if count == node.capacity:
        capacity = count + count // 2 + 2  # so that `near_keys` can read beyond the last key
        if capacity <= UINT32_MAX:
            keys = <uint64_t*>PyMem_RawRealloc(node.keys, capacity * (8 + sizeof(Posting)))
        if keys == NULL:
            out_of_memory()
        memmove(keys + capacity, keys + count, count * sizeof(Posting))
        node.keys = keys
        node.capacity = <uint32_t>capacity
    cdef Posting* postings = node_postings(node)
    cdef int later
    for later in range(N_TIERS - 1, tier, -1):  # each tier moves its first posting to its end
        if node.ends[later] > node.ends[later - 1]:
            node.keys[node.ends[later]] = node.keys[node.ends[later - 1]]
            postings[node.ends[later]] = postings[node.ends[later - 1]]
        node.ends[later] += 1
    node.keys[node.ends[tier]] = key
    postings[node.ends[tier]] = posting
    node.ends[tier] += 1
    return 0


cdef inline uint8_t* text_branches(const PrefixTree* tree, Py_ssize_t number) noexcept nogil:
    return <uint8_t*>tree.branches.data + (
        store_offset(tree.store, number) - store_offset(tree.store, tree.first)
    )


cdef inline int node_detach(PrefixTree* tree, size_t place, Node* before) except -1 nogil:
    """Give a node children and an empty list. Its old contents go to `before`."""
    if tree.n_nodes + N_BRANCHES > UINT32_MAX:
        out_of_memory()
    cdef Node* nodes = <Node*>buffer_reserve(
        &tree.nodes, (tree.n_nodes + N_BRANCHES) * sizeof(Node)
    )
    before[0] = nodes[place]
    memset(nodes + tree.n_nodes, 0, N_BRANCHES * sizeof(Node))
    memset(nodes + place, 0, sizeof(Node))
    nodes[place].children = <uint32_t>tree.n_nodes
    tree.n_nodes += N_BRANCHES
    return 0


cdef inline int tree_post(
    PrefixTree* tree, size_t place, int depth, uint64_t key, Posting posting
) except -1 nogil:
    """List a text at a node, to which `depth` of its elements lead, or below it."""
    cdef Node* node = <Node*>tree.nodes.data + place  # until the next split
    cdef double reach = depth + meetings_for(tree, posting.size) - 1 + posting.rest
    cdef int tier = 0 if posting.size == HUGE_SIZE else tier_of(tree, reach / posting.size)
    if posting.size > MAX_MOVABLE_SIZE or depth >= tree.depths[posting.size]:
        return node_insert(node, key, posting, tier)

    cdef size_t children = node.children
    cdef Py_ssize_t i, least = tree.least_hits[posting.size]
    cdef const uint8_t* branches
    if children:
        branches = text_branches(tree, posting.number)
        for i in range(posting.size - posting.rest, posting.size - least + depth + 1):
            prefetch(<Node*>tree.nodes.data + children + branches[i])
        while depth + posting.rest >= least:
            posting.rest -= 1
            tree_post(
                tree, children + branches[posting.size - 1 - posting.rest], depth + 1, key, posting
            )
        return 0

    node_insert(node, key, posting, tier)
    node.n_movable += 1
    if node.n_movable < tree.split_count:
        return 0
    cdef Node before
    node_detach(tree, place, &before)
    try:
        for i in range(node_count(&before)):
            prefetch(text_branches(tree, node_postings(&before)[i].number))
        for i in range(node_count(&before)):
            tree_post(tree, place, depth, before.keys[i], node_postings(&before)[i])
    finally:
        PyMem_RawFree(before.keys)
    return 0


cdef inline int tree_add(
    PrefixTree* tree, Py_ssize_t number, const Sketch* sketch, InterruptCheck* interrupts
) except -1 nogil:
    """List a text under its rarest elements."""
    cdef Py_ssize_t i, size = sketch.size
    cdef uint8_t* branches
    if size <= MAX_MOVABLE_SIZE:
        buffer_reserve(
            &tree.branches,
            store_offset(tree.store, number + 1) - store_offset(tree.store, tree.first),
        )
        branches = text_branches(tree, number)
        for i in range(size):
            branches[i] = branch_of(sketch.elements[i])
    (<uint64_t*>buffer_reserve(&tree.second_signatures, 8 * (number - tree.first + 1)))[
        number - tree.first
    ] = sketch.second_signature
    cdef Posting posting = Posting(<uint32_t>number, <uint16_t>min(size, HUGE_SIZE), 0)
    for i in range(prefix_length(tree, size)):
        posting.rest = <uint16_t>min(size - 1 - i, UINT16_MAX)
        tree_post(tree, sketch.elements[i] & tree.root_mask, 1, key_of(sketch), posting)
        count_work(interrupts, 300)
    return 0


cdef inline void tree_free(PrefixTree* tree) noexcept nogil:
    cdef size_t place
    for place in range(tree.n_nodes):
        PyMem_RawFree((<Node*>tree.nodes.data)[place].keys)
    tree.n_nodes = 0
    buffer_free(&tree.nodes)
    buffer_free(&tree.second_signatures)
    buffer_free(&tree.branches)

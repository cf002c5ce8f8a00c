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
from libc.string cimport memcmp, memset

from rouge_fast._native.machine cimport folded_product, hash_seeds, prefetch
from rouge_fast._native.many.sketch cimport Frequencies, Sketch, count_elements, sketch_text
from rouge_fast._native.many.store cimport Store, StoredText, store_offset, store_text
from rouge_fast._native.memory cimport (
    Buffer, PyMem_RawFree, PyMem_RawRealloc, buffer_free, buffer_reserve, buffer_reserve_zeros,
    out_of_memory,
)
from rouge_fast._native.interrupts cimport InterruptCheck, count_work
from rouge_fast._native.tokens.vocabulary cimport Vocabulary, vocabulary_add, vocabulary_free
from rouge_fast._native.tokens.word cimport Word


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
    uint64_t signature
    uint32_t number  # in the store
    uint16_t size
    uint16_t rest  # how many elements follow the one that it is listed under


cdef struct Node:
    Posting* postings
    uint32_t children  # the first of N_BRANCHES nodes, or 0
    uint32_t n_movable
    uint32_t ends[N_TIERS]
    uint32_t capacity


cdef struct PrefixTree:
    const Store* store
    Py_ssize_t first  # no text has a lower number
    Py_ssize_t n  # of the n-grams
    double beta
    double threshold
    double tier_scale
    uint32_t split_count  # a list splits when this many of its texts can move down
    Frequencies frequencies  # which has a count for each root
    Buffer nodes
    size_t n_nodes
    Buffer branches  # uint8: the child for each sorted element, placed as the store's tokens are
    uint8_t depths[MAX_MOVABLE_SIZE + 1]  # by size: how far down a text may go
    uint8_t least_hits[MAX_MOVABLE_SIZE + 1]

    # Of equal texts only the first is listed. The others are linked to it.
    Vocabulary digests
    Buffer last_copies  # uint32, by digest
    Buffer next_copies  # uint32, by number from `first`: the next equal text, or 0
    bint expects_copies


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


cdef inline int tier_of(const PrefixTree* tree, double share) noexcept nogil:
    """Return a posting's tier, given the share of its text that can still be hits."""
    return <int>max(0.0, min((1 - share) * tree.tier_scale, N_TIERS - 1.0))


cdef inline uint32_t node_count(const Node* node) noexcept nogil:
    return node.ends[N_TIERS - 1]


cdef inline uint8_t branch_of(uint64_t element) noexcept nogil:
    return element >> 19 & (N_BRANCHES - 1)


cdef inline void choose_shape(PrefixTree* tree) noexcept nogil:
    cdef Weights weights = weights_for(tree.threshold, tree.beta)
    cdef Py_ssize_t size, least, depth, paths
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


cdef inline int tree_prepare(
    PrefixTree* tree, Py_ssize_t stop, Sketch* sketch, InterruptCheck* interrupts
) except -1 nogil:
    """Make an empty tree, whose order of elements suits the texts from `first` to `stop`."""
    cdef size_t n_roots = 1024
    cdef size_t n_tokens = store_offset(tree.store, stop) - store_offset(tree.store, tree.first)
    cdef size_t wanted = n_tokens // 2
    if tree.n == 1:
        wanted = min(wanted, 8 * tree.store.vocabulary.count + 65536)
    while n_roots < min(wanted, <size_t>1 << 26):
        n_roots *= 2
    buffer_reserve_zeros(&tree.frequencies.counts, n_roots * sizeof(uint32_t))
    buffer_reserve_zeros(&tree.nodes, n_roots * sizeof(Node))
    tree.frequencies.mask = <uint32_t>(n_roots - 1)
    tree.n_nodes = n_roots
    choose_shape(tree)
    cdef Py_ssize_t number
    for number in range(tree.first, stop):
        sketch_text(sketch, store_text(tree.store, number), tree.n, interrupts)
        count_elements(&tree.frequencies, sketch)
        count_work(interrupts, 5 * sketch.size + 10)
    return 0


cdef inline int node_insert(Node* node, Posting posting, int tier) except -1 nogil:
    cdef size_t capacity, count = node_count(node)
    cdef void* postings
    if count == node.capacity:
        capacity = count + count // 2 + (3 if count else 1)
        postings = NULL
        if capacity <= UINT32_MAX:
            postings = PyMem_RawRealloc(node.postings, capacity * sizeof(Posting))
        if postings == NULL:
            out_of_memory()
        node.postings = <Posting*>postings
        node.capacity = <uint32_t>capacity
    cdef int later
    for later in range(N_TIERS - 1, tier, -1):  # each tier moves its first posting to its end
        if node.ends[later] > node.ends[later - 1]:
            node.postings[node.ends[later]] = node.postings[node.ends[later - 1]]
        node.ends[later] += 1
    node.postings[node.ends[tier]] = posting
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
    PrefixTree* tree, size_t place, int depth, Posting posting
) except -1 nogil:
    """List a text at a node, to which `depth` of its elements lead, or below it."""
    cdef Node* node = <Node*>tree.nodes.data + place  # until the next split
    cdef double reach = depth + meetings_for(tree, posting.size) - 1 + posting.rest
    cdef int tier = 0 if posting.size == HUGE_SIZE else tier_of(tree, reach / posting.size)
    if posting.size > MAX_MOVABLE_SIZE or depth >= tree.depths[posting.size]:
        return node_insert(node, posting, tier)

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
                tree, children + branches[posting.size - 1 - posting.rest], depth + 1, posting
            )
        return 0

    node_insert(node, posting, tier)
    node.n_movable += 1
    if node.n_movable < tree.split_count:
        return 0
    cdef Node before
    node_detach(tree, place, &before)
    try:
        for i in range(node_count(&before)):
            prefetch(text_branches(tree, before.postings[i].number))
        for i in range(node_count(&before)):
            tree_post(tree, place, depth, before.postings[i])
    finally:
        PyMem_RawFree(before.postings)
    return 0


cdef inline uint32_t next_copy(const PrefixTree* tree, uint32_t number) noexcept nogil:
    return (<uint32_t*>tree.next_copies.data)[number - tree.first] if tree.expects_copies else 0


cdef inline int link_to_copy(PrefixTree* tree, Py_ssize_t number) except -1 nogil:
    """If the tree has an equal text, link this one to it and return True."""
    cdef StoredText other, text = store_text(tree.store, number)
    cdef Word digest = Word(hash_seeds[0], text.length)
    cdef Py_ssize_t i, n_known = tree.digests.count
    for i in range(text.length):
        digest.low = folded_product(digest.low ^ text.tokens[i], hash_seeds[1])
    cdef uint32_t* following = <uint32_t*>buffer_reserve(
        &tree.next_copies, (number - tree.first + 1) * sizeof(uint32_t)
    )
    cdef uint32_t* last = <uint32_t*>buffer_reserve(
        &tree.last_copies, (n_known + 1) * sizeof(uint32_t)
    )
    cdef bint is_copy = False
    i = vocabulary_add(&tree.digests, digest)
    if i < n_known:
        other = store_text(tree.store, last[i])
        is_copy = memcmp(other.tokens, text.tokens, text.length * sizeof(uint32_t)) == 0
    if is_copy:
        following[last[i] - tree.first] = <uint32_t>number
    following[number - tree.first] = 0
    last[i] = <uint32_t>number
    return is_copy


cdef inline int tree_add(
    PrefixTree* tree, Py_ssize_t number, const Sketch* sketch, InterruptCheck* interrupts
) except -1 nogil:
    """Add a text by its sorted sketch. Numbers must ascend. After an error, free the tree."""
    cdef Py_ssize_t i, size = sketch.size
    if size == 0 or (tree.expects_copies and link_to_copy(tree, number)):
        return 0
    cdef uint8_t* branches
    if size <= MAX_MOVABLE_SIZE:
        buffer_reserve(
            &tree.branches,
            store_offset(tree.store, number + 1) - store_offset(tree.store, tree.first),
        )
        branches = text_branches(tree, number)
        for i in range(size):
            branches[i] = branch_of(sketch.elements[i])
    cdef Weights weights = weights_for(tree.threshold, tree.beta)
    cdef Py_ssize_t least = fewest_hits(size, weights.stored, weights.query)
    cdef Posting posting = Posting(
        sketch.signature, <uint32_t>number, <uint16_t>min(size, HUGE_SIZE), 0
    )
    for i in range(min(size - least + meetings_for(tree, size), size)):
        posting.rest = <uint16_t>min(size - 1 - i, UINT16_MAX)
        tree_post(tree, sketch.elements[i] & tree.frequencies.mask, 1, posting)
        count_work(interrupts, 300)
    return 0


cdef inline void tree_free(PrefixTree* tree) noexcept nogil:
    cdef size_t place
    for place in range(tree.n_nodes):
        PyMem_RawFree((<Node*>tree.nodes.data)[place].postings)
    tree.n_nodes = 0
    buffer_free(&tree.nodes)
    buffer_free(&tree.frequencies.counts)
    buffer_free(&tree.branches)
    vocabulary_free(&tree.digests)
    buffer_free(&tree.last_copies)
    buffer_free(&tree.next_copies)

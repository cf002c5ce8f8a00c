# An index of stored texts, for one lowest threshold. It uses one of two methods.
#
# Bit matrices (bit_matrix.pxd) take a little time for every text. The prefix tree (prefix_tree.pxd)
# takes more time, but only for the texts that share a rare element with the query. A sample of the
# texts decides which is faster. The results are the same.

from libc.stdint cimport uint32_t
from libc.string cimport memcmp

from rouge_fast._native.interrupts cimport InterruptCheck, count_work
from rouge_fast._native.machine cimport folded_product, hash_seeds
from rouge_fast._native.many.bit_matrix cimport (
    N_SIZE_CLASSES, BitMatrix, matrix_add, matrix_free, size_class,
)
from rouge_fast._native.many.prefix_tree cimport (
    MAX_MOVABLE_SIZE, PrefixTree, meetings_for, prefix_length, tree_add, tree_free, tree_start,
    weights_for,
)
from rouge_fast._native.many.sketch cimport (
    Frequencies, Sketch, count_elements, sketch_sort, sketch_text,
)
from rouge_fast._native.many.store cimport Store, StoredText, store_offset, store_text
from rouge_fast._native.memory cimport Buffer, buffer_free, buffer_reserve, buffer_reserve_zeros
from rouge_fast._native.tokens.vocabulary cimport Vocabulary, vocabulary_add, vocabulary_free
from rouge_fast._native.tokens.word cimport Word


cdef enum:
    N_COUNTED_TEXTS = 4096  # matrices need only a rough order of the elements
    N_TRIED_TEXTS = 64


cdef struct TextIndex:
    const Store* store
    Py_ssize_t first  # no text has a lower number
    Py_ssize_t n  # of the n-grams
    double beta
    double threshold
    double matrix_cost  # in nanoseconds, for each row that a query reads and each text
    Frequencies frequencies
    PrefixTree tree
    BitMatrix* matrices  # by size class, or NULL if the tree is used
    Py_ssize_t n_matrices  # up to the last that has a text
    Buffer matrices_memory

    # Of equal texts only the first is indexed. The others are linked to it.
    bint expects_copies
    Vocabulary digests
    Buffer last_copies  # uint32, by digest
    Buffer next_copies  # uint32, by number from `first`: the next equal text, or 0


cdef inline int count_frequencies(
    TextIndex* index, Py_ssize_t stop, Py_ssize_t step, Sketch* sketch, InterruptCheck* interrupts
) except -1 nogil:
    """Count the elements of every `step`-th text."""
    cdef size_t n_tokens = store_offset(index.store, stop) - store_offset(index.store, index.first)
    cdef size_t n_counts = 1024, wanted = n_tokens // step // 2
    if index.n == 1:
        wanted = min(wanted, 8 * index.store.vocabulary.count + 65536)
    while n_counts < min(wanted, <size_t>1 << 26):
        n_counts *= 2
    buffer_free(&index.frequencies.counts)
    buffer_reserve_zeros(&index.frequencies.counts, n_counts * sizeof(uint32_t))
    index.frequencies.mask = <uint32_t>(n_counts - 1)
    cdef Py_ssize_t number = index.first
    while number < stop:
        sketch_text(sketch, store_text(index.store, number), index.n, interrupts)
        count_elements(&index.frequencies, sketch)
        count_work(interrupts, 5 * sketch.size + 10)
        number += step
    return 0


cdef inline bint matrices_are_faster(
    TextIndex* index, Py_ssize_t stop, Py_ssize_t step, Sketch* sketch, InterruptCheck* interrupts
) except -1 nogil:
    """Estimate the nanoseconds that each method takes to search for a few of the texts."""
    # If few of the query's elements need be hits, collisions in a matrix alone could supply them.
    if weights_for(index.threshold, index.beta).query < 0.14:
        return False
    cdef Py_ssize_t i, prefix, count = stop - index.first, number = index.first
    cdef double n_listed, tree_time = 0, matrix_time = 0
    if index.matrix_cost * (count + 1) < 10:
        return True
    while number < stop:
        sketch_text(sketch, store_text(index.store, number), index.n, interrupts)
        sketch_sort(sketch, &index.frequencies, interrupts)
        prefix = prefix_length(&index.tree, sketch.size)
        n_listed = 0
        for i in range(prefix):
            n_listed += step * <double>(sketch.elements[i] >> 32)
        if sketch.size <= MAX_MOVABLE_SIZE and meetings_for(&index.tree, sketch.size) == 1:
            n_listed = min(n_listed / 12, 40_000.0)  # few are read, and long lists are split
        tree_time += 300 * prefix + n_listed
        matrix_time += index.matrix_cost * (prefix + 8) * count
        number += count // N_TRIED_TEXTS + 1
    return matrix_time <= tree_time


cdef inline int index_start(
    TextIndex* index, Py_ssize_t stop, Sketch* sketch, InterruptCheck* interrupts
) except -1 nogil:
    """Make an empty index that suits the texts from `first` to `stop`."""
    cdef Py_ssize_t step = (stop - index.first) // N_COUNTED_TEXTS + 1
    index.tree.store = index.store
    index.tree.first = index.first
    index.tree.beta = index.beta
    index.tree.threshold = index.threshold
    count_frequencies(index, stop, step, sketch, interrupts)
    if matrices_are_faster(index, stop, step, sketch, interrupts):
        index.matrices = <BitMatrix*>buffer_reserve_zeros(
            &index.matrices_memory, N_SIZE_CLASSES * sizeof(BitMatrix)
        )
        return 0
    if step > 1:
        count_frequencies(index, stop, 1, sketch, interrupts)
    return tree_start(&index.tree, index.frequencies.mask)


cdef inline uint32_t next_copy(const TextIndex* index, uint32_t number) noexcept nogil:
    return (<uint32_t*>index.next_copies.data)[number - index.first] if index.expects_copies else 0


cdef inline int link_to_copy(TextIndex* index, Py_ssize_t number) except -1 nogil:
    """If the index has an equal text, link this one to it and return True."""
    cdef StoredText other, text = store_text(index.store, number)
    cdef Word digest = Word(hash_seeds[0], text.length)
    cdef Py_ssize_t i, n_known = index.digests.count
    for i in range(text.length):
        digest.low = folded_product(digest.low ^ text.tokens[i], hash_seeds[1])
    cdef uint32_t* following = <uint32_t*>buffer_reserve(
        &index.next_copies, (number - index.first + 1) * sizeof(uint32_t)
    )
    cdef uint32_t* last = <uint32_t*>buffer_reserve(
        &index.last_copies, (n_known + 1) * sizeof(uint32_t)
    )
    cdef bint is_copy = False
    i = vocabulary_add(&index.digests, digest)
    if i < n_known:
        other = store_text(index.store, last[i])
        is_copy = memcmp(other.tokens, text.tokens, text.length * sizeof(uint32_t)) == 0
    if is_copy:
        following[last[i] - index.first] = <uint32_t>number
    following[number - index.first] = 0
    last[i] = <uint32_t>number
    return is_copy


cdef inline int index_add(
    TextIndex* index, Py_ssize_t number, const Sketch* sketch, InterruptCheck* interrupts
) except -1 nogil:
    """Add a text by its sorted sketch. Numbers must ascend. After an error, free the index."""
    if sketch.size == 0 or (index.expects_copies and link_to_copy(index, number)):
        return 0
    if index.matrices == NULL:
        return tree_add(&index.tree, number, sketch, interrupts)
    index.n_matrices = max(index.n_matrices, size_class(sketch.size) + 1)
    return matrix_add(index.matrices + size_class(sketch.size), <uint32_t>number, sketch)


cdef inline void index_free(TextIndex* index) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(index.n_matrices):
        matrix_free(index.matrices + i)
    buffer_free(&index.matrices_memory)
    tree_free(&index.tree)
    buffer_free(&index.frequencies.counts)
    vocabulary_free(&index.digests)
    buffer_free(&index.last_copies)
    buffer_free(&index.next_copies)

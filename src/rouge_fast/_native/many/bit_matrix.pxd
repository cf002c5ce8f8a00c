# Compares a query with many texts at once, to find those that may share enough elements with it.
#
# Each text is a column of bits, and each of its elements sets the bit in the row that its hash
# chooses. A query reads the rows of its own elements, rarest first. A zero there is a miss: the
# text lacks that element. Each column has a counter of the misses that it is still allowed, and a
# block of columns is dropped once all its counters are negative. The counters are bit-sliced: one
# vector holds the same bit of all of them, so that a few logic operations update them all.
#
# The work is linear in the number of texts, but very small, and common words do not add to it.
# Texts of about one size share a matrix, as they are allowed about as many misses.

from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy, memset

from rouge_fast._native.machine cimport highest_bit, opaque, rarely
from rouge_fast._native.many.sketch cimport Sketch
from rouge_fast._native.memory cimport Buffer, buffer_free, buffer_reserve, buffer_reserve_zeros


cdef extern from "many/vectors.h" nogil:
    ctypedef uint64_t block_t  # the bits of neighbouring columns: as many as a vector holds
    bint block_is_empty(block_t block)
    bint block_is_empty_avx2(const block_t* block)
    uint64_t scan_blocks(void* state, size_t n_blocks)


cdef enum:
    LINE_WORDS = 8  # the words in a cache line
    BLOCKS_PER_SCAN = 64
    ROWS_PER_STEP = 8
    ROWS_PER_ELEMENT = 16  # so that at most one bit in 16 is set
    MAX_ROWS = 32768
    N_SIZE_CLASSES = 240


cdef struct BitMatrix:
    Buffer memory
    uint64_t* bits  # row by row, and then one more row of ones
    size_t n_rows
    size_t row_words
    size_t n_columns
    Buffer numbers  # uint32, by column: the text's number in the store
    Py_ssize_t min_size
    Py_ssize_t max_size


cdef struct MatrixScan:
    Buffer rows  # block_t*: the query's rows, filled up to whole steps with the row of ones
    size_t n_rows
    uint32_t max_misses
    uint64_t passed[BLOCKS_PER_SCAN][4]  # for each block that has any: the columns that pass


cdef inline void* aligned(Buffer* memory, size_t size) except NULL nogil:
    """Return memory that starts on a cache line. It is zero when it is new."""
    return <void*>((<size_t>buffer_reserve_zeros(memory, size + 64) + 63) & ~<size_t>63)


cdef inline Py_ssize_t size_class(Py_ssize_t size) noexcept nogil:
    """Sizes under 16 each have a class. Above that, each doubling has eight classes."""
    cdef int shift = highest_bit(size | 8) - 3
    return 8 * shift + (size >> shift)


cdef inline int matrix_widen(BitMatrix* matrix) except -1 nogil:
    # An odd number of cache lines spreads the rows over all sets of the cache.
    cdef size_t row, row_words = (matrix.row_words // LINE_WORDS * 2 | 1) * LINE_WORDS
    cdef Buffer memory = Buffer(NULL, 0)
    cdef uint64_t* bits = <uint64_t*>aligned(&memory, 8 * (matrix.n_rows + 1) * row_words)
    for row in range(matrix.n_rows if matrix.n_columns else 0):
        memcpy(bits + row * row_words, matrix.bits + row * matrix.row_words, 8 * matrix.row_words)
    memset(bits + matrix.n_rows * row_words, 0xFF, 8 * row_words)
    buffer_free(&matrix.memory)
    matrix.memory = memory
    matrix.bits = bits
    matrix.row_words = row_words
    return 0


cdef inline uint64_t* matrix_row(const BitMatrix* matrix, uint64_t element) noexcept nogil:
    return matrix.bits + (element & (matrix.n_rows - 1)) * matrix.row_words


cdef inline int matrix_add(
    BitMatrix* matrix, uint32_t number, const Sketch* sketch
) except -1 nogil:
    cdef size_t column = matrix.n_columns
    cdef Py_ssize_t i, size = sketch.size
    if column == 0:
        matrix.min_size = size
        matrix.n_rows = 256
        while matrix.n_rows < <size_t>min(ROWS_PER_ELEMENT * size, MAX_ROWS):
            matrix.n_rows *= 2
    if column == 64 * matrix.row_words:
        matrix_widen(matrix)
    (<uint32_t*>buffer_reserve(&matrix.numbers, 4 * (column + 1)))[column] = number
    for i in range(size):
        matrix_row(matrix, sketch.elements[i])[column // 64] |= <uint64_t>1 << (column % 64)
    matrix.min_size = min(matrix.min_size, size)
    matrix.max_size = max(matrix.max_size, size)
    matrix.n_columns += 1
    return 0


cdef inline size_t count_blocks(const BitMatrix* matrix) noexcept nogil:
    return (matrix.n_columns + 8 * sizeof(block_t) - 1) // (8 * sizeof(block_t))


cdef inline void add_bits(
    block_t* total, const block_t* a, const block_t* b, block_t* carry
) noexcept nogil:
    """Add two bits to one bit of each counter. Pointers avoid a compiler warning about vectors."""
    cdef block_t either = a[0] ^ b[0]
    carry[0] = (a[0] & b[0]) | (either & total[0])
    total[0] ^= either


cdef inline uint64_t scan_blocks_body "scan_blocks_body"(
    bint avx2, void* state, size_t n_blocks
) noexcept nogil:
    """Each step adds the bits of eight rows to the counters, and subtracts eight."""
    cdef MatrixScan* scan = <MatrixScan*>state
    cdef const block_t** first = <const block_t**>scan.rows.data
    cdef const block_t** end = first + scan.n_rows
    cdef const block_t** rows
    cdef block_t zeros, ones, twos, fours, eights, passed, a, b, low, high, borrow
    cdef block_t initial[32]  # the bits of `max_misses`
    cdef block_t higher[32]
    cdef size_t bit, block, n_bits = highest_bit(scan.max_misses | 8) + 1
    cdef uint64_t passed_blocks = 0
    memset(&zeros, 0, sizeof(block_t))
    for bit in range(n_bits):
        initial[bit] = zeros - <uint64_t>(opaque(scan.max_misses >> bit) & 1)
    for block in range(n_blocks):
        ones, twos, fours, eights = initial[0], initial[1], initial[2], initial[3]
        if rarely(n_bits > 4):
            memcpy(higher + 4, initial + 4, (n_bits - 4) * sizeof(block_t))
        passed = ~zeros
        rows = first
        while True:
            add_bits(&ones, rows[0] + block, rows[1] + block, &a)
            add_bits(&ones, rows[2] + block, rows[3] + block, &b)
            add_bits(&twos, &a, &b, &low)
            add_bits(&ones, rows[4] + block, rows[5] + block, &a)
            add_bits(&ones, rows[6] + block, rows[7] + block, &b)
            add_bits(&twos, &a, &b, &high)
            add_bits(&fours, &low, &high, &a)
            borrow = ~a
            eights ^= borrow
            borrow &= eights
            if rarely(n_bits > 4):
                for bit in range(4, n_bits):
                    higher[bit] ^= borrow
                    borrow &= higher[bit]
            passed &= ~borrow
            if block_is_empty_avx2(&passed) if avx2 else block_is_empty(passed):
                break
            rows += ROWS_PER_STEP
            if rarely(rows == end):
                memcpy(scan.passed[block], &passed, sizeof(block_t))
                passed_blocks |= <uint64_t>1 << block
                break
    return passed_blocks


cdef inline uint64_t scan_matrix(
    MatrixScan* scan, const BitMatrix* matrix, const Sketch* sketch, size_t start,
    uint32_t max_misses,
) except? 1 nogil:
    """Find the columns with at most `max_misses`, in up to BLOCKS_PER_SCAN blocks from `start`.

    Returns a bit for each block that has any.
    """
    cdef size_t i, size = sketch.size, row_words = matrix.row_words, mask = matrix.n_rows - 1
    cdef size_t n_rows = (size + ROWS_PER_STEP - 1) // ROWS_PER_STEP * ROWS_PER_STEP
    cdef const uint64_t* bits = matrix.bits + start * (sizeof(block_t) // 8)
    cdef const uint64_t* elements = sketch.elements
    cdef const uint64_t** rows = <const uint64_t**>buffer_reserve(&scan.rows, 8 * n_rows)
    for i in range(n_rows - ROWS_PER_STEP, n_rows):
        rows[i] = bits + (mask + 1) * row_words
    for i in range(size):
        rows[i] = bits + (elements[i] & mask) * row_words
    scan.n_rows = n_rows
    scan.max_misses = max_misses
    return scan_blocks(scan, min(count_blocks(matrix) - start, <size_t>BLOCKS_PER_SCAN))


cdef inline void matrix_free(BitMatrix* matrix) noexcept nogil:
    buffer_free(&matrix.memory)
    buffer_free(&matrix.numbers)

# Counts the elements that a query shares with each text of an index, for a block of texts at once.
#
# The counters are bit-sliced: one vector holds the same bit of all of them, so that a few logic
# operations add a row to them all. They start with the counts from the lists of rare elements.

from libc.stdint cimport UINT32_MAX, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from ..interrupts cimport InterruptCheck, count_work
from ..machine cimport highest_bit, lowest_bit, opaque, prefetch, rarely
from ..memory cimport Buffer, buffer_free, buffer_reserve, buffer_reserve_zeros
from .index cimport Slot, TextIndex, list_of, slot_of
from .sketch cimport Sketch


cdef extern from "dispatch.h" nogil:
    """
    /* The bits of neighbouring columns. C's operators work on it in both forms. */
    #if defined(__GNUC__) && !defined(ROUGE_FAST_SCALAR)
    typedef uint64_t block_t __attribute__((vector_size(32), may_alias));
    #define block_is_empty(b) (!((b)[0] | (b)[1] | (b)[2] | (b)[3]))
    #else
    typedef uint64_t block_t;
    #define block_is_empty(b) (!(b))
    #endif

    #ifdef FOR_AVX2
    static inline FOR_AVX2 int block_is_empty_avx2(const block_t *block) {
        return _mm256_testz_si256((__m256i)*block, (__m256i)*block);
    }
    #else
    #define block_is_empty_avx2(block) 0
    #endif

    DISPATCH(uint64_t, scan_blocks,
             (void *scan, size_t first, size_t n_blocks, size_t n_rows, size_t least),
             (scan, first, n_blocks, n_rows, least))
    """
    ctypedef uint64_t block_t
    bint block_is_empty(block_t block)
    bint block_is_empty_avx2(const block_t* block)
    uint64_t scan_blocks(void* scan, size_t first, size_t n_blocks, size_t n_rows, size_t least)


cdef enum:
    ROWS_PER_STEP = 4


cdef struct Scan:
    Buffer rows  # block_t*: the query's rows, rarest first, and then a step of empty rows
    Py_ssize_t n_rows
    Py_ssize_t n_collided  # elements that have the row of another one, and so are not counted
    Buffer row_marks  # a bit for each row of the index
    Buffer lists  # Slot
    Py_ssize_t n_lists

    # The counts from the lists: a row for each bit. Like `row_marks`, zero between queries.
    Buffer listed_memory
    uint64_t* listed
    size_t n_listed_bits
    size_t row_words

    # Set by a scan of one block, if it passes.
    uint64_t counts[32][4]
    size_t n_bits
    uint64_t passed[4]


cdef inline int count_lists(
    Scan* scan, const TextIndex* index, InterruptCheck* interrupts
) except -1 nogil:
    cdef size_t j, height, n_bits = 0, row_words = index.row_words
    cdef size_t size = 8 * row_words * (highest_bit(scan.n_lists | 1) + 1) + 64
    cdef uint64_t* listed = <uint64_t*>(
        (<size_t>buffer_reserve_zeros(&scan.listed_memory, size) + 63) & ~<size_t>63
    )
    cdef const uint32_t* columns
    cdef uint64_t* word
    cdef uint64_t bit
    cdef Slot slot
    for slot in (<Slot*>scan.lists.data)[:scan.n_lists]:
        columns, n_bits = list_of(index, slot), max(n_bits, <size_t>1)
        for j in range(slot.count):
            word, bit, height = listed + columns[j] // 64, <uint64_t>1 << (columns[j] % 64), 1
            while rarely(word[0] & bit != 0):
                word[0] ^= bit
                word, height = word + row_words, height + 1
                n_bits = max(n_bits, height)
            word[0] |= bit
        count_work(interrupts, 2 * <Py_ssize_t>slot.count + 50)
    scan.listed, scan.n_listed_bits, scan.row_words = listed, n_bits, row_words
    return 0


cdef inline int scan_start(
    Scan* scan, const TextIndex* index, const Sketch* sketch, InterruptCheck* interrupts
) except -1 nogil:
    """Find the query's rows, and count its lists. After an error, free the scan."""
    cdef size_t n_marks = index.n_rows // 64 + 1
    cdef uint64_t* marks = <uint64_t*>buffer_reserve_zeros(&scan.row_marks, 8 * n_marks)
    cdef Slot* lists = <Slot*>buffer_reserve(&scan.lists, (sketch.size + 1) * sizeof(Slot))
    cdef const uint64_t** rows = <const uint64_t**>buffer_reserve(
        &scan.rows, 8 * (sketch.size + ROWS_PER_STEP)
    )
    cdef Py_ssize_t i, n_lists = 0, n_rows = 0, n_frequent = 0
    cdef Slot slot
    cdef uint32_t row
    for i in range(sketch.size):  # without branches, which would be hard to predict
        slot = lists[n_lists] = slot_of(index, sketch.elements[i])[0]
        row = slot.place & -<uint32_t>(slot.count == UINT32_MAX)
        marks[row // 64] |= <uint64_t>(row != 0) << (row % 64)
        n_frequent += row != 0
        n_lists += <uint32_t>(slot.count + 1) > 1
    for i in range(n_lists):
        prefetch(list_of(index, lists[i]))
    for i in range(<Py_ssize_t>n_marks):
        while marks[i]:
            rows[n_rows] = index.rows + (64 * i + lowest_bit(marks[i])) * index.row_words
            n_rows += 1
            marks[i] &= marks[i] - 1
    for i in range(ROWS_PER_STEP):
        rows[n_rows + i] = index.rows
    scan.n_rows, scan.n_collided, scan.n_lists = n_rows, n_frequent - n_rows, n_lists
    return count_lists(scan, index, interrupts)


cdef inline void scan_finish(Scan* scan, const TextIndex* index) noexcept nogil:
    """Clear the counts from the lists, in the way that is quicker."""
    cdef size_t bit, n_columns = 0
    cdef uint32_t column
    cdef Slot slot
    for slot in (<Slot*>scan.lists.data)[:scan.n_lists]:
        n_columns += slot.count
    if 16 * n_columns > scan.row_words:
        memset(scan.listed, 0, 8 * scan.row_words * scan.n_listed_bits)
        return
    for bit in range(scan.n_listed_bits):
        for slot in (<Slot*>scan.lists.data)[:scan.n_lists]:
            for column in list_of(index, slot)[:slot.count]:
                scan.listed[bit * scan.row_words + column // 64] = 0


cdef inline Py_ssize_t most_listed(const Scan* scan) noexcept nogil:
    """Return an upper bound of the counts from the lists."""
    return min(scan.n_lists, <Py_ssize_t>((<size_t>1 << scan.n_listed_bits) - 1))


cdef inline void add_bits(
    block_t* total, const block_t* a, const block_t* b, block_t* carry
) noexcept nogil:
    """Add two bits to one bit of each counter. Pointers avoid a compiler warning about vectors."""
    cdef block_t either = a[0] ^ b[0]
    carry[0] = (a[0] & b[0]) | (either & total[0])
    total[0] ^= either


cdef inline void compare_bit(block_t* passed, block_t* bit, block_t* is_zero) noexcept nogil:
    """Compare the next higher bit of the counters with that bit of the least count."""
    passed[0] = (bit[0] & (passed[0] | is_zero[0])) | (passed[0] & is_zero[0])


cdef inline uint64_t scan_blocks_body "scan_blocks_body"(
    bint avx2, void* state, size_t first, size_t n_blocks, size_t n_rows, size_t least
) noexcept nogil:
    """Add the first `n_rows` rows. Return a bit for each block in which a count reaches `least`."""
    cdef Scan* scan = <Scan*>state
    cdef const block_t** rows = <const block_t**>scan.rows.data
    cdef const block_t* listed = <const block_t*>scan.listed
    cdef size_t n_listed = scan.n_listed_bits, stride = 8 * scan.row_words // sizeof(block_t)
    cdef size_t bit, row, block, n_bits = highest_bit(n_rows + most_listed(scan) | least | 8) + 1
    cdef block_t zeros, ones, twos, fours, eights, sixteens, passed, a, b, carry
    cdef block_t is_zero[32]  # the bits of `least`
    cdef block_t counts[32]
    cdef uint64_t passed_blocks = 0
    memset(&zeros, 0, sizeof(block_t))
    ones = twos = fours = eights = sixteens = passed = zeros
    for bit in range(n_bits):
        is_zero[bit] = zeros - <uint64_t>(opaque(~least >> bit) & 1)
    for block in range(first, first + n_blocks):
        ones = listed[block] if n_listed > 0 else zeros
        twos = listed[stride + block] if n_listed > 1 else zeros
        fours = listed[2 * stride + block] if n_listed > 2 else zeros
        eights = listed[3 * stride + block] if n_listed > 3 else zeros
        for bit in range(4, n_bits):
            counts[bit] = listed[bit * stride + block] if n_listed > bit else zeros
        row = 0
        while row < n_rows:
            add_bits(&ones, rows[row] + block, rows[row + 1] + block, &a)
            add_bits(&ones, rows[row + 2] + block, rows[row + 3] + block, &b)
            add_bits(&twos, &a, &b, &carry)
            fours, carry = fours ^ carry, fours & carry
            eights, sixteens = eights ^ carry, sixteens | (eights & carry)
            row += ROWS_PER_STEP
            if n_bits > 4 and (row % 16 == 0 or row >= n_rows):  # 16 rows carry at most once
                for bit in range(4, n_bits):
                    counts[bit], sixteens = counts[bit] ^ sixteens, counts[bit] & sixteens
        passed = ones | is_zero[0]
        compare_bit(&passed, &twos, is_zero + 1)
        compare_bit(&passed, &fours, is_zero + 2)
        compare_bit(&passed, &eights, is_zero + 3)
        for bit in range(4, n_bits):
            compare_bit(&passed, counts + bit, is_zero + bit)
        passed_blocks |= <uint64_t>(
            not (block_is_empty_avx2(&passed) if avx2 else block_is_empty(passed))
        ) << (block - first)
    if n_blocks == 1 and passed_blocks:
        counts[0], counts[1], counts[2], counts[3] = ones, twos, fours, eights
        for bit in range(n_bits):
            memcpy(scan.counts[bit], counts + bit, sizeof(block_t))
        memcpy(scan.passed, &passed, sizeof(block_t))
        scan.n_bits = n_bits
    return passed_blocks


cdef inline void scan_free(Scan* scan) noexcept nogil:
    buffer_free(&scan.rows)
    buffer_free(&scan.row_marks)
    buffer_free(&scan.lists)
    buffer_free(&scan.listed_memory)

# A sketch is a text as a list of hashed elements, rarest first. It serves to rule out pairs.
#
# An element is an n-gram together with the count of its earlier occurrences, so two texts share
# as many elements as ROUGE-N has hits. With n = 1 that also bounds the LCS from above. Hashes that
# collide can only make texts seem to share more, so they cost time but never a match.

from libc.stdint cimport INT32_MAX, INT64_MAX, int64_t, uint32_t, uint64_t
from libc.string cimport memset

from rouge_fast._native.machine cimport folded_product
from rouge_fast._native.many.store cimport StoredText
from rouge_fast._native.memory cimport Buffer, buffer_free, buffer_reserve
from rouge_fast._native.interrupts cimport InterruptCheck, count_work
from rouge_fast._native.pairs.numbering cimport Numbering, number_reference, token_t


cdef enum:
    SIGNATURE_BITS = 56
    MAX_RANKED_ELEMENTS = 96  # up to this size, comparing all pairs is faster than sorting


cdef struct Sketch:
    uint64_t* elements  # the hash in the low half; once sorted, its frequency in the high half
    Py_ssize_t size
    uint64_t signature  # each element flips one of SIGNATURE_BITS bits
    uint64_t second_signature  # the same, by other bits of the hash
    Numbering numbering
    Buffer element_memory
    Buffer sorted_memory
    Buffer firsts
    Buffer repeats


cdef struct Frequencies:
    Buffer counts  # uint32, by the low bits of an element's hash
    uint32_t mask


cdef extern from "dispatch.h" nogil:
    """
    DISPATCH(int, sort_by_rank, (const int64_t *values, int64_t *sorted, Py_ssize_t n),
             (values, sorted, n))
    """
    int sort_by_rank(const int64_t* values, int64_t* sorted, Py_ssize_t n)


cdef inline uint64_t mix_bits(uint64_t value) noexcept nogil:
    value = folded_product(value ^ 0x243F6A8885A308D3ULL, 0x9E3779B97F4A7C15ULL)
    return folded_product(value, 0xD1B54A32D192ED03ULL)


cdef inline void hash_ngrams(StoredText text, Py_ssize_t n, uint64_t* hashes) noexcept nogil:
    """Hash each n-gram. The hash rolls, so the time does not depend on n."""
    cdef uint64_t base = 0xA0761D6478BD642FULL, oldest = 1, code = 0
    cdef Py_ssize_t i
    for i in range(n - 1):
        code = code * base + text.tokens[i]
        oldest *= base
    for i in range(text.length - n + 1):
        hashes[i] = code * base + text.tokens[i + n - 1]
        code = hashes[i] - oldest * text.tokens[i]


cdef inline int sketch_text(
    Sketch* sketch, StoredText text, Py_ssize_t n, InterruptCheck* interrupts
) except -1 nogil:
    """List the elements in the order of the text."""
    cdef Py_ssize_t i, size = max(text.length - n + 1, 0)
    sketch.size = size
    if size == 0:
        return 0
    cdef uint64_t* elements = <uint64_t*>buffer_reserve(&sketch.element_memory, 8 * size + 24)
    cdef token_t* firsts = <token_t*>buffer_reserve(&sketch.firsts, size * sizeof(token_t))
    cdef uint32_t* repeats = <uint32_t*>buffer_reserve(&sketch.repeats, size * sizeof(uint32_t))
    cdef uint64_t signature = 0, second_signature = 0
    hash_ngrams(text, n, elements)
    number_reference(&sketch.numbering, <const uint64_t*>elements, size, firsts)
    count_work(interrupts, 10 * size)
    for i in range(size):
        repeats[i] = 0
        repeats[firsts[i]] += 1
        elements[i] = mix_bits(elements[i] + (<uint64_t>repeats[firsts[i]] << 32)) >> 32
        signature ^= <uint64_t>1 << (elements[i] * SIGNATURE_BITS >> 32)
        second_signature ^= <uint64_t>1 << (elements[i] & 63)
    sketch.elements = elements
    sketch.signature = signature
    sketch.second_signature = second_signature
    return count_work(interrupts, 5 * size)


cdef inline void count_elements(Frequencies* frequencies, const Sketch* sketch) noexcept nogil:
    cdef uint32_t* count
    cdef Py_ssize_t i
    for i in range(sketch.size):
        count = <uint32_t*>frequencies.counts.data + (sketch.elements[i] & frequencies.mask)
        count[0] += count[0] < INT32_MAX


cdef inline int radix_sort(
    uint64_t* values, uint64_t* spare, Py_ssize_t n, InterruptCheck* interrupts
) except -1 nogil:
    """Sort one byte at a time. Unlike qsort, this can check for Ctrl-C on a huge text."""
    cdef uint32_t places[257]
    cdef Py_ssize_t i
    cdef int shift
    for shift in range(0, 64, 8):
        memset(places, 0, sizeof(places))
        for i in range(n):
            places[(values[i] >> shift & 255) + 1] += 1
        for i in range(256):
            places[i + 1] += places[i]
        for i in range(n):
            spare[places[values[i] >> shift & 255]] = values[i]
            places[values[i] >> shift & 255] += 1
        values, spare = spare, values
        count_work(interrupts, 4 * n)
    return 0


cdef inline int sort_by_rank_body "sort_by_rank_body"(
    bint _avx2, const int64_t* values, int64_t* sorted, Py_ssize_t n
) noexcept nogil:
    """Sort by counting the smaller values. They are followed by three that are larger than all."""
    cdef Py_ssize_t i, j, rank
    cdef int64_t value
    memset(sorted, 0, 8 * n)
    for i in range(n):
        rank = 0
        value = values[i]
        for j in range((n + 3) & ~3):
            rank += values[j] < value
        sorted[rank] = value
    for i in range(1, n):  # equal values have one rank, and leave gaps after it
        sorted[i] = max(sorted[i], sorted[i - 1])
    return 0


cdef inline int sketch_sort(
    Sketch* sketch, const Frequencies* frequencies, InterruptCheck* interrupts
) except -1 nogil:
    """Put the rarest first. Any frequencies will do, if all texts are sorted by the same."""
    cdef const uint32_t* counts = <uint32_t*>frequencies.counts.data
    cdef uint64_t* elements = sketch.elements
    cdef Py_ssize_t i, size = sketch.size
    if size == 0:
        return 0
    for i in range(size):
        elements[i] |= <uint64_t>counts[elements[i] & frequencies.mask] << 32
    cdef uint64_t* spare = <uint64_t*>buffer_reserve(&sketch.sorted_memory, 8 * size)
    if size > MAX_RANKED_ELEMENTS:
        return radix_sort(elements, spare, size, interrupts)
    for i in range(3):
        elements[size + i] = INT64_MAX
    sketch.elements = spare
    return sort_by_rank(<const int64_t*>elements, <int64_t*>spare, size)


cdef inline void sketch_free(Sketch* sketch) noexcept nogil:
    buffer_free(&sketch.numbering.slots)
    buffer_free(&sketch.element_memory)
    buffer_free(&sketch.sorted_memory)
    buffer_free(&sketch.firsts)
    buffer_free(&sketch.repeats)

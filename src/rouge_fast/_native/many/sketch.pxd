# A sketch is a text as a list of hashed elements. It serves to rule out pairs.
#
# An element is an n-gram together with the count of its earlier occurrences, so two texts share
# as many elements as ROUGE-N has hits. With n = 1 that also bounds the LCS from above. Hashes that
# collide can only make texts seem to share more, so they cost time but never a match.

from libc.stdint cimport uint32_t, uint64_t

from ..interrupts cimport InterruptCheck, count_work
from ..machine cimport folded_product
from ..memory cimport Buffer, buffer_free, buffer_reserve
from ..pairs.numbering cimport Numbering, number_reference, token_t
from .store cimport FIELD_END, StoredText, take_key, take_until


cdef struct Sketch:
    uint64_t* elements
    Py_ssize_t size
    bint is_record  # whether the text has several fields or a key
    Numbering numbering
    Buffer element_memory
    Buffer firsts
    Buffer repeats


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
    """List the elements. Those of different fields, or of texts with different keys, differ."""
    cdef Py_ssize_t i, size, length = text.length
    cdef uint64_t* elements = <uint64_t*>buffer_reserve(&sketch.element_memory, 8 * length + 24)
    cdef token_t* firsts = <token_t*>buffer_reserve(&sketch.firsts, length * sizeof(token_t))
    cdef uint32_t* repeats = <uint32_t*>buffer_reserve(&sketch.repeats, length * sizeof(uint32_t))
    cdef uint64_t salt = take_key(&text)
    cdef StoredText field
    sketch.elements, sketch.size, sketch.is_record = elements, 0, False
    while text.length:
        field, salt = take_until(&text, FIELD_END), mix_bits(salt)
        sketch.is_record = field.length != length
        size = field.length - n + 1
        if size <= 0:
            continue
        hash_ngrams(field, n, elements)
        number_reference(&sketch.numbering, <const uint64_t*>elements, size, firsts)
        for i in range(size):
            repeats[i] = 0
            repeats[firsts[i]] += 1
            elements[i] = mix_bits(elements[i] + (<uint64_t>repeats[firsts[i]] << 32) + salt)
        elements += size
        sketch.size += size
    return count_work(interrupts, 30 * length + 50)


cdef inline void sketch_free(Sketch* sketch) noexcept nogil:
    buffer_free(&sketch.numbering.slots)
    buffer_free(&sketch.element_memory)
    buffer_free(&sketch.firsts)
    buffer_free(&sketch.repeats)

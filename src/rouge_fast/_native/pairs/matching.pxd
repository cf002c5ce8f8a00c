# Finds the masks of short.pxd without a hash table, for a reference of up to 64 tokens.
#
# With AVX2, the 16-bit hashes of the whole reference fit in four vectors, and comparing a word's
# hash with them gives its mask. Each word is also compared with the first that has its hash. So a
# collision is always noticed, and that pair is left to numbering.pxd.

from libc.stdint cimport uint16_t, uint32_t, uint64_t

from ..machine cimport (
    bytes_all, find_hash_avx2, hash_keys_avx2, lanes_subtract, pack_hashes_avx2, trailing_zeros,
    vector_difference, vector_load, vector_or, vector_t,
)
from ..tokens.text cimport Text, text_room
from ..tokens.word cimport Word
from .pair cimport MAX_MASKED_TOKENS
from .short cimport ShortHits, ShortState, Wide, short_result, short_start, short_step


cdef extern from "dispatch.h" nogil:
    """
    struct ShortHits;
    DISPATCH(int, match_words,
             (const void *left, const void *right, uint64_t *masks, struct ShortHits *hits),
             (left, right, masks, hits))
    """
    bint match_words(const void* left, const void* right, uint64_t* masks, ShortHits* hits)


cdef inline uint64_t find_hash(bint wide, const uint16_t* packed, uint32_t* code) noexcept nogil:
    return find_hash_avx2(packed, code) | (find_hash_avx2(packed + 32, code) << 32 if wide else 0)


cdef inline vector_t add_difference(vector_t total, const Word* a, const Word* b) noexcept nogil:
    return vector_or(total, lanes_subtract(vector_load(a), vector_load(b)))


cdef inline bint match_hashes(
    bint wide, const Text* prediction, const Text* reference, uint64_t* masks, ShortHits* hits
) noexcept nogil:
    """`wide` is a constant, which says whether the reference has over 32 tokens."""
    cdef uint32_t hashes[MAX_MASKED_TOKENS]
    cdef uint32_t reference_hashes[64]
    cdef uint16_t packed[64]
    cdef const Word* words = prediction.words
    cdef const Word* others = reference.words
    cdef Py_ssize_t i, n = prediction.length
    for i in range(0, 64 if wide else 32, 32):
        hash_keys_avx2(others + i, sizeof(Word), 32, 16, &reference_hashes[i])
        pack_hashes_avx2(&reference_hashes[i], &packed[i])
    for i in range(0, n, 32):
        hash_keys_avx2(words + i, sizeof(Word), 32, 16, &hashes[i])

    # Under half of the words are in the reference. The others change no count, so skip them.
    cdef uint64_t first, repeats = 0, used = ~<uint64_t>0 >> (64 - reference.length)
    cdef uint32_t found[MAX_MASKED_TOKENS]
    cdef Py_ssize_t k, n_found = 0
    for i in range(n):
        masks[i] = find_hash(wide, packed, &hashes[i]) & used
        found[n_found] = <uint32_t>i
        n_found += masks[i] != 0
    cdef vector_t difference = bytes_all(0)
    cdef ShortState state = short_start()
    for k in range(n_found):
        i = found[k]
        state.mask.low = masks[i - 1]  # A zero stands before the first.
        state = short_step(state, Wide(masks[i], 0))
        difference = add_difference(difference, others + trailing_zeros(masks[i]), words + i)
        repeats |= masks[i] & (masks[i] - 1)
    hits[0] = short_result(state, False)
    while repeats:
        i = trailing_zeros(repeats)
        first = trailing_zeros(find_hash(wide, packed, &reference_hashes[i]))
        difference = add_difference(difference, others + first, others + i)
        repeats &= repeats - 1
    return not vector_difference(difference, bytes_all(0))


cdef inline bint match_words_body "match_words_body"(
    bint avx2, const void* left, const void* right, uint64_t* masks, ShortHits* hits
) noexcept nogil:
    """Give the hits of two Texts, and the mask at each position of the first. Or return False."""
    cdef const Text* prediction = <const Text*>left
    cdef const Text* reference = <const Text*>right
    if not (avx2 and 0 < reference.length <= 64 and prediction.length <= MAX_MASKED_TOKENS):
        return False
    if min(text_room(prediction), text_room(reference)) < 0:
        return False
    if reference.length > 32:
        return match_hashes(True, prediction, reference, masks, hits)
    return match_hashes(False, prediction, reference, masks, hits)

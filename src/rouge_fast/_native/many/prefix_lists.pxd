# Lists short texts under their rarest elements, for one lowest threshold. In a large corpus, most
# queries read far less here than in the rows of bits.
#
# F > t needs more than t * (m + beta^2 * n) / (1 + beta^2) hits, for sizes m and n. If two sorted
# texts share h elements, the first shared one has at least h - 1 after it in both. So a text is
# listed only under its first few elements (prefix filtering: Chaudhuri, Ganti and Kaushik, 2006).
#
# An element late in one text can start a match only if the other text is much shorter, and has
# it early. So a list is ordered in tiers from early to late, and most queries read just its start.

from libc.math cimport isinf
from libc.stdint cimport UINT32_MAX, uint16_t, uint32_t, uint64_t
from libc.string cimport memmove

from ..machine cimport prefetch
from ..memory cimport Buffer, PyMem_RawFree, PyMem_RawRealloc, buffer_free, out_of_memory


cdef enum:
    N_TIERS = 9  # A list then has 48 bytes.
    N_PREFIX_LISTS = 1 << 18
    MAX_LISTED_SIZE = 63


cdef struct Weights:
    # F > t only if hits > query * m + stored * n. Both are a little too low, so that no rounding,
    # here or in F, can rule out a match.
    double query
    double stored


cdef struct ShortText:
    # Each element flips one bit of each signature. Each bit in which two signatures differ stands
    # for an element that only one text has. So with h hits, at most m + n - 2h bits differ.
    uint64_t key  # a signature of 56 bits, with the size in the top byte
    uint64_t second_signature
    Py_ssize_t size
    uint32_t lists[MAX_LISTED_SIZE]  # of its elements, rarest first


cdef struct Posting:
    uint64_t second_signature
    uint32_t number  # in the store
    uint16_t size
    uint16_t reach  # how many of its elements can be hits: the listed one, and those after it


cdef struct PrefixList:
    uint64_t* keys  # `capacity` keys, and then as many Postings
    uint32_t ends[N_TIERS]
    uint32_t capacity


cdef struct Prefixes:
    double threshold  # 0 if there are no lists
    Weights weights
    Buffer lists
    size_t n_lists


cdef inline Weights weights_for(double threshold, double beta) noexcept nogil:
    cdef double square = beta * beta, share = threshold * (1 - 1e-9)
    if isinf(square):
        return Weights(0, share)
    return Weights(share / (1 + square), share * (square / (1 + square)))


cdef inline Py_ssize_t fewest_hits(Py_ssize_t size, double own, double other) noexcept nogil:
    """Return the fewest hits that a match needs. That is when the other text has only hits."""
    return min(<Py_ssize_t>(own * size / (1 - other) * (1 - 1e-6)) + 1, size)


cdef inline int tier_of(const Prefixes* prefixes, double share) noexcept nogil:
    """Return a posting's tier, given the share of its text that can still be hits."""
    cdef double lowest = prefixes.weights.stored / (1 - prefixes.weights.query)
    return <int>max(0.0, min((1 - share) * (N_TIERS / (1 - lowest)), N_TIERS - 1.0))


cdef inline PrefixList* prefix_list(const Prefixes* prefixes, uint32_t number) noexcept nogil:
    return <PrefixList*>prefixes.lists.data + number


cdef inline Posting* postings_of(const PrefixList* listed) noexcept nogil:
    return <Posting*>(listed.keys + listed.capacity)


cdef inline int list_insert(
    PrefixList* listed, uint64_t key, Posting posting, int tier
) except -1 nogil:
    cdef size_t capacity, count = listed.ends[N_TIERS - 1]
    cdef uint64_t* keys = NULL
    if count == listed.capacity:
        capacity = count + count // 2 + 2  # so that `near_keys` can read beyond the last key
        if capacity <= UINT32_MAX:
            keys = <uint64_t*>PyMem_RawRealloc(listed.keys, capacity * (8 + sizeof(Posting)))
        if keys == NULL:
            out_of_memory()
        memmove(keys + capacity, keys + count, count * sizeof(Posting))
        listed.keys, listed.capacity = keys, <uint32_t>capacity
    cdef Posting* postings = postings_of(listed)
    cdef int later
    for later in range(N_TIERS - 1, tier, -1):  # each tier moves its first posting to its end
        if listed.ends[later] > listed.ends[later - 1]:
            listed.keys[listed.ends[later]] = listed.keys[listed.ends[later - 1]]
            postings[listed.ends[later]] = postings[listed.ends[later - 1]]
        listed.ends[later] += 1
    listed.keys[listed.ends[tier]] = key
    postings[listed.ends[tier]] = posting
    listed.ends[tier] += 1
    return 0


cdef inline int prefixes_add(
    Prefixes* prefixes, uint32_t number, const ShortText* text
) except -1 nogil:
    cdef Posting posting = Posting(text.second_signature, number, <uint16_t>text.size, 0)
    cdef Py_ssize_t least = fewest_hits(text.size, prefixes.weights.stored, prefixes.weights.query)
    cdef Py_ssize_t i
    cdef const PrefixList* listed
    for i in range(text.size - least + 1):
        listed = prefix_list(prefixes, text.lists[i])
        if listed.capacity:
            prefetch(postings_of(listed) + listed.ends[N_TIERS - 1])
    for i in range(text.size - least + 1):
        posting.reach = <uint16_t>(text.size - i)
        list_insert(
            prefix_list(prefixes, text.lists[i]), text.key, posting,
            tier_of(prefixes, <double>posting.reach / text.size),
        )
    return 0


cdef inline void prefixes_free(Prefixes* prefixes) noexcept nogil:
    cdef uint32_t number
    for number in range(<uint32_t>prefixes.n_lists):
        PyMem_RawFree(prefix_list(prefixes, number).keys)
    buffer_free(&prefixes.lists)

# Counts ROUGE-1, ROUGE-2 and ROUGE-L in one pass, for a reference of up to 128 tokens.
#
# Each token has a mask of its positions in the reference. An n-gram of the prediction is a hit if
# the same n-gram ends at an unclaimed position, which it then claims. This clips the counts. The
# LCS step is that of lcs.pxd. The three steps are independent, so the processor overlaps them.
#
# For up to 64 tokens no high half is read at the end, and so the compiler leaves those halves out.

from libc.stdint cimport uint64_t

from ..machine cimport popcount
from .numbering cimport token_t
from .pair cimport Pair


cdef enum:
    MAX_SHORT_TOKENS = 128


cdef struct ShortHits "ShortHits":
    int unigrams
    int bigrams
    int lcs


cdef struct Wide:
    uint64_t low
    uint64_t high


cdef struct ShortState:
    # After some tokens of the prediction. A hit has cleared a bit in one of the first three.
    Wide unigrams
    Wide bigrams
    Wide row
    Wide mask  # of the latest token


cdef extern from "dispatch.h" nogil:
    """
    struct Pair;
    struct ShortHits;
    DISPATCH(int, short_hits, (struct Pair *pair, struct ShortHits *hits), (pair, hits))
    """
    int short_hits(Pair* pair, ShortHits* hits)


cdef inline const Wide* reference_masks(Pair* pair) noexcept nogil:
    """Return each token's mask."""
    cdef const token_t* reference = pair.reference.tokens
    cdef Wide* masks = <Wide*>pair.short_masks
    cdef uint64_t bit = 1
    cdef Py_ssize_t i, n = pair.reference.length
    for i in range(0 if pair.has_short_masks else n):
        masks[i] = Wide(0, 0)  # no token is greater than its position
        (<uint64_t*>(masks + reference[i]))[i >> 6] |= bit
        bit = bit << 1 | bit >> 63
    masks[n] = Wide(0, 0)
    pair.has_short_masks = True
    return masks


cdef inline uint64_t claim(uint64_t unclaimed, uint64_t positions) noexcept nogil:
    """Remove the lowest of `positions` that is still in `unclaimed`."""
    positions &= unclaimed
    return unclaimed ^ (positions & -positions)


cdef inline Wide claim_wide(Wide unclaimed, uint64_t low, uint64_t high) noexcept nogil:
    cdef uint64_t has_low = unclaimed.low & low != 0
    high &= unclaimed.high
    return Wide(claim(unclaimed.low, low), unclaimed.high ^ (high & (-high - has_low)))


cdef inline ShortState short_start() noexcept nogil:
    cdef Wide ones = Wide(~<uint64_t>0, ~<uint64_t>0)
    return ShortState(ones, ones, ones, Wide(0, 0))


cdef inline ShortState short_step(ShortState old, Wide mask) noexcept nogil:
    cdef Wide row = old.row
    cdef Wide shifted = Wide(old.mask.low << 1, old.mask.high << 1 | old.mask.low >> 63)
    cdef uint64_t low = row.low & mask.low, high = row.high & mask.high, total = row.low + low
    return ShortState(
        claim_wide(old.unigrams, mask.low, mask.high),
        claim_wide(old.bigrams, mask.low & shifted.low, mask.high & shifted.high),
        Wide(total | (row.low - low), (row.high + high + (total < low)) | (row.high - high)),
        mask,
    )


cdef inline int count_zeros(Wide bits, bint wide) noexcept nogil:
    return popcount(~bits.low) + (popcount(~bits.high) if wide else 0)


cdef inline ShortHits short_result(ShortState end, bint wide) noexcept nogil:
    return ShortHits(
        count_zeros(end.unigrams, wide), count_zeros(end.bigrams, wide), count_zeros(end.row, wide)
    )


cdef inline ShortHits count_short(Pair* pair, bint wide) noexcept nogil:
    cdef const Wide* masks = reference_masks(pair)
    cdef ShortState state = short_start()
    cdef Py_ssize_t i
    for i in range(pair.prediction.length):
        state = short_step(state, masks[pair.prediction.tokens[i]])
    return short_result(state, wide)


cdef inline int short_hits_body "short_hits_body"(
    bint _avx2, Pair* pair, ShortHits* hits
) noexcept nogil:
    hits[0] = count_short(pair, True) if pair.reference.length > 64 else count_short(pair, False)
    return 0

# Counts ROUGE-Lsum for a reference of up to 64 tokens, from the masks of short.pxd.
#
# The passes are those of union_lcs.pxd. Here all reference sentences lie in one machine word with
# no gap between them, so each sentence's last bit is kept out of the addition, and its first bit
# stops the borrow. One loop covers all prediction sentences, and starts afresh at each.

from libc.stdint cimport int8_t, uint64_t
from libc.string cimport memset

from rouge_fast._native.machine cimport (
    lanes_reverse, lanes_reverse_avx2, popcount, vector_load, vector_store, vector_t,
)
from rouge_fast._native.pairs.pair cimport Pair, Side
from rouge_fast._native.pairs.short cimport claim, reference_masks


cdef enum:
    MAX_PREDICTION_TOKENS = 256


cdef struct TraceRow:
    uint64_t passed  # where a trace does not stop
    uint64_t mask


cdef extern from "dispatch.h" nogil:
    """
    struct Pair;
    DISPATCH(int, trace_short, (const struct Pair *pair, const uint64_t *masks), (pair, masks))
    """
    int trace_short(const Pair* pair, const uint64_t* masks)


cdef inline TraceRow mirror(bint avx2, TraceRow row) noexcept nogil:
    cdef vector_t lanes = vector_load(&row)
    vector_store(&row, lanes_reverse_avx2(lanes) if avx2 else lanes_reverse(lanes))
    return row


cdef inline int trace_short_body "trace_short_body"(
    bint avx2, const Pair* pair, const uint64_t* masks
) noexcept nogil:
    cdef Side prediction = pair.prediction
    cdef TraceRow rows[MAX_PREDICTION_TOKENS]
    cdef int8_t ends[MAX_PREDICTION_TOKENS]  # -1 at the last token of each prediction sentence
    cdef uint64_t mask, inner, lasts = 0, row = ~<uint64_t>0
    cdef Py_ssize_t i
    for i in range(pair.reference.n_sentences):
        lasts |= <uint64_t>1 << (pair.reference.sentence_ends[i] - 1)
    memset(ends, 0, prediction.length)
    for i in range(prediction.n_sentences):
        ends[prediction.sentence_ends[i] - 1] = -1
    for i in range(prediction.length):
        mask = masks[prediction.tokens[i]]
        inner = row & ~lasts
        row = (inner + (inner & mask)) | (row & ~mask)
        rows[i] = TraceRow(row & ~mask, mask)
        row |= <uint64_t>ends[i]

    lasts = mirror(avx2, TraceRow(lasts, 0)).passed
    cdef uint64_t firsts = lasts >> 1 | <uint64_t>1 << 63
    cdef uint64_t candidates, borrowed, matches, live = 0, marked = 0
    cdef TraceRow mirrored
    for i in range(prediction.length - 1, -1, -1):
        mirrored = mirror(avx2, rows[i])
        live |= <uint64_t>ends[i]
        candidates = (live & ~mirrored.passed) | firsts
        borrowed = candidates - lasts
        matches = mirrored.mask & live & ~borrowed
        marked |= matches
        live &= ~((borrowed & ~candidates) | matches)

    # A marked word counts at most as often as the prediction has it.
    cdef uint64_t unclaimed = mirror(avx2, TraceRow(marked, 0)).passed
    for i in range(prediction.length):
        unclaimed = claim(unclaimed, rows[i].mask)
    return popcount(marked) - popcount(unclaimed)


cdef inline bint fits_short_union(const Pair* pair) noexcept nogil:
    return pair.reference.length <= 64 and pair.prediction.length <= MAX_PREDICTION_TOKENS


cdef inline Py_ssize_t short_union_hits(Pair* pair) except -1 nogil:
    return trace_short(pair, <const uint64_t*>reference_masks(pair))

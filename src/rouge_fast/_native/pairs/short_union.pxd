# Counts ROUGE-Lsum for a reference of up to 64 tokens, from the masks of short.pxd.
#
# The passes are those of union_lcs.pxd. Here all reference sentences lie in one machine word with
# no gap between them, so each sentence's last bit is kept out of the addition, and its first bit
# stops the borrow. Each half of the prediction's sentences takes one lane of a vector. One loop
# covers a half, and starts afresh at each sentence.

from libc.stdint cimport uint64_t

from ..machine cimport (
    bytes_all, lanes_add, lanes_from, popcount, vector_and, vector_or, vector_store, vector_t,
    vector_without,
)
from .pair cimport MAX_MASKED_TOKENS, Pair, Side
from .short cimport Wide, claim, reference_masks
from .union_lcs cimport mirror, step_back


cdef struct TraceRow:
    vector_t passed  # where a trace does not stop, mirrored
    vector_t mask  # mirrored
    vector_t ends  # all ones at the last token of a sentence


cdef extern from "dispatch.h" nogil:
    """
    struct Pair;
    DISPATCH(int, trace_short, (struct Pair *pair), (pair))
    """
    int trace_short(Pair* pair)


cdef inline int trace_short_body "trace_short_body"(bint avx2, Pair* pair) noexcept nogil:
    """Return the hits, from `prediction_masks` and the sentences of both sides."""
    cdef Side prediction = pair.prediction
    cdef const uint64_t* masks = &pair.prediction_masks[1]
    cdef uint64_t* ends = pair.prediction_ends
    cdef uint64_t last_bits = 0
    cdef Py_ssize_t i, end, half = 0, n_rows = prediction.length
    for i in range(pair.reference.n_sentences):
        last_bits |= <uint64_t>1 << (pair.reference.sentence_ends[i] - 1)
    for i in range(prediction.n_sentences):
        end = prediction.sentence_ends[i]
        ends[end - 1] = ~<uint64_t>0
        half = end if max(end, prediction.length - end) < n_rows else half
        n_rows = min(n_rows, max(end, prediction.length - end))

    # The shorter half runs on past its end. What follows the last end of a sentence marks nothing.
    cdef TraceRow rows[MAX_MASKED_TOKENS]
    cdef vector_t lasts = lanes_from(last_bits, last_bits), row = bytes_all(0xFF)
    cdef vector_t mask, inner, passed
    for i in range(n_rows):
        mask = lanes_from(masks[i], masks[half + i])
        inner = vector_without(row, lasts)
        inner = lanes_add(inner, vector_and(inner, mask))
        passed = vector_without(vector_or(inner, row), mask)
        rows[i].passed = mirror(avx2, passed)
        rows[i].mask = mirror(avx2, mask)
        rows[i].ends = lanes_from(ends[i], ends[half + i])
        row = vector_or(inner, vector_or(vector_without(row, mask), rows[i].ends))
    for i in range(prediction.n_sentences):
        ends[prediction.sentence_ends[i] - 1] = 0

    cdef vector_t firsts = mirror(avx2, lanes_from(2 * last_bits + 1, 2 * last_bits + 1))
    cdef vector_t candidates, live = bytes_all(0), marked = bytes_all(0)
    lasts = mirror(avx2, lasts)
    for i in range(n_rows - 1, -1, -1):
        live = vector_or(live, rows[i].ends)
        candidates = vector_or(vector_without(live, rows[i].passed), firsts)
        marked = vector_or(marked, step_back(&live, candidates, lasts, rows[i].mask))

    # A marked word counts at most as often as the prediction has it.
    cdef uint64_t lanes[2]
    vector_store(lanes, mirror(avx2, marked))
    cdef uint64_t unclaimed = lanes[0] | lanes[1]
    for i in range(prediction.length):
        unclaimed = claim(unclaimed, masks[i])
    return popcount((lanes[0] | lanes[1]) ^ unclaimed)


cdef inline bint fits_short_union(const Pair* pair) noexcept nogil:
    return pair.reference.length <= 64 and pair.prediction.length <= MAX_MASKED_TOKENS


cdef inline Py_ssize_t short_union_hits(Pair* pair) noexcept nogil:
    cdef const Wide* masks = reference_masks(pair)
    cdef Py_ssize_t i
    for i in range(pair.prediction.length):
        pair.prediction_masks[1 + i] = masks[pair.prediction.tokens[i]].low
    return trace_short(pair)

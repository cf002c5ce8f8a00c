# Runs the two passes of union_lcs.pxd on a reference sentence of over 64 tokens, in stripes as in
# lcs.pxd. Rows that do not fit the cache are computed again, so memory is linear.

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from ..interrupts cimport count_work
from ..machine cimport FourWords, highest_bit, lowest_bit
from ..memory cimport buffer_reserve
from .lcs cimport STRIPE_TOKENS, clear_masks, next_row, set_masks
from .numbering cimport token_t
from .pair cimport STRIPE_WORDS, Pair, Side, sentence_start


cdef enum:
    MAX_STORED_ROWS = 1 << 16


cdef struct Trace "Trace":
    Pair* pair
    const token_t* reference
    Py_ssize_t start  # of the sentence
    Py_ssize_t stop
    uint64_t* masks
    FourWords* stops  # for each prediction token in each stored stripe, where a trace stops
    uint32_t* cursors  # for each prediction sentence, the end of the tokens not yet traced
    uint32_t* marks  # where the next marked position goes


cdef extern from "dispatch.h" nogil:
    """
    struct Trace;
    DISPATCH(int, run_forward,
             (const struct Trace *trace, Py_ssize_t width, uint8_t *borrows, void *stops),
             (trace, width, borrows, stops))
    DISPATCH(uint64_t, run_backward, (const struct Trace *trace, const void *stops, int word),
             (trace, stops, word))
    """
    int run_forward(const Trace* trace, Py_ssize_t width, uint8_t* borrows, void* stops)
    uint64_t run_backward(const Trace* trace, const void* stops, int word)


cdef inline int forward_rows(
    const Trace* trace, uint8_t* borrows, FourWords* stops, int n_words
) noexcept nogil:
    """Compute the stripe's rows for the prediction tokens that are not yet traced."""
    cdef Side prediction = trace.pair.prediction
    cdef const uint64_t* masks = trace.masks
    cdef const uint64_t* mask
    cdef FourWords row
    cdef Py_ssize_t sentence, i
    for sentence in range(prediction.n_sentences):
        row = FourWords(0, 0, 0, 0)
        for i in range(sentence_start(&prediction, sentence), <Py_ssize_t>trace.cursors[sentence]):
            mask = masks + <size_t>prediction.tokens[i] * STRIPE_WORDS
            row = next_row(row, mask, borrows + i, n_words)
            stops[i] = FourWords(row.a | mask[0], row.b | mask[1], row.c | mask[2], row.d | mask[3])
    return 0


cdef inline int run_forward_body "run_forward_body"(
    bint _avx2, const Trace* trace, Py_ssize_t width, uint8_t* borrows, void* stops
) noexcept nogil:
    if width > 128:
        return forward_rows(trace, borrows, <FourWords*>stops, 4)
    return forward_rows(trace, borrows, <FourWords*>stops, 2)


cdef inline uint64_t run_backward_body "run_backward_body"(
    bint _avx2, const Trace* trace, const void* stops, int word
) noexcept nogil:
    """Trace each prediction sentence until it leaves a word of the stripe. Return the marks."""
    cdef Side prediction = trace.pair.prediction
    cdef const uint64_t* word_stops = <const uint64_t*>stops + word
    cdef const uint64_t* masks = trace.masks + word
    cdef uint64_t live, match, marked = 0
    cdef Py_ssize_t sentence, start, i, top
    for sentence in range(prediction.n_sentences):
        start = sentence_start(&prediction, sentence)
        i = trace.cursors[sentence]
        live = ~<uint64_t>0
        while i > start and live & word_stops[(i - 1) * STRIPE_WORDS]:
            i -= 1
            top = highest_bit(live & word_stops[i * STRIPE_WORDS])
            match = masks[<size_t>prediction.tokens[i] * STRIPE_WORDS] & (<uint64_t>1 << top)
            marked |= match
            live = (~<uint64_t>0 >> (63 - top)) ^ match
        trace.cursors[sentence] = <uint32_t>i
    return marked


cdef inline int run_stripe(
    Trace* trace, Py_ssize_t stripe, uint8_t* borrows, FourWords* stops
) except -1 nogil:
    cdef Py_ssize_t start = trace.start + STRIPE_TOKENS * stripe
    cdef Py_ssize_t width = min(trace.stop - start, <Py_ssize_t>STRIPE_TOKENS)
    set_masks(trace.masks, trace.reference + start, width)
    run_forward(trace, width, borrows, stops)
    clear_masks(trace.masks, trace.reference + start, width)
    return count_work(&trace.pair.interrupts, 5 * trace.pair.prediction.length + 2 * width)


cdef inline void mark_stripe(
    Trace* trace, Py_ssize_t stripe, const FourWords* stops
) noexcept nogil:
    cdef Py_ssize_t start = trace.start + STRIPE_TOKENS * stripe
    cdef Py_ssize_t width = min(trace.stop - start, <Py_ssize_t>STRIPE_TOKENS)
    cdef uint64_t marked
    cdef int word
    set_masks(trace.masks, trace.reference + start, width)
    for word in range(<int>(width - 1) // 64, -1, -1):
        marked = run_backward(trace, stops, word)
        while marked:
            trace.marks[0] = <uint32_t>(start + 64 * word + lowest_bit(marked))
            trace.marks += 1
            marked &= marked - 1
    clear_masks(trace.masks, trace.reference + start, width)


cdef inline int trace_stripes(
    Trace* trace, Py_ssize_t first, Py_ssize_t stop, uint8_t* borrows
) except -1 nogil:
    """Trace back through stripes, given the borrows into the first.

    If their rows do not fit, run to the middle and trace each half. Each level of that recursion
    has its borrows after those of the last.
    """
    cdef Py_ssize_t stripe, middle = (first + stop) // 2, n = trace.pair.prediction.length
    if stop - first == 1 or (stop - first) * n <= MAX_STORED_ROWS:
        for stripe in range(first, stop):
            run_stripe(trace, stripe, borrows, trace.stops + (stripe - first) * n)
        for stripe in range(stop - 1, first - 1, -1):
            mark_stripe(trace, stripe, trace.stops + (stripe - first) * n)
        return 0
    memcpy(borrows + n, borrows, n)
    for stripe in range(first, middle):
        run_stripe(trace, stripe, borrows + n, trace.stops)
    trace_stripes(trace, middle, stop, borrows + n)
    return trace_stripes(trace, first, middle, borrows)


cdef inline Py_ssize_t mark_long_sentence(
    Pair* pair, const token_t* reference, Py_ssize_t start, Py_ssize_t stop, uint64_t* masks,
    uint32_t* marks,
) except -1 nogil:
    """Write the marked positions of `reference[start:stop]`, and return how many they are."""
    cdef Py_ssize_t n = pair.prediction.length
    cdef Py_ssize_t n_stripes = (stop - start + STRIPE_TOKENS - 1) // STRIPE_TOKENS
    cdef size_t n_stored = max(n, min(n * n_stripes, <Py_ssize_t>MAX_STORED_ROWS))
    cdef size_t cursors_size = pair.prediction.n_sentences * sizeof(uint32_t)
    cdef FourWords* stops = <FourWords*>buffer_reserve(&pair.rows, n_stored * sizeof(FourWords))
    cdef uint32_t* cursors = <uint32_t*>buffer_reserve(&pair.spare, cursors_size)
    cdef void* borrows = buffer_reserve(&pair.carries, (highest_bit(n_stripes) + 2) * n)
    memcpy(cursors, pair.prediction.sentence_ends, cursors_size)
    memset(borrows, 0, n)
    cdef Trace trace = Trace(pair, reference, start, stop, masks, stops, cursors, marks)
    trace_stripes(&trace, 0, n_stripes, <uint8_t*>borrows)
    return trace.marks - marks

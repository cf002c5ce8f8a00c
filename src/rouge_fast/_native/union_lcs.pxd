# Summary-level LCS (Lin, 2004, section 3.2), without a table of cells.
#
# A forward pass, as in lcs.pxd, keeps for each prediction token the reference positions where a
# trace-back would stop: those that match it, and those where its row steps up. The backward pass
# takes the highest such position still live. At a match it marks the position and goes on below
# it; otherwise it goes on from it with the next token.
#
# That drops a reference token on a tie, as rouge_score and ROUGE-1.5.5 do. The other choice is an
# equally long subsequence, but changes the union and so the score.

from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from rouge_fast._native.lcs cimport clear_masks, set_masks
from rouge_fast._native.machine cimport (
    add_with_carry, bytes_all, highest_bit, lanes_add, lanes_reverse, lanes_reverse_avx2,
    lanes_subtract, lowest_bit, vector_and, vector_load, vector_or, vector_store, vector_t,
    vector_without,
)
from rouge_fast._native.memory cimport buffer_reserve
from rouge_fast._native.meter cimport meter_add
from rouge_fast._native.numbering cimport token_t
from rouge_fast._native.pair cimport (
    STRIPE_WORDS, Pair, Side, pair_stripe_masks, sentence_start, tally_tokens, use_one,
)


cdef enum:
    MAX_STORED_WORDS = 1 << 18  # a long sentence keeps so many rows, and recomputes the others


cdef struct Marks:
    uint32_t* positions  # in the reference, each once, in no order
    Py_ssize_t count


cdef struct Bundle "Bundle":
    # Short reference sentences side by side in two 64-bit lanes. An unused bit after each stops
    # carries in the forward pass, and borrows in the backward pass.
    uint64_t used[2]
    uint64_t lasts[2]  # each sentence's last bit, mirrored
    uint64_t marked[2]
    uint32_t positions[128]  # of each bit's token
    const Side* prediction
    uint64_t* masks  # for each token, its bits in the two lanes, and then the same mirrored
    uint64_t* stops  # room for a vector for each prediction token


cdef struct Trace "Trace":
    # One reference sentence of over 64 tokens, in stripes of 64.
    Pair* pair
    Marks* marks
    Py_ssize_t start
    Py_ssize_t stop
    uint64_t* masks
    uint64_t* stops  # a word for each prediction token in each stored stripe
    uint32_t* cursors  # for each prediction sentence, the end of the tokens not yet traced


cdef extern from "dispatch.h" nogil:
    """
    struct Bundle;
    struct Trace;
    DISPATCH(int, trace_bundle, (struct Bundle *bundle), (bundle))
    DISPATCH(int, run_sentences,
             (const struct Trace *trace, uint8_t *carries, uint64_t *stops),
             (trace, carries, stops))
    """
    int trace_bundle(Bundle* bundle)
    int run_sentences(const Trace* trace, uint8_t* carries, uint64_t* stops)


cdef inline Py_ssize_t fill_bundle(
    Bundle* bundle, Side reference, Py_ssize_t sentence
) noexcept nogil:
    """Pack sentences from `sentence` on, and return the first that does not fit."""
    cdef Py_ssize_t lane, taken, i, start, stop
    cdef uint64_t bit, mirrored, used, lasts
    cdef uint64_t* masks
    cdef uint32_t* position
    for lane in range(2):
        masks = bundle.masks + lane
        taken = used = lasts = 0
        while sentence < reference.n_sentences:
            start = sentence_start(&reference, sentence)
            stop = reference.sentence_ends[sentence]
            if taken + stop - start > 64:
                break
            bit = <uint64_t>1 << taken
            mirrored = <uint64_t>1 << (63 - taken)
            position = &bundle.positions[64 * lane + taken]
            used -= bit
            for i in range(start, stop):
                masks[<size_t>reference.tokens[i] * STRIPE_WORDS] |= bit
                masks[<size_t>reference.tokens[i] * STRIPE_WORDS + 2] |= mirrored
                position[i - start] = <uint32_t>i
                bit += bit
                mirrored >>= 1
            used += bit
            taken += stop - start + 1
            lasts |= <uint64_t>1 << (65 - taken)
            sentence += 1
        bundle.used[lane] = used
        bundle.lasts[lane] = lasts
    return sentence


cdef inline int trace_bundle_body "trace_bundle_body"(bint avx2, Bundle* bundle) noexcept nogil:
    """Trace all its sentences at once. Mirrored, a subtraction finds the highest bit of each."""
    cdef vector_t used = vector_load(bundle.used), lasts = vector_load(bundle.lasts)
    cdef vector_t row, mask, passed, matches, live, candidates, borrowed, marked = bytes_all(0)
    cdef Side prediction = bundle.prediction[0]
    cdef const uint64_t* masks = bundle.masks
    cdef uint64_t* stops = bundle.stops
    cdef Py_ssize_t sentence, i, start, stop = 0
    for sentence in range(prediction.n_sentences):
        start = stop
        stop = prediction.sentence_ends[sentence]
        row = used
        for i in range(start, stop):
            mask = vector_load(masks + <size_t>prediction.tokens[i] * STRIPE_WORDS)
            matches = vector_and(row, mask)
            row = vector_or(vector_and(lanes_add(row, matches), used), vector_without(row, mask))
            passed = vector_without(row, mask)  # where a trace does not stop
            vector_store(
                stops + 2 * i, lanes_reverse_avx2(passed) if avx2 else lanes_reverse(passed)
            )
        live = bytes_all(0xFF)
        for i in range(stop - 1, start - 1, -1):
            mask = vector_load(masks + <size_t>prediction.tokens[i] * STRIPE_WORDS + 2)
            candidates = vector_without(live, vector_load(stops + 2 * i))
            borrowed = lanes_subtract(candidates, lasts)
            matches = vector_without(vector_and(mask, live), borrowed)
            marked = vector_or(marked, matches)
            live = vector_without(live, vector_or(vector_without(borrowed, candidates), matches))
    vector_store(bundle.marked, lanes_reverse(marked))
    return 0


cdef inline void list_marks(const Bundle* bundle, Marks* marks) noexcept nogil:
    cdef Py_ssize_t lane, count = marks.count
    cdef uint64_t bits
    for lane in range(2):
        bits = bundle.marked[lane]
        while bits:
            marks.positions[count] = bundle.positions[64 * lane + lowest_bit(bits)]
            count += 1
            bits &= bits - 1
    marks.count = count


cdef inline int run_sentences_body "run_sentences_body"(
    bint _avx2, const Trace* trace, uint8_t* carries, uint64_t* stops
) noexcept nogil:
    """The forward pass in one stripe, over the tokens not yet traced."""
    cdef Side prediction = trace.pair.prediction
    cdef const uint64_t* masks = trace.masks
    cdef uint64_t row, mask
    cdef Py_ssize_t sentence, i
    for sentence in range(prediction.n_sentences):
        row = ~<uint64_t>0
        for i in range(sentence_start(&prediction, sentence), <Py_ssize_t>trace.cursors[sentence]):
            mask = masks[<size_t>prediction.tokens[i] * STRIPE_WORDS]
            row = add_with_carry(row, row & mask, carries + i) | (row & ~mask)
            stops[i] = row & ~mask  # inverted
    return 0


cdef inline int run_stripe(
    Trace* trace, Py_ssize_t stripe, uint8_t* carries, uint64_t* stops
) except -1 nogil:
    cdef const token_t* reference = trace.pair.reference.tokens + trace.start + 64 * stripe
    cdef Py_ssize_t width = min(64, trace.stop - trace.start - 64 * stripe)
    set_masks(trace.masks, reference, width)
    run_sentences(trace, carries, stops)
    clear_masks(trace.masks, reference, width)
    return meter_add(&trace.pair.meter, 2 * trace.pair.prediction.length + 100)


cdef inline void mark_stripe(Trace* trace, Py_ssize_t stripe, const uint64_t* stops) noexcept nogil:
    """The backward pass, until each prediction sentence is used up or leaves the stripe."""
    cdef Side prediction = trace.pair.prediction
    cdef Py_ssize_t offset = trace.start + 64 * stripe
    cdef const token_t* reference = trace.pair.reference.tokens + offset
    cdef uint64_t live, match, marked = 0
    cdef Py_ssize_t sentence, start, i
    cdef int bit
    for sentence in range(prediction.n_sentences):
        start = sentence_start(&prediction, sentence)
        i = trace.cursors[sentence]
        live = ~<uint64_t>0
        while i > start and ~stops[i - 1] & live:
            i -= 1
            bit = highest_bit(~stops[i] & live)
            match = <uint64_t>(reference[bit] == prediction.tokens[i]) << bit
            marked |= match
            live = (~<uint64_t>0 >> (63 - bit)) ^ match
        trace.cursors[sentence] = <uint32_t>i
    while marked:
        trace.marks.positions[trace.marks.count] = <uint32_t>(offset + lowest_bit(marked))
        trace.marks.count += 1
        marked &= marked - 1


cdef inline int trace_stripes(
    Trace* trace, Py_ssize_t first, Py_ssize_t stop, uint8_t* carries
) except -1 nogil:
    """Trace back through stripes, given the carries into the first.

    If their rows do not fit, run to the middle and trace each half. Each level of that recursion
    has its carries after those of the last.
    """
    cdef Py_ssize_t stripe, middle = (first + stop) // 2, n = trace.pair.prediction.length
    if stop - first == 1 or (stop - first) * n <= MAX_STORED_WORDS:
        for stripe in range(first, stop):
            run_stripe(trace, stripe, carries, trace.stops + (stripe - first) * n)
        for stripe in range(stop - 1, first - 1, -1):
            mark_stripe(trace, stripe, trace.stops + (stripe - first) * n)
        return 0
    memcpy(carries + n, carries, n)
    for stripe in range(first, middle):
        run_stripe(trace, stripe, carries + n, trace.stops)
    trace_stripes(trace, middle, stop, carries + n)
    return trace_stripes(trace, first, middle, carries)


cdef inline int mark_long_sentence(
    Pair* pair, Py_ssize_t sentence, uint64_t* masks, Marks* marks
) except -1 nogil:
    cdef Py_ssize_t n = pair.prediction.length
    cdef Py_ssize_t start = sentence_start(&pair.reference, sentence)
    cdef Py_ssize_t stop = pair.reference.sentence_ends[sentence]
    cdef Py_ssize_t n_stripes = (stop - start + 63) // 64
    cdef size_t n_stored = max(n, min(n * n_stripes, <Py_ssize_t>MAX_STORED_WORDS))
    cdef size_t cursors_size = pair.prediction.n_sentences * sizeof(uint32_t)
    cdef uint64_t* stops = <uint64_t*>buffer_reserve(&pair.rows, n_stored * sizeof(uint64_t))
    cdef uint32_t* cursors = <uint32_t*>buffer_reserve(&pair.spare, cursors_size)
    cdef void* carries = buffer_reserve(&pair.carries, (highest_bit(n_stripes) + 2) * n)
    memcpy(cursors, pair.prediction.sentence_ends, cursors_size)
    memset(carries, 0, n)
    cdef Trace trace = Trace(pair, marks, start, stop, masks, stops, cursors)
    return trace_stripes(&trace, 0, n_stripes, <uint8_t*>carries)


cdef inline int union_lcs_marks(Pair* pair, Marks* marks) except -1 nogil:
    """Find the reference positions on an LCS of their sentence with any prediction sentence."""
    cdef const Side* reference = &pair.reference
    marks.positions = <uint32_t*>buffer_reserve(&pair.marked, reference.length * sizeof(uint32_t))
    marks.count = 0
    if pair.prediction.length == 0:
        return 0
    cdef uint64_t* masks = pair_stripe_masks(pair)
    cdef Py_ssize_t start, sentence = 0
    cdef Bundle bundle
    bundle.prediction = &pair.prediction
    bundle.masks = masks
    while sentence < reference.n_sentences:
        start = sentence_start(reference, sentence)
        if reference.sentence_ends[sentence] - start > 64:
            mark_long_sentence(pair, sentence, masks, marks)
            sentence += 1
            continue
        bundle.stops = <uint64_t*>buffer_reserve(&pair.rows, 16 * pair.prediction.length)
        sentence = fill_bundle(&bundle, reference[0], sentence)
        trace_bundle(&bundle)
        list_marks(&bundle, marks)
        clear_masks(masks, reference.tokens + start, sentence_start(reference, sentence) - start)
        meter_add(&pair.meter, 5 * pair.prediction.length + 100)
    return 0


cdef inline Py_ssize_t union_lcs_hits(Pair* pair) except -1 nogil:
    """Count the marked positions, each word at most as often as the prediction has it."""
    cdef Marks marks
    union_lcs_marks(pair, &marks)
    cdef int32_t* left = tally_tokens(
        pair, pair.prediction.tokens, pair.prediction.length, pair.reference.length
    )
    cdef Py_ssize_t i, hits = 0
    cdef const token_t* reference = pair.reference.tokens
    for i in range(marks.count):
        hits += use_one(left + reference[marks.positions[i]])
    return hits

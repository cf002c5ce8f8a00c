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
    add_with_carry, bytes_all, highest_bit, lanes_add, lanes_reverse, lanes_subtract, lowest_bit,
    vector_and, vector_load, vector_or, vector_store, vector_t, vector_without,
)
from rouge_fast._native.memory cimport buffer_reserve
from rouge_fast._native.meter cimport meter_add
from rouge_fast._native.numbering cimport token_t
from rouge_fast._native.pair cimport (
    STRIPE_WORDS, Pair, Side, pair_stripe_masks, sentence_start, tally_tokens,
)


cdef enum:
    MAX_STORED_WORDS = 1 << 18  # a long sentence keeps so many rows, and recomputes the others


cdef struct Marks:
    uint32_t* positions  # in the reference, each once, in no order
    Py_ssize_t count


cdef struct Bundle:
    # Short reference sentences side by side in two 64-bit lanes. An unused bit after each stops
    # carries in the forward pass, and borrows in the backward pass.
    uint64_t used[2]
    uint64_t lasts[2]  # each sentence's last bit
    uint32_t positions[128]  # of each bit's token


cdef struct Trace:
    # One reference sentence of over 64 tokens, in stripes of 64.
    Pair* pair
    Marks* marks
    Py_ssize_t start
    Py_ssize_t stop
    uint64_t* masks
    uint64_t* stops  # a word for each prediction token in each stored stripe
    uint32_t* cursors  # for each prediction sentence, the end of the tokens not yet traced


cdef inline Py_ssize_t fill_bundle(
    Bundle* bundle, const Side* reference, Py_ssize_t sentence, uint64_t* masks
) noexcept nogil:
    """Pack sentences from `sentence` on, and return the first that does not fit.

    A token's masks are its bits in the two lanes, and then the same mirrored.
    """
    cdef Py_ssize_t lane, bit, i, start
    cdef uint64_t* mask
    for lane in range(2):
        bundle.used[lane] = bundle.lasts[lane] = 0
        bit = 0
        while sentence < reference.n_sentences:
            start = sentence_start(reference, sentence)
            if bit + reference.sentence_ends[sentence] - start > 64:
                break
            for i in range(start, reference.sentence_ends[sentence]):
                mask = masks + <size_t>reference.tokens[i] * STRIPE_WORDS + lane
                mask[0] |= <uint64_t>1 << bit
                mask[2] |= <uint64_t>1 << (63 - bit)
                bundle.used[lane] |= <uint64_t>1 << bit
                bundle.positions[64 * lane + bit] = <uint32_t>i
                bit += 1
            bundle.lasts[lane] |= <uint64_t>1 << (bit - 1)
            bit += 1
            sentence += 1
    return sentence


cdef inline void mark_bundle(
    const Bundle* bundle, const Side* prediction, const uint64_t* masks, uint64_t* stops,
    Marks* marks,
) noexcept nogil:
    """Trace all its sentences at once. Mirrored, a subtraction finds the highest bit of each."""
    cdef vector_t used = vector_load(bundle.used), lasts = lanes_reverse(vector_load(bundle.lasts))
    cdef vector_t row, mask, matches, live, candidates, borrowed, marked = bytes_all(0)
    cdef const token_t* tokens = prediction.tokens
    cdef Py_ssize_t sentence, i, lane, start, stop = 0
    for sentence in range(prediction.n_sentences):
        start = stop
        stop = prediction.sentence_ends[sentence]
        row = used
        for i in range(start, stop):
            mask = vector_load(masks + <size_t>tokens[i] * STRIPE_WORDS)
            matches = vector_and(row, mask)
            row = vector_and(vector_or(lanes_add(row, matches), vector_without(row, mask)), used)
            vector_store(stops + 2 * i, lanes_reverse(vector_without(row, mask)))  # inverted
        live = bytes_all(0xFF)
        for i in range(stop - 1, start - 1, -1):
            mask = vector_load(masks + <size_t>tokens[i] * STRIPE_WORDS + 2)
            candidates = vector_without(live, vector_load(stops + 2 * i))
            borrowed = lanes_subtract(candidates, lasts)
            matches = vector_without(vector_and(mask, live), borrowed)
            marked = vector_or(marked, matches)
            live = vector_without(live, vector_or(vector_without(borrowed, candidates), matches))
    cdef uint64_t bits[2]
    vector_store(bits, lanes_reverse(marked))
    for lane in range(2):
        while bits[lane]:
            marks.positions[marks.count] = bundle.positions[64 * lane + lowest_bit(bits[lane])]
            marks.count += 1
            bits[lane] &= bits[lane] - 1


cdef inline int run_stripe(
    Trace* trace, Py_ssize_t stripe, uint8_t* carries, uint64_t* stops
) except -1 nogil:
    """The forward pass over the tokens not yet traced."""
    cdef Side prediction = trace.pair.prediction
    cdef const token_t* reference = trace.pair.reference.tokens + trace.start + 64 * stripe
    cdef Py_ssize_t width = min(64, trace.stop - trace.start - 64 * stripe)
    cdef const uint64_t* masks = trace.masks
    cdef uint64_t row, mask
    cdef unsigned long long total
    cdef Py_ssize_t sentence, i
    set_masks(trace.masks, reference, width)
    for sentence in range(prediction.n_sentences):
        row = ~<uint64_t>0
        for i in range(sentence_start(&prediction, sentence), trace.cursors[sentence]):
            mask = masks[<size_t>prediction.tokens[i] * STRIPE_WORDS]
            carries[i] = add_with_carry(carries[i], row, row & mask, &total)
            row = total | (row & ~mask)
            stops[i] = mask | ~row
    clear_masks(trace.masks, reference, width)
    return meter_add(&trace.pair.meter, 2 * prediction.length + 100)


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
        while i > start and stops[i - 1] & live:
            i -= 1
            bit = highest_bit(stops[i] & live)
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
    cdef uint64_t* stops
    cdef Bundle bundle
    cdef Py_ssize_t start, sentence = 0
    while sentence < reference.n_sentences:
        start = sentence_start(reference, sentence)
        if reference.sentence_ends[sentence] - start > 64:
            mark_long_sentence(pair, sentence, masks, marks)
            sentence += 1
            continue
        stops = <uint64_t*>buffer_reserve(&pair.rows, pair.prediction.length * sizeof(vector_t))
        sentence = fill_bundle(&bundle, reference, sentence, masks)
        mark_bundle(&bundle, &pair.prediction, masks, stops, marks)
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
    cdef token_t token
    for i in range(marks.count):
        token = pair.reference.tokens[marks.positions[i]]
        left[token] -= 1
        hits += left[token] >= 0
    return hits

# Computes the summary-level LCS (Lin, 2004, section 3.2), without a table of cells.
#
# A forward pass, as in lcs.pxd, keeps for each prediction token the reference positions where a
# trace-back would stop: those that match it, and those where its row steps up. The backward pass
# moves to the highest such position that it has not passed. At a match it marks the position and
# moves below it. Then it goes on with the previous prediction token.
#
# That drops a reference token on a tie, as rouge_score and ROUGE-1.5.5 do. The other choice is an
# equally long subsequence, but changes the union and so the score.

from libc.stdint cimport int32_t, uint32_t, uint64_t

from ..interrupts cimport count_work
from ..machine cimport (
    bytes_all, lanes_add, lanes_reverse, lanes_reverse_avx2, lanes_subtract, lowest_bit, vector_and,
    vector_load, vector_or, vector_store, vector_t, vector_without,
)
from ..memory cimport buffer_reserve
from .lcs cimport clear_masks
from .long_sentence cimport mark_long_sentence
from .numbering cimport token_t
from .pair cimport (
    STRIPE_WORDS, Pair, Side, pair_stripe_masks, sentence_start, tally_tokens, use_one,
)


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


cdef extern from "dispatch.h" nogil:
    """
    struct Bundle;
    DISPATCH(int, trace_bundle, (struct Bundle *bundle), (bundle))
    """
    int trace_bundle(Bundle* bundle)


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


cdef inline vector_t mirror(bint avx2, vector_t lanes) noexcept nogil:
    return lanes_reverse_avx2(lanes) if avx2 else lanes_reverse(lanes)


cdef inline vector_t step_back(
    vector_t* live, vector_t candidates, vector_t lasts, vector_t mask
) noexcept nogil:
    """Move each trace to its next stop, which a subtraction finds. Return the stops that match."""
    cdef vector_t borrowed = lanes_subtract(candidates, lasts)
    cdef vector_t matches = vector_without(vector_and(mask, live[0]), borrowed)
    live[0] = vector_without(live[0], vector_or(vector_without(borrowed, candidates), matches))
    return matches


cdef inline int trace_bundle_body "trace_bundle_body"(bint avx2, Bundle* bundle) noexcept nogil:
    """Trace all its sentences at once. The backward pass works on mirrored bits."""
    cdef vector_t used = vector_load(bundle.used), lasts = vector_load(bundle.lasts)
    cdef vector_t row, mask, matches, live, candidates, marked = bytes_all(0)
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
            vector_store(stops + 2 * i, mirror(avx2, vector_without(row, mask)))  # no stop is here
        live = bytes_all(0xFF)
        for i in range(stop - 1, start - 1, -1):
            mask = vector_load(masks + <size_t>prediction.tokens[i] * STRIPE_WORDS + 2)
            candidates = vector_without(live, vector_load(stops + 2 * i))
            marked = vector_or(marked, step_back(&live, candidates, lasts, mask))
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


cdef inline int mark_reference(Pair* pair, const Side* reference, Marks* marks) except -1 nogil:
    """Do the work of `union_lcs_marks` for the pair's reference, or a selection of its tokens."""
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
            marks.count += mark_long_sentence(
                pair, reference.tokens, start, reference.sentence_ends[sentence], masks,
                marks.positions + marks.count,
            )
            sentence += 1
            continue
        bundle.stops = <uint64_t*>buffer_reserve(&pair.rows, 16 * pair.prediction.length)
        sentence = fill_bundle(&bundle, reference[0], sentence)
        trace_bundle(&bundle)
        list_marks(&bundle, marks)
        clear_masks(masks, reference.tokens + start, sentence_start(reference, sentence) - start)
        count_work(&pair.interrupts, 5 * pair.prediction.length + 100)
    return 0


cdef inline int union_lcs_marks(Pair* pair, Marks* marks) except -1 nogil:
    """Find the reference positions on an LCS of their sentence with any prediction sentence."""
    return mark_reference(pair, &pair.reference, marks)


cdef inline Side without_unmatched(
    Side whole, const int32_t* tallies, bint keeps_one, token_t* memory
) noexcept nogil:
    """Copy a text without the words whose tally is zero. `memory` holds two numbers a token.

    No trace stops at such a word of the reference. Such a word of the prediction does move a
    trace, but more of them move it no further, so `keeps_one` keeps the first of each run.
    """
    cdef uint32_t* ends = memory + whole.length
    cdef token_t token
    cdef bint is_matched, was_matched = False
    cdef uint32_t end, last_end = 0
    cdef Py_ssize_t i, length = 0, n_sentences = 0
    for i in range(whole.length):
        token = whole.tokens[i]
        memory[length] = token
        is_matched = tallies[token] != 0
        length += is_matched | (was_matched & keeps_one)
        was_matched = is_matched
        ends[i] = <uint32_t>length
    for i in range(whole.n_sentences):
        end = ends[whole.sentence_ends[i] - 1]
        ends[n_sentences] = end
        n_sentences += end != last_end
        last_end = end
    return Side(memory, length, ends, n_sentences)


cdef inline Py_ssize_t union_lcs_hits(Pair* pair) except -1 nogil:
    """Count the marked positions, each word at most as often as the prediction has it."""
    cdef Side prediction = pair.prediction
    cdef Py_ssize_t i, hits = 0, n = pair.reference.length
    cdef int32_t* left = tally_tokens(pair, prediction.tokens, prediction.length, n)
    cdef token_t* memory = <token_t*>buffer_reserve(&pair.matched, 8 * (n + prediction.length))
    cdef Side reference = without_unmatched(pair.reference, left, False, memory)
    cdef Marks marks
    left[n] = 0
    if reference.length > 128:  # there will be several passes
        pair.prediction = without_unmatched(prediction, left, True, memory + 2 * n)
    mark_reference(pair, &reference, &marks)
    pair.prediction = prediction
    for i in range(marks.count):
        hits += use_one(left + reference.tokens[marks.positions[i]])
    return hits

# The greedy extractive oracle. The shelf's predictions are the sentences of a document.
#
# Each round takes the references in turn, and puts the whole document in that reference's numbers.
# A candidate summary is then a few copies away from being the pair's prediction.

from libc.stdint cimport uint32_t
from libc.string cimport memcpy

from rouge_fast._native.memory cimport Buffer, buffer_free, buffer_reserve, buffer_reserve_zeros
from rouge_fast._native.meter cimport meter_add
from rouge_fast._native.metrics cimport (
    ROUGE_L, ROUGE_LSUM, ROUGE_N, Metric, Tally, count_metric, score_counts, tally_add, tally_score,
    unknown_hits,
)
from rouge_fast._native.numbering cimport token_t
from rouge_fast._native.pair cimport Counts, Pair, Side
from rouge_fast._native.scoring cimport Options
from rouge_fast._native.shelf cimport (
    Rack, Shelf, Stretch, forget_reference, metric_view, pair_take_reference, rack_free, rack_side,
    rack_stretch,
)
from rouge_fast._native.short cimport ShortHits
from rouge_fast._native.tokenize cimport refuse_length


cdef struct Oracle:
    const Shelf* shelf
    const Options* options
    bint shortens  # may a run of words that the reference lacks stand as one?
    Buffer chosen  # Py_ssize_t, rising
    Py_ssize_t n_chosen
    Rack document  # in the numbers of the pair's reference
    Buffer places
    Buffer summary_ends  # uint32
    Buffer tallies  # Tally, by sentence and metric


cdef inline int oracle_start(
    Oracle* oracle, const Shelf* shelf, const Options* options
) except -1 nogil:
    cdef const Rack* sentences = shelf.predictions
    cdef Py_ssize_t k
    oracle.shelf = shelf
    oracle.options = options
    oracle.shortens = True
    for k in range(options.n_metrics):
        oracle.shortens &= options.metrics[k].family in (ROUGE_N, ROUGE_L, ROUGE_LSUM)
    buffer_reserve(&oracle.chosen, sentences.n_texts * sizeof(Py_ssize_t))
    buffer_reserve(&oracle.document.tokens, (sentences.n_tokens + 1) * sizeof(token_t))
    buffer_reserve(&oracle.document.ends, sentences.n_ends * sizeof(uint32_t))
    buffer_reserve(&oracle.document.stretches, 2 * sentences.n_texts * sizeof(Stretch))
    buffer_reserve_zeros(&oracle.places, (shelf.references.n_tokens + 1) * sizeof(uint32_t))
    buffer_reserve(&oracle.summary_ends, sentences.n_ends * sizeof(uint32_t))
    buffer_reserve(&oracle.tallies, sentences.n_texts * options.n_metrics * sizeof(Tally))
    return 0


cdef inline void renumber_document(Oracle* oracle, int view, token_t absent) noexcept nogil:
    cdef const Rack* sentences = oracle.shelf.predictions
    cdef const uint32_t* places = <const uint32_t*>oracle.places.data
    cdef uint32_t place, previous, length, keeps_all = not oracle.shortens
    cdef token_t* tokens
    cdef Stretch stretch
    cdef Side side
    cdef Py_ssize_t text, line, i, start
    for text in range(sentences.n_texts):
        stretch = rack_stretch(sentences, text, view)
        side = rack_side(sentences, text, view)
        tokens = <token_t*>oracle.document.tokens.data + stretch.start
        length = start = 0
        for line in range(side.n_sentences):
            previous = 1
            for i in range(start, side.sentence_ends[line]):
                place = places[side.tokens[i]]
                tokens[length] = absent - place
                length += (place | previous | keeps_all) != 0
                previous = place
            start = side.sentence_ends[line]
            (<uint32_t*>oracle.document.ends.data)[stretch.first_end + line] = length
        stretch.length = length
        (<Stretch*>oracle.document.stretches.data)[2 * text + view] = stretch


cdef inline Py_ssize_t extend_summary(
    Oracle* oracle, Pair* pair, Py_ssize_t text, int view
) noexcept nogil:
    """Append a sentence to the pair's prediction, and return its length before shortening."""
    cdef Side side = rack_side(&oracle.document, text, view)
    cdef Side* summary = &pair.prediction
    cdef uint32_t* ends = <uint32_t*>oracle.summary_ends.data + summary.n_sentences
    cdef Py_ssize_t line
    memcpy(<token_t*>summary.tokens + summary.length, side.tokens, side.length * sizeof(token_t))
    for line in range(side.n_sentences):
        ends[line] = <uint32_t>summary.length + side.sentence_ends[line]
    summary.length += side.length
    summary.n_sentences += side.n_sentences
    return rack_stretch(oracle.shelf.predictions, text, view).length


cdef inline int tally_candidate(
    Oracle* oracle, Pair* pair, Py_ssize_t text, Py_ssize_t n_before, Py_ssize_t reference, int view
) except -1 nogil:
    """Score the chosen sentences with `text` after the first `n_before` of them."""
    cdef const Options* options = oracle.options
    cdef const Py_ssize_t* chosen = <const Py_ssize_t*>oracle.chosen.data
    cdef Py_ssize_t i, k, length = 0
    pair.prediction = Side(
        <token_t*>pair.prediction_memory.data, 0, <uint32_t*>oracle.summary_ends.data, 0
    )
    for i in range(oracle.n_chosen + 1):
        length += extend_summary(
            oracle, pair, text if i == n_before else chosen[i - (i > n_before)], view
        )
    if length > options.text.max_tokens:
        refuse_length(length, options.text.max_tokens)
    cdef ShortHits known = unknown_hits()
    cdef const Metric* metric
    cdef Counts counts
    for k in range(options.n_metrics):
        metric = options.metrics + k
        if metric_view(oracle.shelf, metric) != view:
            continue
        count_metric(pair, metric, &known, &counts)
        if oracle.shortens:
            counts.prediction_size = <double>(
                max(length - metric.size + 1, 0) if metric.family == ROUGE_N else length
            )
        tally_add(
            <Tally*>oracle.tallies.data + text * options.n_metrics + k, reference, counts,
            score_counts(counts, metric, options.beta),
        )
    return meter_add(&pair.meter, 3 * length + 50)


cdef inline int tally_candidates(
    Oracle* oracle, Pair* pair, Py_ssize_t reference, int view
) except -1 nogil:
    cdef const Shelf* shelf = oracle.shelf
    cdef const Py_ssize_t* chosen = <const Py_ssize_t*>oracle.chosen.data
    cdef Side side = rack_side(&shelf.references, reference, view)
    cdef Py_ssize_t text, n_before = 0
    if oracle.n_chosen == 0 or shelf.references.n_texts * shelf.n_views > 1:
        pair_take_reference(pair, side, <uint32_t*>oracle.places.data)
        renumber_document(oracle, view, <token_t>side.length)
        forget_reference(side, <uint32_t*>oracle.places.data)
    buffer_reserve(&pair.prediction_memory, shelf.predictions.n_tokens * sizeof(token_t))
    for text in range(shelf.predictions.n_texts):
        if n_before < oracle.n_chosen and chosen[n_before] == text:
            n_before += 1
        else:
            tally_candidate(oracle, pair, text, n_before, reference, view)
    return 0


cdef inline double summed_f(const Oracle* oracle, Py_ssize_t text) noexcept nogil:
    cdef const Options* options = oracle.options
    cdef const Tally* tallies = <const Tally*>oracle.tallies.data + text * options.n_metrics
    cdef double total = 0
    cdef Py_ssize_t k
    for k in range(options.n_metrics):
        total += tally_score(
            tallies + k, oracle.shelf.references.n_texts, options.rule, options.metrics + k,
            options.beta,
        ).fmeasure
    return total


cdef inline int oracle_choose(Oracle* oracle, Pair* pair, Py_ssize_t limit) except -1 nogil:
    cdef Py_ssize_t* chosen = <Py_ssize_t*>oracle.chosen.data
    cdef Py_ssize_t reference, text, best_text, i
    cdef double total, best = 0
    cdef int view
    while oracle.n_chosen < limit:
        for reference in range(oracle.shelf.references.n_texts):
            for view in range(oracle.shelf.n_views):
                tally_candidates(oracle, pair, reference, view)
        best_text = -1
        # A chosen sentence keeps the tallies of its round, and so cannot beat `best`.
        for text in range(oracle.shelf.predictions.n_texts):
            total = summed_f(oracle, text)
            if total > best:
                best = total
                best_text = text
        if best_text < 0:
            break
        i = oracle.n_chosen
        while i and chosen[i - 1] > best_text:
            chosen[i] = chosen[i - 1]
            i -= 1
        chosen[i] = best_text
        oracle.n_chosen += 1
    return 0


cdef inline void oracle_free(Oracle* oracle) noexcept nogil:
    buffer_free(&oracle.chosen)
    rack_free(&oracle.document)
    buffer_free(&oracle.places)
    buffer_free(&oracle.summary_ends)
    buffer_free(&oracle.tallies)

# The greedy extractive oracle. The shelf's predictions are the sentences of a document.
#
# Each round scores the sentence with the highest ceiling (ceilings.pxd), and then only those whose
# ceiling is above the best score so far. Ceilings spare work; the scores alone decide.

from libc.stdint cimport uint32_t
from libc.string cimport memcpy

from rouge_fast._native.many.ceilings cimport (
    Candidate, Ceilings, ceilings_free, ceilings_start, ceilings_update,
)
from rouge_fast._native.many.shelf cimport Shelf, metric_view, pair_take_both, rack_side
from rouge_fast._native.memory cimport Buffer, buffer_free, buffer_reserve
from rouge_fast._native.pairs.metrics cimport (
    Metric, Tally, count_metric, score_counts, tally_add, tally_score, unknown_hits,
)
from rouge_fast._native.pairs.numbering cimport token_t
from rouge_fast._native.pairs.pair cimport Counts, Pair, Side
from rouge_fast._native.pairs.scoring cimport Options
from rouge_fast._native.pairs.short cimport ShortHits
from rouge_fast._native.tokens.tokenize cimport refuse_length


cdef struct Oracle:
    const Shelf* shelf
    const Options* options
    Ceilings ceilings
    Buffer chosen  # Py_ssize_t, rising
    Py_ssize_t n_chosen
    double score  # the highest summed F so far
    Py_ssize_t winner  # the sentence that gave it in this round, or -1
    Buffer summary_tokens
    Buffer summary_ends
    Buffer tallies  # Tally, by metric


cdef inline int oracle_start(
    Oracle* oracle, const Shelf* shelf, const Options* options, Pair* pair
) except -1 nogil:
    oracle.shelf = shelf
    oracle.options = options
    buffer_reserve(&oracle.chosen, shelf.predictions.n_texts * sizeof(Py_ssize_t))
    buffer_reserve(&oracle.summary_tokens, shelf.predictions.n_tokens * sizeof(token_t))
    buffer_reserve(&oracle.summary_ends, shelf.predictions.n_ends * sizeof(uint32_t))
    buffer_reserve(&oracle.tallies, options.n_metrics * sizeof(Tally))
    return ceilings_start(&oracle.ceilings, shelf, options, pair)


cdef inline Py_ssize_t count_chosen_before(const Oracle* oracle, Py_ssize_t text) noexcept nogil:
    cdef Py_ssize_t i, count = 0
    for i in range(oracle.n_chosen):
        count += (<const Py_ssize_t*>oracle.chosen.data)[i] < text
    return count


cdef inline Side join_summary(Oracle* oracle, Py_ssize_t text, int view) noexcept nogil:
    """The chosen sentences and `text`, in the order of the document."""
    cdef const Py_ssize_t* chosen = <const Py_ssize_t*>oracle.chosen.data
    cdef token_t* tokens = <token_t*>oracle.summary_tokens.data
    cdef uint32_t* ends = <uint32_t*>oracle.summary_ends.data
    cdef Side part, summary = Side(tokens, 0, ends, 0)
    cdef Py_ssize_t i, line, place = count_chosen_before(oracle, text)
    for i in range(oracle.n_chosen + 1):
        part = rack_side(
            oracle.shelf.predictions, text if i == place else chosen[i - (i > place)], view
        )
        memcpy(tokens + summary.length, part.tokens, part.length * sizeof(token_t))
        for line in range(part.n_sentences):
            ends[summary.n_sentences + line] = <uint32_t>summary.length + part.sentence_ends[line]
        summary.length += part.length
        summary.n_sentences += part.n_sentences
    return summary


cdef inline int tally_summary(Oracle* oracle, Pair* pair, Side summary, int view) except -1 nogil:
    """Score it against every reference, under the metrics that read this view."""
    cdef const Options* options = oracle.options
    cdef const Metric* metric
    cdef ShortHits known
    cdef Counts counts
    cdef Py_ssize_t reference, k
    if summary.length > options.text.max_tokens:
        refuse_length(summary.length, options.text.max_tokens)
    for reference in range(oracle.shelf.references.n_texts):
        pair_take_both(
            pair, summary, rack_side(&oracle.shelf.references, reference, view),
            <uint32_t*>oracle.ceilings.left,
        )
        known = unknown_hits()
        for k in range(options.n_metrics):
            metric = options.metrics + k
            if metric_view(oracle.shelf, metric) == view:
                count_metric(pair, metric, &known, &counts)
                tally_add(
                    <Tally*>oracle.tallies.data + k, reference, counts,
                    score_counts(counts, metric, options.beta),
                )
    return 0


cdef inline int try_sentence(Oracle* oracle, Pair* pair, Py_ssize_t text) except -1 nogil:
    cdef const Options* options = oracle.options
    cdef double total = 0
    cdef Py_ssize_t k
    cdef int view
    if oracle.ceilings.candidates[text].ceiling <= oracle.score:
        return 0
    for view in range(oracle.shelf.n_views):
        tally_summary(oracle, pair, join_summary(oracle, text, view), view)
    for k in range(options.n_metrics):
        total += tally_score(
            <Tally*>oracle.tallies.data + k, oracle.shelf.references.n_texts, options.rule,
            options.metrics + k, options.beta,
        ).fmeasure
    if total > oracle.score or (total == oracle.score and text < oracle.winner):
        oracle.score = total
        oracle.winner = text
    return 0


cdef inline int oracle_choose(Oracle* oracle, Pair* pair, Py_ssize_t limit) except -1 nogil:
    cdef Py_ssize_t* chosen = <Py_ssize_t*>oracle.chosen.data
    cdef Candidate* candidates = oracle.ceilings.candidates
    cdef Py_ssize_t text, favourite, place, i, n_texts = oracle.shelf.predictions.n_texts
    while oracle.n_chosen < min(limit, n_texts):
        ceilings_update(&oracle.ceilings, chosen, oracle.n_chosen, pair)
        favourite = 0
        for text in range(n_texts):
            if candidates[text].ceiling > candidates[favourite].ceiling:
                favourite = text
        oracle.winner = -1
        try_sentence(oracle, pair, favourite)
        for text in range(n_texts):
            if text != favourite:
                try_sentence(oracle, pair, text)
        if oracle.winner < 0:
            break
        place = count_chosen_before(oracle, oracle.winner)
        for i in range(oracle.n_chosen, place, -1):
            chosen[i] = chosen[i - 1]
        chosen[place] = oracle.winner
        candidates[oracle.winner].is_chosen = True
        oracle.n_chosen += 1
    return 0


cdef inline void oracle_free(Oracle* oracle) noexcept nogil:
    ceilings_free(&oracle.ceilings)
    buffer_free(&oracle.chosen)
    buffer_free(&oracle.summary_tokens)
    buffer_free(&oracle.summary_ends)
    buffer_free(&oracle.tallies)

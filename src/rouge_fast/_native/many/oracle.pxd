# The greedy extractive oracle. The predictions of the corpus are the sentences of a document.
#
# Each round first scores the sentence with the highest upper bound (upper_bounds.pxd). It then
# scores only those whose bound is above the best score so far. The bounds never change the result.

from libc.stdint cimport uint32_t
from libc.string cimport memcpy

from ..memory cimport Buffer, buffer_free, buffer_reserve
from ..pairs.metrics cimport (
    Metric, Tally, count_metric, score_counts, tally_add, tally_score, unknown_hits,
)
from ..pairs.numbering cimport token_t
from ..pairs.pair cimport Counts, Pair, Side
from ..pairs.scoring cimport Options
from ..pairs.short cimport ShortHits
from ..tokens.tokenize cimport refuse_length
from .corpus cimport EncodedCorpus, metric_view, pair_take_both, text_tokens
from .upper_bounds cimport Candidate, UpperBounds, bounds_free, bounds_start, bounds_update


cdef struct Oracle:
    const EncodedCorpus* corpus
    const Options* options
    UpperBounds bounds
    Buffer chosen  # Py_ssize_t, ascending
    Py_ssize_t n_chosen
    double score  # the highest summed F so far
    Py_ssize_t winner  # the sentence that gave it in this round, or -1
    Buffer summary_tokens
    Buffer summary_ends
    Buffer tallies  # Tally, by metric


cdef inline int oracle_start(
    Oracle* oracle, const EncodedCorpus* corpus, const Options* options, Pair* pair
) except -1 nogil:
    oracle.corpus = corpus
    oracle.options = options
    buffer_reserve(&oracle.chosen, corpus.predictions.n_texts * sizeof(Py_ssize_t))
    buffer_reserve(&oracle.summary_tokens, corpus.predictions.n_tokens * sizeof(token_t))
    buffer_reserve(&oracle.summary_ends, corpus.predictions.n_ends * sizeof(uint32_t))
    buffer_reserve(&oracle.tallies, options.n_metrics * sizeof(Tally))
    return bounds_start(&oracle.bounds, corpus, options, pair)


cdef inline Py_ssize_t count_chosen_before(const Oracle* oracle, Py_ssize_t text) noexcept nogil:
    cdef Py_ssize_t i, count = 0
    for i in range(oracle.n_chosen):
        count += (<const Py_ssize_t*>oracle.chosen.data)[i] < text
    return count


cdef inline Side join_summary(Oracle* oracle, Py_ssize_t text, int view) noexcept nogil:
    """Return the chosen sentences and `text`, joined in the order of the document."""
    cdef const Py_ssize_t* chosen = <const Py_ssize_t*>oracle.chosen.data
    cdef token_t* tokens = <token_t*>oracle.summary_tokens.data
    cdef uint32_t* ends = <uint32_t*>oracle.summary_ends.data
    cdef Side part, summary = Side(tokens, 0, ends, 0)
    cdef Py_ssize_t i, line, place = count_chosen_before(oracle, text)
    for i in range(oracle.n_chosen + 1):
        part = text_tokens(
            oracle.corpus.predictions, text if i == place else chosen[i - (i > place)], view
        )
        memcpy(tokens + summary.length, part.tokens, part.length * sizeof(token_t))
        for line in range(part.n_sentences):
            ends[summary.n_sentences + line] = <uint32_t>summary.length + part.sentence_ends[line]
        summary.length += part.length
        summary.n_sentences += part.n_sentences
    return summary


cdef inline int tally_summary(Oracle* oracle, Pair* pair, Side summary, int view) except -1 nogil:
    """Score the summary against every reference, under the metrics that read this view."""
    cdef const Options* options = oracle.options
    cdef const Metric* metric
    cdef ShortHits known
    cdef Counts counts
    cdef Py_ssize_t reference, k
    if summary.length > options.text.max_tokens:
        refuse_length(summary.length, options.text.max_tokens)
    for reference in range(oracle.corpus.references.n_texts):
        pair_take_both(
            pair, summary, text_tokens(&oracle.corpus.references, reference, view),
            <uint32_t*>oracle.bounds.left,
        )
        known = unknown_hits()
        for k in range(options.n_metrics):
            metric = options.metrics + k
            if metric_view(oracle.corpus, metric) == view:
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
    if oracle.bounds.candidates[text].upper_bound <= oracle.score:
        return 0
    for view in range(oracle.corpus.n_views):
        tally_summary(oracle, pair, join_summary(oracle, text, view), view)
    for k in range(options.n_metrics):
        total += tally_score(
            <Tally*>oracle.tallies.data + k, oracle.corpus.references.n_texts, options.rule,
            options.metrics + k, options.beta,
        ).fmeasure
    if total > oracle.score or (total == oracle.score and text < oracle.winner):
        oracle.score = total
        oracle.winner = text
    return 0


cdef inline int oracle_choose(Oracle* oracle, Pair* pair, Py_ssize_t limit) except -1 nogil:
    cdef Py_ssize_t* chosen = <Py_ssize_t*>oracle.chosen.data
    cdef Candidate* candidates = oracle.bounds.candidates
    cdef Py_ssize_t text, likeliest, place, i, n_texts = oracle.corpus.predictions.n_texts
    while oracle.n_chosen < min(limit, n_texts):
        bounds_update(&oracle.bounds, chosen, oracle.n_chosen, pair)
        likeliest = 0
        for text in range(n_texts):
            if candidates[text].upper_bound > candidates[likeliest].upper_bound:
                likeliest = text
        oracle.winner = -1
        try_sentence(oracle, pair, likeliest)
        for text in range(n_texts):
            if text != likeliest:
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
    bounds_free(&oracle.bounds)
    buffer_free(&oracle.chosen)
    buffer_free(&oracle.summary_tokens)
    buffer_free(&oracle.summary_ends)
    buffer_free(&oracle.tallies)

# Chooses the kernel for each metric, turns its counts into scores, and combines the references.

from libc.math cimport isinf, pow

from .ngram cimport ngram_hits
from .pair cimport Counts, Pair
from .shared cimport keep_shared, kept_bigram_hits, kept_lcs_length
from .short cimport MAX_SHORT_TOKENS, ShortHits, short_hits
from .short_union cimport fits_short_union, short_union_hits
from .skip_bigram cimport count_skip_bigrams, skip_bigram_hits
from .union_lcs cimport union_lcs_hits
from .weighted_lcs cimport weighted_lcs_counts


cdef enum Family:  # in the order of the families in _scoring/metrics.py
    ROUGE_N
    ROUGE_L
    ROUGE_LSUM
    ROUGE_W
    ROUGE_S
    ROUGE_SU
    N_FAMILIES


cdef enum ReferenceRule:  # in the order of REFERENCE_RULES in _scoring/metrics.py
    BEST
    POOLED
    JACKKNIFE
    MEAN


cdef struct Metric:
    Family family
    Py_ssize_t size  # N, or the gap, which is negative for no limit
    double weight


cdef struct Triple:
    double precision
    double recall
    double fmeasure


cdef struct Tally:
    # One metric over the references seen so far.
    Counts pooled
    Triple total
    Triple best
    Triple runner_up
    Py_ssize_t best_index


cdef inline ShortHits unknown_hits() noexcept nogil:
    return ShortHits(-1, -1, -1)


cdef inline int known_hits(const ShortHits* known, Py_ssize_t n) noexcept nogil:
    return known.lcs if n == 0 else known.unigrams if n == 1 else known.bigrams


cdef inline Counts plain_counts(
    Py_ssize_t hits, Py_ssize_t n_prediction, Py_ssize_t n_reference, Py_ssize_t n
) noexcept nogil:
    """Return the counts of ROUGE-N or, for n = 0, of ROUGE-L, given the numbers of tokens."""
    cdef Py_ssize_t fewer = max(n - 1, 0)
    return Counts(
        <double>hits, <double>max(n_prediction - fewer, 0), <double>max(n_reference - fewer, 0)
    )


cdef inline Py_ssize_t plain_hits(Pair* pair, Py_ssize_t n, ShortHits* known) except -1 nogil:
    """Return the number of shared n-grams. For n = 0, return the length of the LCS."""
    if n > 2:
        return ngram_hits(pair, n)
    if known.unigrams < 0 and pair.reference.length <= MAX_SHORT_TOKENS:
        short_hits(pair, known)
    elif known.unigrams < 0:
        known.unigrams = <int>keep_shared(pair)
    if n == 2 and known.bigrams < 0:
        known.bigrams = <int>kept_bigram_hits(pair)
    if n == 0 and known.lcs < 0:
        known.lcs = <int>kept_lcs_length(pair)
    return known_hits(known, n)


cdef inline int count_metric(
    Pair* pair, const Metric* metric, ShortHits* known, Counts* counts
) except -1 nogil:
    """Count one metric. The metrics of a pair share `known`, which starts as `unknown_hits()`."""
    cdef Py_ssize_t hits, m = pair.prediction.length, n = pair.reference.length
    cdef Py_ssize_t size = metric.size if metric.family == ROUGE_N else 0
    cdef Py_ssize_t n_sentence_pairs = pair.prediction.n_sentences * pair.reference.n_sentences
    if metric.family <= ROUGE_LSUM:
        if metric.family < ROUGE_LSUM or n_sentence_pairs == 1:
            hits = plain_hits(pair, size, known)
        else:
            hits = short_union_hits(pair) if fits_short_union(pair) else union_lcs_hits(pair)
        counts[0] = plain_counts(hits, m, n, size)
        return 0
    if metric.family == ROUGE_W:
        return weighted_lcs_counts(pair, metric.weight, counts)
    counts.hits = <double>skip_bigram_hits(pair, metric.size)
    counts.prediction_size = count_skip_bigrams(m, metric.size)
    counts.reference_size = count_skip_bigrams(n, metric.size)
    if metric.family == ROUGE_SU:
        counts.hits += plain_hits(pair, 1, known)
        counts.prediction_size += m
        counts.reference_size += n
    return 0


cdef inline double f_measure(double precision, double recall, double beta) noexcept nogil:
    """Return F. The precision and the recall must not be zero."""
    if beta == 1:
        return 2 * precision * recall / (precision + recall)
    cdef double square = beta * beta
    if isinf(square):
        return recall
    return (1 + square) * precision * recall / (recall + square * precision)


cdef inline Triple score_counts(Counts counts, const Metric* metric, double beta) noexcept nogil:
    if counts.hits == 0:
        return Triple(0, 0, 0)
    cdef double precision = counts.hits / counts.prediction_size
    cdef double recall = counts.hits / counts.reference_size
    if metric.family == ROUGE_W:
        precision = pow(precision, 1 / metric.weight)
        recall = pow(recall, 1 / metric.weight)
    return Triple(precision, recall, f_measure(precision, recall, beta))


cdef inline Triple add_scores(Triple a, Triple b) noexcept nogil:
    return Triple(a.precision + b.precision, a.recall + b.recall, a.fmeasure + b.fmeasure)


cdef inline void tally_add(
    Tally* tally, Py_ssize_t index, Counts counts, Triple score
) noexcept nogil:
    """Add reference number `index`. References come in order, and the first wins a tie."""
    if index == 0:
        tally.pooled = counts
        tally.total = tally.best = score
        tally.best_index = 0
        return
    tally.total = add_scores(tally.total, score)
    tally.pooled.hits += counts.hits
    tally.pooled.prediction_size += counts.prediction_size
    tally.pooled.reference_size += counts.reference_size
    if score.fmeasure > tally.best.fmeasure:
        tally.runner_up = tally.best
        tally.best = score
        tally.best_index = index
    elif index == 1 or score.fmeasure > tally.runner_up.fmeasure:
        tally.runner_up = score


cdef inline Triple tally_score(
    const Tally* tally, Py_ssize_t n_references, ReferenceRule rule, const Metric* metric,
    double beta,
) noexcept nogil:
    if n_references == 1 or rule == BEST:
        return tally.best
    if rule == POOLED:
        return score_counts(tally.pooled, metric, beta)
    cdef Triple total = tally.total
    cdef Py_ssize_t left_out
    if rule == JACKKNIFE:
        total = Triple(0, 0, 0)
        for left_out in range(n_references):
            total = add_scores(
                total, tally.runner_up if left_out == tally.best_index else tally.best
            )
    return Triple(
        total.precision / n_references, total.recall / n_references, total.fmeasure / n_references
    )

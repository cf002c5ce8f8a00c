# Scores every prediction of a corpus against every reference, one row at a time.
#
# Most counts come from inverted lists (inverted.pxd). The kernels for one pair give the others.

from libc.stdint cimport int32_t, uint32_t
from libc.string cimport memset

from ..interrupts cimport count_work
from ..memory cimport Buffer, buffer_free, buffer_reserve, buffer_reserve_zeros
from ..pairs.lcs cimport lcs_length
from ..pairs.metrics cimport (
    ROUGE_L, ROUGE_LSUM, ROUGE_N, ROUGE_W, Metric, Tally, Triple, count_metric, score_counts,
    tally_add, tally_score, unknown_hits,
)
from ..pairs.numbering cimport token_t
from ..pairs.pair cimport Counts, Pair, Side
from ..pairs.scoring cimport Options
from ..pairs.short cimport ShortHits
from .corpus cimport (
    WHOLE_VIEW, EncodedCorpus, Extent, forget_reference, metric_view, pair_take_both,
    pair_take_reference, text_tokens, text_extent,
)
from .inverted cimport (
    MAX_LISTED_TOKENS, LcsLists, NgramLists, lcs_lists_build, lcs_lists_free, listed_lcs_lengths,
    listed_ngram_hits, ngram_lists_build, ngram_lists_free,
)


cdef enum:
    MIN_LISTED_TEXTS = 12  # on each side: with fewer, lists cost more to build than they save
    UNCOUNTED = -1


cdef struct MatrixJob:
    # The threads share this, and only read it.
    const EncodedCorpus* corpus
    const Options* options
    const Py_ssize_t* groups  # each column's first reference, and the count; NULL for one each
    Py_ssize_t n_columns
    NgramLists* ngrams  # by metric
    LcsLists lcs
    bint has_lcs
    bint has_sentences  # whether any reference has several sentences
    Buffer ngrams_memory
    Buffer lengths  # int32, by reference


cdef struct MatrixRow:
    # One thread's memory.
    Buffer zeros  # uint32, by token of the corpus
    Buffer listed_hits  # int32, by reference
    Buffer counts  # double: for each metric, three planes with a value for each reference


cdef struct Planes:
    # Counts or scores, as separate arrays so that the compiler can vectorize their loops.
    double* first  # hits, or precision
    double* second  # the prediction's size, or recall
    double* third  # the reference's size, or F


cdef inline Planes planes_of(double* values, Py_ssize_t k, Py_ssize_t stride) noexcept nogil:
    values += 3 * k * stride
    return Planes(values, values + stride, values + 2 * stride)


cdef inline int matrix_prepare(MatrixJob* job, Pair* pair) except -1 nogil:
    cdef const EncodedCorpus* corpus = job.corpus
    cdef Py_ssize_t k, text, n_texts = corpus.references.n_texts
    cdef int32_t* lengths = <int32_t*>buffer_reserve(&job.lengths, n_texts * sizeof(int32_t))
    cdef Extent extent
    cdef const Metric* metric
    for text in range(n_texts):
        extent = text_extent(&corpus.references, text, WHOLE_VIEW)
        lengths[text] = <int32_t>extent.length
        job.has_sentences |= extent.n_sentences > 1
    job.ngrams = <NgramLists*>buffer_reserve_zeros(
        &job.ngrams_memory, job.options.n_metrics * sizeof(NgramLists)
    )
    if min(corpus.predictions.n_texts, n_texts) < MIN_LISTED_TEXTS:
        return 0
    for k in range(job.options.n_metrics):
        metric = job.options.metrics + k
        if metric.family == ROUGE_N:
            ngram_lists_build(job.ngrams + k, corpus, metric.size, pair)
        job.has_lcs |= is_plain_lcs(corpus, metric)
    if job.has_lcs:
        lcs_lists_build(&job.lcs, &corpus.references, pair)
    return 0


cdef inline bint is_plain_lcs(const EncodedCorpus* corpus, const Metric* metric) noexcept nogil:
    """Return whether the metric is the LCS of the whole texts when each is one sentence."""
    return metric.family == ROUGE_L or (metric.family == ROUGE_LSUM and corpus.n_views == 1)


cdef inline void fill_counts(
    const MatrixJob* job, const int32_t* hits, Py_ssize_t length, int32_t n, Planes counts
) noexcept nogil:
    """Fill in the counts of n-grams, or with n = 1 of an LCS."""
    cdef const int32_t* lengths = <const int32_t*>job.lengths.data
    cdef double prediction_size = <double>max(length - n + 1, 0)
    cdef Py_ssize_t text
    for text in range(job.corpus.references.n_texts):
        counts.first[text] = hits[text]
        counts.second[text] = prediction_size
        counts.third[text] = max(lengths[text] - n + 1, <int32_t>0)


cdef inline int count_long_references(
    const EncodedCorpus* corpus, Side prediction, bint by_sentence, uint32_t* places, Pair* pair,
    int32_t* lengths,
) except -1 nogil:
    """Compute the LCS with each reference that the lists leave out.

    The sides are swapped, which an LCS allows, so that the prediction is numbered only once.
    """
    cdef Py_ssize_t text, i, n_kept
    cdef Side reference
    cdef token_t* kept
    cdef uint32_t place
    pair_take_reference(pair, prediction, places)
    for text in range(corpus.references.n_texts):
        reference = text_tokens(&corpus.references, text, WHOLE_VIEW)
        if reference.length <= MAX_LISTED_TOKENS or (by_sentence and reference.n_sentences > 1):
            continue
        kept = <token_t*>buffer_reserve(&pair.prediction_memory, reference.length * sizeof(token_t))
        n_kept = 0
        for i in range(reference.length):
            place = places[reference.tokens[i]]
            kept[n_kept] = <token_t>prediction.length - place
            n_kept += place != 0
        lengths[text] = <int32_t>lcs_length(
            pair, kept, n_kept, pair.reference.tokens, prediction.length
        )
        count_work(&pair.interrupts, reference.length)
    forget_reference(prediction, places)
    return 0


cdef inline bint count_listed(
    const MatrixJob* job, MatrixRow* memory, Pair* pair, Py_ssize_t row, Py_ssize_t k
) except -1 nogil:
    """Count metric `k` as far as the lists allow, and return whether anything is UNCOUNTED."""
    cdef const EncodedCorpus* corpus = job.corpus
    cdef const Metric* metric = job.options.metrics + k
    cdef Py_ssize_t text, n_texts = corpus.references.n_texts
    cdef Planes counts = planes_of(<double*>memory.counts.data, k, n_texts)
    cdef int32_t* hits = <int32_t*>memory.listed_hits.data
    cdef uint32_t* zeros = <uint32_t*>memory.zeros.data
    cdef Extent prediction = text_extent(corpus.predictions, row, WHOLE_VIEW)
    cdef Side tokens = text_tokens(corpus.predictions, row, WHOLE_VIEW)
    cdef bint by_sentence = metric.family == ROUGE_LSUM
    if job.ngrams[k].n:
        listed_ngram_hits(job.ngrams + k, prediction, n_texts, zeros, hits, &pair.interrupts)
        fill_counts(job, hits, prediction.length, <int32_t>metric.size, counts)
        return False
    if not (job.has_lcs and is_plain_lcs(corpus, metric)) or (
        by_sentence and prediction.n_sentences > 1
    ):
        for text in range(n_texts):
            counts.first[text] = UNCOUNTED
        return True
    listed_lcs_lengths(&job.lcs, tokens, n_texts, &pair.rows, hits, &pair.interrupts)
    if job.lcs.n_left_out:
        count_long_references(corpus, tokens, by_sentence, zeros, pair, hits)
    fill_counts(job, hits, prediction.length, 1, counts)
    if not (by_sentence and job.has_sentences):
        return False
    for text in range(n_texts):
        if text_extent(&corpus.references, text, WHOLE_VIEW).n_sentences > 1:
            counts.first[text] = UNCOUNTED
    return True


cdef inline int count_unlisted(
    const MatrixJob* job, MatrixRow* memory, Pair* pair, Py_ssize_t row, Py_ssize_t text
) except -1 nogil:
    cdef const EncodedCorpus* corpus = job.corpus
    cdef const Metric* metric
    cdef ShortHits known = unknown_hits()
    cdef Planes planes
    cdef Counts counts
    cdef int view, taken_view = -1
    cdef Py_ssize_t k
    for k in range(job.options.n_metrics):
        planes = planes_of(<double*>memory.counts.data, k, corpus.references.n_texts)
        if planes.first[text] != UNCOUNTED:
            continue
        metric = job.options.metrics + k
        view = metric_view(corpus, metric)
        if view != taken_view:
            pair_take_both(
                pair, text_tokens(corpus.predictions, row, view),
                text_tokens(&corpus.references, text, view), <uint32_t*>memory.zeros.data,
            )
            known = unknown_hits()
            taken_view = view
        count_metric(pair, metric, &known, &counts)
        planes.first[text] = counts.hits
        planes.second[text] = counts.prediction_size
        planes.third[text] = counts.reference_size
    return 0


cdef inline void score_plain_columns(Planes counts, Py_ssize_t n, Planes scores) noexcept nogil:
    """Compute what `score_counts` gives for integer counts and beta = 1, without a branch."""
    cdef double no_hits, precision, recall
    cdef Py_ssize_t i
    for i in range(n):
        no_hits = 1.0 if counts.first[i] == 0 else 0.0
        scores.first[i] = counts.first[i] / (counts.second[i] + no_hits)
    for i in range(n):
        no_hits = 1.0 if counts.first[i] == 0 else 0.0
        scores.second[i] = counts.first[i] / (counts.third[i] + no_hits)
    for i in range(n):
        precision = scores.first[i]
        recall = scores.second[i]
        no_hits = 1.0 if precision == 0 else 0.0
        scores.third[i] = 2 * precision * recall / (precision + recall + no_hits)


cdef inline void score_columns(
    const MatrixJob* job, const Metric* metric, Planes counts, Planes scores
) noexcept nogil:
    cdef double beta = job.options.beta
    cdef Py_ssize_t column, text, first, n_tallied, stop = 0
    cdef Counts each
    cdef Tally tally
    cdef Triple score
    if job.groups == NULL and beta == 1 and metric.family != ROUGE_W:
        score_plain_columns(counts, job.n_columns, scores)
        return
    memset(&tally, 0, sizeof(Tally))  # the compiler cannot see that it is written first
    for column in range(job.n_columns):
        first = stop
        stop = first + 1 if job.groups == NULL else job.groups[column + 1]
        n_tallied = 0
        for text in range(first, stop):
            if stop - first > 1 and job.options.skips_empty_references:
                if text_extent(&job.corpus.references, text, WHOLE_VIEW).length == 0:
                    continue
            each = Counts(counts.first[text], counts.second[text], counts.third[text])
            tally_add(&tally, n_tallied, each, score_counts(each, metric, beta))
            n_tallied += 1
        score = Triple(0, 0, 0)
        if n_tallied:
            score = tally_score(&tally, n_tallied, job.options.rule, metric, beta)
        scores.first[column] = score.precision
        scores.second[column] = score.recall
        scores.third[column] = score.fmeasure


cdef inline int matrix_score_row(
    const MatrixJob* job, MatrixRow* memory, Pair* pair, Py_ssize_t row, double* table
) except -1 nogil:
    """Fill in one row of `table`, which has three matrices for each metric."""
    cdef Py_ssize_t k, text, n_texts = job.corpus.references.n_texts
    cdef Py_ssize_t n_metrics = job.options.n_metrics
    cdef Py_ssize_t n_cells = job.corpus.predictions.n_texts * job.n_columns
    cdef bint has_uncounted = False
    buffer_reserve_zeros(&memory.zeros, (job.corpus.references.n_tokens + 1) * sizeof(uint32_t))
    buffer_reserve(&memory.listed_hits, n_texts * sizeof(int32_t))
    buffer_reserve(&memory.counts, 3 * n_metrics * n_texts * sizeof(double))
    for k in range(n_metrics):
        has_uncounted |= count_listed(job, memory, pair, row, k)
    for text in range(n_texts if has_uncounted else 0):
        count_unlisted(job, memory, pair, row, text)
    for k in range(n_metrics):
        score_columns(
            job, job.options.metrics + k, planes_of(<double*>memory.counts.data, k, n_texts),
            planes_of(table + row * job.n_columns, k, n_cells),
        )
        count_work(&pair.interrupts, 15 * n_texts)
    return 0


cdef inline void matrix_row_free(MatrixRow* memory) noexcept nogil:
    buffer_free(&memory.zeros)
    buffer_free(&memory.listed_hits)
    buffer_free(&memory.counts)


cdef inline void matrix_job_free(MatrixJob* job) noexcept nogil:
    cdef size_t k
    for k in range(job.ngrams_memory.capacity // sizeof(NgramLists)):
        ngram_lists_free(job.ngrams + k)
    lcs_lists_free(&job.lcs)
    buffer_free(&job.ngrams_memory)
    buffer_free(&job.lengths)

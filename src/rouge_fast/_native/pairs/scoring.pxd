# One prediction against its references, under all of a scorer's options.

from rouge_fast._native.memory cimport Buffer, buffer_free, buffer_reserve
from rouge_fast._native.pairs.metrics cimport (
    ROUGE_LSUM, Metric, ReferenceRule, Tally, Triple, count_metric, score_counts, tally_add,
    tally_score, unknown_hits,
)
from rouge_fast._native.pairs.pair cimport (
    Counts, Pair, pair_free, pair_set_prediction, pair_set_reference,
)
from rouge_fast._native.pairs.short cimport ShortHits
from rouge_fast._native.tokens.reading cimport Reader, TextRules, read_document, reader_free
from rouge_fast._native.tokens.text cimport Document, Source, document_free, document_sentences
from rouge_fast._native.tokens.word cimport spellings_trim


cdef struct Options:
    TextRules text
    const Metric* metrics
    Py_ssize_t n_metrics
    ReferenceRule rule
    double beta


cdef struct Desk:
    # Everything that one thread writes to while it scores.
    Reader reader
    Document prediction_room
    Document reference_room
    Pair pair
    const Document* prediction  # of the present row; NULL while it is being read
    const Document* reference  # the latest
    Counts* counts  # by metric, against the latest reference
    Tally* tallies  # by metric
    Buffer counts_memory
    Buffer tallies_memory


cdef inline int count_documents(
    Pair* pair, const Options* options, const Document* prediction, const Document* reference,
    Counts* counts,
) except -1 nogil:
    """Fill in the counts of every metric."""
    cdef bint is_split = prediction.is_split or reference.is_split
    cdef ShortHits known = unknown_hits()
    cdef Py_ssize_t k
    pair_set_reference(pair, &reference.whole)
    pair_set_prediction(pair, &prediction.whole)
    for k in range(options.n_metrics):
        if not (is_split and options.metrics[k].family == ROUGE_LSUM):
            count_metric(pair, options.metrics + k, &known, counts + k)
    if not is_split:
        return 0
    known = unknown_hits()
    pair_set_reference(pair, document_sentences(reference))
    pair_set_prediction(pair, document_sentences(prediction))
    for k in range(options.n_metrics):
        if options.metrics[k].family == ROUGE_LSUM:
            count_metric(pair, options.metrics + k, &known, counts + k)
    return 0


cdef inline int desk_prepare(Desk* desk, const Options* options) except -1 nogil:
    """Make room for a scorer's metrics, before its first row."""
    desk.counts = <Counts*>buffer_reserve(&desk.counts_memory, options.n_metrics * sizeof(Counts))
    desk.tallies = <Tally*>buffer_reserve(&desk.tallies_memory, options.n_metrics * sizeof(Tally))
    return 0


cdef inline int desk_start_row(Desk* desk, const Options* options, Source source) except -1 nogil:
    spellings_trim(&desk.reader.tokenizer.long_words)
    desk.prediction = NULL
    desk.prediction = read_document(
        &desk.reader, &options.text, source, &desk.prediction_room, &desk.pair.meter
    )
    return 0


cdef inline int desk_add_reference(
    Desk* desk, const Options* options, Source source, Py_ssize_t index
) except -1 nogil:
    desk.reference = read_document(
        &desk.reader, &options.text, source, &desk.reference_room, &desk.pair.meter
    )
    count_documents(&desk.pair, options, desk.prediction, desk.reference, desk.counts)
    cdef Py_ssize_t k
    for k in range(options.n_metrics):
        tally_add(
            desk.tallies + k, index, desk.counts[k],
            score_counts(desk.counts[k], options.metrics + k, options.beta),
        )
    return 0


cdef inline Triple desk_score(
    const Desk* desk, const Options* options, Py_ssize_t k, Py_ssize_t n_references
) noexcept nogil:
    """The row's score for metric `k`, once all its references are added."""
    return tally_score(
        desk.tallies + k, n_references, options.rule, options.metrics + k, options.beta
    )


cdef inline size_t desk_size(const Desk* desk) noexcept nogil:
    """The bytes in the buffers that all others grow with."""
    return (
        desk.reader.tokenizer.masked.capacity
        + desk.reader.tokenizer.transcoder.output.capacity
        + desk.reader.tokenizer.transcoder.normalizer.characters.capacity
        + desk.pair.prediction_memory.capacity
        + desk.pair.reference_memory.capacity
    )


cdef inline void desk_free(Desk* desk) noexcept nogil:
    reader_free(&desk.reader)
    document_free(&desk.prediction_room)
    document_free(&desk.reference_room)
    pair_free(&desk.pair)
    buffer_free(&desk.counts_memory)
    buffer_free(&desk.tallies_memory)

# Neighbouring rows with the same reference, as when a policy is sampled several times for each
# prompt. The reference is read, numbered and turned into masks once for all of them.

from libc.string cimport memcmp

from rouge_fast._native.pairs.metrics cimport count_metric, score_counts, tally_add, unknown_hits
from rouge_fast._native.pairs.pair cimport pair_set_prediction
from rouge_fast._native.pairs.scoring cimport Desk, Options, count_documents
from rouge_fast._native.pairs.short cimport ShortHits
from rouge_fast._native.tokens.reading cimport read_document
from rouge_fast._native.tokens.text cimport READY, Source, source_width
from rouge_fast._native.tokens.word cimport spellings_trim


cdef inline bint desk_holds_reference(Desk* desk, Source latest, Source source) noexcept nogil:
    """Can the reference that was read from `latest` stand for `source`?"""
    if source.length != latest.length or source.encoding != latest.encoding:
        return False
    if source.data != latest.data:
        if source.encoding == READY or source.length == 0:
            return False
        if memcmp(source.data, latest.data, source.length * source_width(source)):
            return False
    cdef size_t n_long_words = desk.reader.tokenizer.long_words.count
    spellings_trim(&desk.reader.tokenizer.long_words)
    return desk.reader.tokenizer.long_words.count == n_long_words


cdef inline int desk_next_sample(Desk* desk, const Options* options, Source source) except -1 nogil:
    """Start a row whose only reference is the latest one, and add that."""
    cdef ShortHits known = unknown_hits()
    cdef Py_ssize_t k
    desk.prediction = NULL
    desk.prediction = read_document(
        &desk.reader, &options.text, source, &desk.prediction_room, &desk.pair.meter
    )
    if desk.prediction.is_split or desk.reference.is_split:
        count_documents(&desk.pair, options, desk.prediction, desk.reference, desk.counts)
    else:
        pair_set_prediction(&desk.pair, &desk.prediction.whole)
        for k in range(options.n_metrics):
            count_metric(&desk.pair, options.metrics + k, &known, desk.counts + k)
    for k in range(options.n_metrics):
        tally_add(
            desk.tallies + k, 0, desk.counts[k],
            score_counts(desk.counts[k], options.metrics + k, options.beta),
        )
    return 0

# Scores one prediction against its references, with all of a scorer's options.

from libc.string cimport memcmp

from ..interrupts cimport InterruptCheck, count_work
from ..machine cimport opaque, rarely
from ..memory cimport Buffer, buffer_free, buffer_reserve
from ..tokens.hints cimport Hints, has_hint, may_have_opening
from ..tokens.reading cimport HUGE_SOURCE, Reader, TextRules, read_document, reader_free
from ..tokens.stemming cimport apply_stems, remove_stop_words, request_stems
from ..tokens.text cimport (
    ASCII, READY, UTF8, Document, Source, Text, document_clear, document_free, document_sentences,
    source_width,
)
from ..tokens.tokenize cimport Tokenizer, tokenize_bytes
from ..tokens.transcode cimport UNICODE_RULE, WHITESPACE_RULE
from ..tokens.utf8 cimport decode_utf8, spell_in_ascii
from ..tokens.word cimport spellings_are_full, spellings_trim
from .matching cimport match_words
from .metrics cimport (
    ROUGE_LSUM, Metric, ReferenceRule, Tally, Triple, count_metric, known_hits, plain_counts,
    plain_hits, score_counts, tally_add, tally_score, unknown_hits,
)
from .pair cimport Counts, Pair, pair_free, pair_set_prediction, pair_set_reference, side_of
from .short cimport ShortHits
from .short_union cimport trace_short


cdef struct Options:
    TextRules text
    const Metric* metrics
    Py_ssize_t n_metrics
    ReferenceRule rule
    double beta
    bint only_usual_metrics  # every metric is ROUGE-1, 2, L or Lsum
    bint scans_ascii  # an ASCII text needs only the scan, stop words and the stemmer
    bint skips_empty_references  # one without tokens does not count beside others


cdef struct ScoringState:
    # Everything that one thread writes to while it scores.
    Reader reader
    Document prediction_room
    Document reference_room
    Pair pair
    const Document* prediction  # of the present row; NULL while it is being read
    const Document* reference  # the one that was read last
    Text* unstemmed  # if not NULL, its stems have been requested but not applied
    Counts* counts  # for each metric, against `reference`
    Tally* tallies  # for each metric
    Py_ssize_t n_tallied  # references
    const Hints* hints  # if not NULL, a text with a hint is read as empty, and sets `met_hint`
    bint met_hint
    Buffer counts_memory
    Buffer tallies_memory


cdef inline int set_sides(
    Pair* pair, const Text* prediction, const Text* reference, bint is_held
) except -1 nogil:
    if not is_held or pair.reference_words != reference.words:
        pair_set_reference(pair, reference)
    return pair_set_prediction(pair, prediction)


cdef inline bint count_usual_metrics(
    ScoringState* state, const Options* options, bint is_held
) except -1 nogil:
    """Count ROUGE-1, 2, L and Lsum. Return False if Lsum needs the general kernel."""
    cdef Pair* pair = &state.pair
    cdef const Text* prediction = &state.prediction.whole
    cdef const Text* reference = &state.reference.whole
    cdef Py_ssize_t k, size, hits, m = prediction.length, n = reference.length
    cdef bint unites = options.text.sentences and prediction.n_sentences * reference.n_sentences > 1
    # The others are symmetric. The longer text goes in the masks, unless it has over 64 tokens.
    cdef size_t swaps = opaque((not unites) & ((n > max(m, 64)) | (n < m) & (m <= 64)))
    cdef const Text* sides[2]
    sides[0], sides[1] = prediction, reference
    cdef ShortHits known
    if match_words(sides[swaps], sides[1 - swaps], &pair.prediction_masks[1], &known):
        pair.reference_words = NULL
        count_work(&pair.interrupts, 3 * (m + n))
    elif unites:
        return False
    else:
        known, swaps = unknown_hits(), swaps and not is_held
        set_sides(pair, sides[swaps], sides[1 - swaps], is_held)
    for k in range(options.n_metrics):
        size = options.metrics[k].size
        if unites and options.metrics[k].family == ROUGE_LSUM:
            pair.prediction, pair.reference = side_of(prediction, NULL), side_of(reference, NULL)
            hits = trace_short(pair)
        else:
            hits = known_hits(&known, size)
            if hits < 0:
                hits = plain_hits(pair, size, &known)
        state.counts[k] = plain_counts(hits, m, n, size)
    return True


cdef inline int state_count(
    ScoringState* state, const Options* options, bint is_held
) except -1 nogil:
    """Fill in the counts of every metric. With `is_held`, the reference is still the same."""
    cdef bint is_split = state.prediction.is_split or state.reference.is_split
    cdef ShortHits known = unknown_hits()
    cdef Py_ssize_t k
    if options.only_usual_metrics and not is_split and count_usual_metrics(state, options, is_held):
        return 0
    set_sides(&state.pair, &state.prediction.whole, &state.reference.whole, is_held)
    for k in range(options.n_metrics):
        if not (is_split and options.metrics[k].family == ROUGE_LSUM):
            count_metric(&state.pair, options.metrics + k, &known, state.counts + k)
    if not is_split:
        return 0
    known = unknown_hits()
    pair_set_reference(&state.pair, document_sentences(state.reference))
    pair_set_prediction(&state.pair, document_sentences(state.prediction))
    for k in range(options.n_metrics):
        if options.metrics[k].family == ROUGE_LSUM:
            count_metric(&state.pair, options.metrics + k, &known, state.counts + k)
    return 0


cdef inline int state_prepare(ScoringState* state, const Options* options) except -1 nogil:
    """Allocate the counts of a scorer's metrics. Call it before the first row."""
    state.counts = <Counts*>buffer_reserve(&state.counts_memory, options.n_metrics * sizeof(Counts))
    state.tallies = <Tally*>buffer_reserve(&state.tallies_memory, options.n_metrics * sizeof(Tally))
    return 0


cdef inline int state_stem(ScoringState* state) except -1 nogil:
    """Finish the text that was read last. The later this is, the less it waits for memory."""
    cdef Text* text = state.unstemmed
    if text == NULL:
        return 0
    state.unstemmed = NULL
    return apply_stems(
        &state.reader.stems, &state.reader.tokenizer.long_words, text, &state.pair.interrupts
    )


cdef inline const Document* state_read(
    ScoringState* state, const Options* options, Source source, Document* room
) except NULL nogil:
    """Do the work of `read_document`, but look for hints, and maybe leave some to `state_stem`."""
    cdef const TextRules* rules = &options.text
    cdef InterruptCheck* interrupts = &state.pair.interrupts
    cdef Tokenizer* tokenizer = &state.reader.tokenizer
    cdef const Hints* hints = state.hints
    cdef const Document* document = room
    if source.encoding == UTF8 and source.length <= HUGE_SOURCE and not (
        options.scans_ascii and rules.tokens != WHITESPACE_RULE
        and spell_in_ascii(&source, &tokenizer.decoded)
    ):
        decode_utf8(&source, &tokenizer.decoded)
    cdef bint is_usual = (
        source.encoding == ASCII and options.scans_ascii and source.length <= HUGE_SOURCE
    )
    # Reading first tells whether to search at all. But a text may be too long only with its markup,
    # and the normal form of one character can have several tokens.
    if hints != NULL and rarely(not (
        hints.is_scanned and source.length <= min(rules.max_tokens >> 4, HUGE_SOURCE)
        and (is_usual or rules.tokens == UNICODE_RULE and rules.jieba == NULL)
    )):
        if has_hint(hints, source):
            state.met_hint = True
            return document_clear(room)
        hints = NULL
    tokenizer.has_anchor = tokenizer.transcoder.has_anchor = False
    if is_usual:
        document_clear(room)
        tokenize_bytes(
            tokenizer, rules.tokens, source, rules.sentences, rules.max_tokens, &room.whole,
            interrupts,
        )
        if rules.stop_words != NULL:
            remove_stop_words(rules.stop_words, &tokenizer.long_words, &room.whole)
        if rules.stemmer.function != NULL:
            request_stems(&state.reader.stems, rules.stemmer, &room.whole)
            state_stem(state)
            state.unstemmed = &room.whole
    else:
        document = read_document(&state.reader, rules, source, room, interrupts)
    if hints != NULL and rarely(
        tokenizer.has_anchor | tokenizer.transcoder.has_anchor | may_have_opening(hints, source)
    ) and has_hint(hints, source):
        state.met_hint = True
        return document_clear(room)
    return document


cdef inline int state_read_prediction(
    ScoringState* state, const Options* options, Source source
) except -1 nogil:
    """Start a row. The prediction is ready only after `state_add_reference`."""
    spellings_trim(&state.reader.tokenizer.long_words)
    state.prediction = NULL
    state.prediction = state_read(state, options, source, &state.prediction_room)
    return 0


cdef inline int state_start_row(
    ScoringState* state, const Options* options, Source source
) except -1 nogil:
    state_read_prediction(state, options, source)
    return state_stem(state)


cdef inline void tally_counts(ScoringState* state, const Options* options) noexcept nogil:
    cdef Py_ssize_t k
    if options.skips_empty_references and state.reference.whole.length == 0:
        return
    for k in range(options.n_metrics):
        tally_add(
            state.tallies + k, state.n_tallied, state.counts[k],
            score_counts(state.counts[k], options.metrics + k, options.beta),
        )
    state.n_tallied += 1


cdef inline bint state_holds_reference(
    ScoringState* state, Source latest, Source source
) noexcept nogil:
    """Can the reference that was read from `latest` serve the next row? Samples share theirs."""
    if source.length != latest.length or source.encoding != latest.encoding:
        return False
    if source.data != latest.data:
        if source.encoding == READY or source.length == 0:
            return False
        if memcmp(source.data, latest.data, source.length * source_width(source)):
            return False
    return not spellings_are_full(&state.reader.tokenizer.long_words)


cdef inline int state_add_reference(
    ScoringState* state, const Options* options, Source source, Py_ssize_t index, bint is_held
) except -1 nogil:
    """Count the prediction against reference number `index`. A lone reference needs no tally."""
    if index == 1:
        state.n_tallied = 0
        tally_counts(state, options)
    if not is_held:
        state.reference = state_read(state, options, source, &state.reference_room)
    state_stem(state)
    state_count(state, options, is_held)
    if index:
        tally_counts(state, options)
    return 0


cdef inline Triple state_score(
    const ScoringState* state, const Options* options, Py_ssize_t k, Py_ssize_t n_references
) noexcept nogil:
    """Return the row's score for metric `k`, after all its references have been added."""
    if n_references == 1 or state.n_tallied == 0:
        return score_counts(state.counts[k], options.metrics + k, options.beta)
    return tally_score(
        state.tallies + k, state.n_tallied, options.rule, options.metrics + k, options.beta
    )


cdef inline size_t state_size(const ScoringState* state) noexcept nogil:
    """Estimate the state's bytes from a few buffers. The others grow in step with these."""
    return (
        state.reader.tokenizer.masked.capacity
        + state.reader.tokenizer.decoded.capacity // 4
        + state.reader.tokenizer.transcoder.output.capacity
        + state.reader.tokenizer.transcoder.normalizer.characters.capacity
        + state.pair.prediction_memory.capacity
        + state.pair.reference_memory.capacity
    )


cdef inline void state_free(ScoringState* state) noexcept nogil:
    reader_free(&state.reader)
    document_free(&state.prediction_room)
    document_free(&state.reference_room)
    pair_free(&state.pair)
    buffer_free(&state.counts_memory)
    buffer_free(&state.tallies_memory)

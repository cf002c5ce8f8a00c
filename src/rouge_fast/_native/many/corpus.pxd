# Stores many predictions and many references as token numbers, so that each is read only once.
#
# The references are joined and numbered like one long reference (numbering.pxd), and the tokens
# of the predictions are looked up in it. Any two of the texts then make a Pair without hashing.
# No text can be added later. For a collection that grows, see store.pxd.

from libc.stdint cimport INT32_MAX, uint32_t
from libc.string cimport memcpy

from ..errors cimport refuse
from ..interrupts cimport count_work
from ..memory cimport Buffer, buffer_free, buffer_reserve
from ..pairs.metrics cimport ROUGE_LSUM, Metric
from ..pairs.ngram cimport number_ngrams
from ..pairs.numbering cimport number_prediction, token_t
from ..pairs.pair cimport Pair, Side, pair_set_reference
from ..tokens.text cimport Document, Text, text_free, text_reserve
from ..tokens.word cimport Word


cdef enum:
    WHOLE_VIEW = 0
    SPLIT_VIEW = 1  # differs only for a Document that `is_split`


cdef struct Extent:
    uint32_t start
    uint32_t length
    uint32_t first_end
    uint32_t n_sentences


cdef struct EncodedSide:
    # The texts of one side.
    Buffer tokens  # token_t
    Buffer ends  # uint32: of sentences, from the start of their text
    Buffer extents  # Extent: both views of each text
    Py_ssize_t n_tokens
    Py_ssize_t n_ends
    Py_ssize_t n_texts


cdef struct EncodedCorpus:
    Text words  # of the references, until the predictions are numbered
    EncodedSide references
    EncodedSide own_predictions
    const EncodedSide* predictions  # points to `own_predictions` or to `references`
    int n_views


cdef inline Extent text_extent(const EncodedSide* side, Py_ssize_t text, int view) noexcept nogil:
    return (<const Extent*>side.extents.data)[2 * text + view]


cdef inline Side text_tokens(const EncodedSide* side, Py_ssize_t text, int view) noexcept nogil:
    cdef Extent extent = text_extent(side, text, view)
    return Side(
        <const token_t*>side.tokens.data + extent.start, extent.length,
        <const uint32_t*>side.ends.data + extent.first_end, extent.n_sentences,
    )


cdef inline int refuse_total() except -1 with gil:
    return refuse("the texts so far have over 2 billion tokens; score them in parts", None, None)


cdef inline int encode_text(
    EncodedCorpus* corpus, EncodedSide* side, Pair* pair, const Text* text, Extent* extent
) except -1 nogil:
    if side.n_tokens + text.length > INT32_MAX:
        refuse_total()
    extent[0] = Extent(
        <uint32_t>side.n_tokens, <uint32_t>text.length,
        <uint32_t>side.n_ends, <uint32_t>text.n_sentences,
    )
    side.n_tokens += text.length
    side.n_ends += text.n_sentences
    cdef token_t* tokens = <token_t*>buffer_reserve(&side.tokens, side.n_tokens * sizeof(token_t))
    cdef uint32_t* ends = <uint32_t*>buffer_reserve(&side.ends, side.n_ends * sizeof(uint32_t))
    if text.length == 0:
        return 0
    memcpy(ends + extent.first_end, text.sentence_ends, text.n_sentences * sizeof(uint32_t))
    if side == &corpus.references:
        memcpy(text_reserve(&corpus.words, text.length), text.words, text.length * sizeof(Word))
        corpus.words.length += text.length
    else:
        number_prediction(
            &pair.words, pair.reference_words, <const Word*>text.words, text.length,
            tokens + extent.start,
        )
    return count_work(&pair.interrupts, 10 * text.length)


cdef inline int corpus_reserve(
    EncodedCorpus* corpus, EncodedSide* side, Py_ssize_t n_texts, Py_ssize_t n_characters
) except -1 nogil:
    """Allocate in advance. For one document, growing in steps is as slow as tokenizing."""
    cdef Py_ssize_t n_tokens = min(n_characters // 4, 1 << 16)
    buffer_reserve(&side.extents, 2 * n_texts * sizeof(Extent))
    buffer_reserve(&side.ends, n_texts * sizeof(uint32_t))
    buffer_reserve(&side.tokens, n_tokens * sizeof(token_t))
    if side == &corpus.references:
        text_reserve(&corpus.words, n_tokens)
    return 0


cdef inline int corpus_add(
    EncodedCorpus* corpus, EncodedSide* side, Pair* pair, const Document* document
) except -1 nogil:
    """Add all references, call `corpus_number_references`, and then add the predictions."""
    cdef Extent* views = <Extent*>buffer_reserve(
        &side.extents, 2 * (side.n_texts + 1) * sizeof(Extent)
    ) + 2 * side.n_texts
    encode_text(corpus, side, pair, &document.whole, views + WHOLE_VIEW)
    views[SPLIT_VIEW] = views[WHOLE_VIEW]
    if document.is_split:
        encode_text(corpus, side, pair, &document.split, views + SPLIT_VIEW)
    corpus.n_views = max(corpus.n_views, 1 + document.is_split)
    side.n_texts += 1
    return 0


cdef inline int corpus_number_references(EncodedCorpus* corpus, Pair* pair) except -1 nogil:
    cdef size_t size = corpus.words.length * sizeof(token_t)
    pair_set_reference(pair, &corpus.words)
    memcpy(buffer_reserve(&corpus.references.tokens, size), pair.reference.tokens, size)
    return 0


cdef inline bint corpus_ngrams(
    const EncodedCorpus* corpus, Pair* pair, Py_ssize_t n, Side* predictions, Side* references
) except -1 nogil:
    """Number the n-gram at each position of both sides. Return False if a side has none."""
    if n > min(corpus.predictions.n_tokens, corpus.references.n_tokens):
        return False
    pair.prediction = Side(
        <const token_t*>corpus.predictions.tokens.data, corpus.predictions.n_tokens, NULL, 0
    )
    pair.reference = Side(
        <const token_t*>corpus.references.tokens.data, corpus.references.n_tokens, NULL, 0
    )
    number_ngrams(pair, n, predictions, references)
    return True


cdef inline int metric_view(const EncodedCorpus* corpus, const Metric* metric) noexcept nogil:
    return corpus.n_views - 1 if metric.family == ROUGE_LSUM else WHOLE_VIEW


cdef inline int pair_take_reference(Pair* pair, Side reference, uint32_t* places) except -1 nogil:
    """Set the pair's reference to a text of the corpus.

    `places` must hold a zero for each token of the corpus. Until `forget_reference` is called, the
    pair's number for such a token is `reference.length - places[token]`.
    """
    cdef uint32_t i, n = <uint32_t>reference.length
    cdef token_t* tokens = <token_t*>buffer_reserve(&pair.reference_memory, n * sizeof(token_t))
    for i in range(n):
        places[reference.tokens[n - 1 - i]] = i + 1
    for i in range(n):
        tokens[i] = n - places[reference.tokens[i]]
    pair.reference = reference
    pair.reference.tokens = tokens
    pair.has_short_masks = False
    return 0


cdef inline void forget_reference(Side reference, uint32_t* places) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(reference.length):
        places[reference.tokens[i]] = 0


cdef inline int pair_take_prediction(
    Pair* pair, Side prediction, const uint32_t* places
) except -1 nogil:
    cdef token_t* tokens = <token_t*>buffer_reserve(
        &pair.prediction_memory, prediction.length * sizeof(token_t)
    )
    cdef token_t length = <token_t>pair.reference.length
    cdef Py_ssize_t i
    for i in range(prediction.length):
        tokens[i] = length - places[prediction.tokens[i]]
    pair.prediction = prediction
    pair.prediction.tokens = tokens
    return count_work(&pair.interrupts, 3 * (prediction.length + length) + 50)


cdef inline int pair_take_both(
    Pair* pair, Side prediction, Side reference, uint32_t* places
) except -1 nogil:
    pair_take_reference(pair, reference, places)
    pair_take_prediction(pair, prediction, places)
    forget_reference(reference, places)
    return 0


cdef inline void side_free(EncodedSide* side) noexcept nogil:
    buffer_free(&side.tokens)
    buffer_free(&side.ends)
    buffer_free(&side.extents)


cdef inline void corpus_free(EncodedCorpus* corpus) noexcept nogil:
    text_free(&corpus.words)
    side_free(&corpus.references)
    side_free(&corpus.own_predictions)

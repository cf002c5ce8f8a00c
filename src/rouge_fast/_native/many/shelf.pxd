# Many predictions and many references, each read once and kept as numbers.
#
# All references end to end are numbered as one long reference is (numbering.pxd), and the
# predictions are looked up in it. Any two of the texts then make a Pair without hashing. The
# price is that no text can be added later; store.pxd is for collections that grow.

from libc.stdint cimport INT32_MAX, uint32_t
from libc.string cimport memcpy

from rouge_fast._native.memory cimport Buffer, buffer_free, buffer_reserve
from rouge_fast._native.interrupts cimport count_work
from rouge_fast._native.pairs.metrics cimport ROUGE_LSUM, Metric
from rouge_fast._native.pairs.ngram cimport number_ngrams
from rouge_fast._native.pairs.numbering cimport number_prediction, token_t
from rouge_fast._native.pairs.pair cimport Pair, Side, pair_set_reference
from rouge_fast._native.tokens.text cimport Document, Text, text_free, text_reserve
from rouge_fast._native.tokens.word cimport Word


cdef enum:
    WHOLE_VIEW = 0
    SPLIT_VIEW = 1  # differs only for a Document that `is_split`


cdef struct Stretch:
    uint32_t start
    uint32_t length
    uint32_t first_end
    uint32_t n_sentences


cdef struct Rack:
    # The texts of one side.
    Buffer tokens  # token_t
    Buffer ends  # uint32: of sentences, from the start of their text
    Buffer stretches  # Stretch: both views of each text
    Py_ssize_t n_tokens
    Py_ssize_t n_ends
    Py_ssize_t n_texts


cdef struct Shelf:
    Text words  # of the references, until the predictions are numbered
    Rack references
    Rack own_predictions
    const Rack* predictions  # those, or the references again
    int n_views


cdef inline Stretch rack_stretch(const Rack* rack, Py_ssize_t text, int view) noexcept nogil:
    return (<const Stretch*>rack.stretches.data)[2 * text + view]


cdef inline Side rack_side(const Rack* rack, Py_ssize_t text, int view) noexcept nogil:
    cdef Stretch stretch = rack_stretch(rack, text, view)
    return Side(
        <const token_t*>rack.tokens.data + stretch.start, stretch.length,
        <const uint32_t*>rack.ends.data + stretch.first_end, stretch.n_sentences,
    )


cdef inline int refuse_total() except -1 with gil:
    raise ValueError("the texts up to here have over 2 billion tokens; score them in parts")


cdef inline int shelve_text(
    Shelf* shelf, Rack* rack, Pair* pair, const Text* text, Stretch* stretch
) except -1 nogil:
    if rack.n_tokens + text.length > INT32_MAX:
        refuse_total()
    stretch[0] = Stretch(
        <uint32_t>rack.n_tokens, <uint32_t>text.length,
        <uint32_t>rack.n_ends, <uint32_t>text.n_sentences,
    )
    rack.n_tokens += text.length
    rack.n_ends += text.n_sentences
    cdef token_t* tokens = <token_t*>buffer_reserve(&rack.tokens, rack.n_tokens * sizeof(token_t))
    cdef uint32_t* ends = <uint32_t*>buffer_reserve(&rack.ends, rack.n_ends * sizeof(uint32_t))
    if text.length == 0:
        return 0
    memcpy(ends + stretch.first_end, text.sentence_ends, text.n_sentences * sizeof(uint32_t))
    if rack == &shelf.references:
        memcpy(text_reserve(&shelf.words, text.length), text.words, text.length * sizeof(Word))
        shelf.words.length += text.length
    else:
        number_prediction(
            &pair.words, pair.reference_words, <const Word*>text.words, text.length,
            tokens + stretch.start,
        )
    return count_work(&pair.interrupts, 10 * text.length)


cdef inline int shelf_expect(
    Shelf* shelf, Rack* rack, Py_ssize_t n_texts, Py_ssize_t n_characters
) except -1 nogil:
    """Make room ahead: for one document, growing in small steps costs as much as tokenizing."""
    cdef Py_ssize_t n_tokens = min(n_characters // 4, 1 << 16)
    buffer_reserve(&rack.stretches, 2 * n_texts * sizeof(Stretch))
    buffer_reserve(&rack.ends, n_texts * sizeof(uint32_t))
    buffer_reserve(&rack.tokens, n_tokens * sizeof(token_t))
    if rack == &shelf.references:
        text_reserve(&shelf.words, n_tokens)
    return 0


cdef inline int shelf_add(
    Shelf* shelf, Rack* rack, Pair* pair, const Document* document
) except -1 nogil:
    """Add all references, call `shelf_number_references`, and then add the predictions."""
    cdef Stretch* views = <Stretch*>buffer_reserve(
        &rack.stretches, 2 * (rack.n_texts + 1) * sizeof(Stretch)
    ) + 2 * rack.n_texts
    shelve_text(shelf, rack, pair, &document.whole, views + WHOLE_VIEW)
    views[SPLIT_VIEW] = views[WHOLE_VIEW]
    if document.is_split:
        shelve_text(shelf, rack, pair, &document.split, views + SPLIT_VIEW)
    shelf.n_views = max(shelf.n_views, 1 + document.is_split)
    rack.n_texts += 1
    return 0


cdef inline int shelf_number_references(Shelf* shelf, Pair* pair) except -1 nogil:
    cdef size_t size = shelf.words.length * sizeof(token_t)
    pair_set_reference(pair, &shelf.words)
    memcpy(buffer_reserve(&shelf.references.tokens, size), pair.reference.tokens, size)
    return 0


cdef inline bint shelf_ngrams(
    const Shelf* shelf, Pair* pair, Py_ssize_t n, Side* predictions, Side* references
) except -1 nogil:
    """Number the n-gram at each position of both racks, unless either has none."""
    if n > min(shelf.predictions.n_tokens, shelf.references.n_tokens):
        return False
    pair.prediction = Side(
        <const token_t*>shelf.predictions.tokens.data, shelf.predictions.n_tokens, NULL, 0
    )
    pair.reference = Side(
        <const token_t*>shelf.references.tokens.data, shelf.references.n_tokens, NULL, 0
    )
    number_ngrams(pair, n, predictions, references)
    return True


cdef inline int metric_view(const Shelf* shelf, const Metric* metric) noexcept nogil:
    return shelf.n_views - 1 if metric.family == ROUGE_LSUM else WHOLE_VIEW


cdef inline int pair_take_reference(Pair* pair, Side reference, uint32_t* places) except -1 nogil:
    """Make a text of the shelf the pair's reference.

    `places` has a zero for each token of the shelf. Until `forget_reference`, such a token is the
    pair's token `reference.length - places[token]`.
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


cdef inline int pair_take_both(
    Pair* pair, Side prediction, Side reference, uint32_t* places
) except -1 nogil:
    cdef token_t* tokens = <token_t*>buffer_reserve(
        &pair.prediction_memory, prediction.length * sizeof(token_t)
    )
    cdef Py_ssize_t i
    pair_take_reference(pair, reference, places)
    for i in range(prediction.length):
        tokens[i] = <token_t>reference.length - places[prediction.tokens[i]]
    forget_reference(reference, places)
    pair.prediction = prediction
    pair.prediction.tokens = tokens
    return count_work(&pair.interrupts, 3 * (prediction.length + reference.length) + 50)


cdef inline void rack_free(Rack* rack) noexcept nogil:
    buffer_free(&rack.tokens)
    buffer_free(&rack.ends)
    buffer_free(&rack.stretches)


cdef inline void shelf_free(Shelf* shelf) noexcept nogil:
    text_free(&shelf.words)
    rack_free(&shelf.references)
    rack_free(&shelf.own_predictions)

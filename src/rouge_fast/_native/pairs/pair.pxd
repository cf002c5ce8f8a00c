# Holds a prediction and a reference as small numbers, and the memory that the kernels work in.

from libc.stdint cimport int32_t, uint32_t, uint64_t
from libc.string cimport memset

from ..interrupts cimport InterruptCheck, count_work
from ..memory cimport Buffer, buffer_free, buffer_reserve, buffer_reserve_zeros
from ..tokens.text cimport Text
from ..tokens.word cimport Word
from .numbering cimport Numbering, number_prediction, number_reference, token_t


cdef enum:
    STRIPE_WORDS = 4
    MAX_MASKED_TOKENS = 256  # of a prediction


cdef struct Side:
    const token_t* tokens
    Py_ssize_t length
    const uint32_t* sentence_ends  # as in Text
    Py_ssize_t n_sentences


cdef struct Kept:
    # One text, without the words that the other text lacks (shared.pxd).
    token_t* tokens
    uint64_t* bigrams
    Py_ssize_t n_tokens
    Py_ssize_t n_bigrams


cdef struct Counts:
    # Doubles hold every count exactly, and the weighted ones too.
    double hits
    double prediction_size
    double reference_size


cdef struct Pair "Pair":
    # A word's token is the position where it first occurs in the reference. All words that the
    # reference lacks have the token `reference.length`.
    Side prediction
    Side reference
    const Word* reference_words
    Numbering words
    Numbering ngrams
    Buffer prediction_memory
    Buffer reference_memory
    InterruptCheck interrupts

    bint has_short_masks  # for the present reference
    uint64_t short_masks[2 * 129]  # by token; see short.pxd
    uint64_t prediction_masks[1 + 2 * MAX_MASKED_TOKENS]  # a zero, one for each token, and padding
    uint64_t prediction_ends[2 * MAX_MASKED_TOKENS]  # all zero between uses
    Buffer stripe_masks  # all zero between uses
    Kept kept_prediction
    Kept kept_reference
    Buffer kept_tokens
    Buffer kept_bigrams
    Buffer gains  # double: what each further match of a run adds to a weighted LCS
    Py_ssize_t n_gains
    double gains_weight

    # Any kernel may overwrite these.
    Buffer tallies
    Buffer rows
    Buffer carries
    Buffer spare
    Buffer marked
    Buffer matched


cdef inline Side side_of(const Text* text, const token_t* tokens) noexcept nogil:
    return Side(tokens, text.length, text.sentence_ends, text.n_sentences)


cdef inline Py_ssize_t sentence_start(const Side* side, Py_ssize_t sentence) noexcept nogil:
    return side.sentence_ends[sentence - 1] if sentence else 0


cdef inline int pair_set_reference(Pair* pair, const Text* text) except -1 nogil:
    """Set the reference for any number of predictions. The pair carries `text`."""
    cdef token_t* tokens = <token_t*>buffer_reserve(
        &pair.reference_memory, text.length * sizeof(token_t)
    )
    number_reference(&pair.words, <const Word*>text.words, text.length, tokens)
    pair.reference = side_of(text, tokens)
    pair.reference_words = text.words
    pair.has_short_masks = False
    return count_work(&pair.interrupts, 5 * text.length)


cdef inline int pair_set_prediction(Pair* pair, const Text* text) except -1 nogil:
    cdef token_t* tokens = <token_t*>buffer_reserve(
        &pair.prediction_memory, text.length * sizeof(token_t)
    )
    number_prediction(
        &pair.words, pair.reference_words, <const Word*>text.words, text.length, tokens
    )
    pair.prediction = side_of(text, tokens)
    return count_work(&pair.interrupts, 5 * text.length + 50)


cdef inline uint64_t* pair_stripe_masks(Pair* pair) except NULL nogil:
    """Return STRIPE_WORDS zero words for each token. The caller must clear them after use."""
    return <uint64_t*>buffer_reserve_zeros(
        &pair.stripe_masks, (pair.reference.length + 1) * STRIPE_WORDS * sizeof(uint64_t)
    )


cdef inline int32_t* fill_tallies(
    int32_t* tallies, const token_t* tokens, Py_ssize_t n, Py_ssize_t absent
) noexcept nogil:
    cdef Py_ssize_t i
    memset(tallies, 0, (absent + 1) * sizeof(int32_t))
    for i in range(n):
        tallies[tokens[i]] += 1
    return tallies


cdef inline int32_t* tally_tokens(
    Pair* pair, const token_t* tokens, Py_ssize_t n, Py_ssize_t absent
) except NULL nogil:
    """Return how often each token up to `absent` occurs."""
    cdef void* tallies = buffer_reserve(&pair.tallies, (absent + 1) * sizeof(int32_t))
    return fill_tallies(<int32_t*>tallies, tokens, n, absent)


cdef inline bint use_one(int32_t* tally) noexcept nogil:
    """Subtract one from a tally, and return whether it was positive."""
    tally[0] -= 1
    return <uint32_t>~tally[0] >> 31


cdef inline Py_ssize_t use_tallies(
    int32_t* tallies, const token_t* tokens, Py_ssize_t n
) noexcept nogil:
    """Subtract the tokens from their tallies, and return how many found a positive tally."""
    cdef Py_ssize_t i, hits = 0
    for i in range(n):
        hits += use_one(tallies + tokens[i])
    return hits


cdef inline void pair_free(Pair* pair) noexcept nogil:
    buffer_free(&pair.words.slots)
    buffer_free(&pair.ngrams.slots)
    buffer_free(&pair.prediction_memory)
    buffer_free(&pair.reference_memory)
    buffer_free(&pair.stripe_masks)
    buffer_free(&pair.kept_tokens)
    buffer_free(&pair.kept_bigrams)
    buffer_free(&pair.gains)
    buffer_free(&pair.tallies)
    buffer_free(&pair.rows)
    buffer_free(&pair.carries)
    buffer_free(&pair.spare)
    buffer_free(&pair.marked)
    buffer_free(&pair.matched)

# The counts of ROUGE-1.5.5 and of its two Python ports, py-rouge and rouge-metric's PyRouge. They
# share a summary-level L, a W and an SU. Python computes their ratios from these counts.

from libc.math cimport fabs, isinf
from libc.stdint cimport int32_t
from libc.string cimport memcmp, memcpy

from ..memory cimport Buffer, buffer_reserve
from ..pairs.metrics cimport ROUGE_LSUM, ROUGE_N, ROUGE_S, ROUGE_SU, ROUGE_W, Metric, count_metric
from ..pairs.numbering cimport number_prediction, token_t
from ..pairs.pair cimport Counts, Pair, Side, tally_tokens, use_one, use_tallies
from ..pairs.short cimport ShortHits
from ..pairs.union_lcs cimport Marks, union_lcs_marks
from ..tokens.text cimport Text, text_reserve
from ..tokens.word cimport Word
from .rouge155_weighted cimport Powers, one_sentence, powers_up_to, weighted_hits


cdef struct PortState:
    bint is_py_rouge
    bint compensates
    # Under -b and -M the script reads each text twice, and the pair holds its "sentence view".
    # These are then the "flat views", which limit the hits of L and W. Otherwise they are NULL.
    const Text* flat_prediction
    const Text* flat_reference
    Powers powers
    Buffer budgets


cdef inline bint is_contraction(const Word* word, bint with_cannot) noexcept nogil:
    return (
        memcmp(word, b"gonna", 6) == 0 or memcmp(word, b"wanna", 6) == 0
        or memcmp(word, b"gotta", 6) == 0 or memcmp(word, b"gimme", 6) == 0
        or memcmp(word, b"lemme", 6) == 0 or (with_cannot and memcmp(word, b"cannot", 7) == 0)
    )


cdef inline int split_contractions(Text* text, bint with_cannot) except -1 nogil:
    """Cut "gonna" and the like after the third letter, as NLTK's `word_tokenize` does."""
    cdef Py_ssize_t i, shift = 0, sentence = text.n_sentences - 1
    cdef Word word
    for i in range(text.length):
        shift += is_contraction(text.words + i, with_cannot)
    if shift == 0:
        return 0
    text_reserve(text, shift)
    i = text.length
    text.length += shift
    while shift:  # Move the words to their new places, from the last one back.
        if sentence >= 0 and text.sentence_ends[sentence] == i:
            text.sentence_ends[sentence] += <unsigned int>shift
            sentence -= 1
        i -= 1
        word = text.words[i]
        if is_contraction(&word, with_cannot):
            text.words[i + shift] = text.words[i + shift - 1] = Word(0, 0)
            memcpy(text.words + i + shift, <char*>&word + 3, 3)
            shift -= 1
            memcpy(text.words + i + shift, &word, 3)
        else:
            text.words[i + shift] = word
    return 0


cdef inline double weighted_size(
    const Side* side, const double* powers, bint compensates
) noexcept nogil:
    """`compensates` adds as `sum` does from Python 3.12 on (Neumaier, 1974)."""
    cdef double value, total, size = 0, error = 0
    cdef Py_ssize_t sentence
    for sentence in range(side.n_sentences):
        value = powers[one_sentence(side, sentence).length]
        total = size + value
        error += (size - total) + value if fabs(size) >= value else (value - total) + size
        size = total
    return size + error if compensates and not isinf(size) else size


cdef inline int32_t* tally_words(Pair* pair, const Text* text) except NULL nogil:
    """Count a text's words by the numbers that the pair's reference gives them."""
    cdef token_t* tokens = <token_t*>buffer_reserve(&pair.spare, text.length * sizeof(token_t))
    number_prediction(
        &pair.words, pair.reference_words, <const Word*>text.words, text.length, tokens
    )
    return tally_tokens(pair, tokens, text.length, pair.reference.length)


cdef inline int32_t* hit_budgets(Pair* pair, PortState* port) except NULL nogil:
    """Return how often L and W may hit each token: as often as both flat views have it."""
    cdef Py_ssize_t i, n = pair.reference.length
    if port.flat_prediction == NULL:
        return tally_tokens(pair, pair.prediction.tokens, pair.prediction.length, n)
    cdef int32_t* budgets = <int32_t*>buffer_reserve(&port.budgets, n * sizeof(int32_t))
    memcpy(budgets, tally_words(pair, port.flat_prediction), n * sizeof(int32_t))
    cdef const int32_t* in_reference = tally_words(pair, port.flat_reference)
    for i in range(n):
        budgets[i] = min(budgets[i], in_reference[i])
    return budgets


cdef inline int count_port_metric(
    Pair* pair, PortState* port, Metric metric, ShortHits* known, Counts* counts
) except -1 nogil:
    """For W, the two sizes are not yet raised to the weight."""
    cdef Py_ssize_t i, m = pair.prediction.length, n = pair.reference.length
    cdef const double* powers
    cdef int32_t* budgets
    cdef Marks marks
    counts[0] = Counts(0, m if port.flat_prediction == NULL else port.flat_prediction.length, n)
    if metric.family == ROUGE_W:
        powers = powers_up_to(&port.powers, n, metric.weight)
        counts.hits = weighted_hits(pair, powers, hit_budgets(pair, port))
        counts.reference_size = weighted_size(&pair.reference, powers, port.compensates)
    elif metric.family == ROUGE_LSUM and port.flat_prediction != NULL:
        budgets = hit_budgets(pair, port)
        union_lcs_marks(pair, &marks)
        for i in range(marks.count):
            counts.hits += use_one(budgets + pair.reference.tokens[marks.positions[i]])
    elif metric.family == ROUGE_SU:  # Its unigrams leave out the last token of each text.
        metric.family = ROUGE_S
        count_metric(pair, &metric, known, counts)
        m, n = max(m - 1, 0), max(n - 1, 0)
        budgets = tally_tokens(pair, pair.prediction.tokens, m, pair.reference.length)
        counts.hits += use_tallies(budgets, pair.reference.tokens, n)
        counts.prediction_size += m
        counts.reference_size += n
    else:
        count_metric(pair, &metric, known, counts)
    if port.is_py_rouge and metric.family == ROUGE_N:  # Its sizes can be negative.
        counts.prediction_size, counts.reference_size = m - metric.size + 1, n - metric.size + 1
    return 0

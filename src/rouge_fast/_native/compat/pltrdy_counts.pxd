# The counts of the packages `rouge` (by pltrdy) and `rouge_chinese`, from the shared kernels.
#
# By default they count distinct n-grams, including those that only one text has. So both texts are
# numbered as one text, with the hypothesis first. A number below its length then occurs in it.
# The hypothesis is stored as the Pair's reference, because `rouge` breaks ties the other way.

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from ..interrupts cimport count_work
from ..memory cimport buffer_reserve
from ..pairs.lcs cimport lcs_length
from ..pairs.metrics cimport Triple, plain_hits, unknown_hits
from ..pairs.ngram cimport join_tokens
from ..pairs.numbering cimport number_reference, token_t
from ..pairs.pair cimport Counts, Pair, Side, pair_set_reference, pair_stripe_masks
from ..pairs.short cimport ShortHits
from ..pairs.union_lcs cimport Marks, union_lcs_marks
from ..tokens.text cimport Text
from .rouge155_weighted cimport one_sentence


cdef struct JoinedPair:
    Pair* pair
    ShortHits known
    Counts distinct_words  # `hits` is negative until they are counted


cdef inline Triple smoothed_scores(Counts counts) noexcept nogil:
    cdef double precision = counts.hits / max(counts.prediction_size, 1.0)
    cdef double recall = counts.hits / max(counts.reference_size, 1.0)
    return Triple(precision, recall, 2.0 * ((precision * recall) / (precision + recall + 1e-8)))


cdef inline int joined_start(
    JoinedPair* joined, Pair* pair, const Text* text, Py_ssize_t n_hypothesis_sentences
) except -1 nogil:
    """`text` holds the hypothesis and then the reference, each of at least one sentence."""
    pair_set_reference(pair, text)
    cdef uint32_t boundary = text.sentence_ends[n_hypothesis_sentences - 1]
    cdef Py_ssize_t i, n = text.length - boundary
    cdef Py_ssize_t n_sentences = text.n_sentences - n_hypothesis_sentences
    cdef const token_t* numbers = pair.reference.tokens + boundary
    cdef token_t* tokens = <token_t*>buffer_reserve(
        &pair.prediction_memory, (n + n_sentences) * sizeof(uint32_t)
    )
    cdef uint32_t* sentence_ends = tokens + n
    for i in range(n):
        tokens[i] = min(numbers[i], boundary)
    for i in range(n_sentences):
        sentence_ends[i] = text.sentence_ends[n_hypothesis_sentences + i] - boundary
    pair.prediction = Side(tokens, n, sentence_ends, n_sentences)
    pair.reference.length = boundary
    pair.reference.n_sentences = n_hypothesis_sentences
    joined.pair = pair
    joined.known = unknown_hits()
    joined.distinct_words.hits = -1
    return count_work(&pair.interrupts, 5 * text.length + 200)


cdef inline uint8_t* clear_flags(Pair* pair, Py_ssize_t n) except NULL nogil:
    return <uint8_t*>memset(buffer_reserve(&pair.tallies, n), 0, n)


cdef inline Py_ssize_t count_flags(const uint8_t* flags, Py_ssize_t n) noexcept nogil:
    cdef uint32_t count = 0
    cdef Py_ssize_t i
    for i in range(n):
        count += flags[i]
    return count


cdef inline int distinct_ngrams(JoinedPair* joined, Py_ssize_t n, Counts* overlap) except -1 nogil:
    cdef Pair* pair = joined.pair
    cdef const token_t* tokens = pair.reference.tokens
    cdef Py_ssize_t first = pair.reference.length, second = pair.prediction.length
    cdef Py_ssize_t i, step, reached = 1
    cdef uint32_t position, n_distinct = 0
    cdef uint64_t* keys
    cdef token_t* numbers
    while reached < n and first + second:  # by doubling, as in ngram.pxd
        keys = <uint64_t*>buffer_reserve(&pair.rows, (first + second) * sizeof(uint64_t))
        step = min(reached, n - reached)
        join_tokens(Side(tokens, first, NULL, 0), step, keys)
        join_tokens(Side(tokens + first, second, NULL, 0), step, keys + max(first - step, 0))
        first, second = max(first - step, 0), max(second - step, 0)
        numbers = <token_t*>buffer_reserve(&pair.spare, (first + second) * sizeof(token_t))
        number_reference(&pair.ngrams, keys, first + second, numbers)
        tokens = numbers
        reached += step
        count_work(&pair.interrupts, 10 * (first + second))
    cdef uint8_t* in_reference = clear_flags(pair, first + second)
    for i in range(first, first + second):
        in_reference[tokens[i]] = 1
    for position in range(<uint32_t>first):
        n_distinct += tokens[position] == position
    overlap.prediction_size = n_distinct
    overlap.hits = count_flags(in_reference, first)
    overlap.reference_size = overlap.hits + count_flags(in_reference + first, second)
    if n == 1:
        joined.distinct_words = overlap[0]
    return 0


cdef inline int distinct_traced_words(JoinedPair* joined, Counts* overlap) except -1 nogil:
    """Count the distinct words that are in the LCS of any two sentences."""
    cdef Pair* pair = joined.pair
    if joined.distinct_words.hits < 0:
        distinct_ngrams(joined, 1, overlap)
    overlap[0] = joined.distinct_words
    cdef Marks marks
    union_lcs_marks(pair, &marks)
    cdef uint8_t* traced = clear_flags(pair, pair.reference.length)
    cdef Py_ssize_t i
    for i in range(marks.count):
        traced[pair.reference.tokens[marks.positions[i]]] = 1
    overlap.hits = count_flags(traced, pair.reference.length)
    return 0


cdef inline Py_ssize_t sum_sentence_lcs(Pair* pair) except -1 nogil:
    cdef Py_ssize_t i, j, total = 0
    cdef Side hypothesis, reference
    for i in range(pair.reference.n_sentences):
        hypothesis = one_sentence(&pair.reference, i)
        for j in range(pair.prediction.n_sentences):
            reference = one_sentence(&pair.prediction, j)
            total += lcs_length(
                pair, reference.tokens, reference.length, hypothesis.tokens, hypothesis.length
            )
            count_work(&pair.interrupts, 30)
    return total


cdef inline int count_overlap(
    JoinedPair* joined, Py_ssize_t n, bint exclusive, bint whole_texts, Counts* overlap
) except -1 nogil:
    """Count for ROUGE-N, or for ROUGE-L if n is 0. rouge_chinese sets `whole_texts`."""
    cdef Pair* pair = joined.pair
    cdef Py_ssize_t lost = max(n - 1, 0)
    if exclusive and n:
        return distinct_ngrams(joined, n, overlap)
    if exclusive and not whole_texts:
        return distinct_traced_words(joined, overlap)
    overlap.prediction_size = max(pair.reference.length - lost, 0)
    overlap.reference_size = max(pair.prediction.length - lost, 0)
    if n or whole_texts:
        overlap.hits = plain_hits(pair, n, &joined.known)
    else:
        overlap.hits = sum_sentence_lcs(pair)
    return 0


cdef inline Py_ssize_t trace_steps(Pair* pair, Side hypothesis, Side reference) except -1 nogil:
    """Count the steps that `rouge` takes to trace back the LCS of two sentences."""
    cdef Side whole_hypothesis = pair.reference, whole_reference = pair.prediction
    cdef uint32_t hypothesis_end = <uint32_t>hypothesis.length
    cdef uint32_t reference_end = <uint32_t>reference.length
    cdef Marks marks
    pair_stripe_masks(pair)  # reserve room for the token numbers of the whole texts
    pair.reference = Side(hypothesis.tokens, hypothesis.length, &hypothesis_end, 1)
    pair.prediction = Side(reference.tokens, reference.length, &reference_end, 1)
    union_lcs_marks(pair, &marks)
    pair.reference, pair.prediction = whole_hypothesis, whole_reference

    cdef uint8_t* matched = clear_flags(pair, hypothesis.length)
    cdef Py_ssize_t k, i = reference.length, j = hypothesis.length
    for k in range(marks.count):
        matched[marks.positions[k]] = 1
    while i and j:
        j -= 1
        if matched[j]:
            i -= 1
            while i and reference.tokens[i] != hypothesis.tokens[j]:
                i -= 1
    return reference.length - i + hypothesis.length - j - marks.count


cdef inline Py_ssize_t longest_trace(Pair* pair, Py_ssize_t limit) except -1 nogil:
    """Return how deep `rouge` recurses. The result is exact from `limit` / 2 to `limit`."""
    cdef Py_ssize_t i, j, longest = 0
    cdef Side hypothesis, reference
    if pair.reference.length + pair.prediction.length < limit // 2:
        return 0
    for i in range(pair.reference.n_sentences):
        hypothesis = one_sentence(&pair.reference, i)
        count_work(&pair.interrupts, pair.prediction.n_sentences)
        for j in range(pair.prediction.n_sentences):
            reference = one_sentence(&pair.prediction, j)
            if min(hypothesis.length, reference.length) >= limit:  # a trace passes all of one
                return limit
            if hypothesis.length + reference.length > max(longest, limit // 2):
                longest = max(longest, trace_steps(pair, hypothesis, reference))
                if longest >= limit:
                    return longest
    return longest

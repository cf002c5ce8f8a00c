# Counts shared skip-bigrams (Lin, 2004, section 5) without listing them.
#
# For each word that both sides have, count the tokens that follow it in the reference. Each
# token that follows it in the prediction is then a hit, until that token's count is used up.

from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset

from ..interrupts cimport count_work
from ..memory cimport buffer_reserve
from .numbering cimport token_t
from .pair cimport Pair, Side


cdef enum Visit:
    ADD
    USE_UP
    CLEAR


cdef struct Occurrences:
    const token_t* tokens
    Py_ssize_t length
    int32_t* first  # by token, or -1
    int32_t* count  # by token
    int32_t* following  # by position: where the same token occurs next, or -1


cdef inline double count_skip_bigrams(Py_ssize_t n_tokens, Py_ssize_t gap) noexcept nogil:
    """Count a text's pairs with at most `gap` tokens between them. A negative gap is no limit."""
    if n_tokens < 2:
        return 0
    cdef int64_t reach = n_tokens - 1 if gap < 0 else min(gap + 1, n_tokens - 1)
    return <double>(reach * n_tokens - reach * (reach + 1) // 2)


cdef inline int64_t* list_occurrences(Pair* pair, Occurrences* sides) except NULL nogil:
    """Fill in the reference and then the prediction. Return a count of zero for each token."""
    cdef Py_ssize_t k, i, n = pair.reference.length + 1
    cdef int32_t* first = <int32_t*>buffer_reserve(&pair.spare, 20 * n + 4 * pair.prediction.length)
    cdef Side text
    for k in range(2):
        text = pair.prediction if k else pair.reference
        sides[k] = Occurrences(text.tokens, text.length, first, first + n, first + 2 * n)
        memset(first, 0xFF, n * sizeof(int32_t))
        memset(first + n, 0, n * sizeof(int32_t))
        for i in range(text.length - 1, -1, -1):
            sides[k].following[i] = first[text.tokens[i]]
            first[text.tokens[i]] = <int32_t>i
            sides[k].count[text.tokens[i]] += 1
        first += 2 * n + text.length
    return <int64_t*>memset(buffer_reserve(&pair.rows, 8 * n), 0, 8 * n)


cdef inline int64_t visit_one(int64_t* left, int64_t times, Visit visit) noexcept nogil:
    if visit == ADD:
        left[0] += times
        return 0
    times = left[0] if visit == CLEAR else min(times, left[0])
    left[0] -= times
    return times


cdef inline int64_t visit_followers(
    const Occurrences* side, token_t word, Py_ssize_t reach, int64_t* left, Visit visit
) noexcept nogil:
    """Visit each token within `reach` after `word`. Return how much was taken from `left`."""
    cdef const token_t* tokens = side.tokens
    cdef Py_ssize_t i, start = side.first[word], n = side.length
    cdef int64_t n_open = 0, taken = 0
    if side.count[word] * <int64_t>min(reach, n) <= n:
        while start >= 0:
            for i in range(start + 1, min(start + 1 + reach, n)):
                taken += visit_one(left + tokens[i], 1, visit)
            start = side.following[start]
        return taken
    # The windows overlap, so slide over the text once and count those that are open.
    for i in range(start + 1, n):
        n_open += tokens[i - 1] == word
        if i > reach:
            n_open -= tokens[i - 1 - reach] == word
        taken += visit_one(left + tokens[i], n_open, visit)
    return taken


cdef inline int64_t skip_bigram_hits(Pair* pair, Py_ssize_t gap) except -1 nogil:
    """Count the shared ordered pairs, each at most as often as on either side."""
    cdef Py_ssize_t n = pair.reference.length, m = pair.prediction.length
    cdef Py_ssize_t reach = n + m if gap < 0 else min(gap + 1, n + m)
    cdef Occurrences sides[2]
    cdef int64_t* left = list_occurrences(pair, sides)
    cdef Occurrences reference = sides[0], prediction = sides[1]
    cdef int64_t hits = 0, occurrences
    cdef token_t word
    for word in range(<token_t>n):
        if prediction.count[word]:
            visit_followers(&reference, word, reach, left, ADD)
            hits += visit_followers(&prediction, word, reach, left, USE_UP)
            visit_followers(&reference, word, reach, left, CLEAR)
            occurrences = <int64_t>reference.count[word] + prediction.count[word]
            count_work(&pair.interrupts, 4 * min(occurrences * reach, n + m))
    return hits

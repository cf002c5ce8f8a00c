# ROUGE-W as ROUGE-1.5.5 computes it, which differs from the paper's in weighted_lcs.pxd.
#
# The weighted table only chooses which reference positions to mark, for each pair of sentences.
# The hits then come from runs of marked positions, so gaps in the prediction cost nothing.

from libc.math cimport isinf, pow
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from ..interrupts cimport count_work
from ..machine cimport rarely
from ..memory cimport Buffer, buffer_reserve
from ..pairs.numbering cimport token_t
from ..pairs.pair cimport Pair, Side, sentence_start


cdef struct Powers:
    Buffer values  # double: k ** weight
    Py_ssize_t count
    double weight


cdef inline double* powers_up_to(Powers* powers, Py_ssize_t n, double weight) except NULL nogil:
    if powers.weight != weight:
        powers.weight, powers.count = weight, 0
    cdef double* values = <double*>buffer_reserve(&powers.values, (n + 1) * sizeof(double))
    while powers.count <= n:
        values[powers.count] = pow(powers.count, powers.weight)
        powers.count += 1
    return values


cdef inline Side one_sentence(const Side* side, Py_ssize_t sentence) noexcept nogil:
    cdef Py_ssize_t start = sentence_start(side, sentence)
    return Side(side.tokens + start, side.sentence_ends[sentence] - start, NULL, 0)


cdef inline bint has_token(Side side, token_t token) noexcept nogil:
    cdef token_t found = 0
    cdef Py_ssize_t i
    for i in range(side.length):
        found |= side.tokens[i] == token
    return found


cdef inline int mark_weighted(
    Pair* pair, Side reference, Side prediction, const double* powers, uint8_t* marked
) except -1 nogil:
    """Fill the table, keeping one direction bit for each cell. Then trace back and mark."""
    cdef const token_t* a = reference.tokens
    cdef const token_t* b = prediction.tokens
    cdef Py_ssize_t n = reference.length, m = prediction.length, n_words = (m + 63) // 64
    cdef uint64_t* ups = <uint64_t*>buffer_reserve(
        &pair.carries, <size_t>n * n_words * sizeof(uint64_t)
    )
    cdef double* row = <double*>buffer_reserve(&pair.rows, m * sizeof(double))
    cdef uint32_t* runs = <uint32_t*>buffer_reserve(&pair.spare, (n + m) * sizeof(uint32_t))
    cdef double cell, above, diagonal
    cdef uint64_t bits
    cdef uint32_t run
    cdef token_t token
    cdef Py_ssize_t i, j, word
    cdef bint is_finite = not isinf(2 * n * powers[n])
    cdef bint is_rising = is_finite  # only a match can put a cell below its left neighbour
    memset(row, 0, m * sizeof(double))
    for i in range(n):
        token = a[i]
        count_work(&pair.interrupts, 2 * m + 10)
        if is_rising and not has_token(prediction, token):  # then this row equals the last
            for word in range(n_words):
                ups[i * n_words + word] = ~<uint64_t>0
            continue
        is_rising = is_finite
        cell = diagonal = 0
        for word in range(n_words):
            bits = 0
            for j in range(64 * word, min(64 * word + 64, m)):
                above = row[j]
                bits |= <uint64_t>(above >= cell) << (j & 63)
                if rarely(b[j] == token):
                    run = runs[j - i + n] if i and j and a[i - 1] == b[j - 1] else 0
                    runs[j - i + n] = run + 1
                    cell = (diagonal + powers[run + 1]) - powers[run]  # the order decides ties
                    is_rising &= j == 0 or cell >= row[j - 1]
                else:
                    cell = cell if cell > above else above
                row[j] = cell
                diagonal = above
            ups[i * n_words + word] = bits
    i = n - 1
    j = m - 1
    while i >= 0 and j >= 0:
        if a[i] == b[j]:
            marked[i] = True
            i -= 1
            j -= 1
        elif ups[i * n_words + (j >> 6)] >> (j & 63) & 1:
            i -= 1
        else:
            j -= 1
    return 0


cdef inline double weighted_hits(
    Pair* pair, const double* powers, int32_t* budgets
) except? -1 nogil:
    """`powers` reaches the reference's length, and `budgets` says how often each token may hit."""
    cdef uint8_t* marked = <uint8_t*>buffer_reserve(&pair.marked, pair.reference.length + 1)
    cdef Py_ssize_t sentence, other, i, run
    cdef double hits = 0
    cdef Side reference
    for sentence in range(pair.reference.n_sentences):
        reference = one_sentence(&pair.reference, sentence)
        memset(marked, 0, reference.length + 1)
        for other in range(pair.prediction.n_sentences):
            mark_weighted(pair, reference, one_sentence(&pair.prediction, other), powers, marked)
        # If a token may not hit again, its mark neither lengthens a run nor ends it. The run then
        # joins the next one, or is lost at the end of the sentence.
        run = 0
        for i in range(reference.length):
            if marked[i] and budgets[reference.tokens[i]] > 0:
                budgets[reference.tokens[i]] -= 1
                run += 1
                if not marked[i + 1]:
                    hits += powers[run]
                    run = 0
    return hits

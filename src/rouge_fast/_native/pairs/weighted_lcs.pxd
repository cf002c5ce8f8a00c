# Computes the weighted LCS with f(k) = k ** weight (Lin, 2004, section 4), in one row of memory.

from libc.math cimport isinf, pow
from libc.stdint cimport uint32_t
from libc.string cimport memset

from rouge_fast._native.errors cimport refuse
from rouge_fast._native.machine cimport rarely
from rouge_fast._native.memory cimport buffer_reserve
from rouge_fast._native.interrupts cimport count_work
from rouge_fast._native.pairs.numbering cimport token_t
from rouge_fast._native.pairs.pair cimport Counts, Pair


cdef inline const double* run_gains(Pair* pair, double weight, Py_ssize_t n) except NULL nogil:
    """Return f(k + 1) - f(k) for each k below `n`. The table is kept for the next pair."""
    cdef double* gains = <double*>buffer_reserve(&pair.gains, n * sizeof(double))
    if pair.gains_weight != weight:
        pair.gains_weight = weight
        pair.n_gains = 0
    cdef Py_ssize_t k
    for k in range(pair.n_gains, n):
        gains[k] = pow(k + 1, weight) - pow(k, weight)
    pair.n_gains = max(pair.n_gains, n)
    return gains


cdef inline int refuse_weight(const Pair* pair, double weight) except -1 with gil:
    """Raise an error that names the longer text, since that one overflows."""
    hint = "smaller" if weight > 1 else "larger"
    return refuse(
        f"a ROUGE-W weight of {weight:g} overflows on this text; use a {hint} one", "metrics",
        "predictions" if pair.prediction.length > pair.reference.length else "references",
    )


cdef inline int weighted_lcs_counts(Pair* pair, double weight, Counts* counts) except -1 nogil:
    cdef const token_t* reference = pair.reference.tokens
    cdef const token_t* prediction = pair.prediction.tokens
    cdef Py_ssize_t n = pair.reference.length, m = pair.prediction.length
    counts[0] = Counts(0, pow(m, weight), pow(n, weight))
    if isinf((counts.prediction_size + counts.reference_size) * 4294967296.0):  # pooling adds more
        refuse_weight(pair, weight)
    if weight < 1 and isinf(pow((m + n) * 4294967296.0, 1 / weight)):  # the inverse of f
        refuse_weight(pair, weight)
    if n == 0 or m == 0:
        return 0
    cdef const double* gains = run_gains(pair, weight, min(n, m))
    cdef double* row = <double*>buffer_reserve(&pair.rows, n * sizeof(double))
    # The latest run on each diagonal: only matches read or write it.
    cdef uint32_t* runs = <uint32_t*>buffer_reserve(&pair.spare, (n + m) * sizeof(uint32_t))
    cdef double cell, above, diagonal
    cdef uint32_t run = 0
    cdef token_t token
    cdef Py_ssize_t i, j
    memset(row, 0, n * sizeof(double))
    for j in range(m):
        token = prediction[j]
        cell = diagonal = 0
        for i in range(n):
            above = row[i]
            if rarely(reference[i] == token):
                run = runs[i - j + m] if i and j and reference[i - 1] == prediction[j - 1] else 0
                runs[i - j + m] = run + 1
                cell = diagonal + gains[run]
            else:
                cell = cell if cell > above else above
            row[i] = cell
            diagonal = above
        count_work(&pair.interrupts, n + 10)
    # The gains of identical texts need not add up to f(n) in floating point.
    cdef bint identical = n == m and reference[n - 1] == prediction[m - 1] and runs[m] == n
    counts.hits = counts.reference_size if identical else row[n - 1]
    return 0

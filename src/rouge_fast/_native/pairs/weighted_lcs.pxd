# Computes the weighted LCS with f(k) = k ** weight (Lin, 2004, section 4), in one row of memory.
#
# The table has a row for each prediction token. Where the tokens match, a cell is the cell on its
# diagonal plus a gain. Elsewhere it is the larger of the cells to its left and above. So a row
# differs from the one above only at its matches and where their values spread to the right, and
# only those cells are written. Every sum is the same as in the full table.
#
# A match can be lower than the cell to its left, if that cell came from a longer run. Such a cell
# is a dip, and the next row fills it from the left. Apart from its dips, a row never falls.

from libc.math cimport INFINITY, isinf, pow
from libc.stdint cimport int32_t, uint32_t
from libc.string cimport memcmp, memset

from ..errors cimport refuse
from ..interrupts cimport count_work
from ..machine cimport rarely
from ..memory cimport buffer_reserve
from .numbering cimport token_t
from .pair cimport Counts, Pair, tally_tokens


cdef enum:
    WINDOW = 16  # a value spreads over so many cells at a time
    CELLS_BETWEEN_CHECKS = 250_000


cdef struct Matches:
    uint32_t last  # the last column with this token, or 0
    uint32_t count


cdef struct WeightedTable "WeightedTable":
    const token_t* prediction
    const double* gains
    Py_ssize_t width  # columns count from 1
    double* row  # column 0 is zero, and WINDOW infinite cells follow the last column
    token_t* columns  # each column's token
    uint32_t* earlier  # for each column, the previous one with the same token, or 0
    Matches* matches  # for each token
    uint32_t* runs  # the latest run on each diagonal, at the column minus the row
    token_t previous  # the token of the row above
    bint has_dips  # may be true even if the row has none


cdef extern from "dispatch.h" nogil:
    """
    struct WeightedTable;
    DISPATCH_UNROLLED(int, weighted_rows,
                      (struct WeightedTable *table, Py_ssize_t start, Py_ssize_t stop),
                      (table, start, stop))
    """
    int weighted_rows(WeightedTable* table, Py_ssize_t start, Py_ssize_t stop)


cdef inline double extend_run(
    const WeightedTable* table, Py_ssize_t j, Py_ssize_t i
) noexcept nogil:
    """Add the match in row `j` and column `i` to the run on its diagonal, and return its gain."""
    cdef uint32_t run = table.runs[i - j] & -<uint32_t>(table.columns[i - 1] == table.previous)
    table.runs[i - j] = run + 1
    return table.gains[run]


cdef inline void spread(double* cells, double value) noexcept nogil:
    """Raise the cells to `value`, until a window ends with one that is already as high."""
    cdef double last = -INFINITY
    cdef int i
    while last < value:
        last = (<volatile double*>cells)[WINDOW - 1]  # Taking it out of a vector is slower.
        for i in range(WINDOW):  # Compilers turn this into vector instructions.
            cells[i] = cells[i] if cells[i] > value else value
        cells += WINDOW


cdef inline bint spread_to_match(WeightedTable* table, token_t token, Py_ssize_t i) noexcept nogil:
    """Spread cell `i - 1`, but not over a match. Return whether it stopped at a dip."""
    cdef double value = table.row[i - 1]
    while table.row[i] < value and table.columns[i] != token:
        table.row[i] = value
        i += 1
    return table.row[i] < value


cdef inline bint sparse_row(WeightedTable* table, Py_ssize_t j) noexcept nogil:
    """Visit the matches from the right, so that each reads the row above. Return `has_dips`."""
    cdef token_t token = table.prediction[j]
    cdef double value, lowest = INFINITY  # of the matches to the right
    cdef bint has_dips = False
    cdef Py_ssize_t i = table.matches[token].last
    while i:
        value = table.row[i - 1] + extend_run(table, j, i)
        table.row[i] = value
        if rarely(value > lowest):
            has_dips |= spread_to_match(table, token, i + 1)
        else:  # the window may pass those matches, since it cannot change them
            lowest = value
            spread(table.row + i + 1, value)
        i = table.earlier[i]
    if rarely(table.has_dips):
        i = table.matches[table.previous].last
        while i:
            has_dips |= spread_to_match(table, token, i)
            i = table.earlier[i]
    return has_dips


cdef inline void dense_row(WeightedTable* table, Py_ssize_t j) noexcept nogil:
    """Compute every cell, which is faster if the row has many matches."""
    cdef token_t token = table.prediction[j]
    cdef double above, cell = 0, diagonal = 0
    cdef Py_ssize_t i
    for i in range(1, table.width + 1):
        above = table.row[i]
        if table.columns[i] == token:
            cell = diagonal + extend_run(table, j, i)
        else:
            cell = cell if cell > above else above
        table.row[i] = cell
        diagonal = above


cdef inline int weighted_rows_body "weighted_rows_body"(
    bint _avx2, WeightedTable* shared, Py_ssize_t start, Py_ssize_t stop
) noexcept nogil:
    cdef WeightedTable table = shared[0]  # a copy can stay in registers
    cdef Py_ssize_t j
    for j in range(start, stop):
        if rarely(table.matches[table.prediction[j]].count > table.width // 9 + 4):
            dense_row(&table, j)
            table.has_dips = True
        else:
            table.has_dips = sparse_row(&table, j)
        table.previous = table.prediction[j]
    shared[0] = table
    return 0


cdef inline int start_table(Pair* pair, WeightedTable* table) except -1 nogil:
    """Make the first row. Neighbouring words that the prediction lacks share one column."""
    cdef Py_ssize_t i, width = 0, n = pair.reference.length, m = pair.prediction.length
    cdef const int32_t* tallies = tally_tokens(pair, pair.prediction.tokens, m, n)
    cdef size_t size = (5 * (n + 1) + m) * sizeof(uint32_t)
    cdef uint32_t* memory = <uint32_t*>memset(buffer_reserve(&pair.spare, size), 0, size)
    cdef token_t* columns = memory
    cdef uint32_t* earlier = columns + n + 1
    cdef Matches* matches = <Matches*>(earlier + n + 1)
    cdef token_t token
    cdef bint is_shared, was_shared = False
    columns[0] = <token_t>n + 1  # no prediction token is equal to this
    for i in range(n):
        token = pair.reference.tokens[i]
        is_shared = tallies[token] != 0
        width += is_shared | was_shared
        was_shared = is_shared
        columns[width] = token
        earlier[width] = matches[token].last
        matches[token] = Matches(<uint32_t>width, matches[token].count + 1)
    cdef double* row = <double*>buffer_reserve(&pair.rows, (1 + width + WINDOW) * sizeof(double))
    memset(row, 0, (1 + width) * sizeof(double))
    for i in range(WINDOW):
        row[1 + width + i] = INFINITY
    table[0] = WeightedTable(
        pair.prediction.tokens, NULL, width, row, columns, earlier, matches,
        memory + 4 * (n + 1) + m, <token_t>n, False,
    )
    return count_work(&pair.interrupts, 5 * (n + m))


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
    cdef Py_ssize_t n = pair.reference.length, m = pair.prediction.length
    counts[0] = Counts(0, pow(m, weight), pow(n, weight))
    if isinf((counts.prediction_size + counts.reference_size) * 4294967296.0):  # pooling adds more
        refuse_weight(pair, weight)
    if weight < 1 and isinf(pow((m + n) * 4294967296.0, 1 / weight)):  # the inverse of f
        refuse_weight(pair, weight)
    if n == 0 or m == 0:
        return 0
    if n == m and memcmp(pair.prediction.tokens, pair.reference.tokens, n * sizeof(token_t)) == 0:
        counts.hits = counts.reference_size  # in floating point, the gains need not add up to this
        return 0
    cdef WeightedTable table
    start_table(pair, &table)
    table.gains = run_gains(pair, weight, min(n, m))
    cdef Py_ssize_t stop, start = 0
    while start < m:
        stop = min(m, start + 1 + CELLS_BETWEEN_CHECKS // (table.width + WINDOW))
        weighted_rows(&table, start, stop)
        count_work(&pair.interrupts, (stop - start) * (table.width + WINDOW))
        start = stop
    counts.hits = table.row[table.width]
    return 0

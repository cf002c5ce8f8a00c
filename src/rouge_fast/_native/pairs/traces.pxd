# Marks the tokens that count in ROUGE-W and ROUGE-S, for `explain`, in nearly linear memory.

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t
from libc.string cimport memcpy, memset

from ..interrupts cimport count_work
from ..machine cimport highest_bit
from ..memory cimport buffer_reserve
from .numbering cimport token_t
from .pair cimport Pair
from .skip_bigram cimport ADD, CLEAR, Occurrences, list_occurrences, visit_followers
from .weighted_lcs cimport run_gains


cdef struct Cell:
    double total
    Py_ssize_t run  # of matches that ends here


cdef struct WeightedTrace:
    Pair* pair
    const double* gains
    Py_ssize_t max_turns
    uint8_t* turns  # for each cell of the stored rows: does its value come from the left?
    Py_ssize_t width  # the reference tokens that the trace has yet to pass
    uint8_t* prediction_marks
    uint8_t* reference_marks


cdef inline int advance_row(
    WeightedTrace* trace, Py_ssize_t j, Cell* row, uint8_t* turns
) except -1 nogil:
    """Compute the row of prediction token `j`, with the arithmetic of weighted_lcs.pxd."""
    cdef const token_t* reference = trace.pair.reference.tokens
    cdef const double* gains = trace.gains
    cdef token_t token = trace.pair.prediction.tokens[j]
    cdef Cell above, diagonal = Cell(0, 0)
    cdef double total = 0
    cdef Py_ssize_t i
    for i in range(trace.width):
        above = row[i]
        if reference[i] == token:
            total = diagonal.total + gains[diagonal.run]
            row[i] = Cell(total, diagonal.run + 1)
        else:
            turns[i] = total > above.total
            total = total if total > above.total else above.total
            row[i] = Cell(total, 0)
        diagonal = above
    return count_work(&trace.pair.interrupts, 2 * trace.width + 10)


cdef inline int trace_rows(
    WeightedTrace* trace, Py_ssize_t first, Py_ssize_t stop, Cell* row
) except -1 nogil:
    """Trace back from row `stop` to row `first`, given the cells above that.

    If the turns do not fit, run to the middle and trace each half. Each level of that recursion
    has its cells after those of the last.
    """
    cdef Py_ssize_t j, width = trace.width, middle = (first + stop) // 2
    if width == 0:
        return 0
    if stop - first > 1 and stop - first > trace.max_turns // width:
        memcpy(row + width, row, width * sizeof(Cell))
        for j in range(first, middle):
            advance_row(trace, j, row + width, trace.turns)
        trace_rows(trace, middle, stop, row + width)
        return trace_rows(trace, first, middle, row)
    for j in range(first, stop):
        advance_row(trace, j, row, trace.turns + (j - first) * width)
    j = stop - 1
    while j >= first and trace.width:
        if trace.pair.reference.tokens[trace.width - 1] == trace.pair.prediction.tokens[j]:
            trace.width -= 1
            trace.reference_marks[trace.width] = trace.prediction_marks[j] = True
            j -= 1
        elif trace.turns[(j - first) * width + trace.width - 1]:
            trace.width -= 1
        else:
            j -= 1
    return 0


cdef inline int mark_weighted_lcs(
    Pair* pair, double weight, Py_ssize_t max_turns, uint8_t* prediction_marks,
    uint8_t* reference_marks,
) except -1 nogil:
    """Mark the tokens on the path to the last cell. The marks must start as zeros."""
    cdef Py_ssize_t n = pair.reference.length, m = pair.prediction.length
    if n == 0 or m == 0:
        return 0
    cdef size_t n_turns = max(n, max_turns) if m > max_turns // n else n * m
    cdef Cell* rows = <Cell*>buffer_reserve(&pair.rows, (highest_bit(m) + 2) * n * sizeof(Cell))
    cdef uint8_t* turns = <uint8_t*>buffer_reserve(&pair.spare, n_turns)
    cdef const double* gains = run_gains(pair, weight, min(n, m))
    cdef WeightedTrace trace = WeightedTrace(
        pair, gains, max_turns, turns, n, prediction_marks, reference_marks
    )
    memset(rows, 0, n * sizeof(Cell))
    return trace_rows(&trace, 0, m, rows)


cdef inline void mark_followers(
    const Occurrences* side, token_t word, Py_ssize_t reach, int64_t* left, int32_t* starts,
    int32_t* depths, uint8_t* marks,
) noexcept nogil:
    """Mark the pairs that begin with `word`, until `left` is used up. Prefer early, close pairs."""
    cdef Py_ssize_t i, rank, stop, oldest = 0, n_starts = 0, start = side.first[word]
    cdef int64_t taken, depth = 0
    while start >= 0:
        starts[n_starts] = <int32_t>start
        depths[n_starts] = 0  # how many starts, from this one back, are in some pair
        stop = side.following[start] + 1 if side.following[start] >= 0 else side.length
        for i in range(start + 1, min(start + 1 + reach, stop)):
            while starts[oldest] + reach < i:
                oldest += 1
            taken = min(<int64_t>(n_starts + 1 - oldest), left[side.tokens[i]])
            left[side.tokens[i]] -= taken
            marks[i] |= taken > 0
            depths[n_starts] = max(depths[n_starts], <int32_t>taken)
        n_starts += 1
        start = side.following[start]
    for rank in range(n_starts - 1, -1, -1):
        depth = max(depth - 1, <int64_t>depths[rank])
        marks[starts[rank]] |= depth > 0


cdef inline int mark_skip_bigrams(
    Pair* pair, Py_ssize_t gap, uint8_t* prediction_marks, uint8_t* reference_marks
) except -1 nogil:
    """Mark the tokens of each pair that counts. The marks must start as zeros."""
    cdef Py_ssize_t n = pair.reference.length, m = pair.prediction.length
    cdef Py_ssize_t k, reach = n + m if gap < 0 else min(gap, n + m) + 1
    cdef int32_t* starts = <int32_t*>buffer_reserve(&pair.marked, 2 * (n + m) * sizeof(uint32_t))
    cdef Occurrences sides[2]
    cdef int64_t* left = list_occurrences(pair, sides)
    cdef token_t word
    for word in range(<token_t>n):
        for k in range(2 if sides[1].count[word] else 0):
            visit_followers(&sides[1 - k], word, reach, left, ADD)
            mark_followers(
                &sides[k], word, reach, left, starts, starts + n + m,
                prediction_marks if k else reference_marks,
            )
            visit_followers(&sides[1 - k], word, reach, left, CLEAR)
            count_work(&pair.interrupts, 4 * (n + m))
    return 0

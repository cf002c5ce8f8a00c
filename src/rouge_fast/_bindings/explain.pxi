# Gives `Scorer.explain` the counts of a score, the matched tokens and their places in the text.
#
# Needs workspace.pxi, tokens.pxi, column.pxi and plan.pxi.

from rouge_fast._native.pairs.ngram cimport number_ngrams
from rouge_fast._native.pairs.traces cimport mark_skip_bigrams, mark_weighted_lcs
from rouge_fast._native.pairs.union_lcs cimport Marks, union_lcs_marks


def count_pair(Plan plan not None, prediction, reference):
    """Return each metric's score, hits and two sizes, for a str or Tokens against another."""
    if text_size(prediction) < 0 or text_size(reference) < 0:
        raise TypeError("expected two texts")
    cdef PyObject* only = <PyObject*>reference
    cdef Workspace workspace = borrow_workspace()
    cdef ScoringState* state = &workspace.state
    with nogil:
        plan.score_objects(state, <PyObject*>prediction, &only, 1)
    result = [
        (
            plan.make_score(state, k, 1), state.counts[k].hits, state.counts[k].prediction_size,
            state.counts[k].reference_size,
        )
        for k in range(plan.options.n_metrics)
    ]
    return_workspace(workspace)
    return result


cdef Workspace workspace_with_pair(Tokens prediction, Tokens reference):
    cdef Workspace workspace = borrow_workspace()
    pair_set_reference(&workspace.state.pair, document_sentences(&reference.document))
    pair_set_prediction(&workspace.state.pair, document_sentences(&prediction.document))
    return workspace


def ngram_numbers(Tokens prediction not None, Tokens reference not None, Py_ssize_t n):
    """Return a number for each n-gram of each side. Those in both lists are shared n-grams."""
    cdef Workspace workspace = workspace_with_pair(prediction, reference)
    cdef Pair* pair = &workspace.state.pair
    cdef Side left = Side(NULL, 0, NULL, 0), right = left
    cdef Py_ssize_t i
    if 1 <= n <= min(pair.prediction.length, pair.reference.length):
        number_ngrams(pair, n, &left, &right)
    result = (
        [left.tokens[i] for i in range(left.length)], [right.tokens[i] for i in range(right.length)]
    )
    return_workspace(workspace)
    return result


def union_lcs_positions(Tokens prediction not None, Tokens reference not None):
    """Return the reference positions of the union LCS, in no order and before clipping."""
    cdef Workspace workspace = workspace_with_pair(prediction, reference)
    cdef Marks marks
    cdef Py_ssize_t i
    with nogil:
        union_lcs_marks(&workspace.state.pair, &marks)
    result = [marks.positions[i] for i in range(marks.count)]
    return_workspace(workspace)
    return result


def token_marks(
    Tokens prediction not None, Tokens reference not None, double weight=0, Py_ssize_t gap=0,
    Py_ssize_t max_turns=1 << 24,
):
    """Return a bytearray for each side, with 1 for each token that counts.

    With a `weight` those are on the weighted LCS, and otherwise in skip-bigrams within `gap`.
    """
    cdef Workspace workspace = workspace_with_pair(prediction, reference)
    cdef Pair* pair = &workspace.state.pair
    marks = bytearray(pair.prediction.length), bytearray(pair.reference.length)
    cdef uint8_t* left = marks[0]
    cdef uint8_t* right = marks[1]
    with nogil:
        if weight:
            mark_weighted_lcs(pair, weight, max(max_turns, 1), left, right)
        else:
            mark_skip_bigrams(pair, gap, left, right)
    if pair.spare.capacity <= MAX_IDLE_BYTES:  # The pool does not check this buffer's size.
        return_workspace(workspace)
    return marks


def normal_form_origins(text):
    """Return for each character of `normal_form(text)` the start and stop of its source."""
    cdef list edges = [0], starts = [], stops = []
    for k, piece in enumerate(normal_pieces(text, 1, edges)):
        starts += [edges[k]] * len(piece)
        stops += [edges[k + 1]] * len(piece)
    return starts, stops


def mean_token_counts(Column column not None, TokenRule rule):
    """Return for each row the mean number of a built-in tokenizer's tokens in its texts."""
    cdef Workspace workspace = borrow_workspace()
    cdef ScoringState* state = &workspace.state
    cdef Text* room
    cdef Py_ssize_t row, i, first, stop, total
    cdef list counts = []
    for row in range(column.n_rows):
        first, stop, total = column.first_text(row), column.first_text(row + 1), 0
        for i in range(first, stop):
            room = empty_room(state)
            tokenize(
                &state.reader.tokenizer, rule, column.source(i), NO_SENTENCES, INT32_MAX, room,
                &state.pair.interrupts,
            )
            total += room.length
        counts.append(<double>total / max(stop - first, 1))
    return_workspace(workspace)
    return counts

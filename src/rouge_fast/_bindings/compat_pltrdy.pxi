# Scores as the packages `rouge` (by pltrdy) and `rouge_chinese` give them.
# Needs workspace.pxi, tokens.pxi and plan.pxi.

from rouge_fast._native.compat.pltrdy_counts cimport (
    JoinedPair, count_overlap, joined_start, longest_trace, smoothed_scores,
)
from rouge_fast._native.compat.pltrdy_text cimport (
    SentenceReader, cut_at_full_stops, cut_like_rouge_chinese,
)


cdef extern from "Python.h":
    int Py_GetRecursionLimit()


cdef enum:
    MAX_PLTRDY_NAMES = 8  # of metrics, and of statistics


cdef dict pltrdy_orders = {
    "rouge-l": 0, "rouge-1": 1, "rouge-2": 2, "rouge-3": 3, "rouge-4": 4, "rouge-5": 5,
}
cdef dict pltrdy_ratios = {"p": 0, "r": 1, "f": 2}
cdef dict pltrdy_counts = {"hyp": 0, "ref": 1, "overlap": 2}


cdef struct PltrdyCall:
    # The options.
    bint chinese, exclusive, raw, with_lengths, average
    Py_ssize_t n_metrics
    int orders[MAX_PLTRDY_NAMES]
    int stats[MAX_PLTRDY_NAMES]
    Py_ssize_t recursion_limit
    # The results of the latest pair: one for each metric, and then the two lengths.
    Triple values[MAX_PLTRDY_NAMES]
    # The maximum over all pairs.
    Py_ssize_t longest_trace


cdef int pltrdy_score_pair(
    PltrdyCall* call, ScoringState* state, PyObject* hypothesis, PyObject* reference
) except -1 nogil:
    """Return whether both texts have a sentence."""
    cdef Text* text = &state.prediction_room.whole
    cdef Py_ssize_t side, k, before = 0, n_sentences = 0
    cdef SentenceReader reader
    cdef Source source
    spellings_trim(&state.reader.tokenizer.long_words)
    text_clear(text)
    for side in range(2):
        before, n_sentences = text.length, text.n_sentences
        source = source_of(reference if side else hypothesis)
        reader = SentenceReader(&state.reader.tokenizer, &state.pair.interrupts, source, text, 0)
        if call.chinese:
            cut_like_rouge_chinese(&reader)
        else:
            cut_at_full_stops(&reader)
        if text.length == before:
            return False
        (<double*>(call.values + call.n_metrics))[side] = text.length - before - reader.n_blanks

    cdef JoinedPair joined
    cdef Counts overlap
    joined_start(&joined, &state.pair, text, n_sentences)
    for k in range(call.n_metrics):
        count_overlap(&joined, call.orders[k], call.exclusive, call.chinese, &overlap)
        call.values[k] = smoothed_scores(overlap)
        if call.raw:
            call.values[k] = Triple(overlap.prediction_size, overlap.reference_size, overlap.hits)
        if call.orders[k] == 0 and not call.chinese and call.longest_trace < call.recursion_limit:
            call.longest_trace = max(
                call.longest_trace, longest_trace(&state.pair, call.recursion_limit)
            )
    return True


cdef dict pltrdy_result(
    const PltrdyCall* call, const Triple* totals, Py_ssize_t n_rows, tuple metrics, tuple stats
):
    cdef dict scores, result = {}
    cdef object value
    cdef Py_ssize_t k, i
    for k in range(call.n_metrics):
        result[metrics[k]] = scores = {}
        for i in range(len(stats)):
            value = (<const double*>(totals + k))[call.stats[i]] / n_rows
            scores[stats[i]] = int(value) if call.raw else value
    if call.with_lengths:
        number, totals = float if call.average else int, totals + call.n_metrics
        hyp, ref = totals.precision / n_rows, totals.recall / n_rows
        result["lengths"] = {"hyp": number(hyp), "ref": number(ref)}
    return result


cdef int pltrdy_codes(tuple names, dict known, int* codes) except -1:
    """Return whether all the names are known, and none is repeated."""
    cdef int seen = 0
    cdef Py_ssize_t i
    for i in range(len(names)):
        code = known.get(names[i])
        if code is None or seen >> <int>code & 1:
            return False
        codes[i] = code
        seen |= 1 << codes[i]
    return True


@cython.final
cdef class PltrdyDialect:
    """Calls `on_long_trace` with the original's recursion depth if that may be too deep."""

    cdef bint chinese
    cdef object on_long_trace

    def __cinit__(self, bint chinese, on_long_trace):
        self.chinese = chinese
        self.on_long_trace = on_long_trace

    def score(self, scorer, hypotheses, references, bint average):
        """Return the result of `get_scores` under a scorer's options.

        Return None if the call is unusual or the original would raise. Python then handles it.
        """
        cdef tuple metrics = tuple(scorer.metrics), stats = tuple(scorer.stats)
        cdef tuple firsts = tuple(hypotheses), seconds = tuple(references)
        cdef Py_ssize_t row, k, n_rows = min(len(firsts), len(seconds))
        cdef PltrdyCall call
        memset(&call, 0, sizeof(call))
        call.chinese, call.exclusive, call.average = self.chinese, scorer.exclusive, average
        call.raw, call.with_lengths = scorer.raw_results, scorer.return_lengths
        call.n_metrics, call.recursion_limit = len(metrics), Py_GetRecursionLimit()
        if (call.raw and average) or n_rows == 0 or not (
            pltrdy_codes(metrics, pltrdy_orders, call.orders)
            and pltrdy_codes(stats, pltrdy_counts if call.raw else pltrdy_ratios, call.stats)
        ):
            return None

        cdef Triple sums[MAX_PLTRDY_NAMES]
        memset(sums, 0, sizeof(sums))
        cdef list rows = []
        cdef bint scored
        cdef Workspace workspace = borrow_workspace()
        for row in range(n_rows):
            first, second = firsts[row], seconds[row]
            if not (isinstance(first, str) and isinstance(second, str)):
                return None
            if text_size(first) + text_size(second) < MIN_SIZE_WITHOUT_GIL:
                scored = pltrdy_score_pair(
                    &call, &workspace.state, <PyObject*>first, <PyObject*>second
                )
            else:
                with nogil:
                    scored = pltrdy_score_pair(
                        &call, &workspace.state, <PyObject*>first, <PyObject*>second
                    )
            if not scored:
                return_workspace(workspace)
                return None
            if average:
                for k in range(call.n_metrics + 1):
                    sums[k] = add_scores(sums[k], call.values[k])
            else:
                rows.append(pltrdy_result(&call, call.values, 1, metrics, stats))
        return_workspace(workspace)

        if call.longest_trace:
            self.on_long_trace(call.longest_trace)
        return pltrdy_result(&call, sums, n_rows, metrics, stats) if average else rows

    def count(self, list hypothesis, list reference, Py_ssize_t n, bint exclusive):
        """Return the two sizes and the overlap. Each text is a list of lists of words."""
        cdef Tokens ready = Encoder().encode((), hypothesis + reference)
        cdef const Text* text = &ready.document.split
        cdef Py_ssize_t trace = 0, n_first = len(hypothesis), limit = Py_GetRecursionLimit()
        if n < 0 or not 0 < n_first < text.n_sentences:
            raise ValueError("expected sentences of at least one word on both sides")
        cdef Workspace workspace = borrow_workspace()
        cdef JoinedPair joined
        cdef Counts overlap
        with nogil:
            joined_start(&joined, &workspace.state.pair, text, n_first)
            count_overlap(&joined, n, exclusive, self.chinese, &overlap)
            if n == 0 and not self.chinese:
                trace = longest_trace(joined.pair, limit)
        return_workspace(workspace)
        if trace:
            self.on_long_trace(trace)
        return int(overlap.prediction_size), int(overlap.reference_size), int(overlap.hits)

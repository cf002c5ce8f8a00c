# Binds the store of tokenized texts and records, and its template.
# Needs workspace.pxi, column.pxi and plan.pxi.

from rouge_fast._native.many.record cimport (
    RUN_LENGTH, Template, record_add_field, record_finish, run_of,
)

TEMPLATE_GAP = GAP


@cython.final
@cython.internal
cdef class Searcher:
    """The memory of one running call."""

    cdef Query query
    cdef LeakSearch leaks
    cdef Workspace workspace
    cdef Py_ssize_t dropped_row  # the first whose letters were mostly dropped, or -1

    def __dealloc__(self):
        query_free(&self.query)
        leak_search_free(&self.leaks)


@cython.final
cdef class SearchCorpus:
    """Stores texts with the options of a plan, whose one metric must be ROUGE-L or ROUGE-N.

    A row of several texts is a record. `keys` is empty, or has eight bytes for each row.
    """

    cdef Plan plan
    cdef Store store
    cdef Template template
    cdef Py_ssize_t n  # of the n-grams
    cdef list idle_searchers

    def __cinit__(self, Plan plan not None):
        if plan.options.n_metrics != 1 or plan.options.metrics.family not in (ROUGE_L, ROUGE_N):
            raise ValueError("only ROUGE-L and ROUGE-N can be searched")
        self.plan = plan
        self.n = max(plan.options.metrics.size, 1)
        self.idle_searchers = []

    def __dealloc__(self):
        store_free(&self.store)
        vocabulary_free(&self.template.runs)

    def __len__(self):
        return self.store.count

    @property
    def n_tokens(self):
        return store_offset(&self.store, self.store.count)

    def tokens(self, Py_ssize_t number):
        """Return the numbers of a text's tokens, as uint32."""
        self.check_range(number, number + 1)
        cdef StoredText text = store_text(&self.store, number)
        return PyBytes_FromStringAndSize(<const char*>text.tokens, 4 * text.length)

    def set_template(self, runs, Py_ssize_t n_common, Py_ssize_t min_length, bint leaves_gaps):
        """Leave these distinct runs of four tokens out of all later texts. See record.pxd."""
        cdef uint32_t run[RUN_LENGTH]
        vocabulary_free(&self.template.runs)
        for each in runs:
            run[0], run[1], run[2], run[3] = each
            vocabulary_add(&self.template.runs, run_of(run))
        self.template.n_common = n_common
        self.template.min_length = min_length
        self.template.leaves_gaps = leaves_gaps

    cdef int read_row(
        self, Searcher searcher, Column texts, const char* keys, Py_ssize_t row, bint learns,
        StoredText* text,
    ) except -1 nogil:
        """Number the tokens of a row. Return whether the result has several fields or a key."""
        cdef ScoringState* state = &searcher.workspace.state
        cdef uint32_t* tokens
        cdef uint64_t key = 0
        cdef Py_ssize_t i, first = texts.first_text(row), stop = texts.first_text(row + 1)
        for i in range(first, stop):
            state_start_row(state, &self.plan.options, texts.source(i))
            tokens = record_add_field(&searcher.query.record, state.prediction.whole.length)
            if learns:
                store_learn(
                    &self.store, &state.prediction.whole, &state.reader.tokenizer.long_words,
                    tokens, &state.pair.interrupts,
                )
            else:
                store_translate(
                    &self.store, &state.prediction.whole, &state.reader.tokenizer.long_words, tokens
                )
        if state.reader.tokenizer.dropped_letters and searcher.dropped_row < 0:
            searcher.dropped_row = row
        if keys != NULL:
            memcpy(&key, keys + 8 * row, 8)
        record_finish(&searcher.query.record, &self.template, key, text)
        return key != 0 or stop - first > 1

    def extend(self, Column texts not None, bytes keys not None=b""):
        """Add each row. Return the first whose letters were mostly dropped, or -1."""
        cdef const char* key_data = checked_keys(keys, texts)
        cdef Searcher searcher = self.borrow_searcher()
        cdef Py_ssize_t row
        cdef StoredText text
        with nogil:
            for row in range(texts.n_rows):
                if self.read_row(searcher, texts, key_data, row, True, &text):
                    self.store.has_records = True
                memcpy(store_append(&self.store, text.length), text.tokens, 4 * text.length)
        return self.return_searcher(searcher)

    def repeat(self, Py_ssize_t number):
        """Add a copy of an earlier text."""
        self.check_range(number, number + 1)
        cdef Py_ssize_t length = store_text(&self.store, number).length
        cdef uint32_t* tokens = store_append(&self.store, length)  # which may move the earlier text
        memcpy(tokens, store_text(&self.store, number).tokens, 4 * length)

    def truncate(self, Py_ssize_t count):
        """Remove the texts after the first `count`. They must not be in any index."""
        self.check_range(0, count)
        self.store.count = count

    cdef int check_range(self, Py_ssize_t start, Py_ssize_t stop) except -1:
        if not 0 <= start <= stop <= self.store.count:
            raise IndexError("the corpus has no such texts")
        return 0

    cdef Searcher borrow_searcher(self, object failures=None):
        cdef Searcher searcher = None
        with cython.critical_section(self.idle_searchers):
            if self.idle_searchers:
                searcher = <Searcher>self.idle_searchers.pop()
        if searcher is None:
            searcher = Searcher.__new__(Searcher)
        searcher.workspace = borrow_workspace(failures)
        searcher.dropped_row = -1
        searcher.query.pair = &searcher.workspace.state.pair
        searcher.query.metric = self.plan.options.metrics
        searcher.query.beta = self.plan.options.beta
        return searcher

    cdef Py_ssize_t return_searcher(self, Searcher searcher) except -2:
        """Keep a searcher for reuse, and return its `dropped_row`. Call this only after success."""
        cdef Py_ssize_t dropped_row = searcher.dropped_row
        return_workspace(searcher.workspace)
        searcher.workspace = None
        self.idle_searchers.append(searcher)
        return dropped_row


cdef const char* checked_keys(bytes keys, Column texts) except? NULL:
    if keys and len(keys) != 8 * texts.n_rows:
        raise ValueError("expected eight bytes for each row")
    return <const char*>keys if keys else NULL


def shared_runs(list texts not None, uint32_t min_count):
    """Find the runs of four tokens that at least `min_count` texts have. A text is bytes of uint32.

    Returns a list for each run: where each text first has it, in the tokens of all texts joined.
    """
    cdef Vocabulary runs = Vocabulary(Buffer(NULL, 0), Buffer(NULL, 0), 0, 0)
    cdef InterruptCheck interrupts = InterruptCheck(0, NULL, 0)
    cdef bytes joined = b"".join(texts)
    cdef Py_ssize_t i, number, start = 0, stop, n_tokens = len(joined) // 4
    cdef Buffer memory = Buffer(NULL, 0)
    cdef Py_ssize_t* counts = <Py_ssize_t*>buffer_reserve_zeros(&memory, 24 * n_tokens)
    cdef Py_ssize_t* last_stops = counts + n_tokens  # by run: the end of the last text with it
    cdef Py_ssize_t* firsts = last_stops + n_tokens  # by position: the run's number plus one
    cdef uint32_t run[RUN_LENGTH]
    cdef dict places = {}
    try:
        for text in texts:
            stop = min(start + len(text) // 4, n_tokens)
            for i in range(start, stop - RUN_LENGTH + 1):
                memcpy(run, <const char*>joined + 4 * i, sizeof(run))
                number = vocabulary_add(&runs, run_of(run))
                if last_stops[number] != stop:
                    last_stops[number], firsts[i] = stop, number + 1
                    counts[number] += 1
                count_work(&interrupts, 30)
            start = stop
        for i in range(n_tokens):
            if firsts[i] and counts[firsts[i] - 1] >= min_count:
                places.setdefault(firsts[i], []).append(i)
    finally:
        vocabulary_free(&runs)
        buffer_free(&memory)
    return list(places.values())

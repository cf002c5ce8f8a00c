# A Plan holds a scorer's options in native form, and scores with them.
# Needs workspace.pxi, tokens.pxi, ready.pxi, jieba.pxi, punkt.pxi, column.pxi and hints.pxi.

from cpython.pyport cimport PY_SSIZE_T_MAX


cdef enum:
    # Below so many characters a pair takes less time than waiting for the GIL would.
    MIN_SIZE_WITHOUT_GIL = 2000
    # Rows with markup are cleaned in groups, because taking the GIL can mean a long wait.
    ROWS_TO_CLEAN_AT_ONCE = 256


@cython.final
cdef class Table:
    """Holds rows of doubles. Threads fill it, and then `take` returns it as bytes."""

    cdef bytes data
    cdef double* values
    cdef Py_ssize_t n_rows
    cdef Py_ssize_t row_length

    def __cinit__(self, Py_ssize_t n_rows, Py_ssize_t row_length):
        if row_length and n_rows > PY_SSIZE_T_MAX // 16 // row_length:
            out_of_memory()
        # The memory is not cleared, so that the threads share the cost of touching its pages.
        self.data = PyBytes_FromStringAndSize(NULL, n_rows * row_length * sizeof(double))
        self.values = <double*>PyBytes_AS_STRING(self.data)
        self.n_rows = n_rows
        self.row_length = row_length

    def take(self):
        self.n_rows = self.row_length = 0
        return self.data


cdef str failed_side(const ScoringState* state, error):
    """Return the side that an InputError names, or else the side that was being read."""
    return error.side or ("predictions" if state.prediction == NULL else "references")


cdef struct Progress:
    # How far `Plan.score_rows` has come.
    Py_ssize_t row  # of the table
    Source latest  # of the reference that the state holds
    Py_ssize_t dropped_row  # the first in which a text lost most of its letters
    bint dropped_in_prediction


@cython.final
cdef class Plan:
    """A plan never changes, so any number of threads may use it at once."""

    cdef Options options
    cdef Buffer metrics
    cdef StopWords stop_words
    cdef Jieba jieba
    cdef Punkt punkt
    cdef Cleaner cleaner
    cdef tuple names
    cdef object score_type
    cdef object on_dropped_letters
    cdef bint integer_zeros

    def __cinit__(
        self, tuple metrics not None, score_type, *, TokenRule tokenizer, bint porter=False,
        stop_words=(), bint punctuation=False, ReferenceRule rule=<ReferenceRule>0,
        double beta=1.0, Py_ssize_t max_tokens=INT32_MAX, on_dropped_letters=None,
        bint integer_zeros=False, ignored_ids=(), Jieba jieba=None, Cleaner cleaner=None,
        bint skips_empty_references=False, Punkt punkt=None,
    ):
        if not issubclass(score_type, tuple):
            raise TypeError("score_type must be a named tuple")
        cdef Metric* parsed = <Metric*>buffer_reserve(&self.metrics, len(metrics) * sizeof(Metric))
        cdef Py_ssize_t k
        for k, (_, family, size, weight) in enumerate(metrics):
            if not 0 <= family < N_FAMILIES or family == ROUGE_N and size < 1:
                raise ValueError(f"unknown metric: family {family}, size {size}")
            parsed[k] = Metric(<Family><int>family, min(size, INT32_MAX), weight)
            if parsed[k].family == ROUGE_LSUM:
                self.options.text.sentences = AT_PUNCTUATION if punctuation else AT_NEWLINES
        cdef bytes spelling
        for word in stop_words:
            spelling = spelling_of(word)
            stop_words_add(&self.stop_words, Spelling(<const uint8_t*>spelling, len(spelling)))
            self.options.text.stop_words = &self.stop_words
        for ignored in ignored_ids:
            ignore_id(&self.options.text.ignored_ids, ignored)
        if porter:
            self.options.text.stemmer.function = porter_stem
        if jieba is not None:
            self.jieba = jieba
            self.options.text.jieba = &jieba.model
        if punkt is not None and self.options.text.sentences:
            self.punkt = punkt
            self.options.text.punkt, self.options.text.sentences = &punkt.model, AT_PUNKT
        self.options.text.tokens = tokenizer
        self.options.text.max_tokens = max_tokens
        self.options.scans_ascii = jieba is None and self.punkt is None and tokenizer != CHAR_RULE
        self.options.skips_empty_references = skips_empty_references
        self.options.only_usual_metrics = {metric[1:3] for metric in metrics} <= {
            (ROUGE_N, 1), (ROUGE_N, 2), (ROUGE_L, 0), (ROUGE_LSUM, 0)
        }
        self.options.metrics = parsed
        self.options.n_metrics = len(metrics)
        self.options.rule = rule
        self.options.beta = beta
        self.names = tuple([metric[0] for metric in metrics])
        self.cleaner = cleaner
        self.score_type = score_type
        self.on_dropped_letters = on_dropped_letters
        self.integer_zeros = integer_zeros

    def __dealloc__(self):
        buffer_free(&self.metrics)
        stop_words_free(&self.stop_words)
        vocabulary_free(&self.options.text.ignored_ids.words)

    cdef int score_objects(
        self, ScoringState* state, PyObject* prediction, PyObject** references,
        Py_ssize_t n_references,
    ) except -1 nogil:
        cdef Py_ssize_t i
        state_prepare(state, &self.options)
        state_read_prediction(state, &self.options, source_of(prediction))
        for i in range(n_references):
            state_add_reference(state, &self.options, source_of(references[i]), i, False)
        return 0

    cdef object make_score(self, const ScoringState* state, Py_ssize_t k, Py_ssize_t n_references):
        cdef Family family = self.options.metrics[k].family
        if self.integer_zeros and (family == ROUGE_L or family == ROUGE_LSUM):
            # rouge_score gives integers for these two where a side has no tokens.
            if state.counts[k].prediction_size == 0 or state.counts[k].reference_size == 0:
                return self.score_type(0, 0, 0)
        cdef Triple score = state_score(state, &self.options, k, n_references)
        return new_triple(self.score_type, score.precision, score.recall, score.fmeasure)

    cdef dict make_scores(self, const ScoringState* state, Py_ssize_t n_references):
        cdef Py_ssize_t k
        cdef dict scores = {}
        for k in range(self.options.n_metrics):
            scores[self.names[k]] = self.make_score(state, k, n_references)
        return scores

    cpdef dict score(self, prediction, reference):
        """Score a str or Tokens against another, or against a tuple of them. Clean nothing."""
        return self.score_unless_hinted(prediction, reference, NULL)

    def score_strings(self, prediction, reference):
        """Clean and score two str. Return None for any other objects."""
        if type(prediction) is not str or type(reference) is not str:
            return None
        if self.cleaner is None:
            return self.score(prediction, reference)
        return self.score_unless_hinted(prediction, reference, &self.cleaner.hints) or self.score(
            self.cleaner(prediction), self.cleaner(reference)
        )

    cdef const Document* read_list(self, ScoringState* state, tokens, Document* room) except? NULL:
        """Return NULL unless the tokens are a list that needs no Python code."""
        cdef Text* text = &document_clear(room).whole
        cdef const TextRules* rules = &self.options.text
        if is_list_or_tuple(tokens) and len(tokens) <= rules.max_tokens and read_in_place(
            tokens, &rules.ignored_ids, &state.reader.tokenizer.long_words, text
        ):
            text_end_sentence(text, text.length)
            return room
        return NULL

    def score_lists(self, prediction, reference):
        """Score two lists of plain str and int, without the ignored ids. Or else return None."""
        cdef Workspace workspace = borrow_workspace()
        cdef ScoringState* state = &workspace.state
        scores = None
        spellings_trim(&state.reader.tokenizer.long_words)
        state.prediction = self.read_list(state, prediction, &state.prediction_room)
        state.reference = self.read_list(state, reference, &state.reference_room)
        if state.prediction and state.reference:
            state_prepare(state, &self.options)
            if 6 * (len(prediction) + len(reference)) < MIN_SIZE_WITHOUT_GIL:
                state_count(state, &self.options, False)
            else:
                with nogil:
                    state_count(state, &self.options, False)
            scores = self.make_scores(state, 1)
        return_workspace(workspace)
        return scores

    cdef dict score_unless_hinted(self, prediction, reference, const Hints* hints):
        """Return None if a text has one of the hints."""
        cdef PyObject* only = <PyObject*>reference
        cdef PyObject** references = &only
        cdef Py_ssize_t k, part, n_references = 1, size = text_size(prediction)
        if type(reference) is tuple:
            references = PySequence_Fast_ITEMS(reference)
            n_references = len(<tuple>reference)
        for k in range(n_references):
            part = text_size(<object>references[k])
            size = -1 if size < 0 or part < 0 else size + part
        if size < 0 or n_references == 0:
            raise TypeError("expected a text, and one or more texts")

        cdef Workspace workspace = borrow_workspace()
        cdef ScoringState* state = &workspace.state
        state.hints = hints
        try:
            if size < MIN_SIZE_WITHOUT_GIL:
                self.score_objects(state, <PyObject*>prediction, references, n_references)
            else:
                with nogil:
                    self.score_objects(state, <PyObject*>prediction, references, n_references)
        except InputError as error:
            side = failed_side(state, error)
            raise error._at(side=side, place=side.removesuffix("s"))
        cdef dict scores = None if state.met_hint else self.make_scores(state, n_references)
        if state.reader.tokenizer.dropped_letters and scores and self.on_dropped_letters:
            self.on_dropped_letters()
        return_workspace(workspace)
        return scores

    cdef int score_row(
        self, ScoringState* state, Column predictions, Column references, Py_ssize_t row,
        Table table, Progress* progress,
    ) except -1 nogil:
        """Score a row of the columns, and write it to `progress.row` of the table."""
        cdef Source* latest = &progress.latest
        cdef Py_ssize_t k, first = references.first_text(row)
        cdef Py_ssize_t n_references = references.first_text(row + 1) - first
        cdef Source reference = references.source(first)
        cdef bint is_held = n_references == 1 and state_holds_reference(state, latest[0], reference)
        state_read_prediction(state, &self.options, predictions.source(row))
        cdef bint dropped_letters = state.reader.tokenizer.dropped_letters
        for k in range(n_references):
            latest[0] = references.source(first + k) if k else reference
            state_add_reference(state, &self.options, latest[0], k, is_held)
        if rarely(state.reader.tokenizer.dropped_letters):
            state.reader.tokenizer.dropped_letters = False
            if progress.row < progress.dropped_row:
                progress.dropped_row, progress.dropped_in_prediction = progress.row, dropped_letters
        cdef double* out = table.values + progress.row
        cdef Py_ssize_t stride = table.row_length
        cdef Triple score
        for k in range(self.options.n_metrics):
            score = state_score(state, &self.options, k, n_references)
            out[3 * k * stride] = score.precision
            out[(3 * k + 1) * stride] = score.recall
            out[(3 * k + 2) * stride] = score.fmeasure
        if row % 8 == 0:  # too many rows of the table are written for the processor to predict
            for k in range(3 * self.options.n_metrics):
                prefetch(<void*>(<size_t>(out + k * stride) + 128))
        return 0

    cdef int clean_and_score_rows(
        self, ScoringState* state, Column predictions, Column references, const Py_ssize_t* rows,
        Py_ssize_t n_rows, Table table, Progress* progress,
    ) except -1:
        cdef Py_ssize_t i
        texts = [self.cleaner(predictions.row(rows[i])[0]) for i in range(n_rows)]
        groups = [list(map(self.cleaner, references.row(rows[i]))) for i in range(n_rows)]
        cdef Column left = Column.from_objects(texts, False)
        cdef Column right = Column.from_objects(groups, True)
        if left is None or right is None:
            raise TypeError("cleaning must give a str")
        state.hints = NULL
        with nogil:
            for i in range(n_rows):
                progress.row = rows[i]
                self.score_row(state, left, right, i, table, progress)
        progress.latest.length = -1  # It points into `right`.
        return 0

    def score_rows(
        self, Column predictions not None, Column references not None, Table table not None,
        bint cleans, Py_ssize_t start, Py_ssize_t stop, failures,
    ):
        """Score items `start` to `stop`. The table has a row for each metric's P, R and F.

        With `cleans`, the columns hold texts, and those with markup are cleaned first.
        Returns the side and row of the first text that lost most of its letters, or None.
        """
        if not (
            0 <= start <= stop <= table.row_length == predictions.n_rows == references.n_rows
            and table.n_rows == 3 * self.options.n_metrics
            and predictions.n_texts == predictions.n_rows
        ):
            raise ValueError("the columns and the table do not fit each other")
        cdef Workspace workspace = borrow_workspace(failures)
        cdef ScoringState* state = &workspace.state
        cdef Progress progress = Progress(start, Source(NULL, -1, READY), stop, False)
        cdef Py_ssize_t hinted[ROWS_TO_CLEAN_AT_ONCE]
        cdef Py_ssize_t n_hinted, row = start
        try:
            state_prepare(state, &self.options)
            while row < stop:
                state.hints = &self.cleaner.hints if cleans and self.cleaner is not None else NULL
                n_hinted = 0
                with nogil:
                    while row < stop and n_hinted < ROWS_TO_CLEAN_AT_ONCE:
                        progress.row = row
                        self.score_row(state, predictions, references, row, table, &progress)
                        if rarely(state.met_hint):
                            state.met_hint = False
                            progress.latest.length = -1
                            hinted[n_hinted] = row
                            n_hinted += 1
                        row += 1
                if n_hinted:
                    self.clean_and_score_rows(
                        state, predictions, references, hinted, n_hinted, table, &progress
                    )
        except InputError as error:
            raise error._at(side=failed_side(state, error), row=progress.row)
        return_workspace(workspace)
        if progress.dropped_row < stop:
            side = "predictions" if progress.dropped_in_prediction else "references"
            return side, progress.dropped_row

    def tokenize(self, text, bint warns=False):
        """Return the tokens of a str that get scored. `warns` enables `on_dropped_letters`."""
        cdef Workspace workspace = borrow_workspace()
        cdef ScoringState* state = &workspace.state
        state_start_row(state, &self.options, str_source(text))
        tokens = spell_words(
            &state.reader.tokenizer.long_words, &state.prediction.whole, &state.pair.interrupts
        )
        if warns and state.reader.tokenizer.dropped_letters and self.on_dropped_letters is not None:
            self.on_dropped_letters()
        return_workspace(workspace)
        return tokens

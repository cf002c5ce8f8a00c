# Binds the score matrix and the extractive oracles.
# Needs workspace.pxi, column.pxi and plan.pxi.

from rouge_fast._native.compat.bertsum cimport (
    BertSum, bertsum_choose, bertsum_free, bertsum_start,
)
from rouge_fast._native.many.matrix cimport (
    MatrixJob, MatrixRow, matrix_job_free, matrix_prepare, matrix_row_free, matrix_score_row,
)
from rouge_fast._native.many.oracle cimport Oracle, oracle_choose, oracle_free, oracle_start
from rouge_fast._native.many.corpus cimport (
    EncodedSide, EncodedCorpus, corpus_add, corpus_reserve, corpus_free, corpus_number_references,
)


@cython.final
cdef class EncodedTexts:
    """Two columns as token numbers, read with the options of a plan. Immutable."""

    cdef EncodedCorpus corpus
    cdef Plan plan
    cdef Column references
    cdef readonly dict dropped_letters  # side and row of the first text that lost most letters

    def __cinit__(
        self, Plan plan not None, Column predictions not None, Column references not None,
        str name not None,
    ):
        """`name` is what errors call the predictions."""
        if predictions.n_texts != predictions.n_rows:
            raise ValueError("each prediction must be one text")
        self.plan = plan
        self.references = references
        cdef Workspace workspace = borrow_workspace()
        self.read(&workspace.state, references, &self.corpus.references, "references")
        self.corpus.predictions = &self.corpus.references
        if predictions is not references:
            self.read(&workspace.state, predictions, &self.corpus.own_predictions, name)
            self.corpus.predictions = &self.corpus.own_predictions
        text_free(&self.corpus.words)
        spellings_trim(&workspace.state.reader.tokenizer.long_words)
        return_workspace(workspace)

    def __dealloc__(self):
        corpus_free(&self.corpus)

    cdef int read_rows(
        self, ScoringState* state, Column column, EncodedSide* side, Py_ssize_t* row,
        Py_ssize_t* dropped_row,
    ) except -1 nogil:
        cdef Py_ssize_t i
        corpus_reserve(&self.corpus, side, column.n_texts, column.size)
        while row[0] < column.n_rows:
            for i in range(column.first_text(row[0]), column.first_text(row[0] + 1)):
                corpus_add(
                    &self.corpus, side, &state.pair,
                    read_document(
                        &state.reader, &self.plan.options.text, column.source(i),
                        &state.prediction_room, &state.pair.interrupts,
                    ),
                )
            if state.reader.tokenizer.dropped_letters and dropped_row[0] < 0:
                dropped_row[0] = row[0]
            row[0] += 1
        if side == &self.corpus.references:
            corpus_number_references(&self.corpus, &state.pair)
        return 0

    cdef int read(self, ScoringState* state, Column column, EncodedSide* side, str name) except -1:
        cdef Py_ssize_t row = 0, dropped_row = -1
        try:
            if column.size < MIN_SIZE_WITHOUT_GIL:
                self.read_rows(state, column, side, &row, &dropped_row)
            else:
                with nogil:
                    self.read_rows(state, column, side, &row, &dropped_row)
        except InputError as error:
            raise error._at(side=name, row=row)
        if dropped_row >= 0 and self.dropped_letters is None:
            self.dropped_letters = {"side": name, "row": dropped_row}
        return 0

    def select_greedily(self, Py_ssize_t limit):
        """Return the predictions that together score best against all references, in order."""
        if self.corpus.references.n_texts == 0:
            raise InputError('references is empty; give at least one reference, if only ""')
        cdef Workspace workspace = borrow_workspace()
        cdef Oracle oracle
        cdef Py_ssize_t i
        memset(&oracle, 0, sizeof(Oracle))
        try:
            with nogil:
                oracle_start(&oracle, &self.corpus, &self.plan.options, &workspace.state.pair)
                oracle_choose(&oracle, &workspace.state.pair, limit)
            chosen = [(<Py_ssize_t*>oracle.chosen.data)[i] for i in range(oracle.n_chosen)]
        finally:
            oracle_free(&oracle)
        return_workspace(workspace)
        return chosen

    def select_as_bertsum(self, Py_ssize_t limit):
        """Return the sentences in the order chosen. The first reference is the abstract."""
        if self.corpus.references.n_texts == 0:
            raise ValueError("there is no abstract")
        cdef Workspace workspace = borrow_workspace()
        cdef BertSum oracle
        cdef Py_ssize_t text
        cdef list chosen = []
        memset(&oracle, 0, sizeof(BertSum))
        try:
            bertsum_start(&oracle, &self.corpus, &workspace.state.pair)
            while len(chosen) < limit:
                text = bertsum_choose(&oracle, &workspace.state.pair)
                if text == 0:
                    break
                chosen.append(text - 1)
        finally:
            bertsum_free(&oracle)
        return_workspace(workspace)
        return chosen


@cython.final
cdef class MatrixScorer:
    """Scores the rows of a matrix. Any number of threads may use it at once."""

    cdef EncodedTexts texts
    cdef MatrixJob job

    def __cinit__(self, EncodedTexts texts not None):
        self.texts = texts
        self.job.corpus = &texts.corpus
        self.job.options = &texts.plan.options
        self.job.groups = <Py_ssize_t*>texts.references.offsets.data
        self.job.n_columns = texts.references.n_rows
        cdef Workspace workspace = borrow_workspace()
        with nogil:
            matrix_prepare(&self.job, &workspace.state.pair)
        cdef Py_ssize_t size = texts.corpus.references.n_tokens + texts.corpus.predictions.n_tokens
        if size < MAX_IDLE_BYTES // 4:
            return_workspace(workspace)  # `state_size` does not see what the lists needed

    def __dealloc__(self):
        matrix_job_free(&self.job)

    def score_rows(self, Table table not None, Py_ssize_t start, Py_ssize_t stop, failures):
        """Fill in rows of a table that has a matrix for each statistic of each metric."""
        cdef Py_ssize_t row = start, n_rows = self.job.corpus.predictions.n_texts
        if not (
            0 <= start <= stop <= n_rows
            and table.n_rows == 3 * self.job.options.n_metrics
            and table.row_length == n_rows * self.job.n_columns
        ):
            raise ValueError("the texts and the table do not fit each other")
        cdef Workspace workspace = borrow_workspace(failures)
        cdef MatrixRow memory
        memset(&memory, 0, sizeof(MatrixRow))
        try:
            with nogil:
                for row in range(start, stop):
                    matrix_score_row(&self.job, &memory, &workspace.state.pair, row, table.values)
        except InputError as error:
            if error.side == "references":  # which reference it was is not known
                raise error._at(place="a reference")
            raise error._at(side="predictions", row=row)
        finally:
            matrix_row_free(&memory)
        return_workspace(workspace)

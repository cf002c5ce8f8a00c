# ROUGE-1.5.5: scores a table of evaluations, and resamples it.
# Needs workspace.pxi and plan.pxi.

cimport cython
from cpython.object cimport PyObject
from libc.stdint cimport INT32_MAX, uint8_t
from libc.string cimport memcpy, memset

from rouge_fast._native.compat.rouge155_averages cimport round_5, scores_from_totals, sum_sample
from rouge_fast._native.compat.rouge155_scoring cimport (
    Rouge155State, Rouge155Rules, Summary, score_evaluation, rouge155_state_free,
)
from rouge_fast._native.compat.rouge155_stemmer cimport (
    N_FORM_SLOTS, IrregularForm, IrregularForms, PorterVariant, find_form, rouge155_stem,
    rouge155_stem_token,
)
from rouge_fast._native.memory cimport Buffer, buffer_free, buffer_reserve
from rouge_fast._native.interrupts cimport InterruptCheck, count_work
from rouge_fast._native.pairs.metrics cimport Family, Metric
from rouge_fast._native.tokens.stemming cimport (
    STEM_GROWTH, StopWords, stop_words_add, stop_words_free,
)
from rouge_fast._native.tokens.text cimport ASCII, Source
from rouge_fast._native.tokens.word cimport Spelling

# The stem caches identify a stemmer by its address, so no stemmer may ever be freed.
cdef list rouge155_stemmers = []


cdef Spelling spelling_of_bytes(bytes text):
    return Spelling(<const uint8_t*>text, len(text))


@cython.final
cdef class Rouge155Stemmer:
    """The script's stemmer, given its irregular forms as lines of "form base"."""

    cdef list words  # the table points into these
    cdef IrregularForms table

    def __cinit__(self, bytes lines not None, int porter=0, bint protects_cannot=False):
        self.table.porter = <PorterVariant>porter
        self.table.protects_cannot = protects_cannot
        self.words = lines.split()
        cdef Py_ssize_t i, n = len(self.words)
        if n % 2 or n > N_FORM_SLOTS or max(map(len, self.words), default=0) > STEM_GROWTH:
            raise ValueError("the table of irregular forms is damaged; reinstall rouge-fast")
        cdef IrregularForm entry
        for i in range(0, n, 2):
            entry.form = spelling_of_bytes(self.words[i])
            entry.base = spelling_of_bytes(self.words[i + 1])
            self.table.slots[find_form(&self.table, entry.form)] = entry
        rouge155_stemmers.append(self)

    def stem(self, bytes word not None):
        """Stem a word of any length."""
        cdef bytearray letters = bytearray(word + bytes(STEM_GROWTH))
        return bytes(letters[:rouge155_stem(<uint8_t*>letters, len(word), &self.table)])


@cython.final
cdef class Rouge155Evaluations:
    """Evaluations to score. Any number of threads may fill different rows of `table` at once."""

    cdef readonly Table table
    cdef Rouge155Rules rules
    cdef StopWords stop_words
    cdef Buffer metrics
    cdef Buffer summaries
    cdef Buffer starts  # Py_ssize_t: each evaluation's first summary, and the end of the last
    cdef list texts  # keeps the summaries' bytes alive

    def __cinit__(
        self, list flat_views not None, list sentence_views, *, list metrics not None,
        double weight, Rouge155Stemmer stemmer not None, stemming, stop_words, double alpha,
        bint best_model, bint counts,
    ):
        cdef Metric* parsed = <Metric*>buffer_reserve(&self.metrics, len(metrics) * sizeof(Metric))
        cdef Py_ssize_t k
        for k, (family, size) in enumerate(metrics):
            parsed[k] = Metric(<Family><int>family, min(size, INT32_MAX), weight)
        for word in stop_words:
            stop_words_add(&self.stop_words, spelling_of_bytes(word))
            self.rules.stop_words = &self.stop_words
        self.rules.metrics = parsed
        self.rules.n_metrics = len(metrics)
        self.rules.stemmer.function = rouge155_stem_token
        self.rules.stemmer.context = &stemmer.table
        self.rules.stem_peer, self.rules.stem_models, self.rules.first_plain_model = stemming
        self.rules.has_two_views = sentence_views is not None or self.rules.first_plain_model > 0
        self.rules.best_model = best_model
        self.rules.wants_counts = counts
        self.rules.alpha = alpha
        self.table = Table(len(flat_views), 3 * len(metrics))
        self.take_texts(flat_views, flat_views if sentence_views is None else sentence_views)

    def __dealloc__(self):
        stop_words_free(&self.stop_words)
        buffer_free(&self.metrics)
        buffer_free(&self.summaries)
        buffer_free(&self.starts)

    cdef Source keep(self, text):
        cdef bytes data = <bytes?>text
        self.texts.append(data)
        return Source(<const char*>data, len(data), ASCII)

    cdef int take_texts(self, list flat_views, list sentence_views) except -1:
        cdef Py_ssize_t* starts = <Py_ssize_t*>buffer_reserve(
            &self.starts, (self.table.n_rows + 1) * sizeof(Py_ssize_t)
        )
        cdef Summary* summaries
        cdef Py_ssize_t row, i, n = 0
        cdef list flat, sentences
        self.texts = []
        starts[0] = 0
        if len(flat_views) != len(sentence_views):
            raise ValueError("the two views must have the same evaluations")
        for row in range(self.table.n_rows):
            flat, sentences = flat_views[row], sentence_views[row]
            if not 0 < len(flat) == len(sentences):
                raise ValueError("an evaluation needs a peer, and the same texts in both views")
            summaries = <Summary*>buffer_reserve(&self.summaries, (n + len(flat)) * sizeof(Summary))
            for i in range(len(flat)):
                summaries[n + i] = Summary(self.keep(flat[i]), self.keep(sentences[i]))
            n += len(flat)
            starts[row + 1] = n
        return 0

    def fill(self, Py_ssize_t start, Py_ssize_t stop, list failures not None):
        if not 0 <= start <= stop <= self.table.n_rows:
            raise IndexError("rows out of range")
        cdef const Py_ssize_t* starts = <Py_ssize_t*>self.starts.data
        cdef Workspace workspace = borrow_workspace(failures)
        cdef Rouge155State state
        cdef Py_ssize_t row
        memset(&state, 0, sizeof(state))
        state.reader = &workspace.state.reader
        state.pair = &workspace.state.pair
        try:
            with nogil:
                for row in range(start, stop):
                    score_evaluation(
                        &state, &self.rules, <Summary*>self.summaries.data + starts[row],
                        starts[row + 1] - starts[row],
                        self.table.values + row * self.table.row_length,
                    )
        finally:
            rouge155_state_free(&state)
        return_workspace(workspace)


@cython.final
cdef class Rouge155Bootstrap:
    """Resamples the rows of a table, sorted by `order`. Each sample fills a row of `table`."""

    cdef readonly Table table
    cdef Table rows
    cdef bint are_counts
    cdef double alpha

    def __cinit__(
        self, bytes values not None, list order not None, *, Py_ssize_t n_metrics,
        Py_ssize_t n_samples, bint counts, double alpha,
    ):
        cdef Py_ssize_t i, row, n_rows = len(order), width = 3 * n_metrics
        if len(values) != n_rows * width * <Py_ssize_t>sizeof(double):
            raise ValueError("expected three doubles for each metric of each row")
        self.table = Table(n_samples, width)
        self.rows = Table(n_rows, width)
        self.are_counts = counts
        self.alpha = alpha
        for i in range(n_rows):
            row = order[i]
            if not 0 <= row < n_rows:
                raise IndexError("row out of range")
            memcpy(
                self.rows.values + i * width, <const double*><const char*>values + row * width,
                width * sizeof(double),
            )

    def fill(self, Py_ssize_t start, Py_ssize_t stop, list failures not None):
        if not 0 <= start <= stop <= self.table.n_rows:
            raise IndexError("samples out of range")
        cdef Py_ssize_t sample, k, n_rows = self.rows.n_rows, width = self.rows.row_length
        cdef InterruptCheck interrupts = InterruptCheck(0, <PyObject*>failures, 0)
        cdef double* totals
        with nogil:
            for sample in range(start, stop):
                totals = self.table.values + sample * width
                sum_sample(self.rows.values, n_rows, width, sample, totals)
                for k in range(width // 3):
                    scores_from_totals(totals + 3 * k, n_rows, self.are_counts, self.alpha)
                count_work(&interrupts, (n_rows + 5) * width)


def rouge155_round(double value):
    return round_5(value)

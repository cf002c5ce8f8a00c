# Counts for ROUGE-1.5.5, py-rouge and PyRouge.
# Needs workspace.pxi, column.pxi, plan.pxi and rouge155.pxi.

from rouge_fast._native.compat.python_ports cimport PortState, count_port_metric, split_contractions
from rouge_fast._native.pairs.short cimport ShortHits


@cython.final
cdef class PortCounter:
    """Counts the metrics of a plan for each reference. Any number of threads may use it at once."""

    cdef Plan plan
    cdef TextRules rules
    cdef Stemmer stemmer
    cdef PortState port  # Each thread takes a copy.
    cdef bint splits_cannot, two_views

    def __cinit__(self, Plan plan not None, rules):
        self.plan = plan
        self.rules = plan.options.text
        self.rules.sentences = AT_NEWLINES
        cdef Rouge155Stemmer stemmer = rules.stemmer
        if stemmer is not None:
            self.stemmer = Stemmer(function=rouge155_stem_token, context=&stemmer.table)
        self.port.is_py_rouge, self.port.compensates = rules.is_py_rouge, rules.compensates
        self.splits_cannot, self.two_views = rules.splits_cannot, rules.two_views

    cdef const Document* read(
        self, ScoringState* state, Source source, Document* room
    ) except NULL nogil:
        cdef const Document* document = read_document(
            &state.reader, &self.rules, source, room, &state.pair.interrupts
        )
        if document == room:  # Ready tokens stay as they are.
            if self.port.is_py_rouge:
                split_contractions(&room.whole, self.splits_cannot)
            if self.stemmer.function != NULL:
                stem_words(
                    &state.reader.stems, self.stemmer, &state.reader.tokenizer.long_words,
                    &room.whole, &state.pair.interrupts,
                )
        return document

    cdef int count_reference(
        self, ScoringState* state, PortState* port, double* out, Py_ssize_t stride
    ) except -1 nogil:
        cdef ShortHits known = unknown_hits()
        cdef Counts counts
        cdef Py_ssize_t k
        pair_set_reference(&state.pair, document_sentences(state.reference))
        pair_set_prediction(&state.pair, document_sentences(state.prediction))
        if self.two_views:
            port.flat_prediction = &state.prediction.whole
            port.flat_reference = &state.reference.whole
        for k in range(self.plan.options.n_metrics):
            count_port_metric(&state.pair, port, self.plan.options.metrics[k], &known, &counts)
            count_work(&state.pair.interrupts, 20)
            out[3 * k * stride] = counts.hits
            out[(3 * k + 1) * stride] = counts.prediction_size
            out[(3 * k + 2) * stride] = counts.reference_size
        return 0

    def count_rows(
        self, Column predictions not None, Column references not None, Table table not None,
        Py_ssize_t start, Py_ssize_t stop, failures,
    ):
        """Fill part of a table with three rows for each metric and a column for each reference.

        Return the side and row of the first text that lost most of its letters, or None.
        """
        if not (
            0 <= start <= stop <= predictions.n_texts == predictions.n_rows == references.n_rows
            and table.n_rows == 3 * self.plan.options.n_metrics
            and table.row_length == references.n_texts
        ):
            raise ValueError("the columns and the table do not fit each other")
        cdef Workspace workspace = borrow_workspace(failures)
        cdef ScoringState* state = &workspace.state
        cdef PortState port = self.port
        cdef Py_ssize_t i, row = start, dropped_row = -1
        cdef bint in_prediction = False
        try:
            with nogil:
                for row in range(start, stop):
                    spellings_trim(&state.reader.tokenizer.long_words)
                    state.prediction = NULL
                    state.prediction = self.read(
                        state, predictions.source(row), &state.prediction_room
                    )
                    if dropped_row < 0:
                        in_prediction = state.reader.tokenizer.dropped_letters
                    for i in range(references.first_text(row), references.first_text(row + 1)):
                        state.reference = self.read(
                            state, references.source(i), &state.reference_room
                        )
                        self.count_reference(state, &port, table.values + i, table.row_length)
                    if dropped_row < 0 and state.reader.tokenizer.dropped_letters:
                        dropped_row = row
        except InputError as error:
            raise error._at(side=failed_side(state, error), row=row)
        finally:
            buffer_free(&port.powers.values)
            buffer_free(&port.budgets)
        return_workspace(workspace)
        if dropped_row >= 0:
            return "predictions" if in_prediction else "references", dropped_row

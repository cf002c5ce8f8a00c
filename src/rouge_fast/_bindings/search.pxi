# Binds the search for the best matches among stored texts.
# Needs workspace.pxi, tokens.pxi, column.pxi, plan.pxi and collection.pxi.
#
# Any number of threads may search at once. The caller must let nothing else run while texts are
# added to a corpus or an index.

from rouge_fast._native.many.index cimport TextIndex, index_add, index_free, index_start
from rouge_fast._native.many.neighbours cimport query_run
from rouge_fast._native.many.prefix_lists cimport weights_for


@cython.final
cdef class BestMatches:
    """For each row, its `limit` best matches whose measure is above `threshold`, best first.

    `matches` holds int64, at first -1. `scores` holds doubles: the precisions, then the recalls,
    then the F-measures, which `measure` counts from 0. Their contents may be changed between calls,
    but not their sizes. A row that has a score gets only better matches.
    """

    cdef readonly bytearray matches
    cdef readonly bytearray scores
    cdef int64_t* numbers
    cdef double* values
    cdef Py_ssize_t n_rows
    cdef Py_ssize_t limit
    cdef readonly double threshold
    cdef Measure measure

    def __cinit__(self, Py_ssize_t n_rows, double threshold, Py_ssize_t limit, int measure):
        if limit < 1 or not 0 <= threshold <= 1 or not 0 <= measure <= FMEASURE:
            raise ValueError("expected a threshold from 0 to 1, a limit and a measure")
        self.matches = bytearray(<object>n_rows * limit * sizeof(int64_t))
        self.scores = bytearray(<object>n_rows * limit * 3 * sizeof(double))
        self.numbers = <int64_t*>PyByteArray_AS_STRING(self.matches)
        self.values = <double*>PyByteArray_AS_STRING(self.scores)
        self.n_rows, self.limit, self.threshold = n_rows, limit, threshold
        self.measure = <Measure>measure
        memset(self.numbers, 0xFF, n_rows * limit * sizeof(int64_t))

    cdef inline double best_value(self, Py_ssize_t row) noexcept nogil:
        return self.values[(<Py_ssize_t>self.measure * self.n_rows + row) * self.limit]

    cdef int improve(self, Py_ssize_t row, Query* query, Py_ssize_t excluded) except -1 nogil:
        cdef Py_ssize_t place, size = self.n_rows * self.limit
        cdef Neighbour match
        query.limit, query.measure = self.limit, self.measure
        query_run(query, max(self.threshold, self.best_value(row)), excluded)
        while query.n_found:
            match = query_pop_worst(query)
            place = row * self.limit + query.n_found
            self.numbers[place] = match.number
            self.values[place] = match.score.precision
            self.values[size + place] = match.score.recall
            self.values[2 * size + place] = match.score.fmeasure
            count_work(&query.pair.interrupts, 100)
        return 0


@cython.final
cdef class SearchIndex:
    """Finds matches among the texts of a corpus that were added to it.

    Texts are added in order from number `start`. It has room for those up to `stop`, and for some
    more if it `grows`. Discard the index after an error in adding. `expects_copies` saves time on
    equal texts. The last two arguments affect only the speed: see index.pxd, and for a
    threshold above 0, prefix_lists.pxd.
    """

    cdef SearchCorpus corpus
    cdef TextIndex index
    cdef readonly Py_ssize_t stop  # the first number that can still be added

    def __cinit__(
        self, SearchCorpus corpus not None, Py_ssize_t start, Py_ssize_t stop, bint grows,
        bint expects_copies, double row_share, double threshold,
    ):
        corpus.check_range(start, stop)
        if not 0 <= threshold <= 1:
            raise ValueError("the threshold must be from 0 to 1")
        self.corpus = corpus
        self.stop = self.index.first = start
        self.index.store = &corpus.store
        self.index.n = corpus.n
        self.index.expects_copies = expects_copies
        self.index.prefixes.threshold = threshold
        self.index.prefixes.weights = weights_for(threshold, corpus.plan.options.beta)
        cdef Searcher searcher = corpus.borrow_searcher()
        cdef Query* query = &searcher.query
        with nogil:
            index_start(&self.index, stop, grows, row_share, &query.sketch, &query.pair.interrupts)
        corpus.return_searcher(searcher)

    def __dealloc__(self):
        index_free(&self.index)

    def add(self, Py_ssize_t stop, BestMatches best=None, bint searches=False):
        """Add the next texts up to `stop`; with `best`, only those without a match.

        If it `searches`, it first looks for each text's match. Returns how many of the texts have
        no n-gram, or -1 if the index is full, and must be discarded.
        """
        cdef Py_ssize_t number, n_empty = 0, start = self.stop
        cdef bint takes_all = best is None
        self.corpus.check_range(start, stop)
        if searches if takes_all else best.n_rows < stop:
            raise IndexError("the matches have no such rows")
        cdef Searcher searcher = self.corpus.borrow_searcher()
        cdef Query* query = &searcher.query
        self.stop = stop
        with nogil:
            for number in range(start, stop):
                if searches or takes_all or best.best_value(number) == 0:
                    query_set(query, &self.index, store_text(self.index.store, number))
                    n_empty += query.sketch.size == 0
                if searches:
                    best.improve(number, query, -1)
                if takes_all or best.best_value(number) == 0:
                    if not index_add(&self.index, number, &query.sketch, &query.short_text):
                        n_empty = -1
                        break
        self.corpus.return_searcher(searcher)
        return n_empty

    def match_stored(
        self, BestMatches best not None, Py_ssize_t first, Py_ssize_t start, Py_ssize_t stop,
        failures,
    ):
        """Search for the corpus's own texts, counted from `first`. No text matches itself."""
        start, stop = first + start, first + stop
        self.corpus.check_range(start, stop)
        if best.n_rows < stop:
            raise IndexError("the matches have no such rows")
        cdef Searcher searcher = self.corpus.borrow_searcher(failures)
        cdef Py_ssize_t number
        with nogil:
            for number in range(start, stop):
                query_set(&searcher.query, &self.index, store_text(self.index.store, number))
                best.improve(number, &searcher.query, number)
        self.corpus.return_searcher(searcher)

    def match_rows(
        self, bytes keys not None, BestMatches best not None, Column texts not None,
        Py_ssize_t start, Py_ssize_t stop, failures,
    ):
        """Search for the rows from `start` to `stop` of other texts.

        Returns how many have no n-gram, and the first whose letters were mostly dropped, or -1.
        """
        if not 0 <= start <= stop <= texts.n_rows == best.n_rows:
            raise ValueError("the column and the matches do not fit each other")
        cdef const char* key_data = checked_keys(keys, texts)
        cdef Searcher searcher = self.corpus.borrow_searcher(failures)
        cdef Py_ssize_t row = start, n_empty = 0
        cdef StoredText text
        try:
            with nogil:
                for row in range(start, stop):
                    self.corpus.read_row(searcher, texts, key_data, row, False, &text)
                    query_set(&searcher.query, &self.index, text)
                    best.improve(row, &searcher.query, -1)
                    n_empty += searcher.query.sketch.size == 0
        except InputError as error:
            raise error._at(side="texts", row=row)
        return n_empty, self.corpus.return_searcher(searcher)

    def search(self, Column text not None, double threshold, Py_ssize_t limit):
        """Return the number and score of the best matches of a column's one row, best first.

        Also returns whether its letters were mostly dropped.
        """
        if text.n_rows != 1 or limit < 1 or not 0 <= threshold <= 1:
            raise ValueError("expected one text, a threshold from 0 to 1, and a limit")
        cdef Searcher searcher = self.corpus.borrow_searcher()
        cdef StoredText tokens
        searcher.query.limit, searcher.query.measure = limit, FMEASURE
        with nogil:
            self.corpus.read_row(searcher, text, NULL, 0, False, &tokens)
            query_set(&searcher.query, &self.index, tokens)
            query_run(&searcher.query, threshold, -1)
        cdef list matches = []
        cdef Neighbour match
        while searcher.query.n_found:
            match = query_pop_worst(&searcher.query)
            score = new_triple(
                self.corpus.plan.score_type, match.score.precision, match.score.recall,
                match.score.fmeasure,
            )
            matches.append((match.number, score))
            count_work(&searcher.query.pair.interrupts, 500)
        return matches[::-1], self.corpus.return_searcher(searcher) >= 0

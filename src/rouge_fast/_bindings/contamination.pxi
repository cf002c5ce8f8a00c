# Binds the search for test items in texts.
# Needs workspace.pxi, column.pxi and search.pxi.

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport UINT64_MAX, uint64_t

from rouge_fast._native.many.contamination cimport (
    Leak, LeakSearch, NgramTable, count_ngrams, find_leaks, leak_search_free, table_build,
    table_free,
)
from rouge_fast._native.many.store cimport StoredText, store_translate
from rouge_fast._native.pairs.scoring cimport ScoringState, state_start_row


@cython.final
@cython.internal
cdef class LeakSearcher:
    """The memory of one running call."""

    cdef LeakSearch search

    def __dealloc__(self):
        leak_search_free(&self.search)


@cython.final
cdef class LeakIndex:
    """The n-grams of the test items in a corpus, which must not change afterwards.

    Any number of threads may search it at once. Tests force collisions with `hash_mask`.
    """

    cdef SearchCorpus items
    cdef NgramTable table
    cdef list idle_searchers

    def __cinit__(self, SearchCorpus items not None, uint64_t hash_mask=UINT64_MAX):
        self.items = items
        self.idle_searchers = []
        self.table.items = &items.store
        self.table.n = items.n
        self.table.hash_mask = hash_mask
        cdef LeakSearcher searcher = LeakSearcher.__new__(LeakSearcher)
        cdef Workspace workspace = borrow_workspace()
        with nogil:
            table_build(&self.table, &searcher.search.prefixes, &workspace.state.pair.interrupts)
        return_workspace(workspace)

    def __dealloc__(self):
        table_free(&self.table)

    def left_out(self):
        """Return the numbers of the items that are too short to search for."""
        cdef Py_ssize_t i
        return [i for i in range(self.items.store.count) if count_ngrams(&self.table, i) == 0]

    def search_rows(
        self, Column texts not None, double threshold, Py_ssize_t first_row, Py_ssize_t start,
        Py_ssize_t stop, failures,
    ):
        """Search the rows from `start` to `stop`. Results and errors count them from `first_row`.

        Returns the Leak structs as bytes, and the first row that lost most of its letters, or -1.
        """
        if not 0 <= start <= stop <= texts.n_rows:
            raise IndexError("the column has no such rows")
        cdef LeakSearcher searcher = None
        with cython.critical_section(self.idle_searchers):
            if self.idle_searchers:
                searcher = <LeakSearcher>self.idle_searchers.pop()
        if searcher is None:
            searcher = LeakSearcher.__new__(LeakSearcher)
        cdef LeakSearch* search = &searcher.search
        cdef Workspace workspace = borrow_workspace(failures)
        cdef ScoringState* state = &workspace.state
        cdef Py_ssize_t row = start, dropped_row = -1
        cdef StoredText text
        search.n_leaks = 0
        try:
            with nogil:
                for row in range(start, stop):
                    state_start_row(
                        state, &self.items.plan.options, texts.source(texts.first_text(row))
                    )
                    store_translate(
                        self.table.items, &state.prediction.whole,
                        &state.reader.tokenizer.long_words, &search.tokens, &text,
                    )
                    find_leaks(
                        &self.table, search, text, first_row + row, threshold,
                        &state.pair.interrupts,
                    )
                    if state.reader.tokenizer.dropped_letters and dropped_row < 0:
                        dropped_row = first_row + row
        except InputError as error:
            raise error._at(side="texts", row=first_row + row)
        leaks = PyBytes_FromStringAndSize(<char*>search.leaks.data, search.n_leaks * sizeof(Leak))
        return_workspace(workspace)
        self.idle_searchers.append(searcher)
        return leaks, dropped_row

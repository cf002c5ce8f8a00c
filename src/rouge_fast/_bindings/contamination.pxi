# Binds the search for test items in texts.
# Needs workspace.pxi, column.pxi and collection.pxi.


@cython.final
cdef class LeakIndex:
    """The n-grams of the test items in a corpus, which must not change afterwards.

    The tokens in `halves` count as half. Threads may search it at once. Tests force collisions
    with `hash_mask`.
    """

    cdef SearchCorpus items
    cdef bytearray halves
    cdef NgramTable table

    def __cinit__(self, SearchCorpus items not None, halves, uint64_t hash_mask=UINT64_MAX):
        self.halves = bytearray(items.store.vocabulary.count + 1)
        for token in halves:
            self.halves[token] = 1
            self.table.halves = <uint8_t*>PyByteArray_AS_STRING(self.halves)
        self.items = items
        self.table.items = &items.store
        self.table.n = items.n
        self.table.hash_mask = hash_mask
        cdef Searcher searcher = items.borrow_searcher()
        with nogil:
            table_build(&self.table, &searcher.leaks.prefixes, &searcher.query.pair.interrupts)
        items.return_searcher(searcher)

    def __dealloc__(self):
        table_free(&self.table)

    def sought(self):
        """Return the numbers of the items that are long enough to search for."""
        cdef const Field* fields = <Field*>self.table.fields.data
        cdef uint32_t i
        return {fields[i].item for i in range(self.table.n_fields) if fields[i].n_ngrams}

    def search_rows(
        self, double threshold, bint pairs, Column texts not None, Py_ssize_t start,
        Py_ssize_t stop, failures,
    ):
        """Search the rows from `start` to `stop`.

        Returns the rows that hold an item; Leak structs as bytes, one for each item or, with
        `pairs`, for each pair; and the first row that lost most of its letters, or -1.
        """
        if not 0 <= start <= stop <= texts.n_rows == texts.n_texts:
            raise IndexError("the column has no such texts")
        cdef Searcher searcher = self.items.borrow_searcher(failures)
        cdef LeakSearch* search = &searcher.leaks
        cdef Py_ssize_t row = start
        cdef StoredText text
        cdef bytearray holds = bytearray(stop - start)
        cdef char* flags = PyByteArray_AS_STRING(holds)
        try:
            with nogil:
                leak_search_start(&self.table, search, pairs)
                for row in range(start, stop):
                    self.items.read_row(searcher, texts, NULL, row, False, &text)
                    flags[row - start] = find_leaks(
                        &self.table, search, text, row, threshold, &searcher.query.pair.interrupts
                    )
        except InputError as error:
            raise error._at(side="texts", row=row)
        leaks = PyBytes_FromStringAndSize(<char*>search.leaks.data, search.n_leaks * sizeof(Leak))
        rows = [row for row in range(start, stop) if flags[row - start]]
        return rows, leaks, self.items.return_searcher(searcher)

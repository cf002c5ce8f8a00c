# The texts of one side of a batch, in a form that threads can read without the GIL.
# Needs tokens.pxi and ready.pxi.

from cpython.ref cimport Py_INCREF
from cpython.tuple cimport PyTuple_New, PyTuple_SET_ITEM


NO_REFERENCES = 'the list is empty; give at least one reference, if only ""'


@cython.final
@cython.no_gc_clear
cdef class Column:
    """Rows of one or more texts. Their memory belongs to `owner`, which must not change."""

    cdef object owner
    cdef PyObject** objects  # each is a str or Tokens; NULL if `sources` holds the texts
    cdef Buffer sources  # Source
    cdef Buffer offsets  # Py_ssize_t: each row's first text, then n_texts; empty if not grouped
    cdef Py_ssize_t n_rows
    cdef Py_ssize_t n_texts
    cdef readonly Py_ssize_t size  # about how many characters it holds

    def __dealloc__(self):
        buffer_free(&self.sources)
        buffer_free(&self.offsets)

    def __len__(self):
        return self.n_rows

    cdef inline Py_ssize_t first_text(self, Py_ssize_t row) noexcept nogil:
        """Return the index of a row's first text. For `n_rows`, return the number of texts."""
        return row if self.offsets.data == NULL else (<Py_ssize_t*>self.offsets.data)[row]

    cdef inline Source source(self, Py_ssize_t i) noexcept nogil:
        cdef const Source* sources = <Source*>self.sources.data
        cdef Py_ssize_t line, k = min(i + 2, self.n_texts - 1)
        cdef size_t ahead = <size_t>self.objects[k] if self.objects else <size_t>sources[k].data
        for line in range(7):
            if line < 3 or self.size > 100 * self.n_texts:
                prefetch(<void*>(ahead + 64 * line))
        return source_of(self.objects[i]) if self.objects else sources[i]

    cdef Source string(self, Py_ssize_t i) except *:
        cdef Source source = self.source(i)
        if source.encoding == READY or source_has_ids(source):
            raise TypeError("the column holds tokens, not texts")
        return source

    cdef inline int add_source(self, Source text) except -1 nogil:
        (<Source*>buffer_reserve(&self.sources, (self.n_texts + 1) * sizeof(Source)))[
            self.n_texts
        ] = text
        self.n_texts += 1
        self.size += 6 * text.length if source_has_ids(text) else text.length
        return 0

    cdef inline int end_row(self, bint grouped) except -1 nogil:
        """Make a row of the sources added since the last. `grouped` is the same for all rows."""
        cdef Py_ssize_t* offsets
        if grouped:
            offsets = <Py_ssize_t*>buffer_reserve(
                &self.offsets, (self.n_rows + 2) * sizeof(Py_ssize_t)
            )
            offsets[0] = 0
            offsets[self.n_rows + 1] = self.n_texts
        self.n_rows += 1
        return 0

    cdef bint take_objects(self, object texts) except -1:
        """Copy and check a list or tuple of texts in one pass, which is faster than in two."""
        cdef Py_ssize_t i, size, total = 0, n = len(texts)
        cdef tuple copy = PyTuple_New(n)
        cdef PyObject** items
        with cython.critical_section(texts):  # and no Python code runs, so the list stays as it is
            if len(texts) != n:
                return False
            items = PySequence_Fast_ITEMS(texts)
            for i in range(n):
                prefetch(items[min(i + 32, n - 1)])
                prefetch(<char*>items[min(i + 32, n - 1)] + 32)  # a str's header can span two lines
                size = text_size(<object>items[i])
                if size < 0:
                    return False
                total += size
                Py_INCREF(<object>items[i])
                PyTuple_SET_ITEM(copy, i, <object>items[i])
        self.owner, self.objects = copy, PySequence_Fast_ITEMS(copy)
        self.n_texts, self.size = n, total
        return True

    @staticmethod
    def from_objects(rows, bint grouped):
        """Take rows that are texts or, if `grouped`, lists of texts. Return None for any others."""
        cdef Column column = Column.__new__(Column)
        if is_list_or_tuple(rows) and column.take_objects(rows):
            column.n_rows = column.n_texts
            return column
        if not grouped:
            return None
        cdef list texts = []
        cdef InterruptCheck interrupts = InterruptCheck(0, NULL, 0)
        for row in rows:
            texts.extend(row if is_list_or_tuple(row) else (row,))
            if len(texts) == column.n_texts:
                return None
            column.n_texts = len(texts)
            column.end_row(True)
            count_work(&interrupts, 20)
        return column if column.take_objects(texts) else None

    @staticmethod
    def from_lines(bytes data not None):
        """Take the lines of UTF-8 `data`. The last line needs no line feed."""
        cdef Column column = Column.__new__(Column)
        cdef const char* start = data
        cdef const char* end = start + len(data)
        cdef const char* stop
        cdef Encoding encoding = ASCII if is_ascii(data, len(data)) else UTF8
        while start < end:
            stop = <const char*>memchr(start, c"\n", end - start)
            stop = stop if stop else end
            column.add_source(Source(start, stop - start, encoding))
            column.end_row(False)
            start = stop + 1
        column.owner, column.size = data, len(data)
        return column

    def row(self, Py_ssize_t row):
        """Return the texts of a row as a list of str."""
        if not 0 <= row < self.n_rows:
            raise IndexError(row)
        cdef Py_ssize_t i
        cdef Source source
        cdef list texts = []
        for i in range(self.first_text(row), self.first_text(row + 1)):
            source = self.string(i)
            if self.objects != NULL:
                texts.append(<object>self.objects[i])
            else:
                texts.append((<const char*>source.data)[:source.length].decode("utf-8"))
        return texts

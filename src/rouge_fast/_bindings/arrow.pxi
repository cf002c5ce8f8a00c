# Columns that borrow the memory of Arrow arrays, and of arrays of token ids.
# Needs workspace.pxi and column.pxi.

from cpython.pycapsule cimport PyCapsule_GetPointer

from rouge_fast._native.tokens.arrow cimport (
    ARROW_EMPTY_GROUP, ARROW_NULL, ARROW_NULL_ID, ARROW_OK, FIXED_LISTS, LIST_VIEWS, LISTS,
    OTHER_LAYOUT, SIGNED, STRING_VIEWS, STRINGS, UNSIGNED, ArrowArray, ArrowFault, ArrowRange,
    ArrowSchema, ArrowShape, ArrowStream, ArrowType, arrow_list, arrow_text, extension_name,
)

cdef dict ARROW_TYPES = {  # by format
    "u": (STRINGS, 4), "U": (STRINGS, 8), "vu": (STRING_VIEWS, 16),
    "c": (SIGNED, 1), "s": (SIGNED, 2), "i": (SIGNED, 4), "l": (SIGNED, 8),
    "C": (UNSIGNED, 1), "S": (UNSIGNED, 2), "I": (UNSIGNED, 4), "L": (UNSIGNED, 8),
    "+l": (LISTS, 4), "+L": (LISTS, 8), "+vl": (LIST_VIEWS, 4), "+vL": (LIST_VIEWS, 8),
}


cdef tuple describe_field(const ArrowSchema* schema):
    cdef Source extension = extension_name(schema)
    cdef int64_t i
    children = [describe_field(schema.children[i]) for i in range(schema.n_children)]
    if schema.dictionary != NULL:
        children = [describe_field(schema.dictionary)]
    return (
        "" if schema.name == NULL else schema.name.decode("utf-8", "replace"),
        schema.format.decode("utf-8", "replace"),
        (<const char*>extension.data)[:extension.length].decode("utf-8", "replace"),
        children,
    )


cdef ArrowType arrow_type(tuple field) except *:
    _, code, extension, children = field
    layout, width = ARROW_TYPES.get(code, (OTHER_LAYOUT, 0))
    if code.startswith("+w:"):
        layout, width = FIXED_LISTS, int(code[3:])
    # What an extension stores, such as JSON, need not be its value.
    is_other = extension or layout >= LISTS and len(children) != 1
    return ArrowType(OTHER_LAYOUT if is_other else layout, width)


@cython.final
@cython.internal
cdef class ArrowChunk:
    cdef ArrowArray array

    def __dealloc__(self):
        if self.array.release != NULL:
            self.array.release(&self.array)


@cython.final
@cython.internal
cdef class ArrowReader:
    """Adds Arrow chunks to a Column, which then owns them."""

    cdef object capsule  # of an array or a stream
    cdef ArrowStream* stream  # NULL for an array
    cdef tuple field
    cdef Column column
    cdef ArrowShape shape
    cdef InterruptCheck interrupts
    cdef str name
    cdef bint ids
    cdef int64_t member  # the position of a faulty text within its row, or -1

    def __cinit__(self, exporter, str name not None):
        cdef ArrowSchema made
        cdef ArrowSchema* schema = &made
        cdef int status
        self.name = name
        if hasattr(exporter, "__arrow_c_array__"):
            holder, self.capsule = exporter.__arrow_c_array__()
            schema = <ArrowSchema*>PyCapsule_GetPointer(holder, "arrow_schema")
            self.require_unread(schema.release != NULL)
            self.field = describe_field(schema)
            return
        self.capsule = exporter.__arrow_c_stream__()
        self.stream = <ArrowStream*>PyCapsule_GetPointer(self.capsule, "arrow_array_stream")
        self.require_unread(self.stream.release != NULL)
        with nogil:  # the producer may wait for threads that run Python
            status = self.stream.get_schema(self.stream, schema)
        self.require_success(status)
        try:
            self.field = describe_field(schema)
        finally:
            schema.release(schema)

    cdef bint fit_text(self, tuple field) except -1:
        """Fill in the types of a text. Is it a string or, with `ids`, a list of integers?"""
        cdef ArrowType outer = arrow_type(field)
        cdef ArrowType inner = arrow_type(field[3][0]) if field[3] else outer
        self.shape.text, self.shape.inner = outer, inner
        if self.ids:
            is_plain = outer.layout >= LISTS and not field[3][0][3]  # The ids have no dictionary.
            return is_plain and inner.layout == SIGNED and inner.width >= 4
        return inner.layout in (STRINGS, STRING_VIEWS) and OTHER_LAYOUT < outer.layout < LISTS

    cdef int add_row(self, const ArrowArray* array, int64_t row) except -1 nogil:
        """Add the texts of one row to the column, and return an ArrowFault."""
        cdef ArrowRange texts = ArrowRange(row, row + 1)
        cdef ArrowFault fault
        cdef Source text
        cdef int64_t i
        self.member = -1
        if self.shape.is_grouped:
            fault = arrow_list(array, self.shape.group, row, &texts)
            if fault or texts.start == texts.stop:
                return fault or ARROW_EMPTY_GROUP
            array = array.children[0]
        for i in range(texts.start, texts.stop):
            fault = arrow_text(array, &self.shape, i, &text)
            if fault:
                self.member = i - texts.start if self.shape.is_grouped else -1
                return fault
            self.column.add_source(text)
        self.column.end_row(self.shape.is_grouped)
        count_work(&self.interrupts, 10 * (texts.stop - texts.start))
        return ARROW_OK

    cdef int add_chunk(self, const ArrowArray* array) except -1 nogil:
        cdef int64_t row
        cdef int fault
        for row in range(array.length):
            fault = self.add_row(array, row)
            if fault:
                self.refuse(fault)
        return 0

    cdef int refuse(self, int fault) except -1 with gil:
        place = f"{self.name}[{self.column.n_rows}]"
        if self.member >= 0:
            place += f"[{self.member}]"
        if fault == ARROW_NULL and self.ids:
            raise TypeError(f"{place} is None, but with tokenizer=None each text is a list of ids")
        if fault == ARROW_NULL:
            raise TypeError(f'{place} is None, not a str; use "" for a missing text')
        if fault == ARROW_NULL_ID:
            raise TypeError(f"{place}: a token must be a str or an int, not None")
        corrupt = "the text points outside its Arrow buffers; the array is corrupt"
        raise InputError(
            NO_REFERENCES if fault == ARROW_EMPTY_GROUP else corrupt,
            side=self.name, row=self.column.n_rows, place=place if self.member >= 0 else None,
        )

    cdef Column read(self, bint ids, bint grouped):
        cdef ArrowArray* array
        cdef ArrowChunk chunk
        cdef int status
        self.ids = ids
        if not self.fit_text(self.field):
            self.shape.is_grouped, self.shape.group = True, arrow_type(self.field)
            is_list = grouped and self.shape.group.layout >= LISTS
            if not (is_list and self.fit_text(self.field[3][0])):
                return None
        self.column = Column.__new__(Column)
        self.column.owner = []
        while True:
            chunk = ArrowChunk.__new__(ArrowChunk)
            if self.stream:
                with nogil:
                    status = self.stream.get_next(self.stream, &chunk.array)
                self.require_success(status)
            else:
                array = <ArrowArray*>PyCapsule_GetPointer(self.capsule, "arrow_array")
                self.require_unread(array.release != NULL or len(self.column.owner) > 0)
                chunk.array = array[0]
                array.release = NULL
            if chunk.array.release == NULL:
                return self.column
            self.column.owner.append(chunk)
            with nogil:
                self.add_chunk(&chunk.array)

    cdef int require_unread(self, bint is_unread) except -1:
        if not is_unread:
            raise InputError(
                f"the Arrow data of {self.name} has been read already; export it again",
                side=self.name,
            )
        return 0

    cdef int require_success(self, int status) except -1:
        if status == 0:
            return 0
        cdef const char* message = self.stream.get_last_error(self.stream)
        reason = "no reason given" if message == NULL else message.decode("utf-8", "replace")
        raise OSError(status, f"the Arrow stream of {self.name} failed: {reason}")


def arrow_column(exporter, str name not None, *, bint ids, bint grouped):
    """Borrow the strings of an Arrow array or stream, or with `ids` its lists of integers.

    Returns None for any other type.
    """
    return ArrowReader(exporter, name).read(ids, grouped)


def arrow_field(exporter, str name not None):
    """Return the type of an Arrow array or stream: its name, format, extension and children.

    Each child is described in the same way. The child of a dictionary array is the dictionary.
    """
    return ArrowReader(exporter, name).field


@cython.final
@cython.internal
@cython.no_gc_clear
cdef class BorrowedBuffer:
    cdef Py_buffer view

    def __cinit__(self, exporter, int flags):
        PyObject_GetBuffer(exporter, &self.view, flags)

    def __dealloc__(self):
        PyBuffer_Release(&self.view)


def id_column(array):
    """Borrow an int32 or int64 array of the shape (rows, ids) or (rows, texts, ids)."""
    cdef BorrowedBuffer owner = BorrowedBuffer(array, PyBUF_STRIDES)
    cdef Py_buffer* view = &owner.view
    cdef bint grouped = view.ndim == 3
    if not (
        (view.ndim == 2 or (grouped and view.shape[1]))
        and view.itemsize in (4, 8)
        and (view.strides[view.ndim - 1] == view.itemsize or view.shape[view.ndim - 1] < 2)
    ):
        raise ValueError("expected rows of adjacent integers")
    cdef Column column = Column.__new__(Column)
    cdef Source text = Source(NULL, view.shape[1 + grouped], IDS32 if view.itemsize == 4 else IDS64)
    cdef InterruptCheck interrupts = InterruptCheck(0, NULL, 0)
    cdef Py_ssize_t row, member
    column.owner = owner
    for row in range(view.shape[0]):
        for member in range(view.shape[1] if grouped else 1):
            text.data = <const char*>view.buf + row * view.strides[0] + member * view.strides[1]
            column.add_source(text)
            count_work(&interrupts, 10)
        column.end_row(grouped)
    return column

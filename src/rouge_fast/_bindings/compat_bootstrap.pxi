# The resampling of rouge-score's BootstrapAggregator. It needs no other include.

cimport cpython.buffer
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.float cimport PyFloat_AS_DOUBLE
from libc.stdint cimport uint32_t

from rouge_fast._native.compat.legacy_bootstrap cimport MT_WORDS, legacy_resample_means


def pack_score_rows(list rows):
    """Pack equally long tuples of floats and small integers as doubles, or return None."""
    cdef tuple snapshot = tuple(rows)
    if not snapshot or not isinstance(snapshot[0], tuple):
        return None
    cdef Py_ssize_t width = len(<tuple>snapshot[0])
    cdef bytes packed = PyBytes_FromStringAndSize(NULL, len(snapshot) * width * sizeof(double))
    cdef double* cell = <double*>PyBytes_AS_STRING(packed)
    for row in snapshot:
        if not isinstance(row, tuple) or len(<tuple>row) != width:
            return None
        for value in <tuple>row:
            if isinstance(value, float):
                cell[0] = PyFloat_AS_DOUBLE(value)
            elif type(value) is int and -0x7fffffff <= value <= 0x7fffffff:
                cell[0] = value
            else:
                return None
            cell += 1
    return packed


cdef class _ContiguousArray:
    """Holds the buffer of a C-contiguous array for as long as it lives."""

    cdef Py_buffer view

    def __cinit__(self, array, int ndim, Py_ssize_t itemsize, bint writable):
        cdef int flags = cpython.buffer.PyBUF_C_CONTIGUOUS
        if writable:
            flags |= cpython.buffer.PyBUF_WRITABLE
        cpython.buffer.PyObject_GetBuffer(array, &self.view, flags)
        if self.view.ndim != ndim or self.view.itemsize != itemsize:
            raise ValueError(f"expected {ndim} dimensions and items of {itemsize} bytes")

    def __dealloc__(self):
        cpython.buffer.PyBuffer_Release(&self.view)


def resample_like_numpy(rows, key, int position, means):
    """Fill each row of `means` from one resample. Update `key`, and return the new position."""
    cdef _ContiguousArray source = _ContiguousArray(rows, 2, sizeof(double), False)
    cdef _ContiguousArray state = _ContiguousArray(key, 1, sizeof(uint32_t), True)
    cdef _ContiguousArray target = _ContiguousArray(means, 2, sizeof(double), True)
    if state.view.shape[0] != MT_WORDS or not 0 <= position <= MT_WORDS:
        raise ValueError("not a state of the MT19937 generator")
    if not 2 <= source.view.shape[0] <= 0x7fffffff or target.view.shape[1] != source.view.shape[1]:
        raise ValueError("expected at least two rows, as wide as the means")
    with nogil:
        position = legacy_resample_means(
            <const double*>source.view.buf,
            source.view.shape[0],
            source.view.shape[1],
            <uint32_t*>state.view.buf,
            position,
            <double*>target.view.buf,
            target.view.shape[0],
        )
    return position

# Resamples contiguous float64 buffers for rouge_fast.stats. Needs no other include.

from cpython.buffer cimport PyBUF_SIMPLE, PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from cpython.exc cimport PyErr_CheckSignals
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from libc.stdint cimport uint32_t, uint64_t

from rouge_fast._native.resampling cimport (
    bootstrap_draw, bootstrap_sum, resample_stream, sign_flips_add,
)

cdef enum:
    RESAMPLING_STEPS = 1 << 20  # between two checks for Ctrl-C


cdef class Doubles:
    """Holds a buffer of float64 for as long as a kernel reads or writes it."""

    cdef Py_buffer view
    cdef double* data
    cdef Py_ssize_t size

    def __cinit__(self, values, bint writable=False):
        PyObject_GetBuffer(values, &self.view, PyBUF_WRITABLE if writable else PyBUF_SIMPLE)
        self.data = <double*>self.view.buf
        self.size = self.view.len // sizeof(double)

    def __dealloc__(self):
        PyBuffer_Release(&self.view)


def bootstrap_sums(columns, Py_ssize_t n, uint64_t seed, uint64_t first, out):
    """Fill `out` (resamples by columns) from resample `first` on. `columns` is columns by n."""
    cdef Doubles values = Doubles(columns), sums = Doubles(out, True)
    if not 0 < n <= min(values.size, 0x7FFFFFFF):
        raise ValueError("can resample from 1 to 2**31 - 1 items")
    cdef Py_ssize_t n_columns = values.size // n, n_resamples = sums.size // n_columns
    cdef Py_ssize_t resample = 0, drawn = 0, last, column, steps
    cdef uint32_t* counts = <uint32_t*>PyMem_Malloc(n * sizeof(uint32_t))
    if counts == NULL:
        raise MemoryError
    try:
        while resample < n_resamples:
            with nogil:
                steps = 0
                while resample < n_resamples and steps < RESAMPLING_STEPS:
                    last = min(n, drawn + RESAMPLING_STEPS)
                    bootstrap_draw(resample_stream(seed, first + resample), drawn, last, counts, n)
                    steps += last - drawn
                    drawn = last % n
                    if last == n:
                        for column in range(n_columns):
                            sums.data[resample * n_columns + column] = bootstrap_sum(
                                values.data + column * n, counts, n
                            )
                        resample += 1
            PyErr_CheckSignals()
    finally:
        PyMem_Free(counts)


def sign_flip_sums(differences, uint64_t seed, uint64_t first, out):
    """Fill `out` with sums of the differences under random signs, from resample `first` on."""
    cdef Doubles values = Doubles(differences), sums = Doubles(out, True)
    cdef Py_ssize_t n_groups = (values.size + 63) // 64, group = 0, i, steps
    cdef uint64_t* streams = <uint64_t*>PyMem_Malloc(sums.size * sizeof(uint64_t))
    if streams == NULL:
        raise MemoryError
    try:
        for i in range(sums.size):
            streams[i] = resample_stream(seed, first + i)
            sums.data[i] = 0
        while group < n_groups:
            with nogil:
                steps = 0
                while group < n_groups and steps < RESAMPLING_STEPS:
                    sign_flips_add(values.data, values.size, group, streams, sums.data, sums.size)
                    steps += sums.size + 256  # filling the tables costs about 256 resamples
                    group += 1
            PyErr_CheckSignals()
    finally:
        PyMem_Free(streams)

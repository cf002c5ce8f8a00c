# The resampling of rouge-score's BootstrapAggregator. Needs plan.pxi.

from cpython.float cimport PyFloat_AS_DOUBLE

from rouge_fast._native.compat.legacy_bootstrap cimport MT_WORDS, legacy_resample_means


def pack_score_rows(list rows):
    """Pack tuples of three floats and small integers as doubles, or return None."""
    cdef tuple snapshot = tuple(rows)
    cdef Table packed = Table(len(snapshot), 3)
    cdef double* cell = packed.values
    for row in snapshot:
        if not isinstance(row, tuple) or len(<tuple>row) != 3:
            return None
        for value in <tuple>row:
            if isinstance(value, float):
                cell[0] = PyFloat_AS_DOUBLE(value)
            elif type(value) is int and -0x7fffffff <= value <= 0x7fffffff:
                cell[0] = value
            else:
                return None
            cell += 1
    return packed.take()


def resample_like_numpy(bytes rows not None, bytearray key not None, int position, size_t count):
    """Return the means of `count` resamples, and the generator's new position. Update `key`."""
    if len(key) != MT_WORDS * sizeof(uint32_t) or not 0 <= position <= MT_WORDS:
        raise ValueError("not a state of the MT19937 generator")
    cdef Py_ssize_t n_rows = len(rows) // sizeof(Triple)
    if not 2 <= n_rows <= 0x7fffffff:
        raise ValueError("expected at least two rows")
    cdef Table means = Table(count, 3)
    cdef const Triple* data = <const Triple*><const char*>rows
    cdef uint32_t* words = <uint32_t*><char*>key
    cdef Triple* out = <Triple*>means.values
    with nogil:
        position = legacy_resample_means(data, n_rows, words, position, out, count)
    return means.take(), position

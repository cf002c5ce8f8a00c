# Lets long work notice Ctrl-C. Kernels report their work, in units of about a nanosecond.

from cpython.exc cimport PyErr_CheckSignals
from cpython.object cimport PyObject
from libc.stdint cimport int64_t

from rouge_fast._native.machine cimport rarely


cdef enum:
    # Taking the GIL from a busy thread costs 5 ms, so look no more often than this.
    WORK_BETWEEN_CHECKS = 20_000_000


cdef struct Meter:
    int64_t work
    PyObject* failures  # a list that stops this thread once it is not empty, or NULL


cdef inline int meter_check(Meter* meter) except -1 with gil:
    meter.work = 0
    PyErr_CheckSignals()  # only the main thread gets signals
    if meter.failures != NULL and <object>meter.failures:
        raise InterruptedError("another thread of this call has failed")
    return 0


cdef inline int meter_add(Meter* meter, int64_t work) except -1 nogil:
    meter.work += work
    if rarely(meter.work > WORK_BETWEEN_CHECKS):
        meter_check(meter)
    return 0

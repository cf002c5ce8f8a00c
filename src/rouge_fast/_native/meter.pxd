# Lets long work notice Ctrl-C. Kernels report their work, in units of about a nanosecond.
#
# That guess only decides when to read the clock. It can be far too low: on texts that outgrow the
# cache, or with more threads than processors.

from cpython.exc cimport PyErr_CheckSignals
from cpython.object cimport PyObject
from cpython.time cimport PyTime_MonotonicRaw
from libc.stdint cimport int64_t, uint64_t

from rouge_fast._native.machine cimport rarely


cdef extern from "Python.h" nogil:
    bint Py_IsInitialized()


cdef enum:
    WORK_BETWEEN_LOOKS = 250_000
    # Taking the GIL from a busy thread costs 5 ms, so check no more often than this.
    NANOSECONDS_BETWEEN_CHECKS = 20_000_000


cdef struct Meter:
    int64_t work
    PyObject* failures  # a list that stops this thread once it is not empty, or NULL
    uint64_t last_check


cdef inline int meter_check(Meter* meter) except -1 with gil:
    PyErr_CheckSignals()  # only the main thread gets signals
    if meter.failures != NULL and <object>meter.failures:
        raise InterruptedError("another thread of this call has failed")
    return 0


cdef inline int meter_look(Meter* meter) except -1 nogil:
    meter.work = 0
    if <uint64_t>PyTime_MonotonicRaw() - meter.last_check < NANOSECONDS_BETWEEN_CHECKS:
        return 0
    # A daemon thread can outlive the interpreter, and would crash if it asked for the GIL then.
    if Py_IsInitialized():
        meter_check(meter)
    meter.last_check = PyTime_MonotonicRaw()
    return 0


cdef inline int meter_add(Meter* meter, int64_t work) except -1 nogil:
    meter.work += work
    if rarely(meter.work > WORK_BETWEEN_LOOKS):
        meter_look(meter)
    return 0

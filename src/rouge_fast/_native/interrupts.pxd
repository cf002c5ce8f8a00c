# Lets long work notice Ctrl-C. Kernels report their work, in units of about a nanosecond.
#
# That estimate only decides when to read the clock, because it can be far too low: on texts that
# outgrow the cache, or with more threads than processors.

from cpython.exc cimport PyErr_CheckSignals
from cpython.object cimport PyObject
from cpython.time cimport PyTime_MonotonicRaw
from libc.stdint cimport int64_t, uint64_t

from .machine cimport rarely


cdef extern from "Python.h" nogil:
    bint Py_IsInitialized()


cdef enum:
    WORK_BETWEEN_CLOCK_READS = 250_000
    # Taking the GIL from a busy thread costs 5 ms, so check no more often than this.
    NANOSECONDS_BETWEEN_CHECKS = 20_000_000


cdef struct InterruptCheck:
    int64_t work
    PyObject* failures  # a list that stops this thread once it is not empty, or NULL
    uint64_t last_check


cdef inline int check_interrupts(InterruptCheck* interrupts) except -1 with gil:
    PyErr_CheckSignals()  # only the main thread gets signals
    if interrupts.failures != NULL and <object>interrupts.failures:
        raise InterruptedError("another thread of this call has failed")
    return 0


cdef inline int check_if_due(InterruptCheck* interrupts) except -1 nogil:
    interrupts.work = 0
    if <uint64_t>PyTime_MonotonicRaw() - interrupts.last_check < NANOSECONDS_BETWEEN_CHECKS:
        return 0
    # A daemon thread can outlive the interpreter, and would crash if it asked for the GIL then.
    if Py_IsInitialized():
        check_interrupts(interrupts)
    interrupts.last_check = PyTime_MonotonicRaw()
    return 0


cdef inline int count_work(InterruptCheck* interrupts, int64_t work) except -1 nogil:
    interrupts.work += work
    if rarely(interrupts.work > WORK_BETWEEN_CLOCK_READS):
        check_if_due(interrupts)
    return 0

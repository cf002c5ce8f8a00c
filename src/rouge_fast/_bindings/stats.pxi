# Sums and resamples contiguous buffers of float64. Needs arrow.pxi.

from rouge_fast._native.resampling cimport (
    bootstrap_draw, bootstrap_sum, resample_stream, sign_flips_add,
)


def exact_sum(values):
    """Return the sum of a buffer of finite doubles, none negative, as an integer times 2**-1074."""
    cdef uint64_t lows[2048]  # by exponent: the sums of the mantissas' two halves
    cdef uint64_t highs[2048]
    cdef uint64_t bits, exponent
    cdef Py_ssize_t i
    cdef BorrowedBuffer numbers = BorrowedBuffer(values, PyBUF_SIMPLE)
    memset(lows, 0, sizeof(lows))
    memset(highs, 0, sizeof(highs))
    for i in range(numbers.view.len // 8):
        memcpy(&bits, <char*>numbers.view.buf + 8 * i, 8)
        exponent = bits >> 52 & 2047
        lows[exponent] += bits & 0x3FFFFFF
        highs[exponent] += (bits >> 26 & 0x3FFFFFF) | <uint64_t>(exponent != 0) << 26
    total = 0
    for i in range(2048):
        if lows[i] | highs[i]:
            total += ((<object>highs[i] << 26) + <object>lows[i]) << <object>max(i - 1, 0)
    return total


def bootstrap_sums(columns, Py_ssize_t n, uint64_t seed, uint64_t first, out):
    """Fill `out` (resamples by columns) from resample `first` on. `columns` is columns by n."""
    cdef BorrowedBuffer values = BorrowedBuffer(columns, PyBUF_SIMPLE)
    cdef BorrowedBuffer sums = BorrowedBuffer(out, PyBUF_WRITABLE)
    if not 0 < n <= min(values.view.len // 8, 0x7FFFFFFF):
        raise ValueError("can resample from 1 to 2**31 - 1 items")
    cdef Py_ssize_t resample, start, stop, column, n_columns = values.view.len // 8 // n
    cdef bytearray memory = bytearray(n * sizeof(uint32_t))
    cdef uint32_t* counts = <uint32_t*><char*>memory
    cdef InterruptCheck interrupts = InterruptCheck(0, NULL, 0)
    with nogil:
        for resample in range(sums.view.len // 8 // n_columns):
            for start in range(0, n, 65536):
                stop = min(n, start + 65536)
                bootstrap_draw(resample_stream(seed, first + resample), start, stop, counts, n)
                count_work(&interrupts, stop - start)
            for column in range(n_columns):
                (<double*>sums.view.buf)[resample * n_columns + column] = bootstrap_sum(
                    <double*>values.view.buf + column * n, counts, n
                )
                count_work(&interrupts, n)


def sign_flip_sums(differences, uint64_t seed, uint64_t first, out):
    """Fill `out` with sums of the differences under random signs, from resample `first` on."""
    cdef BorrowedBuffer values = BorrowedBuffer(differences, PyBUF_SIMPLE)
    cdef BorrowedBuffer sums = BorrowedBuffer(out, PyBUF_WRITABLE)
    cdef Py_ssize_t i, n = values.view.len // 8, n_sums = sums.view.len // 8
    cdef bytearray memory = bytearray(n_sums * sizeof(uint64_t))
    cdef uint64_t* streams = <uint64_t*><char*>memory
    cdef InterruptCheck interrupts = InterruptCheck(0, NULL, 0)
    memset(sums.view.buf, 0, sums.view.len)
    with nogil:
        for i in range(n_sums):
            streams[i] = resample_stream(seed, first + i)
        for i in range((n + 63) // 64):
            sign_flips_add(<double*>values.view.buf, n, i, streams, <double*>sums.view.buf, n_sums)
            count_work(&interrupts, 4 * n_sums + 1000)

# Makes bootstrap draws and random sign flips.
#
# Random bits are SplitMix64's (Steele, Lea and Flood, 2014), which can be computed for any position
# of a stream. Each resample has a stream of its own, so no result depends on how the work is cut
# up. The order of every addition is fixed, so a seed gives the same floats on every machine.

from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memset


cdef inline uint64_t random_bits(uint64_t stream, uint64_t position) noexcept nogil:
    cdef uint64_t z = stream + (position + 1) * 0x9E3779B97F4A7C15ULL
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9ULL
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBULL
    return z ^ (z >> 31)


cdef inline uint64_t resample_stream(uint64_t seed, uint64_t resample) noexcept nogil:
    return random_bits(random_bits(seed, 0), resample)


cdef inline void bootstrap_draw(
    uint64_t stream, Py_ssize_t first, Py_ssize_t last, uint32_t* counts, uint64_t n
) noexcept nogil:
    """Make the draws from `first`, which is even, up to `last`, counting how often each item comes.

    32 bits pick an item. Chances then differ by up to n / 2**32, which moves a mean by less than
    that share of its standard error.
    """
    cdef Py_ssize_t i
    cdef uint64_t bits
    if first == 0:
        memset(counts, 0, n * sizeof(uint32_t))
    for i in range(first // 2, last // 2):
        bits = random_bits(stream, i)
        counts[<uint32_t>bits * n >> 32] += 1
        counts[(bits >> 32) * n >> 32] += 1
    if last % 2:
        counts[<uint32_t>random_bits(stream, last // 2) * n >> 32] += 1


cdef inline double bootstrap_sum(
    const double* values, const uint32_t* counts, Py_ssize_t n
) noexcept nogil:
    """Return the sum of a resample. All columns of a table share the same `counts`."""
    cdef double lanes[8]
    cdef double total = 0
    cdef Py_ssize_t i, lane
    memset(lanes, 0, sizeof(lanes))
    for i in range(n // 8):
        for lane in range(8):
            lanes[lane] += values[8 * i + lane] * <int>counts[8 * i + lane]
    for i in range(n - n % 8, n):
        total += values[i] * <int>counts[i]
    for lane in range(8):
        total += lanes[lane]
    return total


cdef inline void signed_sums_fill(double* table, const double* values, Py_ssize_t n) noexcept nogil:
    """Set `table[b]` to the sum of the first 8 values, negating those whose bit is set in b."""
    cdef Py_ssize_t bit, b
    cdef double value
    table[0] = 0
    for bit in range(8):
        value = values[bit] if bit < n else 0
        for b in range(1 << bit):
            table[b + (1 << bit)] = table[b] - value
            table[b] += value


cdef inline void sign_flips_add(
    const double* values,
    Py_ssize_t n,
    Py_ssize_t group,
    const uint64_t* streams,
    double* sums,
    Py_ssize_t n_resamples,
) noexcept nogil:
    """Add one group of 64 values to every resample, with random signs: a look-up per 8 values."""
    cdef double tables[8][256]
    cdef Py_ssize_t i, start
    cdef uint64_t bits
    for i in range(8):
        start = min(64 * group + 8 * i, n)
        signed_sums_fill(tables[i], values + start, n - start)
    for i in range(n_resamples):
        bits = random_bits(streams[i], group)
        sums[i] += (
            (tables[0][bits & 255] + tables[1][bits >> 8 & 255])
            + (tables[2][bits >> 16 & 255] + tables[3][bits >> 24 & 255])
        ) + (
            (tables[4][bits >> 32 & 255] + tables[5][bits >> 40 & 255])
            + (tables[6][bits >> 48 & 255] + tables[7][bits >> 56])
        )

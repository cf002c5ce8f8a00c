# Means of resampled rows, for rouge-score's BootstrapAggregator. To give its exact numbers, this
# draws as numpy.random.randint does, and adds in the order of numpy.mean(axis=0).

from libc.stdint cimport uint32_t

from ..pairs.metrics cimport Triple, add_scores


cdef extern from "mersenne.h" nogil:
    enum:
        MT_WORDS
        MT_INDICES_CAPACITY
    uint32_t mt_temper(uint32_t word)
    int mt_indices(const uint32_t* key, int start, uint32_t mask, uint32_t largest, uint32_t* out)
    int mt_next_indices(uint32_t* key, uint32_t mask, uint32_t largest, uint32_t* out)


cdef inline int legacy_resample_means(
    const Triple* rows, Py_ssize_t n_rows, uint32_t* key, int position, Triple* means,
    Py_ssize_t n_resamples,
) noexcept nogil:
    """Update `key`, and return the generator's new position. `n_rows` is from 2 to 2**32."""
    cdef uint32_t indices[MT_INDICES_CAPACITY]
    cdef uint32_t largest = <uint32_t>(n_rows - 1)
    cdef uint32_t mask = 1
    while mask < largest:
        mask = mask << 1 | 1

    cdef Py_ssize_t available = mt_indices(key, position, mask, largest, indices)
    cdef Py_ssize_t used = 0
    cdef Py_ssize_t sample, wanted, count, i
    cdef Triple sums
    for sample in range(n_resamples):
        sums = Triple(0, 0, 0)
        wanted = n_rows
        while wanted:
            if used == available:
                available = mt_next_indices(key, mask, largest, indices)
                used = position = 0
            count = min(wanted, available - used)
            for i in range(used, used + count):
                sums = add_scores(sums, rows[indices[i]])
            used += count
            wanted -= count
        means[sample] = Triple(
            sums.precision / n_rows, sums.recall / n_rows, sums.fmeasure / n_rows
        )

    # NumPy stops just after the word that gave the last index.
    while used:
        used -= (mt_temper(key[position]) & mask) <= largest
        position += 1
    return position

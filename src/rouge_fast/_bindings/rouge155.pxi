# The stemmer, the rounding and the bootstrap of ROUGE-1.5.5. Needs plan.pxi.

from libc.math cimport pow

from rouge_fast._native.compat.rouge155_averages cimport round_5, sum_sample

# The stem caches identify a stemmer by its address, so no stemmer may ever be freed.
cdef list rouge155_stemmers = []


cdef Spelling spelling_of_bytes(bytes text):
    return Spelling(<const uint8_t*>text, len(text))


@cython.final
cdef class Rouge155Stemmer:
    """The script's stemmer, given its irregular forms as lines of "form base"."""

    cdef list words  # the table points into these
    cdef IrregularForms table

    def __cinit__(self, bytes lines not None, int porter=0, bint protects_cannot=False):
        self.table.porter = <PorterVariant>porter
        self.table.protects_cannot = protects_cannot
        self.words = lines.split()
        cdef Py_ssize_t i, n = len(self.words)
        if n % 2 or n > N_FORM_SLOTS or max(map(len, self.words), default=0) > STEM_GROWTH:
            raise ValueError("the table of irregular forms is damaged; reinstall rouge-fast")
        cdef IrregularForm entry
        for i in range(0, n, 2):
            entry.form = spelling_of_bytes(self.words[i])
            entry.base = spelling_of_bytes(self.words[i + 1])
            self.table.slots[find_form(&self.table, entry.form)] = entry
        rouge155_stemmers.append(self)

    def stem(self, bytes word not None):
        """Stem a word of any length."""
        cdef bytearray letters = bytearray(word + bytes(STEM_GROWTH))
        return bytes(letters[:rouge155_stem(<uint8_t*>letters, len(word), &self.table)])


def rouge155_resample(
    bytes rows not None, double divisor, Table table not None, Py_ssize_t start, Py_ssize_t stop,
    list failures not None,
):
    """Fill some rows of `table`, each with the sums of one sample of `rows` over the divisor."""
    cdef Py_ssize_t sample, k, width = table.row_length
    if not 0 <= start <= stop <= table.n_rows or width < 1:
        raise IndexError("samples out of range")
    cdef Py_ssize_t n_rows = len(rows) // (width * sizeof(double))
    cdef const double* data = <const double*><const char*>rows
    cdef InterruptCheck interrupts = InterruptCheck(0, <PyObject*>failures, 0)
    with nogil:
        for sample in range(start, stop):
            sum_sample(data, n_rows, width, sample, table.values + sample * width)
            for k in range(sample * width, (sample + 1) * width):
                table.values[k] /= divisor
            count_work(&interrupts, (n_rows + 5) * width)


def rouge155_scores(list hits, list peers, list models, double root, double alpha):
    """Return three rows of doubles: P and R to the power `root`, and F of the rounded two."""
    cdef Py_ssize_t i, n = len(hits)
    cdef Table table = Table(3, n)
    cdef double found, peer, model, p, r
    for i, found, peer, model in zip(range(n), hits, peers, models, strict=True):
        table.values[i] = p = round_5(pow(found / peer, root)) if peer else 0
        table.values[n + i] = r = round_5(pow(found / model, root)) if model else 0
        table.values[2 * n + i] = round_5(p * r / ((1 - alpha) * p + alpha * r)) if p and r else 0
    return table.take()

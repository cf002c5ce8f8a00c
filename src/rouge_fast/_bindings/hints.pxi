# Finds the rows of a batch that the command's input checks should look at.
#
# Needs: tokens.pxi and column.pxi.

cimport cython
from libc.stdint cimport uint64_t
from libc.string cimport memset

from rouge_fast._native.interrupts cimport InterruptCheck, count_work
from rouge_fast._native.machine cimport lowest_bit
from rouge_fast._native.tokens.hints cimport (
    MAX_HINT_LENGTH, MAX_HINTS, N_ANCHORS, Hints, find_hints, has_word,
)
from rouge_fast._native.tokens.text cimport READY, UTF8, Source, source_has_ids
from rouge_fast._native.tokens.transcode cimport is_ascii_letter


cdef int fill_hints(Hints* hints, list spellings) except -1:
    """Each spelling is a sequence of code points, or of bytes."""
    cdef set anchors = set()
    for k, units in enumerate(spellings):
        if k >= MAX_HINTS or not 1 <= len(units) <= MAX_HINT_LENGTH:
            raise ValueError("there are too many hints, or one is empty or too long")
        hints.lengths[k] = len(units)
        for i, unit in enumerate(units):
            hints.units[k][i] = unit
        hints.starting_with[units[0] & 255] |= <uint64_t>1 << <int>k
        if not is_ascii_letter(units[0]):
            anchors.add(min(units[0], 255))
    if len(anchors) > N_ANCHORS:
        raise ValueError("the hints start with too many different characters")
    memset(hints.anchors, 0, N_ANCHORS)
    for k, anchor in enumerate(anchors):
        hints.anchors[k] = anchor
    return 0


@cython.final
cdef class HintFinder:
    """Searches columns of texts for the given strings."""

    cdef Hints as_characters
    cdef Hints as_utf8
    cdef Py_ssize_t n_hints

    def __cinit__(self, tuple hints not None):
        fill_hints(&self.as_characters, [[ord(c) for c in hint] for hint in hints])
        fill_hints(&self.as_utf8, [hint.encode() for hint in hints])
        self.n_hints = len(hints)

    def find(self, Column column not None, Py_ssize_t limit):
        """Return three things: each hint's first `limit` rows, the rows that have an empty text,
        and the rows that have another text which may lack letters and numbers.
        """
        cdef list by_hint = [[] for _ in range(self.n_hints)], empty = [], wordless = []
        cdef uint64_t found, wanted = ~<uint64_t>0 if limit > 0 else 0
        cdef Py_ssize_t row, i, k
        cdef bint has_empty, has_wordless
        cdef Source source
        cdef InterruptCheck interrupts = InterruptCheck(0, NULL, 0)
        for row in range(column.n_rows):
            found = has_empty = has_wordless = 0
            for i in range(column.first_text(row), column.first_text(row + 1)):
                source = column.source(i)
                if source.encoding == READY or source_has_ids(source):
                    raise TypeError("the column holds tokens, not texts")
                found |= find_hints(
                    &self.as_utf8 if source.encoding == UTF8 else &self.as_characters, source
                )
                has_empty |= source.length == 0
                has_wordless |= source.length != 0 and not has_word(source)
                count_work(&interrupts, source.length // 4 + 10)
            if has_empty:
                empty.append(row)
            if has_wordless:
                wordless.append(row)
            found &= wanted
            while found:
                k = lowest_bit(found)
                found &= found - 1
                by_hint[k].append(row)
                if len(by_hint[k]) >= limit:
                    wanted &= ~(<uint64_t>1 << k)
        return by_hint, empty, wordless

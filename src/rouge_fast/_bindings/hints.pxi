# A Cleaner passes the few texts that may hold markup to a Python function.
# Needs workspace.pxi, tokens.pxi and column.pxi.


@cython.final
cdef class Cleaner:
    """Calls `function` on each text that has one of the hints, and returns any other as it is.

    hints.pxd explains the hints. One that starts with "^" is an opening.
    """

    cdef Hints hints
    cdef object function

    def __cinit__(self, function, hints):
        openings = sorted({hint[1:].encode("ascii") for hint in hints if hint[0] == "^"})
        others = sorted({hint.encode() for hint in hints if hint.isascii() and hint[0] != "^"})
        pairs = {hint[:2] for hint in others if hint[0] not in b"&<@[_"}
        wide = {ord(hint) for hint in hints if not hint.isascii()}
        firsts = sorted([code for code in wide if code - 1 not in wide or code == 0x100])
        lasts = sorted([code for code in wide if code + 1 not in wide or code == 0xFF])
        if (
            len(openings) > N_OPENINGS or max(len(firsts), len(others)) > MAX_HINTS
            or any([len(pair) < 2 for pair in pairs])
            or any([len(hint) > MAX_HINT_LENGTH for hint in others])
            or any([not 4 <= len(opening) <= MAX_HINT_LENGTH for opening in openings])
        ):
            raise ValueError("there are too many hints, or one has a wrong length")
        cdef int k
        for k, hint in enumerate(others):
            memcpy(self.hints.spellings[k], <const char*>hint, len(hint))
            self.hints.starting_with[<int>hint[0]] |= <uint64_t>1 << k
        for k, pair in enumerate(pairs):
            memcpy(self.hints.pairs[k], <const char*>pair, 2)
        for k in range(len(firsts)):
            self.hints.ranges[k][0], self.hints.ranges[k][1] = firsts[k], lasts[k]
        for k, opening in enumerate(openings):
            memcpy(self.hints.openings[k], <const char*>opening, len(opening))
            k = int.from_bytes(opening[:4], "little") % sizeof(self.hints.may_open)
            self.hints.may_open[k] = True
        self.hints.n_pairs, self.hints.n_ranges = len(pairs), len(firsts)
        self.hints.is_scanned = not pairs and {*map(chr, wide)} <= {*"◁▁Ġ"}
        self.function = function

    def __call__(self, text):
        return self.function(text) if has_hint(&self.hints, str_source(text)) else text

    def hinted_rows(self, Column column not None):
        """Return the rows of a column that have a text with a hint."""
        cdef list rows = []
        cdef Py_ssize_t row = 0, i
        cdef Source source
        cdef Workspace workspace = borrow_workspace()
        try:
            for row in range(column.n_rows):
                for i in range(column.first_text(row), column.first_text(row + 1)):
                    source = column.string(i)
                    if source.encoding == UTF8:
                        decode_utf8(&source, &workspace.state.reader.tokenizer.decoded)
                    count_work(&workspace.state.pair.interrupts, source.length // 4 + 10)
                    if has_hint(&self.hints, source):
                        rows.append(row)
                        break
        except InputError as error:
            raise error._at(row=row)
        return_workspace(workspace)
        return rows

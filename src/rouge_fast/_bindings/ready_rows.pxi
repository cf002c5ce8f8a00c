# Encodes the usual kinds of text without the cost of Python code for each one.
# Needs workspace.pxi, tokens.pxi, ready.pxi and plan.pxi.


cdef enum:
    ROWS_BETWEEN_YIELDS = 16384  # other threads get the GIL after this many rows


@cython.final
cdef class RowEncoder:
    """Tokenizes and encodes texts, for `Preparer`, which handles those that it does not accept.

    The tokenizer is a Plan, a user's function, or None for lists of tokens. `listed` checks an
    unusual result of the function. If `split` is not None, the function also gets its sentences.
    """

    cdef Encoder encoder
    cdef object tokenizer
    cdef object listed
    cdef object split
    cdef Py_ssize_t max_tokens

    def __cinit__(self, Encoder encoder not None, tokenizer, listed, split, Py_ssize_t max_tokens):
        self.encoder = encoder
        self.tokenizer = tokenizer
        self.listed = listed
        self.split = split
        self.max_tokens = max_tokens

    cdef bint is_flat_list(self, tokens) except -1:
        if not is_list_or_tuple(tokens) or len(tokens) > self.max_tokens:
            return False
        for first in tokens:
            return type(first) is str or type(first) is int
        return True

    cpdef bint accepts(self, text) except -1:
        return self.is_flat_list(text) if self.tokenizer is None else type(text) is str

    cdef object call_tokenizer(self, text):
        tokens = self.tokenizer(text)
        return tokens if self.is_flat_list(tokens) else self.listed(tokens)

    cdef Tokens encode_by_function(self, str text):
        cdef Tokens ready = self.encoder.encode(self.call_tokenizer(text))
        cdef Py_ssize_t n_tokens = 0
        if self.split is not None and ((sentences := self.split(text)) != [text] or not text):
            ready.document.is_split = True
            for sentence in sentences:
                if sentence:
                    tokens = self.call_tokenizer(sentence)
                    n_tokens += len(tokens)
                    if n_tokens > self.max_tokens:
                        refuse_length(n_tokens, self.max_tokens)
                    self.encoder.add_sentence(&ready.document.split, tokens)
        return ready

    cdef Tokens encode_by_plan(self, Plan plan, str text):
        cdef Workspace workspace = borrow_workspace()
        cdef ScoringState* state = &workspace.state
        cdef Spellings* long_words = &state.reader.tokenizer.long_words
        state_start_row(state, &plan.options, str_source(text))
        cdef const Document* words = state.prediction
        self.encoder.dropped_letters |= state.reader.tokenizer.dropped_letters
        cdef Tokens ready = self.encoder.new_tokens()
        self.encoder.add_text(&ready.document.whole, &words.whole, long_words)
        ready.document.is_split = words.is_split
        if words.is_split:
            self.encoder.add_text(&ready.document.split, &words.split, long_words)
        return_workspace(workspace)
        return ready

    cpdef encode(self, text, dict seen):
        """Encode a text that `accepts` has passed. `seen`, if given, holds Tokens by text."""
        if self.tokenizer is None:
            return self.encoder.encode(text)
        if seen is not None and (ready := seen.get(text)) is not None:
            return ready
        if type(self.tokenizer) is Plan:
            ready = self.encode_by_plan(self.tokenizer, text)
        else:
            ready = self.encode_by_function(text)
        if seen is not None:
            seen[text] = ready
        return ready

    cdef tuple accepted_group(self, item):
        """Return the texts of a row that is a list of accepted texts, or else None."""
        if not is_list_or_tuple(item):
            return None
        cdef tuple texts = tuple(item)
        for text in texts:
            if not self.accepts(text):
                return None
        return texts or None

    def encode_rows(
        self, tuple rows not None, bint grouped, dict seen not None, edit, prepare, fail
    ):
        """Return each row as Tokens or, if `grouped`, as a list of them.

        `edit`, unless it is None, changes each accepted text first.
        `prepare(item, row)` gives any row that is not accepted.
        `fail(error, row, member)` may add the place to an error, or raise another.
        """
        cdef list results = [], group
        cdef tuple texts
        cdef Py_ssize_t row
        for row in range(len(rows)):
            item, texts, group = rows[row], None, None
            if not self.accepts(item):
                texts = self.accepted_group(item) if grouped else None
                if texts is None:
                    results.append(prepare(item, row))
                    continue
            try:
                if texts is None:
                    results.append(self.encode(item if edit is None else edit(item), seen))
                else:
                    group = []
                    for text in texts:
                        group.append(self.encode(text if edit is None else edit(text), seen))
                    results.append(group)
            except (InputError, TypeError) as error:
                fail(error, row, None if group is None else len(group))
                raise
            if row % ROWS_BETWEEN_YIELDS == ROWS_BETWEEN_YIELDS - 1:
                with nogil:
                    pass
        return tuple(results)

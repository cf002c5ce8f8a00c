# Turns tokens that are Python objects into Words, and applies stop words and a stemmer to them.
# Needs tokens.pxi.

from cpython.number cimport PyIndex_Check, PyNumber_Index


from collections.abc import Hashable


cdef enum:
    MAX_CACHED_WORDS = 200_000
    MAX_TOKENS_IN_PLACE = 1 << 22  # Ctrl-C has to wait while a list is read in place


cdef inline bint is_list_or_tuple(object value) noexcept:
    return type(value) is list or type(value) is tuple


cdef bint read_in_place(
    object tokens, const IgnoredIds* ignored, Spellings* long_words, Text* text
) except -1:
    """Write the Words of a list after those of `text`. Return False if a token needs Python code.

    A str that is not inline does need it if `long_words` is NULL.
    """
    cdef Py_ssize_t i, n
    cdef PyObject** items
    cdef Word* word
    with cython.critical_section(tokens):  # no Python code runs here, so the list cannot change
        n = PySequence_Fast_GET_SIZE(tokens)
        if n > MAX_TOKENS_IN_PLACE:
            return False
        items = PySequence_Fast_ITEMS(tokens)
        word = text_reserve(text, n + SPARE_WORDS if long_words else n)
        for i in range(n):
            if rarely(not inline_word(items[i], word)) and not (
                long_words and is_plain_str(items[i]) and long_str_word(items[i], long_words, word)
            ):
                return False
            word += is_plain_str(items[i]) or not is_ignored(ignored, word[0])
    text.length = word - text.words
    return True


@cython.final
cdef class Encoder:
    """Makes Tokens from lists of hashable objects, which are equal if a dict says that they are.

    It drops the tokens in `skipped`, and calls `stem` once for each other distinct token. With
    `typed`, tokens must be str or int, and an int gives the same Word as in an array of ids.
    """

    # An inline token is its own Word. Any other is the address of the first token equal to it.
    # An object of another type may equal an inline token. After that, `firsts` takes all tokens.
    cdef dict firsts
    cdef list made  # every Tokens so far, to fill `firsts` from; None once that is done
    cdef list spare  # Tokens that `forget_texts` took back

    cdef bint typed
    cdef frozenset skipped
    cdef IgnoredIds ignored  # those of `skipped` that are dropped while a list is read
    cdef object stem
    cdef dict stems
    cdef bint refines  # there is more to do than to drop the ignored ids

    # This cache saves hashing in Python. It gives the final Word for an inline or built-in token.
    cdef Vocabulary cached
    cdef Buffer results  # Word, by number in `cached`; its `high` is zero for a skipped token
    cdef Spellings long_words
    cdef InterruptCheck interrupts
    cdef public bint dropped_letters  # set by those who tokenize texts for it

    def __cinit__(self, bint typed=False, frozenset skipped=None, stem=None, ignored_ids=()):
        self.firsts = {}
        self.made = []
        self.spare = []
        self.typed = typed
        self.skipped = skipped or None
        for ignored in ignored_ids:
            ignore_id(&self.ignored, ignored)
        self.stem = stem
        self.stems = {}
        self.refines = stem is not None or <size_t>len(skipped or ()) > self.ignored.words.count

    def __dealloc__(self):
        vocabulary_free(&self.ignored.words)
        self.clear_cache()

    cdef void clear_cache(self) noexcept:
        vocabulary_free(&self.cached)
        buffer_free(&self.results)
        spellings_free(&self.long_words)

    def forget_texts(self):
        """Take back the Tokens so far, to reuse their memory. They must not be used again."""
        if self.made is not None:
            self.spare += self.made
            self.made = []

    cpdef release_texts(self):
        """Keep only the distinct tokens from now on, and not every text. This is slower."""
        if self.made is None:
            return
        made, self.made = self.made, None
        cdef Tokens ready
        for ready in made:
            self.add_firsts(ready.document.whole.words, ready.document.whole.length)
            self.add_firsts(ready.document.split.words, ready.document.split.length)
        self.add_firsts(<Word*>self.results.data, self.cached.count)

    cdef int add_firsts(self, const Word* words, Py_ssize_t n) except -1:
        cdef Py_ssize_t i
        for i in range(n):
            if holds_str(words[i]) or (holds_int(words[i]) and not self.typed):
                token = inline_token(words[i])
                self.firsts.setdefault(token, token)
            count_work(&self.interrupts, 100)
        return 0

    def count_words(self):
        """Return a count to pass to `forget_words`."""
        self.release_texts()
        return len(self.firsts)

    def forget_words(self, Py_ssize_t count):
        """Forget the words that came after `count_words` returned `count`."""
        self.clear_cache()
        while len(self.firsts) > count:
            self.firsts.popitem()

    cdef object stem_of(self, token, bint remember):
        if remember and (stem := self.stems.get(token)) is not None:
            return stem
        stem = self.stem(token)
        # `dict.get` returns None for every unknown word, and all those words would match.
        if type(stem) is not str and stem is not token:
            if stem is None or not isinstance(stem, Hashable):
                raise TypeError(
                    f"the stemmer returned {stem!r} for {token!r}; it must return one token, which"
                    " may be the one that it was given"
                )
        if len(self.stems) > MAX_CACHED_WORDS:
            self.stems.clear()
        if remember:
            self.stems[token] = stem
        return stem

    def refine(self, tokens):
        """Return the tokens that are not skipped, stemmed."""
        cdef list kept = []
        for token in tuple(tokens):
            if self.skipped is None or token not in self.skipped:
                kept.append(token if self.stem is None else self.stem_of(token, True))
            count_work(&self.interrupts, 100)
        return kept

    cdef Word final_word(self, token, bint remember_stem) except *:
        """Return the Word of a token's stem. Its `high` is zero if the token is skipped."""
        cdef Word word
        cdef bint is_id = self.typed and not isinstance(token, str)
        if is_id:
            if not PyIndex_Check(token):
                raise TypeError(f"a token must be a str or an int, not {type(token).__name__}")
            token = PyNumber_Index(token)
        if self.skipped is not None and token in self.skipped:
            return Word(0, 0)
        if self.stem is not None:
            token = self.stem_of(token, remember_stem)
        if (is_id or self.made is not None) and inline_word(<PyObject*>token, &word):
            return word
        if not (is_plain_str(<PyObject*>token) or type(token) is int):
            self.release_texts()
        token = self.firsts.setdefault(token, token)
        if inline_word(<PyObject*>token, &word):
            return word
        return tagged_word(OBJECT_WORD, <size_t><PyObject*>token)

    cdef Word cache_word(self, Word word) except *:
        cdef Word result
        if holds_str(word) or holds_int(word):
            result = self.final_word(inline_token(word), True)
        else:  # the cache holds all words of a built-in tokenizer, until `forget_words` clears it
            token = decode_spelling(word_spelling(&self.long_words, &word))
            result = self.final_word(token, self.made is None)
        buffer_reserve(&self.results, (self.cached.count + 1) * sizeof(Word))
        cdef Py_ssize_t number = vocabulary_add(&self.cached, word)
        (<Word*>self.results.data)[number] = result
        count_work(&self.interrupts, 300)
        return result

    cdef int expect_words(self, const Word* words, Py_ssize_t n) except -1:
        """Prefetch what `add_words` will read, since rare words miss the processor's cache."""
        cdef Py_ssize_t i, number
        if self.cached.count > MAX_CACHED_WORDS:
            self.clear_cache()
        if self.cached.count:
            for i in range(n):
                prefetch(vocabulary_first_slot(&self.cached, words[i]))
            for i in range(n):
                number = max(<Py_ssize_t>vocabulary_first_slot(&self.cached, words[i])[0] - 1, 0)
                prefetch(<Word*>self.cached.words.data + number)
                prefetch(<Word*>self.results.data + number)
        return count_work(&self.interrupts, 10 * n)

    cdef int add_words(
        self, Text* text, const Word* words, Py_ssize_t n, const Spellings* long_words
    ) except -1:
        """Append the final form of `words` to `text`. They may lie in its reserved memory."""
        cdef Py_ssize_t i, number
        cdef Word word
        for i in range(n):
            word = words[i]
            if rarely(word_is_long(word)):
                word = tagged_word(
                    LONG_WORD, spellings_add(&self.long_words, spellings_get(long_words, word.low))
                )
            number = vocabulary_find(&self.cached, word)
            word = self.cache_word(word) if number < 0 else (<Word*>self.results.data)[number]
            text.words[text.length] = word
            text.length += word.high != 0
        return 0

    cdef int add_sentence(self, Text* text, object tokens) except -1:
        cdef Py_ssize_t n, start = text.length
        cdef Word word
        if is_list_or_tuple(tokens) and read_in_place(tokens, &self.ignored, NULL, text):
            n = text.length - start
            if self.made is None or self.refines:
                text.length = start
                self.expect_words(text.words + start, n)
                self.add_words(text, text.words + start, n, NULL)
            count_work(&self.interrupts, 3 * n + 50)
        else:
            tokens = tuple(tokens)  # hashing and stemming run code that could change a list
            text_reserve(text, len(<tuple>tokens))
            for token in <tuple>tokens:
                word = self.final_word(token, True)
                text.words[text.length] = word
                text.length += word.high != 0
                count_work(&self.interrupts, 100)
        return text_end_sentence(text, text.length)

    cdef int add_text(self, Text* text, const Text* words, const Spellings* long_words) except -1:
        """Fill `text` from what a built-in tokenizer has found."""
        cdef Py_ssize_t k, start = 0
        text_reserve(text, words.length)
        self.expect_words(words.words, words.length)
        for k in range(words.n_sentences):
            self.add_words(text, words.words + start, words.sentence_ends[k] - start, long_words)
            text_end_sentence(text, text.length)
            start = words.sentence_ends[k]
        return 0

    cdef Tokens new_tokens(self):
        cdef Tokens ready = self.spare.pop() if self.spare else Tokens.__new__(Tokens)
        document_clear(&ready.document)
        if self.made is not None:
            self.made.append(ready)
        return ready

    cpdef Tokens encode(self, tokens, sentences=None):
        """Return a text as Tokens. If `sentences` are given, ROUGE-Lsum uses their tokens."""
        cdef Tokens ready = self.new_tokens()
        self.add_sentence(&ready.document.whole, tokens)
        if sentences is not None:
            ready.document.is_split = True
            for sentence in sentences:
                self.add_sentence(&ready.document.split, sentence)
        return ready

# Stores a growing list of tokenized texts in one array, at four bytes a token.

from libc.stdint cimport UINT32_MAX, uint32_t
from libc.string cimport memcpy

from rouge_fast._native.memory cimport Buffer, buffer_free, buffer_reserve, out_of_memory
from rouge_fast._native.interrupts cimport InterruptCheck, count_work
from rouge_fast._native.tokens.text cimport Text
from rouge_fast._native.tokens.vocabulary cimport (
    Vocabulary, vocabulary_add, vocabulary_find, vocabulary_free,
)
from rouge_fast._native.tokens.word cimport (
    LONG_WORD, Spelling, Spellings, Word, spellings_add, spellings_free, spellings_get,
    spellings_has, spellings_slot, tagged_word, word_is_long,
)


cdef struct Store:
    Vocabulary vocabulary
    Spellings long_words
    Buffer tokens  # uint32: numbers in the vocabulary
    Buffer ends  # size_t: where each text ends
    Py_ssize_t count


cdef struct StoredText:
    const uint32_t* tokens
    Py_ssize_t length


cdef inline size_t store_offset(const Store* store, Py_ssize_t number) noexcept nogil:
    """Return where a text starts. `number` may be the count of texts."""
    return (<size_t*>store.ends.data)[number - 1] if number else 0


cdef inline StoredText store_text(const Store* store, Py_ssize_t number) noexcept nogil:
    cdef size_t start = store_offset(store, number)
    return StoredText(
        <uint32_t*>store.tokens.data + start, (<size_t*>store.ends.data)[number] - start
    )


cdef inline uint32_t* store_reserve(Store* store, Py_ssize_t length) except NULL nogil:
    """Return memory for the next text. The caller fills it and then increases the count."""
    if store.count >= UINT32_MAX - 1 or store.vocabulary.count + length >= UINT32_MAX:
        out_of_memory()
    cdef size_t start = store_offset(store, store.count)
    cdef size_t* ends = <size_t*>buffer_reserve(&store.ends, (store.count + 1) * sizeof(size_t))
    ends[store.count] = start + length
    return <uint32_t*>buffer_reserve(&store.tokens, (start + length) * sizeof(uint32_t)) + start


cdef inline int store_add(
    Store* store, const Text* text, const Spellings* long_words, InterruptCheck* interrupts
) except -1 nogil:
    """Append a text. `long_words` must be the table of the reader that made it."""
    cdef uint32_t* tokens = store_reserve(store, text.length)
    cdef Word word
    cdef Py_ssize_t i
    for i in range(text.length):
        word = text.words[i]
        if word_is_long(word):
            word = tagged_word(
                LONG_WORD, spellings_add(&store.long_words, spellings_get(long_words, word.low))
            )
        tokens[i] = <uint32_t>vocabulary_add(&store.vocabulary, word)
        count_work(interrupts, 10)
    store.count += 1
    return 0


cdef inline int store_repeat(Store* store, Py_ssize_t number) except -1 nogil:
    cdef uint32_t* tokens = store_reserve(store, store_text(store, number).length)
    cdef StoredText text = store_text(store, number)
    memcpy(tokens, text.tokens, text.length * sizeof(uint32_t))
    store.count += 1
    return 0


cdef inline int store_translate(
    const Store* store, const Text* text, const Spellings* long_words, Buffer* memory,
    StoredText* translated,
) except -1 nogil:
    """Number a text without adding it. All new words get the number after the store's last."""
    cdef uint32_t* tokens = <uint32_t*>buffer_reserve(memory, text.length * sizeof(uint32_t))
    cdef Word word
    cdef Spelling spelling
    cdef uint32_t unknown = <uint32_t>store.vocabulary.count
    cdef Py_ssize_t i
    for i in range(text.length):
        word = text.words[i]
        if word_is_long(word):
            spelling = spellings_get(long_words, word.low)
            if not spellings_has(&store.long_words, spelling):
                tokens[i] = unknown
                continue
            word = tagged_word(LONG_WORD, spellings_slot(&store.long_words, spelling)[0] - 1)
        tokens[i] = min(<uint32_t>vocabulary_find(&store.vocabulary, word), unknown)
    translated[0] = StoredText(tokens, text.length)
    return 0


cdef inline void store_free(Store* store) noexcept nogil:
    vocabulary_free(&store.vocabulary)
    spellings_free(&store.long_words)
    buffer_free(&store.tokens)
    buffer_free(&store.ends)
    store.count = 0

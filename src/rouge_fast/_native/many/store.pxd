# Stores a growing list of tokenized texts in one array, at four bytes a token.
#
# A text may be a record of several fields, with FIELD_END between them. It may also start with
# KEY_MARK and a key of two words. Only texts with equal keys can match.

from libc.stdint cimport UINT32_MAX, uint32_t, uint64_t

from ..interrupts cimport InterruptCheck, count_work
from ..memory cimport Buffer, buffer_free, buffer_reserve, out_of_memory
from ..tokens.text cimport Text
from ..tokens.vocabulary cimport Vocabulary, vocabulary_add, vocabulary_find, vocabulary_free
from ..tokens.word cimport (
    LONG_WORD, Spelling, Spellings, Word, spellings_add, spellings_free, spellings_get,
    spellings_has, spellings_slot, tagged_word, word_is_long,
)


cdef enum:
    GAP = 0x7FFFFFFD  # stands for a token of a template. No word has this number or a higher one.
    KEY_MARK = 0x7FFFFFFE
    FIELD_END = 0x7FFFFFFF
    KEY_LENGTH = 3


cdef struct Store:
    Vocabulary vocabulary
    Spellings long_words
    Buffer tokens  # uint32: numbers in the vocabulary
    Buffer ends  # size_t: where each text ends
    Py_ssize_t count
    bint has_records  # whether any text has several fields or a key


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


cdef inline uint64_t take_key(StoredText* text) noexcept nogil:
    """Remove the key from the start of a text and return it, or return 0."""
    if text.length == 0 or text.tokens[0] != KEY_MARK:
        return 0
    cdef uint64_t key = <uint64_t>text.tokens[1] << 32 | text.tokens[2]
    text[0] = StoredText(text.tokens + KEY_LENGTH, text.length - KEY_LENGTH)
    return key


cdef inline StoredText take_until(StoredText* text, uint32_t mark) noexcept nogil:
    """Remove and return the tokens before the first `mark`. The mark is removed too."""
    cdef StoredText part = StoredText(text.tokens, 0)
    while part.length < text.length and part.tokens[part.length] != mark:
        part.length += 1
    cdef Py_ssize_t n_taken = min(part.length + 1, text.length)
    text[0] = StoredText(text.tokens + n_taken, text.length - n_taken)
    return part


cdef inline uint32_t* store_append(Store* store, Py_ssize_t length) except NULL nogil:
    """Add a text, and return the memory that the caller must fill with its tokens."""
    if store.count >= UINT32_MAX - 1:
        out_of_memory()
    cdef size_t start = store_offset(store, store.count)
    cdef size_t* ends = <size_t*>buffer_reserve(&store.ends, (store.count + 1) * sizeof(size_t))
    cdef uint32_t* tokens = <uint32_t*>buffer_reserve(&store.tokens, 4 * (start + length))
    ends[store.count] = start + length
    store.count += 1
    return tokens + start


cdef inline int store_learn(
    Store* store, const Text* text, const Spellings* long_words, uint32_t* tokens,
    InterruptCheck* interrupts,
) except -1 nogil:
    """Number a text, and add its new words. `long_words` is the table of its reader."""
    cdef Word word
    cdef Py_ssize_t i
    if store.vocabulary.count + text.length >= GAP:
        out_of_memory()
    for i in range(text.length):
        word = text.words[i]
        if word_is_long(word):
            word = tagged_word(
                LONG_WORD, spellings_add(&store.long_words, spellings_get(long_words, word.low))
            )
        tokens[i] = <uint32_t>vocabulary_add(&store.vocabulary, word)
        count_work(interrupts, 10)
    return 0


cdef inline void store_translate(
    const Store* store, const Text* text, const Spellings* long_words, uint32_t* tokens
) noexcept nogil:
    """Number a text without adding words. All new words get the number after the store's last."""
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


cdef inline void store_free(Store* store) noexcept nogil:
    vocabulary_free(&store.vocabulary)
    spellings_free(&store.long_words)
    buffer_free(&store.tokens)
    buffer_free(&store.ends)
    store.count = 0

# Reads a row of token ids from an array of integers.

from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memcpy

from ..interrupts cimport InterruptCheck, count_work
from ..machine cimport rarely
from .text cimport IDS32, SPARE_WORDS, Source, Text, text_end_sentence, text_reserve
from .tokenize cimport refuse_length
from .vocabulary cimport Vocabulary, vocabulary_add, vocabulary_find
from .word cimport INTEGER_WORD, Word, tagged_word


cdef struct IgnoredIds:
    Vocabulary words
    int64_t lowest, highest  # Most ids are outside this range, and need no look-up.


cdef inline Word id_word(int64_t value) noexcept nogil:
    return tagged_word(INTEGER_WORD, <uint64_t>value)


cdef inline int ignore_id(IgnoredIds* ignored, int64_t value) except -1 nogil:
    ignored.lowest = min(ignored.lowest, value) if ignored.words.count else value
    ignored.highest = max(ignored.highest, value) if ignored.words.count else value
    vocabulary_add(&ignored.words, id_word(value))
    return 0


cdef inline bint is_ignored(const IgnoredIds* ignored, Word word) noexcept nogil:
    cdef uint64_t span = <uint64_t>ignored.highest - <uint64_t>ignored.lowest
    return rarely(word.low - ignored.lowest <= span) and vocabulary_find(&ignored.words, word) >= 0


cdef inline int64_t load_integer(const void* buffer, int width, int64_t i) noexcept nogil:
    """Return integer `i` of a buffer, which need not be aligned. `width` is 4 or 8 bytes."""
    cdef int32_t narrow
    cdef int64_t wide
    if width == 4:
        memcpy(&narrow, <const char*>buffer + 4 * i, 4)
        return narrow
    memcpy(&wide, <const char*>buffer + 8 * i, 8)
    return wide


cdef inline int read_ids(
    Source source, const IgnoredIds* ignored, Py_ssize_t max_tokens, Text* text,
    InterruptCheck* interrupts,
) except -1 nogil:
    """Append the ids that are not `ignored` to `text`, as one sentence."""
    cdef Py_ssize_t i, start
    cdef int width = 4 if source.encoding == IDS32 else 8
    cdef Word* word
    for start in range(0, source.length, 4096):
        word = text_reserve(text, min(source.length - start, 4096) + SPARE_WORDS)
        for i in range(start, min(start + 4096, source.length)):
            word[0] = id_word(load_integer(source.data, width, i))
            word += not is_ignored(ignored, word[0])
        text.length = word - text.words
        if text.length > max_tokens:
            refuse_length(text.length, max_tokens)
        count_work(interrupts, 3 * min(source.length - start, 4096))
    return text_end_sentence(text, text.length)

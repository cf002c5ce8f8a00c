# Removes stop words from a tokenized text and stems its words, in place.

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcpy

from rouge_fast._native.machine cimport (
    HUGE_PAGE, ask_for_huge_page, hash_keys_avx2, opaque, prefetch, rarely, vector_difference,
    vector_load,
)
from rouge_fast._native.memory cimport Buffer, buffer_free, buffer_reserve, buffer_reserve_zeros
from rouge_fast._native.interrupts cimport InterruptCheck, count_work
from rouge_fast._native.tokens.text cimport Text
from rouge_fast._native.tokens.vocabulary cimport (
    Vocabulary, vocabulary_add, vocabulary_find, vocabulary_free,
)
from rouge_fast._native.tokens.word cimport (
    Spelling, Spellings, Word, spellings_free, spellings_has, word_difference, word_from_spelling,
    word_hash, word_is_long, word_spelling,
)


cdef enum:
    LINE_BITS = 16  # the cache has 2 ** 16 lines of 64 bytes, which is two huge pages
    STEM_GROWTH = 64  # a stem function may lengthen a word by so many bytes


# Rewrites a word in place, and returns its new length.
ctypedef Py_ssize_t (*stem_function)(uint8_t*, Py_ssize_t, const void*) noexcept nogil


cdef struct Stemmer:
    stem_function function  # NULL for none
    const void* context  # its last argument, which must stay as it is while the process lives


cdef struct CachedStem:
    Word word
    Word stem


cdef struct StemCache:
    # Each word belongs to one cache line of two entries, so the table never grows. A new word
    # replaces the older entry.
    Stemmer stemmer
    CachedStem* entries  # aligned to a huge page, within `memory`
    Buffer memory
    Buffer lines  # uint32: the line of each word of a text, and the positions of uncached words
    Buffer letters


cdef struct StopWords:
    Vocabulary words
    Spellings long_words


cdef extern from "dispatch.h" nogil:
    """
    DISPATCH(Py_ssize_t, use_cached_stems,
             (const void *entries, void *words, Py_ssize_t n, uint32_t *lines, uint32_t *missing),
             (entries, words, n, lines, missing))
    """
    Py_ssize_t use_cached_stems(
        const void* entries, void* words, Py_ssize_t n, uint32_t* lines, uint32_t* missing
    )


cdef inline int stem_cache_start(StemCache* cache, Stemmer stemmer) except -1 nogil:
    cdef size_t page, size = 2 * sizeof(CachedStem) << LINE_BITS
    cache.stemmer.function = NULL
    buffer_free(&cache.memory)
    cdef char* memory = <char*>buffer_reserve_zeros(&cache.memory, size + HUGE_PAGE)
    memory += -<size_t>memory & (HUGE_PAGE - 1)
    for page in range(size // HUGE_PAGE):
        ask_for_huge_page(memory + page * HUGE_PAGE)
    cache.entries = <CachedStem*>memory
    cache.stemmer = stemmer
    return 0


cdef inline Py_ssize_t use_cached_stems_body "use_cached_stems_body"(
    bint avx2, const void* entries, void* text, Py_ssize_t n, uint32_t* lines, uint32_t* missing
) noexcept nogil:
    """Stem the words that are in the cache. List the others' positions, and return how many."""
    cdef Word* words = <Word*>text
    cdef const CachedStem* entry
    cdef size_t second
    cdef Py_ssize_t i, n_missing = 0
    if avx2:
        hash_keys_avx2(words, sizeof(Word), n, LINE_BITS, lines)
    for i in range(n):  # the lines of rare words are not in the processor's cache
        if not avx2:
            lines[i] = <uint32_t>(word_hash(words[i]) >> (64 - LINE_BITS))
        prefetch(<CachedStem*>entries + 2 * <size_t>lines[i])
    for i in range(n):
        entry = <CachedStem*>entries + 2 * <size_t>lines[i]
        second = opaque(<size_t>(entry + 1))  # so that no branch chooses between the two
        entry = <CachedStem*>opaque(<size_t>entry if entry.word.low == words[i].low else second)
        if rarely(vector_difference(vector_load(&entry.word), vector_load(words + i)) != 0):
            missing[n_missing] = <uint32_t>i
            n_missing += 1
        else:
            words[i] = entry.stem
    return n_missing


cdef inline int stem_uncached(
    StemCache* cache, Spellings* long_words, Word* word, CachedStem* line
) except -1 nogil:
    cdef Word original = word[0]
    cdef int k
    for k in range(2):  # the same text may have added it
        if word_difference(line[k].word, original) == 0:
            word[0] = line[k].stem
            return 0
    cdef Spelling spelling = word_spelling(long_words, &original)
    cdef uint8_t* letters = <uint8_t*>buffer_reserve(&cache.letters, spelling.length + STEM_GROWTH)
    memcpy(letters, spelling.data, spelling.length)
    cdef Py_ssize_t length = cache.stemmer.function(letters, spelling.length, cache.stemmer.context)
    word_from_spelling(long_words, Spelling(letters, length), word)
    if not (word_is_long(original) or word_is_long(word[0])):  # their numbers do not last
        line[1] = line[0]
        line.word = original
        line.stem = word[0]
    return 0


cdef inline int stem_words(
    StemCache* cache, Stemmer stemmer, Spellings* long_words, Text* text, InterruptCheck* interrupts
) except -1 nogil:
    if rarely(
        cache.stemmer.function != stemmer.function or cache.stemmer.context != stemmer.context
    ):
        stem_cache_start(cache, stemmer)
    cdef uint32_t* lines = <uint32_t*>buffer_reserve(&cache.lines, 8 * text.length)
    cdef uint32_t* missing = lines + text.length
    cdef Py_ssize_t k, i
    for k in range(use_cached_stems(cache.entries, text.words, text.length, lines, missing)):
        i = missing[k]
        stem_uncached(cache, long_words, text.words + i, cache.entries + 2 * <size_t>lines[i])
        count_work(interrupts, 150)
    return 0


cdef inline void stem_cache_free(StemCache* cache) noexcept nogil:
    cache.stemmer.function = NULL
    buffer_free(&cache.memory)
    buffer_free(&cache.lines)
    buffer_free(&cache.letters)


cdef inline int stop_words_add(StopWords* stop_words, Spelling spelling) except -1 nogil:
    cdef Word word
    word_from_spelling(&stop_words.long_words, spelling, &word)
    vocabulary_add(&stop_words.words, word)
    return 0


cdef inline void remove_stop_words(
    const StopWords* stop_words, const Spellings* long_words, Text* text
) noexcept nogil:
    cdef Py_ssize_t sentence, i = 0, length = 0, n_sentences = 0
    cdef Word word
    for sentence in range(text.n_sentences):
        while i < text.sentence_ends[sentence]:
            word = text.words[i]
            text.words[length] = word
            if word_is_long(word):
                length += not spellings_has(
                    &stop_words.long_words, word_spelling(long_words, &word)
                )
            else:
                length += vocabulary_find(&stop_words.words, word) < 0
            i += 1
        if length > (text.sentence_ends[n_sentences - 1] if n_sentences else 0):
            text.sentence_ends[n_sentences] = <unsigned int>length
            n_sentences += 1
    text.length = length
    text.n_sentences = n_sentences


cdef inline void stop_words_free(StopWords* stop_words) noexcept nogil:
    vocabulary_free(&stop_words.words)
    spellings_free(&stop_words.long_words)

# Removes stop words from a tokenized text and stems its words, in place.

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcpy

from ..interrupts cimport InterruptCheck, count_work
from ..machine cimport (
    HUGE_PAGE, ask_for_huge_page, hash_keys_avx2, prefetch, rarely, vector_difference, vector_load,
)
from ..memory cimport Buffer, buffer_free, buffer_reserve, buffer_reserve_zeros
from .text cimport Text
from .vocabulary cimport Vocabulary, vocabulary_add, vocabulary_find, vocabulary_free
from .word cimport (
    Spelling, Spellings, Word, spellings_free, spellings_has, word_difference, word_from_spelling,
    word_hash, word_is_long, word_spelling,
)


cdef enum:
    SLOT_BITS = 17  # the cache has 2 ** 17 entries of 32 bytes, which is two huge pages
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
    # A word is in its own slot or in that slot's neighbour, so the table never grows. Frequent
    # words come first, and so get their own.
    Stemmer stemmer
    CachedStem* entries  # aligned to a huge page, within `memory`
    Buffer memory
    Buffer letters


cdef struct StopWords:
    Vocabulary words
    Spellings long_words


cdef extern from "dispatch.h" nogil:
    """
    DISPATCH_UNROLLED(int, fetch_slots,
                      (const void *entries, void *words, Py_ssize_t n, uint32_t *slots),
                      (entries, words, n, slots))
    """
    int fetch_slots(const void* entries, void* words, Py_ssize_t n, uint32_t* slots)


cdef inline int stem_cache_start(StemCache* cache, Stemmer stemmer) except -1 nogil:
    cdef size_t page, size = sizeof(CachedStem) << SLOT_BITS
    cache.stemmer.function = NULL
    buffer_free(&cache.memory)
    cdef char* memory = <char*>buffer_reserve_zeros(&cache.memory, size + HUGE_PAGE)
    memory += -<size_t>memory & (HUGE_PAGE - 1)
    for page in range(size // HUGE_PAGE):
        ask_for_huge_page(memory + page * HUGE_PAGE)
    cache.entries = <CachedStem*>memory
    cache.stemmer = stemmer
    return 0


cdef inline int fetch_slots_body "fetch_slots_body"(
    bint avx2, const void* entries, void* words, Py_ssize_t n, uint32_t* slots
) noexcept nogil:
    cdef Py_ssize_t i
    if avx2:
        hash_keys_avx2(words, sizeof(Word), n, SLOT_BITS, slots)
    for i in range(n):
        if not avx2:
            slots[i] = <uint32_t>(word_hash((<Word*>words)[i]) >> (64 - SLOT_BITS))
        prefetch(<CachedStem*>entries + slots[i])
    return 0


cdef inline int stem_elsewhere(
    StemCache* cache, Spellings* long_words, Word* word, size_t slot
) except -1 nogil:
    """Stem a word that is not in its own slot."""
    cdef CachedStem* entry = cache.entries + slot
    cdef CachedStem* neighbour = cache.entries + (slot ^ 1)
    cdef Word original = word[0]
    if word_difference(neighbour.word, original) == 0:
        word[0] = neighbour.stem
        return 0
    cdef Spelling spelling = word_spelling(long_words, &original)
    cdef uint8_t* letters = <uint8_t*>buffer_reserve(&cache.letters, spelling.length + STEM_GROWTH)
    memcpy(letters, spelling.data, spelling.length)
    cdef Py_ssize_t length = cache.stemmer.function(letters, spelling.length, cache.stemmer.context)
    word_from_spelling(long_words, Spelling(letters, length), word)
    if not (word_is_long(original) or word_is_long(word[0])):  # their numbers do not last
        entry = neighbour if entry.word.low and not neighbour.word.low else entry
        entry[0] = CachedStem(original, word[0])
    return 0


cdef inline int request_stems(StemCache* cache, Stemmer stemmer, Text* text) except -1 nogil:
    """Find each word's slot, and start to load it. That takes long for a rare word."""
    if rarely(
        cache.stemmer.function != stemmer.function or cache.stemmer.context != stemmer.context
    ):
        stem_cache_start(cache, stemmer)
    cdef uint32_t* slots = <uint32_t*>buffer_reserve(&text.stem_slots, 4 * text.length)
    return fetch_slots(cache.entries, text.words, text.length, slots)


cdef inline int apply_stems(
    StemCache* cache, Spellings* long_words, Text* text, InterruptCheck* interrupts
) except -1 nogil:
    """Replace the words by the stems that were requested."""
    cdef const uint32_t* slots = <uint32_t*>text.stem_slots.data
    cdef CachedStem* entries = cache.entries
    cdef Word* words = text.words
    cdef CachedStem* entry
    cdef Py_ssize_t i
    for i in range(text.length):
        entry = entries + slots[i]
        if rarely(vector_difference(vector_load(&entry.word), vector_load(words + i)) != 0):
            stem_elsewhere(cache, long_words, words + i, slots[i])
            count_work(interrupts, 150)
        else:
            words[i] = entry.stem
    return 0


cdef inline int stem_words(
    StemCache* cache, Stemmer stemmer, Spellings* long_words, Text* text, InterruptCheck* interrupts
) except -1 nogil:
    request_stems(cache, stemmer, text)
    return apply_stems(cache, long_words, text, interrupts)


cdef inline void stem_cache_free(StemCache* cache) noexcept nogil:
    cache.stemmer.function = NULL
    buffer_free(&cache.memory)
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

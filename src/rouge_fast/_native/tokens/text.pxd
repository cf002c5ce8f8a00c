# A text before tokenizing (Source) and after it (Text, Document).

from libc.stdint cimport uint8_t, uint16_t, uint32_t

from ..machine cimport bytes_from_ucs2, bytes_from_ucs4, vector_load, vector_t
from ..memory cimport Buffer, buffer_free, buffer_reserve
from .word cimport Word


cdef enum:
    SPARE_WORDS = 32  # Vector loops may write and read so many words after those of a text.


cdef enum Encoding:
    ASCII
    UCS1  # the three forms of a str
    UCS2
    UCS4
    UTF8
    READY  # `data` is a Document
    IDS32  # token ids, as signed integers
    IDS64


cdef enum SentenceRule:
    NO_SENTENCES
    AT_NEWLINES
    AT_PUNCTUATION
    AT_PUNKT


ctypedef fused character_t:
    uint8_t
    uint16_t
    uint32_t


cdef extern from *:
    """
    /* At 16 bytes, it is passed in registers. */
    typedef struct { const void *data; Py_ssize_t encoding : 8, length : 56; } Source;
    """
    ctypedef struct Source:
        # A Source does not own its memory.
        const void* data
        Py_ssize_t length  # in the encoding's units
        Encoding encoding


cdef struct Text:
    Word* words
    Py_ssize_t length
    uint32_t* sentence_ends  # no sentence is empty, and the last one ends at `length`
    Py_ssize_t n_sentences
    Buffer word_memory
    Buffer sentence_memory
    Buffer stem_slots  # uint32: see `request_stems`


cdef struct Document:
    # Tokenizing sentence by sentence can give other tokens than tokenizing the whole text.
    Text whole
    Text split  # ROUGE-Lsum uses this if `is_split`, and otherwise `whole`
    bint is_split


cdef inline int source_width(Source source) noexcept nogil:
    """Return the size of one unit in bytes. The encoding must not be READY."""
    if source.encoding == UCS4 or source.encoding == IDS32:
        return 4
    return 2 if source.encoding == UCS2 else 8 if source.encoding == IDS64 else 1


cdef inline bint source_has_ids(Source source) noexcept nogil:
    return source.encoding == IDS32 or source.encoding == IDS64


cdef inline Source source_slice(Source source, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    cdef int width = source_width(source)
    return Source(<const uint8_t*>source.data + start * width, stop - start, source.encoding)


cdef inline uint32_t source_character(Source source, Py_ssize_t i) noexcept nogil:
    """Return character `i`. The encoding must have a fixed width, which UTF8 does not."""
    if source.encoding == UCS4:
        return (<const uint32_t*>source.data)[i]
    if source.encoding == UCS2:
        return (<const uint16_t*>source.data)[i]
    return (<const uint8_t*>source.data)[i]


cdef inline vector_t load_as_bytes(const character_t* text) noexcept nogil:
    """Load 16 characters. Those above 255 become 255."""
    if character_t is uint8_t:
        return vector_load(text)
    elif character_t is uint16_t:
        return bytes_from_ucs2(text)
    else:
        return bytes_from_ucs4(text)


cdef inline void text_clear(Text* text) noexcept nogil:
    text.length = text.n_sentences = 0


cdef inline Py_ssize_t text_room(const Text* text) noexcept nogil:
    """Return how many more words fit before the spare ones. It is negative if those are missing."""
    return <Py_ssize_t>(text.word_memory.capacity // sizeof(Word)) - SPARE_WORDS - text.length


cdef inline Word* text_reserve(Text* text, Py_ssize_t n_more) except NULL nogil:
    """Return room for more words after the present ones."""
    text.words = <Word*>buffer_reserve(&text.word_memory, (text.length + n_more) * sizeof(Word))
    return text.words + text.length


cdef inline int text_end_sentence(Text* text, Py_ssize_t end) except -1 nogil:
    """End a sentence before word `end`, unless it would be empty."""
    if end == (text.sentence_ends[text.n_sentences - 1] if text.n_sentences else 0):
        return 0
    text.sentence_ends = <uint32_t*>buffer_reserve(
        &text.sentence_memory, (text.n_sentences + 1) * sizeof(uint32_t)
    )
    text.sentence_ends[text.n_sentences] = <uint32_t>end
    text.n_sentences += 1
    return 0


cdef inline void text_free(Text* text) noexcept nogil:
    buffer_free(&text.word_memory)
    buffer_free(&text.sentence_memory)
    buffer_free(&text.stem_slots)
    text.words = NULL
    text.sentence_ends = NULL
    text_clear(text)


cdef inline Document* document_clear(Document* document) noexcept nogil:
    text_clear(&document.whole)
    text_clear(&document.split)
    document.is_split = False
    return document


cdef inline const Text* document_sentences(const Document* document) noexcept nogil:
    return &document.split if document.is_split else &document.whole


cdef inline void document_free(Document* document) noexcept nogil:
    text_free(&document.whole)
    text_free(&document.split)

# Runs the built-in tokenizers, which turn a Source into the Words and sentence ends of a Text.

from libc.stdint cimport INT32_MAX, uint8_t, uint32_t, uint64_t
from libc.string cimport strlen

from ..errors cimport refuse
from ..interrupts cimport InterruptCheck, count_work
from ..machine cimport rarely
from ..memory cimport Buffer, buffer_free, buffer_reserve
from .scan cimport ASCII_WORDS, NON_SPACES, UTF8_WORDS, Scan, scan_bytes
from .text cimport (
    ASCII, AT_NEWLINES, AT_PUNCTUATION, NO_SENTENCES, SPARE_WORDS, UTF8, SentenceRule, Source, Text,
    text_reserve, text_room,
)
from .transcode cimport (
    CHAR_RULE, WHITESPACE_RULE, TokenRule, Transcoder, dropped_most_letters, transcode,
    transcoder_free,
)
from .utf8 cimport decode_utf8
from .word cimport Spelling, Spellings, Word, spellings_free, word_from_spelling


cdef struct Tokenizer:
    Spellings long_words
    bint dropped_letters  # set, never cleared, when ASCII_RULE drops most letters of a text
    bint has_anchor  # set, never cleared, by `tokenize_bytes`; see hints.pxd
    Transcoder transcoder
    Buffer breaks  # uint32: where sentences end in a stretch that jieba cuts
    Buffer decoded  # the characters of a UTF8 source
    Buffer sentences  # those that Punkt has found

    # The parts of a Scan.
    Buffer masked
    Buffer in_tokens
    Buffer long_places


cdef inline int refuse_size() except -1 with gil:
    return refuse("the text is over 2 GB long; score it in parts", None, None)


cdef inline int refuse_length(Py_ssize_t n_tokens, Py_ssize_t max_tokens) except -1 with gil:
    from rouge_fast._utils.errors import spell_option

    return refuse(
        f"the text has {n_tokens:,} tokens or more, over the limit of {max_tokens:,};"
        f" raise {spell_option('max_tokens').rstrip('=')} to score it",
        "max_tokens", None,
    )


cdef inline int tokenize_bytes(
    Tokenizer* t, TokenRule rule, Source source, SentenceRule sentences, Py_ssize_t max_tokens,
    Text* text, InterruptCheck* interrupts,
) except -1 nogil:
    """Do the work of `tokenize` for a source that is ASCII or has been transcoded."""
    cdef Scan scan
    if rarely(source.length >= INT32_MAX):
        refuse_size()
    scan.data = <const uint8_t*>source.data if source.length else <const uint8_t*>""
    scan.length, scan.sentences, scan.text = source.length, sentences, text
    if rule == WHITESPACE_RULE:
        scan.kind = NON_SPACES
    else:
        scan.kind = ASCII_WORDS if source.encoding == ASCII else UTF8_WORDS
    scan.masked = <uint8_t*>buffer_reserve(&t.masked, source.length + 144)
    scan.in_tokens = <uint64_t*>buffer_reserve(&t.in_tokens, (source.length >> 3) + 8)
    scan.long_words = <uint32_t*>buffer_reserve(&t.long_places, source.length >> 2)
    cdef Py_ssize_t n_ends = text.sentence_memory.capacity // sizeof(uint32_t)
    scan.room = min(text_room(text), min(n_ends - 1, max_tokens) - text.length)
    cdef Py_ssize_t i, n = scan_bytes(&scan)
    if rarely(n > scan.room):
        if text.length + n > max_tokens:
            refuse_length(text.length + n, max_tokens)
        text_reserve(text, n + SPARE_WORDS)
        text.sentence_ends = <uint32_t*>buffer_reserve(
            &text.sentence_memory, (text.length + n + 1) * sizeof(uint32_t)
        )
        scan.room = n
        scan_bytes(&scan)
    cdef const uint8_t* start
    cdef Word* word
    for i in range(scan.n_long_words):
        word = text.words + scan.long_words[i]
        start = scan.masked + word.low
        word_from_spelling(&t.long_words, Spelling(start, strlen(<const char*>start)), word)
    t.has_anchor |= scan.has_anchor
    return count_work(interrupts, scan.length + 50)


cdef inline int tokenize(
    Tokenizer* t, TokenRule rule, Source source, SentenceRule sentences, Py_ssize_t max_tokens,
    Text* text, InterruptCheck* interrupts,
) except -1 nogil:
    """Append the tokens of a source to `text`. WHITESPACE_RULE can cut only ASCII at marks."""
    if source.encoding == UTF8:
        decode_utf8(&source, &t.decoded)
    if source.encoding != ASCII or rule == CHAR_RULE:
        transcode(&t.transcoder, rule, sentences == AT_PUNCTUATION, source, interrupts)
        t.dropped_letters |= dropped_most_letters(&t.transcoder, source)
        source = Source(t.transcoder.output.data, t.transcoder.length, UTF8)
        sentences = AT_NEWLINES if sentences else NO_SENTENCES
    return tokenize_bytes(t, rule, source, sentences, max_tokens, text, interrupts)


cdef inline void tokenizer_free(Tokenizer* t) noexcept nogil:
    spellings_free(&t.long_words)
    transcoder_free(&t.transcoder)
    buffer_free(&t.decoded)
    buffer_free(&t.sentences)
    buffer_free(&t.masked)
    buffer_free(&t.in_tokens)
    buffer_free(&t.breaks)
    buffer_free(&t.long_places)

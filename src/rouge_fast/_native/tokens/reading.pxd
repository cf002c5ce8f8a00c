# Reads a Source into a Document: finds tokens and sentences, removes stop words, and stems.

from libc.stdint cimport uint8_t

from ..interrupts cimport InterruptCheck
from ..machine cimport rarely
from .ids cimport IgnoredIds, read_ids
from .jieba cimport JiebaCut, JiebaModel, jieba_cut_free
from .jieba_words cimport tokenize_as_jieba
from .punkt cimport Sentence, punkt_sentences
from .punkt_model cimport PunktModel
from .sentences cimport sentence_end
from .stemming cimport StemCache, Stemmer, StopWords, remove_stop_words, stem_cache_free, stem_words
from .text cimport (
    ASCII, AT_PUNCTUATION, AT_PUNKT, NO_SENTENCES, READY, UTF8, Document, SentenceRule, Source,
    Text, document_clear, document_sentences, source_has_ids, source_slice, text_clear,
)
from .tokenize cimport Tokenizer, refuse_length, tokenize, tokenizer_free
from .transcode cimport ASCII_RULE, WHITESPACE_RULE, TokenRule
from .utf8 cimport decode_utf8


cdef enum:
    HUGE_SOURCE = 1 << 20


cdef struct TextRules:
    TokenRule tokens
    const JiebaModel* jieba  # if not NULL, it replaces `tokens`
    SentenceRule sentences
    const PunktModel* punkt  # for AT_PUNKT
    Stemmer stemmer
    const StopWords* stop_words  # or NULL
    IgnoredIds ignored_ids
    Py_ssize_t max_tokens


cdef struct Reader:
    # One thread's memory. Long Words can be compared only if the same reader made them.
    Tokenizer tokenizer
    JiebaCut jieba
    StemCache stems


cdef inline int refine(
    Reader* reader, const TextRules* rules, Text* text, InterruptCheck* interrupts
) except -1 nogil:
    if rules.stop_words != NULL:
        remove_stop_words(rules.stop_words, &reader.tokenizer.long_words, text)
    if rules.stemmer.function != NULL:
        stem_words(&reader.stems, rules.stemmer, &reader.tokenizer.long_words, text, interrupts)
    return 0


cdef inline int refuse_early(
    Tokenizer* tokenizer, TokenRule rule, Source source, Py_ssize_t max_tokens, Text* room,
    InterruptCheck* interrupts,
) except -1 nogil:
    """Refuse a text over `max_tokens` without reading all of it. `room` is left empty.

    This tokenizes prefixes of doubling length. No prefix has more tokens than the whole text.
    """
    cdef bint dropped_letters = tokenizer.dropped_letters
    cdef Py_ssize_t stop = 2 * max_tokens + 64
    while 2 * stop <= source.length:
        if source.encoding == UTF8 and (<const uint8_t*>source.data)[stop] & 0xC0 == 0x80:
            stop += 1  # within a character
            continue
        tokenize(
            tokenizer, rule, source_slice(source, 0, stop), NO_SENTENCES, max_tokens, room,
            interrupts,
        )
        text_clear(room)
        stop *= 2
    tokenizer.dropped_letters = dropped_letters
    return 0


cdef inline int tokenize_sentences(
    Tokenizer* tokenizer, const TextRules* rules, Source source, Text* text,
    InterruptCheck* interrupts,
) except -1 nogil:
    """Tokenize each sentence of Punkt, or of the punctuation rule. The source has a fixed width."""
    cdef bint dropped_letters = tokenizer.dropped_letters  # only whole texts may set this flag
    cdef Py_ssize_t k = 0, n_found = 0
    cdef Sentence found = Sentence(0, 0)
    if rules.sentences == AT_PUNKT:
        n_found = punkt_sentences(rules.punkt, source, &tokenizer.sentences, interrupts)
    while k < n_found or rules.sentences == AT_PUNCTUATION and found.stop < source.length:
        if n_found:
            found, k = (<const Sentence*>tokenizer.sentences.data)[k], k + 1
        else:
            found = Sentence(found.stop, sentence_end(source, found.stop))
        tokenize(
            tokenizer, rules.tokens, source_slice(source, found.start, found.stop), NO_SENTENCES,
            rules.max_tokens, text, interrupts,
        )
    tokenizer.dropped_letters = dropped_letters
    return 0


cdef inline int tokenize_document(
    Tokenizer* tokenizer, const TextRules* rules, Source source, Document* room,
    InterruptCheck* interrupts,
) except -1 nogil:
    cdef TokenRule rule = rules.tokens
    cdef SentenceRule sentences = rules.sentences
    if rarely(source.length > HUGE_SOURCE):
        refuse_early(tokenizer, rule, source, rules.max_tokens, &room.whole, interrupts)
    if source.encoding == UTF8:
        decode_utf8(&source, &tokenizer.decoded)
    cdef bint is_ascii = source.encoding == ASCII
    if sentences == AT_PUNKT and rule != WHITESPACE_RULE and (is_ascii or rule != ASCII_RULE):
        return tokenize_sentences(tokenizer, rules, source, &room.whole, interrupts)
    cdef bint keeps_marks = rule == WHITESPACE_RULE and not is_ascii
    if sentences == AT_PUNKT or sentences == AT_PUNCTUATION and keeps_marks:
        room.is_split = True  # A token may span two sentences.
        sentences = NO_SENTENCES
    tokenize(tokenizer, rule, source, sentences, rules.max_tokens, &room.whole, interrupts)
    if room.is_split:
        tokenize_sentences(tokenizer, rules, source, &room.split, interrupts)
    return 0


cdef inline const Document* read_document(
    Reader* reader, const TextRules* rules, Source source, Document* room,
    InterruptCheck* interrupts,
) except NULL nogil:
    """Return the source's own document if it is ready, or else read it into `room`."""
    cdef const Document* ready
    cdef Py_ssize_t length
    if source.encoding == READY:
        ready = <const Document*>source.data
        length = max(ready.whole.length, document_sentences(ready).length)
        if length > rules.max_tokens:
            refuse_length(length, rules.max_tokens)
        return ready
    document_clear(room)
    if source_has_ids(source):
        read_ids(source, &rules.ignored_ids, rules.max_tokens, &room.whole, interrupts)
        return room
    if rarely(rules.jieba != NULL):
        tokenize_as_jieba(
            &reader.tokenizer, rules.jieba, &reader.jieba, source, rules.sentences,
            rules.max_tokens, &room.whole, interrupts,
        )
    else:
        tokenize_document(&reader.tokenizer, rules, source, room, interrupts)
    refine(reader, rules, &room.whole, interrupts)
    if room.is_split:
        refine(reader, rules, &room.split, interrupts)
    return room


cdef inline void reader_free(Reader* reader) noexcept nogil:
    tokenizer_free(&reader.tokenizer)
    jieba_cut_free(&reader.jieba)
    stem_cache_free(&reader.stems)

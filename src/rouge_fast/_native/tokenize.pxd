# The built-in tokenizers: two passes without a branch per token.
#
# The first copies the text 16 bytes at a time, lower-casing letters and turning separators into
# zeros, and lists where tokens start. The second loads 16 bytes at each start and clears them
# from the first zero on, which is the Word.

from libc.stdint cimport INT32_MAX, uint8_t, uint32_t
from libc.string cimport memcpy, memset

from rouge_fast._native.machine cimport (
    PREFIX_MASKS, bit_counts, bit_positions, bytes_all, bytes_between, bytes_equal, bytes_top_bits,
    lowest_bit, popcount, quads_add, quads_all, rarely, vector_and, vector_load, vector_or,
    vector_store, vector_t, vector_without,
)
from rouge_fast._native.memory cimport Buffer, buffer_free, buffer_reserve
from rouge_fast._native.meter cimport Meter, meter_add
from rouge_fast._native.text cimport ASCII, UTF8, Source, Text, text_end_sentence, text_reserve
from rouge_fast._native.transcode cimport (
    CHAR_RULE, PADDING, WHITESPACE_RULE, TokenRule, Transcoder, dropped_most_letters, transcode,
    transcoder_free,
)
from rouge_fast._native.utf8 cimport decode_utf8
from rouge_fast._native.word cimport (
    NUL_STAND_IN, Spelling, Spellings, Word, spellings_free, word_from_spelling,
)


cdef struct Tokenizer:
    Spellings long_words
    bint dropped_letters  # set, never cleared, when ASCII_RULE drops most letters of a text
    Transcoder transcoder
    Buffer decoded  # uint32: the characters of a UTF8 source
    Buffer masked  # the text, with zeros between its tokens
    Buffer starts  # uint32: where tokens start in `masked`
    Buffer breaks  # uint32: how many starts come before each line feed


cdef struct Scan:
    uint32_t* starts  # the next free place
    uint32_t* breaks  # likewise
    const uint32_t* first_start
    uint32_t in_token  # 1 if the last byte belonged to a token


# One of these picks the variant of the scan that a call compiles to.
cdef struct AsciiWords:
    char unused


cdef struct Utf8Words:
    char unused


cdef struct NonSpaces:
    char unused


ctypedef fused token_kind:
    AsciiWords
    Utf8Words
    NonSpaces


cdef inline vector_t mask_separators(token_kind* _kind, vector_t raw) noexcept nogil:
    cdef vector_t lower, kept
    if token_kind is NonSpaces:
        kept = vector_without(raw, vector_or(bytes_between(raw, 9, 13), bytes_between(raw, 28, 32)))
        return vector_or(kept, vector_and(bytes_equal(raw, 0), bytes_all(NUL_STAND_IN)))
    else:
        lower = vector_or(raw, bytes_all(0x20))  # digits have this bit already
        kept = vector_and(
            lower, vector_or(bytes_between(lower, c"a", c"z"), bytes_between(raw, c"0", c"9"))
        )
        if token_kind is Utf8Words:
            kept = vector_or(kept, vector_and(raw, bytes_between(raw, 0x80, 0xFF)))
        return kept


cdef inline void scan_vector(
    Scan* scan, uint32_t in_tokens, uint32_t line_feeds, vector_t offset
) noexcept nogil:
    """Note the starts among 16 bytes, given as a bit each. Eight bytes hold at most four."""
    cdef uint32_t starts = in_tokens & ~(in_tokens << 1 | scan.in_token)
    scan.in_token = in_tokens >> 15
    while line_feeds:
        scan.breaks[0] = <uint32_t>(scan.starts - scan.first_start) + popcount(
            starts & (line_feeds ^ (line_feeds - 1))
        )
        scan.breaks += 1
        line_feeds &= line_feeds - 1
    vector_store(scan.starts, quads_add(vector_load(bit_positions[starts & 255]), offset))
    scan.starts += bit_counts[starts & 255]
    offset = quads_add(offset, quads_all(8))
    vector_store(scan.starts, quads_add(vector_load(bit_positions[starts >> 8]), offset))
    scan.starts += bit_counts[starts >> 8]


cdef inline Scan scan_bytes(
    token_kind* kind, Scan scan, const uint8_t* data, Py_ssize_t n, uint8_t* masked, bint by_line
) noexcept nogil:
    """`n` is at least 16."""
    cdef uint32_t wanted = 0xFFFF if by_line else 0
    cdef vector_t raw, kept, offset = quads_all(0)
    cdef Py_ssize_t i = 0
    while i < n - 16:
        raw = vector_load(data + i)
        kept = mask_separators(kind, raw)
        vector_store(masked + i, kept)
        scan_vector(
            &scan,
            bytes_top_bits(bytes_equal(kept, 0)) ^ 0xFFFF,
            bytes_top_bits(bytes_equal(raw, c"\n")) & wanted,
            offset,
        )
        offset = quads_add(offset, quads_all(16))
        i += 16
    # The last vector ends with the text, and so repeats some bytes.
    cdef int repeated = <int>(i - (n - 16))
    raw = vector_load(data + n - 16)
    kept = mask_separators(kind, raw)
    vector_store(masked + n - 16, kept)
    vector_store(masked + n, bytes_all(0))
    scan_vector(
        &scan,
        (bytes_top_bits(bytes_equal(kept, 0)) ^ 0xFFFF) >> repeated,
        (bytes_top_bits(bytes_equal(raw, c"\n")) & wanted) >> repeated,
        offset,
    )
    return scan


cdef inline int add_long_word(Spellings* table, const uint8_t* start, Word* word) except -1 nogil:
    cdef Py_ssize_t length = 16
    cdef uint32_t zeros = bytes_top_bits(bytes_equal(vector_load(start + length), 0))
    while zeros == 0:
        length += 16
        zeros = bytes_top_bits(bytes_equal(vector_load(start + length), 0))
    return word_from_spelling(table, Spelling(start, length + lowest_bit(zeros)), word)


cdef inline int load_words(
    Spellings* table, const uint8_t* masked, const uint32_t* starts, Py_ssize_t n, Word* words
) except -1 nogil:
    cdef vector_t letters
    cdef uint32_t zeros
    cdef Py_ssize_t i
    for i in range(n):
        letters = vector_load(masked + starts[i])
        zeros = bytes_top_bits(bytes_equal(letters, 0))
        if rarely(zeros == 0):
            add_long_word(table, masked + starts[i], words + i)
        else:
            vector_store(
                words + i,
                vector_and(letters, vector_load(&PREFIX_MASKS[16] - <size_t>lowest_bit(zeros))),
            )
    return 0


cdef inline int refuse_size() except -1 with gil:
    raise ValueError("the text is over 2 GB long; score it in parts")


cdef inline Py_ssize_t split_bytes(
    Tokenizer* t, TokenRule rule, Source source, bint by_line, Text* text
) except -1 nogil:
    """Find the tokens of ASCII or transcoded bytes, and return how many. Notes sentence ends."""
    cdef const uint8_t* data = <const uint8_t*>source.data
    cdef Py_ssize_t n = source.length
    cdef uint8_t padded[16]
    if rarely(n < 16):
        memset(padded, c" ", 16)
        if n:
            memcpy(padded, data, n)
        data = padded
        n = 16
    if rarely(n > INT32_MAX):
        refuse_size()
    cdef uint8_t* masked = <uint8_t*>buffer_reserve(&t.masked, n + PADDING)
    cdef uint32_t* starts = <uint32_t*>buffer_reserve(&t.starts, 2 * n + 2 * PADDING)
    cdef uint32_t* breaks = <uint32_t*>buffer_reserve(&t.breaks, 4 * n if by_line else 0)
    cdef Scan scan = Scan(starts, breaks, starts, 0)
    if rule == WHITESPACE_RULE:
        scan = scan_bytes(<NonSpaces*>NULL, scan, data, n, masked, by_line)
    elif source.encoding == ASCII:
        scan = scan_bytes(<AsciiWords*>NULL, scan, data, n, masked, by_line)
    else:
        scan = scan_bytes(<Utf8Words*>NULL, scan, data, n, masked, by_line)
    while breaks < scan.breaks:
        text_end_sentence(text, text.length + breaks[0])
        breaks += 1
    return scan.starts - starts


cdef inline int refuse_length(Py_ssize_t n_tokens, Py_ssize_t max_tokens) except -1 with gil:
    raise ValueError(
        f"the text has {n_tokens:,} tokens or more, over the limit of {max_tokens:,};"
        " raise max_tokens (--max-tokens) to score it"
    )


cdef inline int take_words(
    Tokenizer* t, Py_ssize_t n, Py_ssize_t max_tokens, Text* text, Meter* meter
) except -1 nogil:
    """Append the `n` tokens that `split_bytes` found, and end the sentence."""
    if rarely(text.length + n > max_tokens):
        refuse_length(text.length + n, max_tokens)
    cdef Word* words = text_reserve(text, n)
    load_words(&t.long_words, <uint8_t*>t.masked.data, <uint32_t*>t.starts.data, n, words)
    text.length += n
    text_end_sentence(text, text.length)
    return meter_add(meter, 10 * n + 50)


cdef inline int tokenize(
    Tokenizer* t, TokenRule rule, Source source, bint by_line, Py_ssize_t max_tokens, Text* text,
    Meter* meter,
) except -1 nogil:
    """Append the tokens of a source to `text`, as one sentence or as one for each line."""
    if source.encoding == UTF8:
        decode_utf8(&source, &t.decoded)
    if source.encoding != ASCII or rule == CHAR_RULE:
        transcode(&t.transcoder, rule, source, meter)
        t.dropped_letters |= dropped_most_letters(&t.transcoder)
        source = Source(t.transcoder.output.data, t.transcoder.length, UTF8)
    meter_add(meter, source.length // 2)
    return take_words(t, split_bytes(t, rule, source, by_line, text), max_tokens, text, meter)


cdef inline void tokenizer_free(Tokenizer* t) noexcept nogil:
    spellings_free(&t.long_words)
    transcoder_free(&t.transcoder)
    buffer_free(&t.decoded)
    buffer_free(&t.masked)
    buffer_free(&t.starts)
    buffer_free(&t.breaks)

# Cuts ASCII or transcoded bytes into Words, in two passes.
#
# The first copies the text, lower-casing letters and turning separators into zeros, and keeps a
# bit for each byte that is in a token. The second finds the starts among those bits, loads 16
# bytes at each and clears them from the first zero on, which is the Word.
#
# The first pass also notices characters that may start markup, and the second ends sentences.

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from ..machine cimport (
    PREFIX_MASKS, bytes_all, bytes_between, bytes_equal, bytes_top_bits, cut_block_avx2,
    find_marks_avx2, lowest_bit, mask_ascii_avx2, popcount, rarely, vector_and, vector_load,
    vector_or, vector_store, vector_t, vector_without,
)
from .hints cimport usual_anchors_among
from .sentences cimport ends_ascii_sentence, stops_among
from .text cimport AT_PUNCTUATION, SentenceRule, Text
from .word cimport NUL_STAND_IN, Word


cdef enum TokenBytes:
    ASCII_WORDS
    UTF8_WORDS  # bytes from 128 up are letters too
    NON_SPACES


cdef enum Mark:  # in the order of the tables in find_marks_avx2
    LINE_FEED
    STOP  # one of . ! and ?
    ANCHOR  # of clean="auto"; see hints.pxd


cdef struct Scan "Scan":
    const uint8_t* data
    Py_ssize_t length
    TokenBytes kind
    uint8_t* masked  # room for the length and 144 bytes more, which cut_block_avx2 may read
    uint64_t* in_tokens  # room for a bit a byte
    SentenceRule sentences  # AT_PUNCTUATION is only for ASCII
    bint has_anchor

    Text* text  # receives the words and the ends of sentences, unless there are more than `room`
    Py_ssize_t room
    uint32_t* long_words  # receives the positions of long words, whose `low` is their offset
    Py_ssize_t n_long_words


cdef extern from "dispatch.h" nogil:
    """
    struct Scan;
    DISPATCH(Py_ssize_t, scan_bytes, (struct Scan *scan), (scan))
    """
    Py_ssize_t scan_bytes(Scan* scan)


cdef inline uint64_t mask_vector(
    TokenBytes kind, const uint8_t* data, uint8_t* masked
) noexcept nogil:
    cdef vector_t lower, kept, raw = vector_load(data)
    if kind == NON_SPACES:
        kept = vector_without(raw, vector_or(bytes_between(raw, 9, 13), bytes_between(raw, 28, 32)))
        kept = vector_or(kept, vector_and(bytes_equal(raw, 0), bytes_all(NUL_STAND_IN)))
    else:
        lower = vector_or(raw, bytes_all(0x20))  # digits have this bit already
        kept = vector_and(
            lower, vector_or(bytes_between(lower, c"a", c"z"), bytes_between(raw, c"0", c"9"))
        )
        if kind == UTF8_WORDS:
            kept = vector_or(kept, vector_and(raw, bytes_between(raw, 0x80, 0xFF)))
    vector_store(masked, kept)
    return bytes_top_bits(bytes_equal(kept, 0)) ^ 0xFFFF


cdef inline uint64_t mask_block(
    bint avx2, TokenBytes kind, const uint8_t* data, uint8_t* masked
) noexcept nogil:
    """Copy 64 bytes, and return a bit for each that is in a token."""
    cdef uint64_t bits = 0
    cdef int i
    if avx2 and kind != NON_SPACES:
        for i in range(0, 64, 32):
            bits |= <uint64_t>mask_ascii_avx2(data + i, masked + i, kind == UTF8_WORDS) << i
    else:
        for i in range(0, 64, 16):
            bits |= mask_vector(kind, data + i, masked + i) << i
    return bits


cdef inline uint64_t find_marks(bint avx2, Mark mark, const uint8_t* data) noexcept nogil:
    """Return a bit for each of 64 bytes that is such a mark. For anchors, just not zero."""
    cdef uint64_t bits = 0
    cdef vector_t v, anchors = bytes_all(0)
    cdef int i
    if avx2:
        return find_marks_avx2(data, mark) | find_marks_avx2(data + 32, mark) << 32
    for i in range(0, 64, 16):
        v = vector_load(data + i)
        anchors = vector_or(anchors, usual_anchors_among(v))
        v = stops_among(v) if mark == STOP else bytes_equal(v, c"\n")
        bits |= <uint64_t>bytes_top_bits(v) << i
    return bytes_top_bits(anchors) if mark == ANCHOR else bits


cdef inline Py_ssize_t mask_blocks(
    bint avx2, TokenBytes kind, Scan* scan, const uint8_t* data, Py_ssize_t length
) noexcept nogil:
    """Run the first pass over 64 bytes or more. Return the number of tokens."""
    cdef uint8_t* masked = scan.masked
    cdef uint64_t* in_tokens = scan.in_tokens
    cdef Py_ssize_t block, last = (length - 1) >> 6, n_tokens = 0
    cdef uint64_t bits, previous = 0, anchors = 0
    for block in range(last):
        anchors |= find_marks(avx2, ANCHOR, data + 64 * block)
        in_tokens[block] = bits = mask_block(avx2, kind, data + 64 * block, masked + 64 * block)
        n_tokens += popcount(bits & ~(bits + bits + previous))
        previous = bits >> 63
    # The last block ends with the text, and so may repeat bytes of the one before.
    scan.has_anchor = anchors | find_marks(avx2, ANCHOR, data + length - 64) != 0
    bits = mask_block(avx2, kind, data + length - 64, masked + length - 64) >> (-length & 63)
    in_tokens[last] = bits
    memset(masked + length, 0, 16)
    return n_tokens + popcount(bits & ~(bits + bits + previous))


cdef inline void cut_block(
    Scan* scan, const uint8_t* masked, uint64_t starts, Word* word
) noexcept nogil:
    """Write the words that start in a block of 64 bytes."""
    cdef const uint8_t* start
    cdef vector_t letters
    cdef uint64_t zeros
    while starts:
        start = masked + lowest_bit(starts)
        letters = vector_load(start)
        zeros = bytes_top_bits(bytes_equal(letters, 0))
        if rarely(zeros == 0):
            word.low = start - scan.masked
            scan.long_words[scan.n_long_words] = <uint32_t>(word - scan.text.words)
            scan.n_long_words += 1
        else:
            vector_store(
                word, vector_and(letters, vector_load(&PREFIX_MASKS[16] - lowest_bit(zeros)))
            )
        word += 1
        starts &= starts - 1


cdef inline uint64_t find_sentence_ends(
    bint avx2, const Scan* scan, const uint8_t* data, Py_ssize_t length, Py_ssize_t block
) noexcept nogil:
    """Return a bit for each line feed in a block, and for each mark that ends a sentence."""
    cdef Py_ssize_t start = min(64 * block, length - 64)
    cdef uint64_t ends = find_marks(avx2, LINE_FEED, data + start) >> (64 * block - start)
    if scan.sentences != AT_PUNCTUATION:
        return ends
    cdef uint64_t stops = find_marks(avx2, STOP, data + start) >> (64 * block - start)
    # Skip the text's last byte, marks before a line feed, and those inside 3.14 or U.S.
    stops &= ~(ends >> 1 | <uint64_t>(start == length - 64) << ((length - 1) & 63))
    if scan.kind != NON_SPACES:
        stops &= ~(scan.in_tokens[block] >> 1)
    while stops:
        start = 64 * block + lowest_bit(stops)
        ends |= stops & -stops & -<uint64_t>ends_ascii_sentence(data, length, start)
        stops &= stops - 1
    return ends


cdef inline void cut_blocks(
    bint avx2, bint by_sentence, Scan* scan, const uint8_t* data, Py_ssize_t length
) noexcept nogil:
    """Run the second pass. It ends no sentence that would be empty."""
    cdef Text* text = scan.text
    cdef Word* words = text.words
    cdef const uint8_t* masked = scan.masked
    cdef const uint64_t* in_tokens = scan.in_tokens
    cdef uint32_t* ends = text.sentence_ends + text.n_sentences
    cdef uint64_t bits, starts, marks, previous = 0
    cdef Py_ssize_t block, end, n_words = text.length, last_end = text.length
    for block in range((length + 63) >> 6):
        bits = in_tokens[block]
        starts = bits & ~(bits + bits + previous)
        previous = bits >> 63
        if not avx2 or rarely(not cut_block_avx2(masked + 64 * block, starts, words + n_words)):
            cut_block(scan, masked + 64 * block, starts, words + n_words)
        marks = find_sentence_ends(avx2, scan, data, length, block) if by_sentence else 0
        while by_sentence:  # Most blocks have one mark or none, and those take the same path.
            end = n_words + popcount(starts & (marks ^ (marks - 1)))
            ends[0] = <uint32_t>end
            ends += (marks != 0) & (end != last_end)
            last_end = max(last_end, end & -<Py_ssize_t>(marks != 0))
            marks &= marks - 1
            if not rarely(marks):
                break
        n_words += popcount(starts)
    ends[0] = <uint32_t>n_words
    text.n_sentences = ends - text.sentence_ends + (n_words != last_end)
    text.length = n_words


cdef inline Py_ssize_t scan_bytes_body "scan_bytes_body"(bint avx2, Scan* scan) noexcept nogil:
    """Return the number of tokens. The caller must complete the long words."""
    cdef const uint8_t* data = scan.data
    cdef Py_ssize_t n, length = max(scan.length, 64)
    cdef uint8_t padded[64]
    if scan.length < 64:
        data = <uint8_t*>memcpy(memset(padded, c" ", 64), data, scan.length)
    if scan.kind == ASCII_WORDS:
        n = mask_blocks(avx2, ASCII_WORDS, scan, data, length)
    elif scan.kind == UTF8_WORDS:
        n = mask_blocks(avx2, UTF8_WORDS, scan, data, length)
    else:
        n = mask_blocks(avx2, NON_SPACES, scan, data, length)
    scan.n_long_words = 0
    if n <= scan.room and scan.sentences:
        cut_blocks(avx2, True, scan, data, length)
    elif n <= scan.room:
        cut_blocks(avx2, False, scan, data, length)
    return n

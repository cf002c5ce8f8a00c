# The "jieba" tokenizer: normalises a text, cuts it as jieba does, and keeps the words.
#
# _text/segments.py applies the same rules to the pieces of any segmenter.

from libc.stdint cimport INT32_MAX, uint8_t, uint32_t

from ..interrupts cimport InterruptCheck, count_work
from ..memory cimport Buffer, buffer_reserve
from .jieba cimport JiebaCut, JiebaModel, is_ideograph, jieba_cut
from .sentences cimport sentence_end
from .text cimport (
    AT_NEWLINES, AT_PUNCTUATION, UTF8, SentenceRule, Source, Text, source_character, source_slice,
    text_end_sentence, text_reserve,
)
from .tokenize cimport Tokenizer, refuse_length, refuse_size
from .unicode cimport BOUNDARY, JOINING, MARK, SIMPLE, SOLITARY, Normalizer, character, normalize
from .utf8 cimport decode_utf8, write_utf8
from .word cimport Spelling, word_from_spelling


cdef enum:
    STRETCH_CHARACTERS = 16384  # a long text is cut in stretches of at least this length
    ZERO_WIDTH_SPACE = 0x200B


cdef inline uint32_t spaced_character(Source source, Py_ssize_t i) noexcept nogil:
    cdef uint32_t code = source_character(source, i)
    return c" " if code == ZERO_WIDTH_SPACE else code


cdef inline Py_ssize_t append_normal_form(
    Normalizer* normalizer, Source source, Buffer* output, Py_ssize_t length,
    InterruptCheck* interrupts,
) except -1 nogil:
    """Append the normal form to the `length` characters in `output`, and return the new length."""
    cdef uint32_t* normal = <uint32_t*>buffer_reserve(output, 4 * (length + source.length))
    cdef uint32_t* codes
    cdef uint32_t code
    cdef Py_ssize_t i, n, start, stop = 0
    while stop < source.length:
        start = stop
        stop += 1
        while stop < source.length:
            code = spaced_character(source, stop)
            if is_ideograph(code) or character(code).flags & BOUNDARY:
                break
            stop += 1
        code = spaced_character(source, start)
        if stop == start + 1 and (is_ideograph(code) or character(code).flags & SIMPLE):
            normal[length] = code if is_ideograph(code) else code + character(code).shift
            length += 1
            continue
        codes = <uint32_t*>buffer_reserve(&normalizer.characters, 4 * (stop - start))
        for i in range(start, stop):
            codes[i - start] = spaced_character(source, i)
        n = normalize(normalizer, stop - start)
        normal = <uint32_t*>buffer_reserve(output, 4 * (length + n + source.length - stop))
        for i in range(n):
            normal[length + i] = (<uint32_t*>normalizer.characters.data)[i]
        length += n
        count_work(interrupts, 30 * n)
    return length


cdef inline int keep_words(
    Tokenizer* t, JiebaCut* cut, bint by_line, Py_ssize_t n_breaks, Text* text,
    InterruptCheck* interrupts,
) except -1 nogil:
    """Append the pieces that hold a letter or a number, each with the marks that follow it.

    A sentence ends at each of the first `n_breaks` places in `t.breaks`.
    """
    cdef const uint32_t* breaks = <uint32_t*>t.breaks.data
    cdef const uint32_t* codes = cut.text
    cdef Py_ssize_t i, start, stop = 0, piece = 0, n_passed = 0
    cdef uint8_t* letters
    cdef uint8_t* end
    cdef bint is_word
    text_reserve(text, cut.n_pieces)
    while piece < cut.n_pieces:
        start, stop = stop, cut.ends[piece]
        piece += 1
        while piece < cut.n_pieces and not is_ideograph(codes[stop]):
            if character(codes[stop]).role != MARK:
                break
            stop = cut.ends[piece]
            piece += 1
        letters = end = <uint8_t*>buffer_reserve(&cut.spelling, 4 * (stop - start))
        is_word = False
        for i in range(start, stop):
            end = write_utf8(end, codes[i])
            if is_ideograph(codes[i]) or character(codes[i]).role in (JOINING, SOLITARY):
                is_word = True
            elif by_line and codes[i] == c"\n":
                text_end_sentence(text, text.length)
        if is_word:
            word_from_spelling(
                &t.long_words, Spelling(letters, end - letters), text.words + text.length
            )
            text.length += 1
        while n_passed < n_breaks and breaks[n_passed] <= stop:
            text_end_sentence(text, text.length)
            n_passed += 1
        count_work(interrupts, 10)
    return 0


cdef inline int tokenize_as_jieba(
    Tokenizer* t, const JiebaModel* model, JiebaCut* cut, Source source, SentenceRule sentences,
    Py_ssize_t max_tokens, Text* text, InterruptCheck* interrupts,
) except -1 nogil:
    """Append the words of a source to `text`."""
    cdef Buffer* normal = &t.transcoder.output
    cdef Normalizer* normalizer = &t.transcoder.normalizer
    cdef Py_ssize_t n, n_breaks, start, stop = 0
    if source.encoding == UTF8:
        decode_utf8(&source, &t.decoded)
    cdef Py_ssize_t end = sentence_end(source, 0) if sentences == AT_PUNCTUATION else source.length
    while stop < source.length:
        start = stop
        stop = min(start + STRETCH_CHARACTERS, source.length)
        # No block holds a space, a line feed, or a Chinese full stop or comma.
        while stop < source.length and source_character(source, stop) not in (
            c" ", c"\n", 0x3002, 0xFF0C
        ):
            stop += 1
        n = n_breaks = 0
        while end <= stop and end < source.length:
            n = append_normal_form(
                normalizer, source_slice(source, start, end), normal, n, interrupts
            )
            (<uint32_t*>buffer_reserve(&t.breaks, 4 * (n_breaks + 1)))[n_breaks] = <uint32_t>n
            n_breaks += 1
            start, end = end, sentence_end(source, end)
        n = append_normal_form(normalizer, source_slice(source, start, stop), normal, n, interrupts)
        if n > INT32_MAX:
            refuse_size()
        jieba_cut(model, cut, <uint32_t*>normal.data, n, interrupts)
        keep_words(t, cut, sentences == AT_NEWLINES, n_breaks, text, interrupts)
        if text.length > max_tokens:
            refuse_length(text.length, max_tokens)
    return text_end_sentence(text, text.length)

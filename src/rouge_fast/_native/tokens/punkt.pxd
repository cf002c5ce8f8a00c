# Finds sentences as NLTK's Punkt does (Kiss and Strunk, 2006).
#
# A candidate is a ".", "?" or "!" before a stop or before another word. Its context is its word
# and what follows. The context is cut into pieces, and holds a break if any piece but the last ends
# a sentence. Every text here has characters of a fixed width.

from libc.stdint cimport uint8_t, uint16_t, uint32_t

from ..interrupts cimport InterruptCheck, count_work
from ..machine cimport (
    bytes_equal, bytes_from_ucs2, bytes_from_ucs4, bytes_top_bits, lowest_bit, vector_load,
    vector_or, vector_t,
)
from ..memory cimport Buffer, buffer_reserve
from .punkt_model cimport (
    ABBREVIATION, CAPITAL_ANYWHERE, CAPITAL_INSIDE, IS_CLOSER, IS_DIGIT, IS_LETTER, IS_SINGLE,
    IS_SPACE, IS_STOP, LOWER_CASE_ANYWHERE, LOWER_CASE_FIRST, STARTS_COLLOCATION, STARTS_SENTENCES,
    PunktModel, character_at, facts_of, kind_at, word_key,
)
from .text cimport UCS2, UCS4, Source, source_character, source_slice
from .vocabulary cimport vocabulary_find
from .word cimport Word


cdef extern from "Python.h" nogil:
    bint is_upper "Py_UNICODE_ISUPPER"(uint32_t code)
    bint is_lower "Py_UNICODE_ISLOWER"(uint32_t code)
    bint is_stripped "Py_UNICODE_ISSPACE"(uint32_t code)  # not always IS_SPACE: U+001C to 001F


cdef struct Sentence:
    Py_ssize_t start
    Py_ssize_t stop


cdef struct Piece:
    Source text
    bint has_full_stop  # as its last character
    bint is_end  # by itself, it ends a sentence
    bint is_short  # it is an abbreviation or an ellipsis
    Py_ssize_t key  # of its text without the full stop, if it has one


cdef inline bint is_mark(uint32_t code) noexcept nogil:
    return code == c"." or code == c"?" or code == c"!"


cdef inline Py_ssize_t skip(
    const PunktModel* model, Source text, Py_ssize_t i, int kind
) except -1 nogil:
    while i < text.length and kind_at(model, text, i) & kind:
        i += 1
    return i


cdef inline Py_ssize_t stripped_length(Source text) noexcept nogil:
    while text.length and is_stripped(source_character(text, text.length - 1)):
        text.length -= 1
    return text.length


cdef inline bint starts_run(const PunktModel* model, Source line, Py_ssize_t i) except -1 nogil:
    """Does "--", ".." or ". . ." start here?"""
    cdef uint32_t code = character_at(line, i)
    if code != c"." and code != c"-":
        return False
    if character_at(line, i + 1) == code:
        return True
    if code == c"-":
        return False
    return has_spaced_dot(model, line, i + 1) and has_spaced_dot(model, line, i + 3)


cdef inline bint has_spaced_dot(const PunktModel* model, Source line, Py_ssize_t i) except -1 nogil:
    return character_at(line, i + 1) == c"." and kind_at(model, line, i) & IS_SPACE != 0


cdef inline bint ends_word(const PunktModel* model, Source line, Py_ssize_t i) except -1 nogil:
    return kind_at(model, line, i) & (IS_SPACE | IS_STOP) != 0 or starts_run(model, line, i)


cdef inline Py_ssize_t piece_stop(
    const PunktModel* model, Source line, Py_ssize_t start
) except -1 nogil:
    cdef uint32_t first = source_character(line, start)
    cdef Py_ssize_t i = start + 1
    if not starts_run(model, line, start):
        if not kind_at(model, line, start) & IS_SINGLE:
            while not ends_word(model, line, i + (character_at(line, i) == c",")):
                i += 1
    elif character_at(line, i) == first:
        while character_at(line, i) == first:
            i += 1
    else:
        while has_spaced_dot(model, line, i):
            i += 2
    return i


cdef inline bint is_number(const PunktModel* model, Source piece) except -1 nogil:
    cdef Py_ssize_t i, first = character_at(piece, 0) == c"-"
    first += character_at(piece, first) in (c".", c",")
    if not kind_at(model, piece, first) & IS_DIGIT:
        return False
    for i in range(first, piece.length):
        if character_at(piece, i) not in (c".", c",", c"-"):
            if not kind_at(model, piece, i) & IS_DIGIT:
                return False
    return True


cdef inline int judge_alone(const PunktModel* model, Source text, Piece* piece) except -1 nogil:
    """Fill in a piece by NLTK's first pass, which does not look at the next piece."""
    cdef Py_ssize_t i, last = text.length - 1
    cdef uint32_t code = source_character(text, last)
    piece[0] = Piece(text, code == c".", last == 0 and is_mark(code), False, 0)
    if not piece.has_full_stop:
        return 0
    piece.key = word_key(model, source_slice(text, 0, max(last, 1)))
    if last and source_character(text, last - 1) == c".":  # only a run ends like this
        piece.is_short = True
    elif last:
        piece.is_short = facts_of(model, piece.key) & ABBREVIATION != 0
        for i in range(last, 0, -1):
            if source_character(text, i - 1) == c"-":
                if facts_of(model, word_key(model, source_slice(text, i, last))) & ABBREVIATION:
                    piece.is_short = True
                break
        piece.is_end = not piece.is_short
    if is_number(model, text):
        piece.key = model.number_key
    return 0


cdef inline bint is_end_before(
    const PunktModel* model, const Piece* piece, const Piece* following
) except -1 nogil:
    """Say by NLTK's second pass whether a piece ends a sentence."""
    if not piece.has_full_stop:
        return piece.is_end
    cdef bint is_initial = piece.text.length == 2 and kind_at(model, piece.text, 0) & IS_LETTER
    cdef bint is_label = is_initial or piece.key == model.number_key
    if not (is_label or piece.is_short or facts_of(model, piece.key) & STARTS_COLLOCATION):
        return piece.is_end

    cdef Py_ssize_t key = following.key
    if not (following.has_full_stop and following.is_end):
        key = model.number_key if is_number(model, following.text) else word_key(
            model, following.text
        )
    if vocabulary_find(&model.collocations, Word(piece.key, key)) >= 0:
        return False
    cdef int facts = facts_of(model, key)
    cdef uint32_t first = source_character(following.text, 0)
    if piece.is_short and not is_initial and is_upper(first):
        if facts & STARTS_SENTENCES or facts & LOWER_CASE_ANYWHERE and not facts & CAPITAL_INSIDE:
            return True
    if is_label:
        if following.text.length == 1 and (is_mark(first) or first in (c";", c":", c",")):
            return False
        if is_lower(first) and (facts & CAPITAL_ANYWHERE or not facts & LOWER_CASE_FIRST):
            return False
        if is_initial and is_upper(first) and not facts & LOWER_CASE_ANYWHERE:
            return False
    return piece.is_end


cdef inline bint holds_break(
    const PunktModel* model, Source context, InterruptCheck* interrupts
) except -1 nogil:
    cdef Piece following, piece = Piece(context, False, False, False, 0)
    cdef Source line
    cdef Py_ssize_t start, stop, line_start, line_stop = -1
    while line_stop < context.length:
        line_start = line_stop = line_stop + 1
        while line_stop < context.length and source_character(context, line_stop) != c"\n":
            line_stop += 1
        line = source_slice(context, line_start, line_stop)
        start = skip(model, line, 0, IS_SPACE) if stripped_length(line) else line.length
        while start < line.length:
            stop = piece_stop(model, line, start)
            judge_alone(model, source_slice(line, start, stop), &following)
            if is_end_before(model, &piece, &following):
                return True
            piece = following
            count_work(interrupts, 20 + stop - start)
            start = skip(model, line, stop, IS_SPACE)
    return False


cdef inline Py_ssize_t next_mark(Source text, Py_ssize_t i) noexcept nogil:
    cdef vector_t block
    cdef uint32_t marks
    while i + 16 <= text.length:
        if text.encoding == UCS4:
            block = bytes_from_ucs4(<const uint32_t*>text.data + i)
        elif text.encoding == UCS2:
            block = bytes_from_ucs2(<const uint16_t*>text.data + i)
        else:
            block = vector_load(<const uint8_t*>text.data + i)
        marks = bytes_top_bits(vector_or(
            bytes_equal(block, c"."), vector_or(bytes_equal(block, c"?"), bytes_equal(block, c"!"))
        ))
        if marks:
            return i + lowest_bit(marks)
        i += 16
    while i < text.length and not is_mark(source_character(text, i)):
        i += 1
    return i


cdef inline Py_ssize_t next_candidate(
    const PunktModel* model, Source text, Py_ssize_t i, InterruptCheck* interrupts
) except -1 nogil:
    """Return the place of the first candidate from `i` on, or the length of the text."""
    cdef int kind
    while True:
        i = next_mark(text, i)
        if i == text.length:
            return i
        kind = kind_at(model, text, i + 1)
        if kind & IS_STOP or kind & IS_SPACE and skip(model, text, i + 1, IS_SPACE) < text.length:
            return i
        i += 1
        count_work(interrupts, 10)


cdef inline Py_ssize_t word_start(
    Source text, Py_ssize_t mark, Py_ssize_t earlier_mark, Py_ssize_t earlier_start
) noexcept nogil:
    """Go back to ASCII whitespace. Like NLTK, overlook it as the first character of the text."""
    cdef Py_ssize_t i
    for i in range(mark - 1, earlier_mark, -1):
        if source_character(text, i) == c" " or c"\t" <= source_character(text, i) <= c"\r":
            return i + 1
    return earlier_start


cdef inline Py_ssize_t move_closers(
    const PunktModel* model, Source text, Sentence* sentences, Py_ssize_t n_sentences
) except -1 nogil:
    """Give each sentence the closers that open the next, and drop the empty sentences."""
    cdef Sentence sentence
    cdef Source rest
    cdef Py_ssize_t k, i, n_kept = 0
    for k in range(n_sentences):
        sentence = sentences[k]
        if k + 1 < n_sentences:
            rest = source_slice(text, 0, sentences[k + 1].stop)
            i = skip(model, rest, sentences[k + 1].start, IS_CLOSER)
            if i > sentences[k + 1].start and (
                kind_at(model, rest, i) & IS_SPACE
                or character_at(rest, i) == c"-" == character_at(rest, i + 1)
            ):
                sentence.stop = i
                sentences[k + 1].start = skip(model, rest, i, IS_SPACE)
        if sentence.start < sentence.stop:
            sentences[n_kept] = sentence
            n_kept += 1
    return n_kept


cdef inline Py_ssize_t punkt_sentences(
    const PunktModel* model, Source text, Buffer* output, InterruptCheck* interrupts
) except -1 nogil:
    """Fill `output` with the Sentences of a text, and return their number."""
    cdef Sentence* sentences = <Sentence*>buffer_reserve(output, sizeof(Sentence))
    cdef Py_ssize_t later_mark, later_start, following, stop, n = 0
    cdef Py_ssize_t mark = next_candidate(model, text, 0, interrupts)
    cdef Py_ssize_t start = word_start(text, mark, 0, 0)
    sentences[0].start = 0
    while mark < text.length:
        later_mark = next_candidate(model, text, mark + 1, interrupts)
        later_start = word_start(text, later_mark, mark, start)
        # Of the candidates in one word, NLTK takes the last, and one that starts the word.
        if later_mark == text.length or later_start >= mark:
            following = skip(model, text, mark + 1, IS_SPACE)
            stop = following + 1
            while following > mark + 1 and not kind_at(model, text, stop) & IS_SPACE:
                stop += 1
            if holds_break(model, source_slice(text, start, stop), interrupts):
                sentences = <Sentence*>buffer_reserve(output, (n + 2) * sizeof(Sentence))
                sentences[n].stop = mark + 1
                n += 1
                sentences[n].start = following
        count_work(interrupts, 50 + later_mark - mark)
        mark, start = later_mark, later_start
    sentences[n].stop = stripped_length(text)
    return move_closers(model, text, sentences, n + 1)

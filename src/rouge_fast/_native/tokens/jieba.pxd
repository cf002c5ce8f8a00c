# The default cut of jieba 0.42.1, with the same results.
#
# A block is a run of ideographs, ASCII letters, digits and a few signs. It is cut into the most
# probable sequence of dictionary words. Where that leaves several single characters in a row, a
# hidden Markov model looks for unknown words among them. Ties are broken as jieba breaks them.

from libc.float cimport DBL_MAX
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from ..interrupts cimport InterruptCheck, count_work
from ..machine cimport prefetch
from ..memory cimport Buffer, buffer_free, buffer_reserve
from .jieba_dictionary cimport (
    ROOT, Dictionary, Prefix, extend_hash, find_prefix, first_slot, is_dictionary_word,
)
from .unicode cimport is_ascii_digit, is_ascii_letter


cdef enum:
    FIRST_IDEOGRAPH = 0x4E00
    N_IDEOGRAPHS = 0x9FD6 - 0x4E00


cdef enum:  # the model's states: a character begins a word, ends it, is inside it, or is alone
    BEGIN
    END
    MIDDLE
    SINGLE


cdef struct JiebaModel:
    # All numbers are logarithms of probabilities.
    Dictionary dictionary
    double starts[4]
    double transitions[4][4]
    const double* emissions  # for each ideograph, in each state


cdef struct JiebaCut:
    # One thread's memory, and the result of its latest cut.
    const uint32_t* text
    uint32_t* ends  # where each piece ends
    Py_ssize_t n_pieces
    double* scores  # by position: of the best cut from there to the end of the block
    uint32_t* steps  # by position: where the first word of that cut ends
    uint8_t* choices  # by position: a bit for each state that came from MIDDLE or SINGLE
    Buffer memory  # for the four arrays
    Buffer spelling  # the UTF-8 of one piece


cdef inline bint is_ideograph(uint32_t code) noexcept nogil:
    return <uint32_t>(code - FIRST_IDEOGRAPH) < <uint32_t>N_IDEOGRAPHS


cdef inline bint is_letter_or_digit(uint32_t code) noexcept nogil:
    return is_ascii_letter(code) or is_ascii_digit(code)


cdef inline bint belongs_to_block(uint32_t code) noexcept nogil:
    if code >= 0x80:
        return is_ideograph(code)
    return is_letter_or_digit(code) or code in (c"+", c"#", c"&", c".", c"_", c"%", c"-")


cdef inline void end_piece(JiebaCut* cut, Py_ssize_t end) noexcept nogil:
    cut.ends[cut.n_pieces] = <uint32_t>end
    cut.n_pieces += 1


cdef inline int cut_ideographs(
    const JiebaModel* model, JiebaCut* cut, Py_ssize_t start, Py_ssize_t stop,
    InterruptCheck* interrupts,
) except -1 nogil:
    """Find the most probable states (Viterbi), and cut after each END and SINGLE."""
    cdef const double* emission = model.emissions + 4 * (cut.text[start] - FIRST_IDEOGRAPH)
    cdef double scores[4]
    cdef double previous[4]
    cdef double early, late
    cdef int state, before, choices
    cdef Py_ssize_t i
    for state in range(4):
        scores[state] = model.starts[state] + emission[state]
    for i in range(start + 1, stop):
        emission = model.emissions + 4 * (cut.text[i] - FIRST_IDEOGRAPH)
        previous = scores
        choices = 0
        for state in range(4):
            # A state follows `before` or `before + 2`. On a tie, jieba takes the second.
            before = END if state in (BEGIN, SINGLE) else BEGIN
            early = previous[before] + model.transitions[before][state] + emission[state]
            late = previous[before + 2] + model.transitions[before + 2][state] + emission[state]
            scores[state] = max(early, late)
            choices |= <int>(late >= early) << state
        cut.choices[i] = <uint8_t>choices
        count_work(interrupts, 10)

    state = SINGLE if scores[SINGLE] >= scores[END] else END
    for i in range(stop - 1, start, -1):  # going back, replace each choice by the state itself
        before = END if state in (BEGIN, SINGLE) else BEGIN
        before += 2 * (cut.choices[i] >> state & 1)
        cut.choices[i] = <uint8_t>state
        state = before
    cut.choices[start] = <uint8_t>state
    for i in range(start, stop):
        if cut.choices[i] in (END, SINGLE):
            end_piece(cut, i + 1)
    return 0


cdef inline Py_ssize_t ascii_piece_end(
    const uint32_t* text, Py_ssize_t i, Py_ssize_t stop
) noexcept nogil:
    """A piece is a run of signs, or letters and digits with optional decimals and a "%"."""
    if not is_letter_or_digit(text[i]):
        while i < stop and not (is_letter_or_digit(text[i]) or is_ideograph(text[i])):
            i += 1
        return i
    while i < stop and is_letter_or_digit(text[i]):
        i += 1
    if i + 1 < stop and text[i] == c"." and is_ascii_digit(text[i + 1]):
        i += 1
        while i < stop and is_ascii_digit(text[i]):
            i += 1
    return i + (i < stop and text[i] == c"%")


cdef inline int cut_singles(
    const JiebaModel* model, JiebaCut* cut, Py_ssize_t start, Py_ssize_t stop,
    InterruptCheck* interrupts,
) except -1 nogil:
    """Cut a stretch in which the dictionary's best cut has only single characters."""
    cdef Py_ssize_t i
    if stop - start < 2 or is_dictionary_word(&model.dictionary, cut.text + start, stop - start):
        for i in range(start, stop):
            end_piece(cut, i + 1)
        return 0
    while start < stop:
        i = start
        while i < stop and is_ideograph(cut.text[i]):
            i += 1
        if i > start:
            cut_ideographs(model, cut, start, i, interrupts)
        else:
            i = ascii_piece_end(cut.text, start, stop)
            end_piece(cut, i)
        start = i
    return 0


cdef inline int find_best_words(
    const Dictionary* dictionary, JiebaCut* cut, Py_ssize_t start, Py_ssize_t stop,
    InterruptCheck* interrupts,
) except -1 nogil:
    """Fill in the scores and steps of a block, from right to left."""
    cdef const uint32_t* text = cut.text
    cdef const Prefix* prefix
    cdef Py_ssize_t i, end, best_end
    cdef uint64_t code
    cdef uint32_t parent
    cdef double score, best
    cut.scores[stop] = 0
    for i in range(stop - 1, start - 1, -1):
        best, best_end = -DBL_MAX, i + 1
        code, parent = 0, ROOT
        for end in range(i + 1, stop + 1):
            code = extend_hash(code, text[end - 1])
            prefix = find_prefix(dictionary, code, parent, text[end - 1])
            if prefix.parent == 0:
                break
            score = prefix.weight + cut.scores[end]
            best_end = end if score >= best else best_end  # on a tie, jieba takes the longer word
            best = max(best, score)
            if not prefix.has_longer:
                break
            parent = <uint32_t>(prefix - dictionary.slots) + 1
        cut.scores[i] = dictionary.unknown_weight + cut.scores[i + 1] if best == -DBL_MAX else best
        cut.steps[i] = <uint32_t>best_end
        count_work(interrupts, 30)
    return 0


cdef inline int cut_block(
    const JiebaModel* model, JiebaCut* cut, Py_ssize_t start, Py_ssize_t stop,
    InterruptCheck* interrupts,
) except -1 nogil:
    cdef Py_ssize_t i
    cdef uint64_t code
    for i in range(start, stop - 1):  # the dictionary is larger than the processor's cache
        code = extend_hash(extend_hash(0, cut.text[i]), cut.text[i + 1])
        prefetch(model.dictionary.slots + first_slot(&model.dictionary, code))
    find_best_words(&model.dictionary, cut, start, stop, interrupts)
    i = start  # from here on, `start` is the first of the single characters before `i`
    while i < stop:
        if cut.steps[i] > i + 1:
            cut_singles(model, cut, start, i, interrupts)
            start = cut.steps[i]
            end_piece(cut, start)
        i = cut.steps[i]
    return cut_singles(model, cut, start, stop, interrupts)


cdef inline int jieba_cut(
    const JiebaModel* model, JiebaCut* cut, const uint32_t* text, Py_ssize_t n,
    InterruptCheck* interrupts,
) except -1 nogil:
    """Cut a text of under 2**31 characters. Outside blocks, a piece is one character or CR LF."""
    cut.text = text
    cut.n_pieces = 0
    cut.scores = <double*>buffer_reserve(&cut.memory, (n + 1) * (sizeof(double) + 4 + 4 + 1))
    cut.ends = <uint32_t*>(cut.scores + n + 1)
    cut.steps = cut.ends + n
    cut.choices = <uint8_t*>(cut.steps + n)
    cdef Py_ssize_t start, stop = 0
    while stop < n:
        start = stop
        while stop < n and belongs_to_block(text[stop]):
            stop += 1
        if stop > start:
            cut_block(model, cut, start, stop, interrupts)
        else:
            stop += 2 if text[start] == c"\r" and start + 1 < n and text[start + 1] == c"\n" else 1
            end_piece(cut, stop)
        count_work(interrupts, 5)
    return 0


cdef inline void jieba_cut_free(JiebaCut* cut) noexcept nogil:
    buffer_free(&cut.memory)
    buffer_free(&cut.spelling)

# Reduces any text to bytes that scan.pxd can cut as if they were ASCII.
#
# ASCII passes through. Other characters become a space, or the UTF-8 of their normal form, which
# the scan takes for letters. A character that is a token alone gets a space on each side.
#
# Most characters have one spelling wherever they stand. A table remembers it from the first time.

from libc.stdint cimport uint8_t, uint16_t, uint32_t
from libc.string cimport memcpy

from ..interrupts cimport InterruptCheck, count_work
from ..machine cimport bytes_top_bits, lowest_bit, rarely, vector_or, vector_store, vector_t
from ..memory cimport Buffer, buffer_free, buffer_reserve, buffer_reserve_zeros
from .sentences cimport end_of_marks, ends_sentence, stops_among
from .text cimport UCS2, UCS4, Source, character_t, load_as_bytes
from .unicode cimport (
    APART, BOUNDARY, IGNORABLE, JOINING, LETTER, MARK, NORMAL_ROLE, SEPARATOR, SIMPLE, SPACE,
    TERMINAL, Character, Normalizer, character, is_ascii_digit, is_ascii_letter, normalize,
    normalizer_free,
)
from .utf8 cimport write_utf8


cdef enum TokenRule:  # in the order of BUILT_IN in _text/rules.py
    UNICODE_RULE
    ASCII_RULE
    CHAR_RULE
    WHITESPACE_RULE


cdef enum:
    BYTES_PER_CHARACTER = 6  # at most: four of UTF-8 between two spaces
    PADDING = 32  # room for a vector stored at the very end
    CHARACTERS_PER_ROUND = 65536
    LAST_ENTRY = 0xFFFF  # It stays empty, and stands for all higher characters too.


cdef enum:  # what a character can follow
    ANYTHING = 1
    WORD_PART = 2  # a joining letter, or one of its marks
    WORD_BASE = 4  # one of those without a combining class
    SOLITARY_BASE = 8


cdef struct Entry:
    uint8_t spelling[5]
    uint8_t length
    uint8_t needs  # The spelling is right if the previous character offers this. Zero is never.
    uint8_t offers  # zero in an empty entry


cdef struct Transcoder:
    TokenRule rule
    bint at_punctuation  # a line feed replaces the mark that ends a sentence
    Buffer tables[4][2]  # Entry, by character; one table for each value of the two above
    Buffer output
    Py_ssize_t length
    Py_ssize_t solitary_end  # `length` just after a solitary token and its space
    Py_ssize_t n_dotted_capitals
    bint has_anchor  # set, never cleared, by ◁, ▁ and Ġ, which are not SIMPLE for that reason
    Normalizer normalizer


cdef inline bint is_token_byte(uint8_t byte) noexcept nogil:
    return byte >= 0x80 or is_ascii_letter(byte) or is_ascii_digit(byte)


cdef inline void put_normal(Transcoder* t, uint32_t code, int role) noexcept nogil:
    """Append one character of the normal form."""
    cdef uint8_t* start = <uint8_t*>t.output.data
    cdef uint8_t* out = start + t.length
    cdef bint solitary = False
    if role == JOINING and t.rule != CHAR_RULE:
        out = write_utf8(out, code)
    elif role == SEPARATOR:
        out[0] = <uint8_t>code if code < 0x80 else c" "
        out += 1
    elif role != MARK:
        out[0] = c" "
        out = write_utf8(out + 1, code)
        solitary = True
    elif t.length == t.solitary_end:
        out = write_utf8(out - 1, code)
        solitary = True
    elif t.length and is_token_byte(start[t.length - 1]):
        out = write_utf8(out, code)
    if solitary:
        out[0] = c" "
        out += 1
        t.solitary_end = out - start
    t.length = out - start


cdef inline void put_verbatim(Transcoder* t, uint32_t code) noexcept nogil:
    """Append one character under a rule that does not normalise."""
    cdef uint8_t* start = <uint8_t*>t.output.data
    cdef uint8_t* out = start + t.length
    if code < 0x80:
        pass
    elif t.rule == WHITESPACE_RULE:
        if character(code).flags & SPACE:
            code = c" "
    elif code == 0x212A:  # the only two characters that str.lower() turns into ASCII
        code = c"k"
    elif code == 0x130:
        t.n_dotted_capitals += 1
        out = write_utf8(out, c"i")
        code = c" "
    else:
        if character(code).flags & LETTER:  # `dropped_most_letters` counts these second spaces
            out = write_utf8(out, c" ")
        code = c" "
    t.length = write_utf8(out, code) - start


cdef inline int put_normalized(
    Transcoder* t, const character_t* text, Py_ssize_t start, Py_ssize_t stop, Py_ssize_t n
) except -1 nogil:
    """Append the normal form of a range. Leave room for a space and the rest of the text."""
    cdef uint32_t* codes = <uint32_t*>buffer_reserve(&t.normalizer.characters, 4 * (stop - start))
    cdef Py_ssize_t i
    for i in range(start, stop):
        codes[i - start] = text[i]
        t.has_anchor |= <uint32_t>text[i] in (0x25C1, 0x2581, 0x120)
    cdef Py_ssize_t length = normalize(&t.normalizer, stop - start)
    buffer_reserve(&t.output, t.length + (length + 1 + n - stop) * BYTES_PER_CHARACTER + PADDING)
    codes = <uint32_t*>t.normalizer.characters.data
    for i in range(length):
        put_normal(t, codes[i], character(codes[i]).role)
    return 0


cdef inline bint is_superscript_digit(uint32_t code) noexcept nogil:
    return code in (0xB2, 0xB3, 0xB9, 0x2070) or 0x2074 <= code <= 0x2079


cdef inline Py_ssize_t put_symbol(
    Transcoder* t, const character_t* text, Py_ssize_t start, Py_ssize_t n
) except -1 nogil:
    """Append an APART symbol, or a run of superscript digits, between spaces. Return its end."""
    cdef Py_ssize_t i, stop = start + 1
    if is_superscript_digit(text[start]):
        for i in range(start + 1, n):
            if is_superscript_digit(text[i]):
                stop = i + 1
            elif not character(text[i]).flags & IGNORABLE:
                break
    put_normal(t, c" ", SEPARATOR)
    put_normalized(t, text, start, stop, n)
    put_normal(t, c" ", SEPARATOR)
    return stop


cdef inline Py_ssize_t put_segment(
    Transcoder* t, const character_t* text, Py_ssize_t start, Py_ssize_t n
) except -1 nogil:
    """Append the characters from `start` that must be normalised together. Return their end."""
    cdef const Character* properties = character(text[start])
    cdef bint simple = properties.flags & SIMPLE
    cdef int previous_class = properties.combining_class
    cdef Py_ssize_t i, stop = start + 1
    if not simple and properties.flags & APART and t.rule == UNICODE_RULE:
        return put_symbol(t, text, start, n)
    while stop < n:
        properties = character(text[stop])
        if properties.flags & BOUNDARY:
            break
        if not (properties.flags & SIMPLE) or 0 < properties.combining_class < previous_class:
            simple = False
        previous_class = properties.combining_class
        stop += 1
    if simple:
        for i in range(start, stop):
            properties = character(text[i])
            put_normal(t, text[i] + properties.shift, properties.flags & NORMAL_ROLE)
    else:
        put_normalized(t, text, start, stop, n)
    return stop


cdef inline bint normalizes(const Transcoder* t) noexcept nogil:
    return t.rule == UNICODE_RULE or t.rule == CHAR_RULE


cdef inline Py_ssize_t transcode_step(
    Transcoder* t, const character_t* text, Py_ssize_t i, Py_ssize_t n
) except -1 nogil:
    """Append one character from `i`, with any that combine with it. Return the next position."""
    if normalizes(t):
        return put_segment(t, text, i, n)
    put_verbatim(t, text[i])
    return i + 1


cdef inline void fill_entry(const Transcoder* t, uint32_t code, Entry* entry) noexcept nogil:
    """Fill in the entry of a character, by writing that character after a letter."""
    cdef const Character* properties = character(code)
    cdef int role = properties.flags & NORMAL_ROLE
    cdef uint8_t spelling[8]
    cdef Transcoder trial = t[0]
    trial.output.data, trial.length, trial.solitary_end = <void*>spelling, 1, -1
    memcpy(spelling, "a      ", 8)
    entry.needs = entry.offers = ANYTHING
    if not normalizes(t):
        put_verbatim(&trial, code)
    elif properties.flags & SIMPLE and code + properties.shift <= LAST_ENTRY:
        put_normal(&trial, code + properties.shift, role)
        if not properties.flags & BOUNDARY or role == MARK:
            entry.needs = WORD_PART if properties.flags & BOUNDARY else WORD_BASE
        if trial.length == trial.solitary_end:
            entry.offers |= SOLITARY_BASE
        elif role != SEPARATOR:
            entry.offers |= WORD_PART if properties.combining_class else WORD_PART | WORD_BASE
    entry.length = <uint8_t>(trial.length - 1)
    memcpy(entry.spelling, &spelling[1], sizeof(entry.spelling))
    if not entry.length or trial.n_dotted_capitals != t.n_dotted_capitals:
        entry.needs = 0
    if t.at_punctuation and properties.punctuation & TERMINAL:
        entry.needs = 0


cdef inline Py_ssize_t put_entries(
    Transcoder* t, const Entry* table, const character_t* text, Py_ssize_t start, Py_ssize_t stop
) noexcept nogil:
    """Append characters while the table has their spellings. Return the position after them."""
    cdef uint8_t* out = <uint8_t*>t.output.data + t.length
    cdef bint copies_ascii = t.rule != CHAR_RULE, at_punctuation = t.at_punctuation
    cdef const Entry* entry
    cdef vector_t narrow
    cdef uint32_t others = 0
    cdef uint8_t offered
    cdef Py_ssize_t end, i = start
    while i < stop:
        while copies_ascii and i + 16 <= stop:
            narrow = load_as_bytes(text + i)
            vector_store(out, narrow)
            others = bytes_top_bits(
                vector_or(narrow, stops_among(narrow)) if at_punctuation else narrow
            )
            if others:
                i, out = i + lowest_bit(others), out + lowest_bit(others)
                break
            i, out = i + 16, out + 16
        offered = table[text[i - 1]].offers if i > start else ANYTHING
        end = min(i + (1 if others and not others & (others - 1) else 16), stop)  # 1 if it is alone
        while i < end:
            entry = table + min(<uint32_t>text[i], <uint32_t>LAST_ENTRY)
            if rarely(not entry.needs & offered):
                stop = i
                break
            offered = entry.offers
            i, out = i + 1, <uint8_t*>memcpy(out, entry, sizeof(Entry)) + entry.length
    t.length = out - <uint8_t*>t.output.data
    return i


cdef inline int transcode_characters(
    Transcoder* t, Entry* table, const character_t* text, Source source, InterruptCheck* interrupts
) except -1 nogil:
    cdef Py_ssize_t start, before, i = 0, decided = 0, n = source.length
    while i < n:
        start = i
        i = put_entries(t, table, text, start, min(n, start + CHARACTERS_PER_ROUND))
        count_work(interrupts, 2 * (i - start) + 100)
        if i == n:
            break
        if <uint32_t>text[i] < LAST_ENTRY and rarely(not table[text[i]].offers):
            fill_entry(t, text[i], table + text[i])
        while i > start and normalizes(t) and not character(text[i]).flags & BOUNDARY:
            i -= 1  # This one may compose with what follows.
            t.length -= table[text[i]].length
        if i > start and table[text[i - 1]].offers & SOLITARY_BASE:
            t.solitary_end = t.length
        start, before = i, t.length
        i = transcode_step(t, text, start, n)
        count_work(interrupts, 20 * (i - start))
        if t.at_punctuation and start >= decided and character(text[start]).punctuation & TERMINAL:
            decided = end_of_marks(source, start)
            if decided < n and ends_sentence(source, start, decided):
                (<uint8_t*>t.output.data)[before] = c"\n"
    return 0


cdef inline int transcoder_start(Transcoder* t, TokenRule rule, Py_ssize_t n) except -1 nogil:
    buffer_reserve(&t.output, n * BYTES_PER_CHARACTER + PADDING)
    t.rule = rule
    t.length = t.n_dotted_capitals = 0
    t.solitary_end = -1
    return 0


cdef inline int transcode(
    Transcoder* t, TokenRule rule, bint at_punctuation, Source source, InterruptCheck* interrupts
) except -1 nogil:
    """Fill `output` from a source of fixed width. WHITESPACE_RULE cannot cut `at_punctuation`."""
    transcoder_start(t, rule, source.length)
    t.at_punctuation = at_punctuation
    cdef Entry* table = <Entry*>buffer_reserve_zeros(
        &t.tables[<int>rule][<int>at_punctuation], (LAST_ENTRY + 1) * sizeof(Entry)
    )
    cdef uint32_t code
    for code in range(0 if table[0].offers else 0x80):  # Vectors copy these without a look-up.
        fill_entry(t, code, table + code)
    if source.encoding == UCS4:
        return transcode_characters(t, table, <const uint32_t*>source.data, source, interrupts)
    if source.encoding == UCS2:
        return transcode_characters(t, table, <const uint16_t*>source.data, source, interrupts)
    return transcode_characters(t, table, <const uint8_t*>source.data, source, interrupts)


cdef inline bint dropped_most_letters(const Transcoder* t, Source source) noexcept nogil:
    """Under ASCII_RULE, a character takes two bytes only if it is a dropped letter or U+0130."""
    cdef Py_ssize_t i, n_kept = 0, n_dropped = t.length - source.length - t.n_dotted_capitals
    if t.rule != ASCII_RULE or n_dropped == 0:
        return False
    for i in range(t.length):
        n_kept += is_ascii_letter((<uint8_t*>t.output.data)[i])
        if n_kept >= n_dropped:
            return False
    return True


cdef inline void transcoder_free(Transcoder* t) noexcept nogil:
    cdef int i
    for i in range(8):
        buffer_free(&t.tables[i >> 1][i & 1])
    buffer_free(&t.output)
    normalizer_free(&t.normalizer)

# Joins the fields of a record into one stored text (store.pxd), and leaves a template out.
#
# A template is a set of runs of four tokens. A run may reach beyond an end of a field, where it has
# GAP. That is how a template holds a short label at the start or at the end.

from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy

from ..memory cimport Buffer, buffer_free, buffer_reserve
from ..tokens.vocabulary cimport Vocabulary, vocabulary_find
from ..tokens.word cimport Word
from .sketch cimport mix_bits
from .store cimport FIELD_END, GAP, KEY_LENGTH, KEY_MARK, StoredText, take_until


cdef enum:
    RUN_LENGTH = 4


cdef struct Template:
    Vocabulary runs
    Py_ssize_t n_common  # most texts have the runs before this number
    Py_ssize_t min_length  # inside a field, fewer tokens in a row are only chance
    bint leaves_gaps  # whether each of its tokens becomes GAP, instead of being removed


cdef struct Record:
    Buffer tokens  # room for a key, and then each field with its FIELD_END
    Py_ssize_t length  # without that room
    Buffer masked  # the same without the template


cdef inline uint32_t* record_add_field(Record* record, Py_ssize_t length) except NULL nogil:
    """Return the memory that the caller must fill with the tokens of the next field."""
    record.length += length + 1
    cdef uint32_t* end = <uint32_t*>buffer_reserve(
        &record.tokens, 4 * (KEY_LENGTH + record.length)
    ) + KEY_LENGTH + record.length - 1
    end[0] = FIELD_END
    return end - length


cdef inline Word run_of(const uint32_t* four) noexcept nogil:
    return Word(<uint64_t>four[1] << 32 | four[0], <uint64_t>four[3] << 32 | four[2])


cdef inline bint mask_field(
    const Template* template, StoredText field, uint32_t* masked
) noexcept nogil:
    """Copy a field, with GAP for the template. Return whether it has only common runs."""
    cdef uint32_t run[RUN_LENGTH]
    cdef Py_ssize_t i, last, number, start = 0, n_runs = 0
    cdef bint is_common = True
    memcpy(masked, field.tokens, 4 * field.length)
    run[1] = run[2] = run[3] = GAP
    for last in range(field.length + RUN_LENGTH):  # no run has only GAP, so the last ends a stretch
        run[0], run[1], run[2] = run[1], run[2], run[3]
        run[3] = field.tokens[last] if last < field.length else <uint32_t>GAP
        number = vocabulary_find(&template.runs, run_of(run))
        if number >= 0:
            n_runs += 1
            is_common &= number < template.n_common
        elif n_runs:
            start = last - n_runs - RUN_LENGTH + 1
            if start < 0 or last > field.length or last - start >= template.min_length:
                for i in range(max(start, 0), min(last, field.length)):
                    masked[i] = GAP
            n_runs = 0
    return is_common


cdef inline int remove_template(
    Record* record, const Template* template, uint64_t* key
) except -1 nogil:
    """A field that is one of several templates goes into the key. No record becomes empty."""
    cdef uint32_t* masked = <uint32_t*>buffer_reserve(
        &record.masked, 4 * (KEY_LENGTH + record.length)
    ) + KEY_LENGTH
    cdef const uint32_t* tokens = <uint32_t*>record.tokens.data + KEY_LENGTH
    cdef StoredText field, rest = StoredText(tokens, record.length)
    cdef Py_ssize_t i, start, length = 0, n_fields = 0
    cdef uint64_t new_key = key[0]
    cdef bint is_common
    while rest.length:
        field, start = take_until(&rest, FIELD_END), length
        is_common = mask_field(template, field, masked + start)
        for i in range(start, start + field.length):
            masked[length] = masked[i]
            length += masked[i] != GAP or template.leaves_gaps
        for i in range(field.length if length == start and not is_common else 0):
            new_key = mix_bits(new_key ^ field.tokens[i] ^ <uint64_t>n_fields << 32)
        masked[length] = FIELD_END
        length, n_fields = length + 1, n_fields + 1
    if length > n_fields:
        record.tokens, record.masked = record.masked, record.tokens
        record.length, key[0] = length, new_key
    return 0


cdef inline int record_finish(
    Record* record, const Template* template, uint64_t key, StoredText* text
) except -1 nogil:
    """Give the record as one text, and start the next. It must have a field. The key may be 0."""
    if template.runs.count:
        remove_template(record, template, &key)
    cdef uint32_t* tokens = <uint32_t*>record.tokens.data
    text[0] = StoredText(tokens + KEY_LENGTH, record.length)
    while text.length and text.tokens[text.length - 1] == FIELD_END:
        text.length -= 1
    if key:
        tokens[0], tokens[1], tokens[2] = KEY_MARK, <uint32_t>(key >> 32), <uint32_t>key
        text[0] = StoredText(tokens, text.length + KEY_LENGTH)
    record.length = 0
    return 0


cdef inline void record_free(Record* record) noexcept nogil:
    buffer_free(&record.tokens)
    buffer_free(&record.masked)

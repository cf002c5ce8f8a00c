# Where each token of a built-in tokenizer lies in the text as it was given.

from libc.stdint cimport INT32_MAX, uint8_t, uint32_t

from ..interrupts cimport InterruptCheck, count_work
from ..memory cimport Buffer, buffer_reserve
from .text cimport NO_SENTENCES, UTF8, Source, Text
from .tokenize cimport Tokenizer, tokenize_bytes
from .transcode cimport TokenRule, Transcoder, transcode_step, transcoder_start


cdef struct Span:
    Py_ssize_t start
    Py_ssize_t stop


cdef inline Py_ssize_t find_spans(
    Tokenizer* tokenizer, TokenRule rule, const uint32_t* text, Py_ssize_t n, Buffer* memory,
    Text* room, InterruptCheck* interrupts,
) except -1 nogil:
    """Leave a Span for each token in `memory`, and return how many. `room` must be empty."""
    cdef Transcoder* t = &tokenizer.transcoder
    cdef Span* origins = NULL  # of each transcoded byte
    cdef Py_ssize_t i, before, start, stop = 0
    cdef bint after_solitary
    transcoder_start(t, rule, n)
    while stop < n:
        start = stop
        before = t.length
        after_solitary = before == t.solitary_end
        stop = transcode_step(t, text, start, n)
        if after_solitary and (<uint8_t*>t.output.data)[before - 1] != c" ":
            before -= 1  # a mark took the place of the space
        origins = <Span*>buffer_reserve(memory, t.length * sizeof(Span))
        for i in range(before, t.length):
            origins[i] = Span(start, stop)
        count_work(interrupts, 30)

    cdef Source transcoded = Source(t.output.data, t.length, UTF8)
    tokenize_bytes(tokenizer, rule, transcoded, NO_SENTENCES, INT32_MAX, room, interrupts)
    cdef const uint8_t* masked = <uint8_t*>tokenizer.masked.data
    stop = 0
    for i in range(room.length):
        while masked[stop] == 0:
            stop += 1
        start = stop
        while masked[stop]:
            stop += 1
        origins[i] = Span(origins[start].start, origins[stop - 1].stop)  # i <= start
    return room.length

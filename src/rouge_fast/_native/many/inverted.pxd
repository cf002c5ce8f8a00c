# Counts the ROUGE-N and ROUGE-L hits of one prediction against all references at once.
#
# An inverted list names the references that hold a word or an n-gram. Only the lists of the
# prediction's own tokens are read, so a pair costs one step for each shared token. For ROUGE-N an
# entry holds a count. For ROUGE-L it holds the mask of lcs.pxd, which updates that reference's row.

from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from ..interrupts cimport InterruptCheck, count_work
from ..machine cimport add_with_carry, popcount
from ..memory cimport Buffer, buffer_free, buffer_reserve, buffer_reserve_zeros
from ..pairs.numbering cimport token_t
from ..pairs.pair cimport Pair, Side
from .corpus cimport WHOLE_VIEW, EncodedSide, EncodedCorpus, Extent, text_extent, corpus_ngrams


cdef enum:
    # A reference needs (distinct tokens) * (length / 64) entries, so longer ones are left out.
    MAX_LISTED_TOKENS = 256


cdef enum ListKind:
    NGRAM_COUNTS
    NARROW_MASKS  # of references of up to 64 tokens
    WIDE_MASKS


cdef struct ListEntry:
    uint64_t value
    uint32_t slot  # the reference's number, or the place of a later word of its row
    uint32_t continues  # 1 for such a word


cdef struct InvertedLists:
    Buffer starts  # size_t: where each key's entries start, and where the last end
    Buffer entries  # ListEntry


cdef struct NgramLists:
    Py_ssize_t n  # 0 if there are no lists
    InvertedLists lists
    Buffer prediction_keys  # token_t, by position in the side


cdef struct LcsLists:
    InvertedLists narrow
    InvertedLists wide
    Buffer owners  # uint32: the reference of each later word
    Py_ssize_t n_later_words
    Py_ssize_t n_left_out


cdef inline Py_ssize_t entries_per_key(ListKind kind, Py_ssize_t length) noexcept nogil:
    if kind == WIDE_MASKS:
        return (length + 63) // 64 if 64 < length <= MAX_LISTED_TOKENS else 0
    return kind == NGRAM_COUNTS or length <= 64


cdef inline int lists_count(
    InvertedLists* lists, ListKind kind, const EncodedSide* side, const token_t* keys, Py_ssize_t n,
    uint32_t* latest, InterruptCheck* interrupts,
) except -1 nogil:
    """Size the lists. The start of key k is stored at k + 1, where `lists_build` increases it."""
    cdef size_t* starts = <size_t*>buffer_reserve_zeros(
        &lists.starts, (side.n_tokens + 3) * sizeof(size_t)
    )
    cdef Extent extent
    cdef Py_ssize_t text, i, width
    for text in range(side.n_texts):
        extent = text_extent(side, text, WHOLE_VIEW)
        width = entries_per_key(kind, extent.length)
        for i in range(extent.start, extent.start + extent.length - n + 1 if width else 0):
            starts[keys[i] + 2] += width * (latest[keys[i]] != text + 1)
            latest[keys[i]] = <uint32_t>text + 1
        count_work(interrupts, 10 * <Py_ssize_t>extent.length)
    for i in range(side.n_tokens + 1):
        starts[i + 2] += starts[i + 1]
    buffer_reserve_zeros(&lists.entries, starts[side.n_tokens + 2] * sizeof(ListEntry))
    return 0


cdef inline int lists_build(
    InvertedLists* lists, ListKind kind, const EncodedSide* side, const token_t* keys, Py_ssize_t n,
    Pair* pair,
) except -1 nogil:
    """`keys` numbers the n-gram at each position of the side."""
    cdef size_t size = (side.n_tokens + 1) * sizeof(uint32_t)
    cdef uint32_t* latest = <uint32_t*>memset(buffer_reserve(&pair.tallies, size), 0, size)
    lists_count(lists, kind, side, keys, n, latest, &pair.interrupts)
    memset(latest, 0, size)
    cdef size_t* stops = <size_t*>lists.starts.data + 1
    cdef ListEntry* entry
    cdef Extent extent
    cdef Py_ssize_t text, i, word, width, next_later = side.n_texts
    cdef token_t key
    for text in range(side.n_texts):
        extent = text_extent(side, text, WHOLE_VIEW)
        width = entries_per_key(kind, extent.length)
        if width == 0:
            continue
        for i in range(extent.length - n + 1):
            key = keys[extent.start + i]
            stops[key] += width * (latest[key] != text + 1)
            latest[key] = <uint32_t>text + 1
            entry = <ListEntry*>lists.entries.data + stops[key] - width
            entry.slot = <uint32_t>text
            for word in range(1, width):
                entry[word].slot = <uint32_t>(next_later + word - 1)
                entry[word].continues = 1
            if kind == NGRAM_COUNTS:
                entry.value += 1
            else:
                entry[i // 64].value |= <uint64_t>1 << (i % 64)
        next_later += width - 1
        count_work(&pair.interrupts, 20 * <Py_ssize_t>extent.length)
    return 0


cdef inline int ngram_lists_build(
    NgramLists* ngrams, const EncodedCorpus* corpus, Py_ssize_t n, Pair* pair
) except -1 nogil:
    cdef Side predictions, references
    if not corpus_ngrams(corpus, pair, n, &predictions, &references):
        return 0
    cdef size_t size = predictions.length * sizeof(token_t)
    memcpy(buffer_reserve(&ngrams.prediction_keys, size), predictions.tokens, size)
    lists_build(&ngrams.lists, NGRAM_COUNTS, &corpus.references, references.tokens, n, pair)
    ngrams.n = n
    return 0


cdef inline int lcs_lists_build(LcsLists* lcs, const EncodedSide* side, Pair* pair) except -1 nogil:
    cdef const token_t* tokens = <const token_t*>side.tokens.data
    cdef Py_ssize_t text, length
    cdef uint32_t* owners
    for text in range(side.n_texts):
        length = text_extent(side, text, WHOLE_VIEW).length
        lcs.n_left_out += length > MAX_LISTED_TOKENS
        for _ in range(1, entries_per_key(WIDE_MASKS, length)):
            owners = <uint32_t*>buffer_reserve(
                &lcs.owners, (lcs.n_later_words + 1) * sizeof(uint32_t)
            )
            owners[lcs.n_later_words] = <uint32_t>text
            lcs.n_later_words += 1
    lists_build(&lcs.narrow, NARROW_MASKS, side, tokens, 1, pair)
    if lcs.n_later_words:
        lists_build(&lcs.wide, WIDE_MASKS, side, tokens, 1, pair)
    return 0


cdef inline const ListEntry* list_start(const InvertedLists* lists, size_t key) noexcept nogil:
    return <const ListEntry*>lists.entries.data + (<const size_t*>lists.starts.data)[key]


cdef inline int listed_ngram_hits(
    const NgramLists* ngrams, Extent prediction, Py_ssize_t n_references, uint32_t* zeros,
    int32_t* hits, InterruptCheck* interrupts,
) except -1 nogil:
    """Fill in `hits`. `zeros` must hold a zero for each key, and is restored."""
    cdef const token_t* keys = <const token_t*>ngrams.prediction_keys.data
    cdef Py_ssize_t i, end = <Py_ssize_t>prediction.start + prediction.length - ngrams.n + 1
    cdef const ListEntry* entry
    cdef const ListEntry* stop
    cdef uint32_t count
    memset(hits, 0, n_references * sizeof(int32_t))
    for i in range(prediction.start, end):
        zeros[keys[i]] += 1
    for i in range(prediction.start, end):
        count = zeros[keys[i]]
        if count == 0:
            continue
        zeros[keys[i]] = 0
        entry = list_start(&ngrams.lists, keys[i])
        stop = list_start(&ngrams.lists, keys[i] + 1)
        count_work(interrupts, stop - entry + 10)
        while entry < stop:
            hits[entry.slot] += min(count, <uint32_t>entry.value)
            entry += 1
    return 0


cdef inline void step_narrow_rows(
    const ListEntry* entry, const ListEntry* stop, uint64_t* rows
) noexcept nogil:
    cdef uint64_t row, matches
    while entry < stop:
        row = rows[entry.slot]
        matches = row & entry.value
        rows[entry.slot] = (row + matches) | (row - matches)
        entry += 1


cdef inline void step_wide_rows(
    const ListEntry* entry, const ListEntry* stop, uint64_t* rows
) noexcept nogil:
    cdef uint64_t row, matches
    cdef uint8_t carry = 0
    while entry < stop:
        row = rows[entry.slot]
        matches = row & entry.value
        carry &= entry.continues
        rows[entry.slot] = add_with_carry(row, matches, &carry) | (row - matches)
        entry += 1


cdef inline int listed_lcs_lengths(
    const LcsLists* lcs, Side prediction, Py_ssize_t n_references, Buffer* memory,
    int32_t* lengths, InterruptCheck* interrupts,
) except -1 nogil:
    """Fill in `lengths`. A reference that the lists leave out gets 0."""
    cdef size_t size = (n_references + lcs.n_later_words) * sizeof(uint64_t)
    cdef uint64_t* rows = <uint64_t*>memset(buffer_reserve(memory, size), 0xFF, size)
    cdef const ListEntry* entry
    cdef const ListEntry* stop
    cdef Py_ssize_t i
    for i in range(prediction.length):
        entry = list_start(&lcs.narrow, prediction.tokens[i])
        stop = list_start(&lcs.narrow, prediction.tokens[i] + 1)
        step_narrow_rows(entry, stop, rows)
        count_work(interrupts, stop - entry + 10)
    for i in range(prediction.length if lcs.n_later_words else 0):
        entry = list_start(&lcs.wide, prediction.tokens[i])
        stop = list_start(&lcs.wide, prediction.tokens[i] + 1)
        step_wide_rows(entry, stop, rows)
        count_work(interrupts, stop - entry + 10)
    for i in range(n_references):
        lengths[i] = popcount(~rows[i])
    for i in range(lcs.n_later_words):
        lengths[(<const uint32_t*>lcs.owners.data)[i]] += popcount(~rows[n_references + i])
    return 0


cdef inline void lists_free(InvertedLists* lists) noexcept nogil:
    buffer_free(&lists.starts)
    buffer_free(&lists.entries)


cdef inline void ngram_lists_free(NgramLists* ngrams) noexcept nogil:
    lists_free(&ngrams.lists)
    buffer_free(&ngrams.prediction_keys)


cdef inline void lcs_lists_free(LcsLists* lcs) noexcept nogil:
    lists_free(&lcs.narrow)
    lists_free(&lcs.wide)
    buffer_free(&lcs.owners)

# A Word holds a token in 16 bytes. Two Words are equal exactly when their tokens are.
#
# Up to 15 bytes of UTF-8 are the word itself, padded with zeros. Otherwise the last byte is a
# tag, and `low` a number: the place of a longer spelling in a table, or a ready token's value.

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy, memset

from ..machine cimport folded_product, hash_seeds
from ..memory cimport Buffer, buffer_free, buffer_reserve, buffer_reserve_zeros


cdef enum:
    MAX_INLINE_BYTES = 15
    NUL_STAND_IN = 0xFE  # zero pads a word, so U+0000 is spelled with a byte that UTF-8 lacks


cdef enum WordTag:
    INLINE_WORD = 0
    LONG_WORD
    INTEGER_WORD
    OBJECT_WORD


cdef struct Word:
    uint64_t low
    uint64_t high


cdef struct Spelling:
    const uint8_t* data
    Py_ssize_t length


cdef struct Spellings:
    # The table of long words. Long Words from two tables cannot be compared.
    Buffer letters
    Buffer offsets  # size_t: where each spelling starts, and where the last ends
    Buffer slots  # uint32: a spelling's number plus one
    size_t n_slots
    size_t count


cdef inline Word tagged_word(WordTag tag, uint64_t value) noexcept nogil:
    return Word(value, <uint64_t>tag << 56)


cdef inline bint word_is_long(Word word) noexcept nogil:
    return word.high >> 56 == <uint64_t>LONG_WORD


cdef inline uint64_t word_difference(Word a, Word b) noexcept nogil:
    """Return zero if the words are equal."""
    return (a.low ^ b.low) | (a.high ^ b.high)


cdef inline uint64_t word_hash(Word word) noexcept nogil:
    return folded_product(word.low ^ hash_seeds[0], word.high ^ hash_seeds[1])


cdef inline Spelling spellings_get(const Spellings* table, size_t number) noexcept nogil:
    cdef const size_t* offsets = <size_t*>table.offsets.data + number
    return Spelling(<uint8_t*>table.letters.data + offsets[0], offsets[1] - offsets[0])


cdef inline uint32_t* spellings_slot(const Spellings* table, Spelling spelling) noexcept nogil:
    """Return the slot of a spelling of at least 16 bytes, or the empty slot where it belongs."""
    cdef uint32_t* slots = <uint32_t*>table.slots.data
    cdef uint64_t code = spelling.length
    cdef Py_ssize_t offset = 0
    cdef Word piece
    cdef Spelling other
    while offset < spelling.length:
        memcpy(&piece, spelling.data + min(offset, spelling.length - 16), 16)
        piece.low ^= code
        code = word_hash(piece)
        offset += 16
    while True:
        code &= table.n_slots - 1
        if slots[code] == 0:
            return slots + code
        other = spellings_get(table, slots[code] - 1)
        if other.length == spelling.length and memcmp(other.data, spelling.data, other.length) == 0:
            return slots + code
        code += 1


cdef inline bint spellings_has(const Spellings* table, Spelling spelling) noexcept nogil:
    return table.count != 0 and spellings_slot(table, spelling)[0] != 0


cdef inline int spellings_widen(Spellings* table) except -1 nogil:
    cdef size_t number, n_slots = max(<size_t>256, 4 * table.n_slots)
    buffer_reserve_zeros(&table.slots, n_slots * sizeof(uint32_t))
    table.n_slots = n_slots
    for number in range(table.count):
        spellings_slot(table, spellings_get(table, number))[0] = <uint32_t>number + 1
    return 0


cdef inline Py_ssize_t spellings_add(Spellings* table, Spelling spelling) except -1 nogil:
    """Return the number of a spelling, which must not point into the table."""
    if 2 * table.count >= table.n_slots:
        spellings_widen(table)
    cdef uint32_t* slot = spellings_slot(table, spelling)
    if slot[0]:
        return slot[0] - 1
    cdef size_t* offsets = <size_t*>buffer_reserve(
        &table.offsets, (table.count + 2) * sizeof(size_t)
    )
    offsets[0] = 0
    cdef size_t start = offsets[table.count]
    cdef uint8_t* letters = <uint8_t*>buffer_reserve(&table.letters, start + spelling.length)
    memcpy(letters + start, spelling.data, spelling.length)
    table.count += 1
    offsets[table.count] = start + spelling.length
    slot[0] = <uint32_t>table.count
    return table.count - 1


cdef inline void spellings_free(Spellings* table) noexcept nogil:
    buffer_free(&table.letters)
    buffer_free(&table.offsets)
    buffer_free(&table.slots)
    table.n_slots = table.count = 0


cdef inline bint spellings_are_full(const Spellings* table) noexcept nogil:
    return table.count >= 4096 or table.letters.capacity >= 1 << 20


cdef inline void spellings_trim(Spellings* table) noexcept nogil:
    """Forget the spellings once they outgrow the cache. No long Word may be in use."""
    if not spellings_are_full(table):
        return
    if table.n_slots > 16384 or table.letters.capacity >= 1 << 20:
        spellings_free(table)
    else:
        memset(table.slots.data, 0, table.n_slots * sizeof(uint32_t))
        table.count = 0


cdef inline int word_from_spelling(Spellings* table, Spelling spelling, Word* word) except -1 nogil:
    """Make the Word of a spelling, which must hold no zero byte."""
    if spelling.length > MAX_INLINE_BYTES:
        word[0] = tagged_word(LONG_WORD, spellings_add(table, spelling))
    else:
        word[0] = Word(0, 0)
        memcpy(word, spelling.data, spelling.length)
    return 0


cdef inline Spelling word_spelling(const Spellings* table, const Word* word) noexcept nogil:
    """Return the bytes of a word. They are valid until the word or the table changes."""
    if word_is_long(word[0]):
        return spellings_get(table, word.low)
    cdef Spelling spelling = Spelling(<const uint8_t*>word, 0)
    while spelling.data[spelling.length]:
        spelling.length += 1
    return spelling

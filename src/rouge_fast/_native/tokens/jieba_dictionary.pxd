# jieba's dictionary, as a trie in a hash table. Each prefix of a word has one slot.
#
# A prefix is identified by its last character and the slot of the prefix without it. Its hash
# depends only on its characters, so its slot can be prefetched.

from libc.math cimport INFINITY, log
from libc.stdint cimport uint16_t, uint32_t, uint64_t

from ..machine cimport HUGE_PAGE, ask_for_huge_page, highest_bit
from ..memory cimport Buffer, buffer_reserve_zeros
from .text cimport Source, source_character
from .unicode cimport is_ascii_digit


cdef enum:
    ROOT = 0x7FFFFFFF  # the parent of a first character


cdef struct Prefix:
    uint32_t parent  # its slot plus one, or ROOT; 0 in an empty slot
    uint16_t character
    uint16_t has_longer
    double weight  # the logarithm of the word's probability, or -infinity if it is no word


cdef struct Dictionary:
    Prefix* slots
    int slot_bits
    double unknown_weight  # of a character with which no word starts
    Buffer memory


cdef struct DictionaryLine:
    Py_ssize_t word_start
    Py_ssize_t word_stop
    uint64_t frequency
    Py_ssize_t stop


cdef inline uint64_t extend_hash(uint64_t code, uint32_t character) noexcept nogil:
    return (code + character) * 0x9E3779B97F4A7C15ULL


cdef inline uint64_t first_slot(const Dictionary* dictionary, uint64_t code) noexcept nogil:
    return code >> (64 - dictionary.slot_bits)


cdef inline Prefix* find_prefix(
    const Dictionary* dictionary, uint64_t code, uint32_t parent, uint32_t character
) noexcept nogil:
    """Return the slot of the prefix with the hash `code`, or the empty one where it belongs."""
    cdef Prefix* slots = dictionary.slots
    cdef uint64_t i = first_slot(dictionary, code)
    while slots[i].parent and (slots[i].parent != parent or slots[i].character != character):
        i = (i + 1) & ((<uint64_t>1 << dictionary.slot_bits) - 1)
    return slots + i


cdef inline bint is_dictionary_word(
    const Dictionary* dictionary, const uint32_t* word, Py_ssize_t n
) noexcept nogil:
    cdef const Prefix* prefix = NULL
    cdef uint64_t code = 0
    cdef uint32_t parent = ROOT
    cdef Py_ssize_t i
    for i in range(n):
        code = extend_hash(code, word[i])
        prefix = find_prefix(dictionary, code, parent, word[i])
        if prefix.parent == 0:
            return False
        parent = <uint32_t>(prefix - dictionary.slots) + 1
    return prefix.weight > -INFINITY


cdef inline bint read_dictionary_line(Source file, DictionaryLine* line) noexcept nogil:
    """Move on to the next line. Return whether it starts with a word, a space and a number."""
    cdef Py_ssize_t i = line.stop
    line.word_start = i
    while i < file.length and source_character(file, i) > c" ":
        i += 1
    line.word_stop = i
    if i == line.word_start or i == file.length or source_character(file, i) != c" ":
        return False
    i += 1
    line.frequency = 0
    while i < min(file.length, line.word_stop + 10) and is_ascii_digit(source_character(file, i)):
        line.frequency = 10 * line.frequency + source_character(file, i) - c"0"
        i += 1
    if i == line.word_stop + 1:
        return False
    if i < file.length and source_character(file, i) not in (c" ", c"\r", c"\n"):
        return False
    while i < file.length and source_character(file, i) != c"\n":
        i += 1
    line.stop = i + 1
    return True


cdef inline void add_dictionary_word(
    Dictionary* dictionary, Source file, DictionaryLine line
) noexcept nogil:
    cdef Prefix* prefix = NULL
    cdef uint64_t code = 0
    cdef uint32_t character, parent = ROOT
    cdef Py_ssize_t i
    for i in range(line.word_start, line.word_stop):
        character = source_character(file, i)
        if character > 0xFFFF:  # no block holds such a character
            return
        code = extend_hash(code, character)
        prefix = find_prefix(dictionary, code, parent, character)
        if prefix.parent == 0:
            prefix[0] = Prefix(parent, <uint16_t>character, False, -INFINITY)
        prefix.has_longer |= i + 1 < line.word_stop
        parent = <uint32_t>(prefix - dictionary.slots) + 1
    prefix.weight = log(<double>line.frequency) + dictionary.unknown_weight  # log(0) is -infinity


cdef inline bint dictionary_read(Dictionary* dictionary, Source file) except -1 nogil:
    """Read the text of jieba's dict.txt. Return False if it has any other format."""
    cdef DictionaryLine line = DictionaryLine(0, 0, 0, 0)
    cdef uint64_t total = 0, n_characters = 0
    while line.stop < file.length:
        if not read_dictionary_line(file, &line):
            return False
        total += line.frequency
        n_characters += line.word_stop - line.word_start
    if total == 0 or n_characters >= 1 << 28:
        return False
    dictionary.unknown_weight = 0 - log(<double>total)
    dictionary.slot_bits = highest_bit(n_characters) + 1  # so a slot always stays empty

    cdef size_t page, size = sizeof(Prefix) << dictionary.slot_bits
    cdef char* memory = <char*>buffer_reserve_zeros(&dictionary.memory, size + HUGE_PAGE)
    memory += -<size_t>memory & (HUGE_PAGE - 1)
    for page in range(size // HUGE_PAGE):
        ask_for_huge_page(memory + page * HUGE_PAGE)
    dictionary.slots = <Prefix*>memory
    line.stop = 0
    while line.stop < file.length:
        read_dictionary_line(file, &line)
        add_dictionary_word(dictionary, file, line)
    return True

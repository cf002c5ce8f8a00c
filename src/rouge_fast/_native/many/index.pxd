# An index of stored texts, which tells how many elements each text shares with a query.
#
# Each text is a column. A frequent element has a row of bits, with a one for each text that has it.
# A rare element has a list of those columns. Texts of about one size stand together in a band, as
# they need about as many hits. bit_matrix.pxd adds up the rows and lists of a query.

from libc.stdint cimport UINT32_MAX, int32_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy, memset

from ..interrupts cimport InterruptCheck, count_work
from ..machine cimport (
    HUGE_PAGE, ask_for_huge_page, folded_product, hash_seeds, highest_bit, prefetch,
)
from ..memory cimport Buffer, buffer_free, buffer_reserve, buffer_reserve_zeros, out_of_memory
from ..tokens.vocabulary cimport Vocabulary, vocabulary_add, vocabulary_free
from ..tokens.word cimport Word
from .prefix_lists cimport (
    MAX_LISTED_SIZE, N_PREFIX_LISTS, Prefixes, PrefixList, ShortText, prefix_list, prefixes_add,
    prefixes_free,
)
from .sketch cimport Sketch, sketch_text
from .store cimport Store, StoredText, store_offset, store_text


cdef enum:
    N_SIZE_CLASSES = 240
    BAND_ALIGNMENT = 256  # in columns
    MIN_TEXTS_FOR_NARROW_BANDS = 40_000
    N_COUNTED_TEXTS = 4096
    MAX_COUNTING_STEP = 32


cdef struct Slot:
    # What the index has on the elements whose hashes end in the same bits.
    uint32_t count  # the length of the list, or UINT32_MAX for a row
    uint32_t place  # where the list starts, in pairs of columns; or the row


cdef struct Entry:
    uint32_t number  # in the store
    uint32_t size


cdef struct Band:
    size_t first  # column
    size_t count
    size_t capacity
    Py_ssize_t min_size
    Py_ssize_t max_size


cdef struct TextIndex:
    const Store* store
    Py_ssize_t first  # no text has a lower number
    Py_ssize_t n  # of the n-grams
    Buffer slots
    size_t slot_mask
    Buffer lists  # uint32. A full list moves to the end, where it gets twice the room.
    size_t n_pairs
    Buffer row_memory
    uint64_t* rows  # row 0 is empty, and the others go from rare to frequent
    size_t n_rows
    size_t row_words
    Buffer entries  # by column
    Band bands[N_SIZE_CLASSES]  # by size class. Band 0 takes the texts whose own band is full.
    int is_coarse  # 1 if two size classes share a band, as most would not fill a block
    Py_ssize_t n_bands  # up to the last that has a text
    size_t n_texts
    Prefixes prefixes

    # Of equal texts only the first is indexed. The others are linked to it.
    bint expects_copies
    Vocabulary digests
    Buffer last_copies  # uint32, by digest
    Buffer next_copies  # uint32, by number from `first`: the next equal text, or 0


cdef inline Py_ssize_t size_class(Py_ssize_t size) noexcept nogil:
    """Sizes under 16 each have a class. Above that, each doubling has eight classes."""
    cdef int shift = highest_bit(size | 8) - 3
    return 8 * shift + (size >> shift)


cdef inline Py_ssize_t band_of(const TextIndex* index, StoredText text) noexcept nogil:
    """Choose by the length, which is known without a sketch."""
    cdef Py_ssize_t size = min(max(text.length - index.n + 1, 1), 1 << 30)
    return size_class(size) + index.is_coarse >> index.is_coarse


cdef inline Slot* slot_of(const TextIndex* index, uint64_t element) noexcept nogil:
    return <Slot*>index.slots.data + (element & index.slot_mask)


cdef inline uint32_t* list_of(const TextIndex* index, Slot slot) noexcept nogil:
    return <uint32_t*>index.lists.data + 2 * <size_t>slot.place


cdef inline void* large_zeros(Buffer* memory, size_t size) except NULL nogil:
    """Return new memory that starts on a cache line. Huge pages make it quicker to read."""
    cdef size_t page, alignment = HUGE_PAGE if size > HUGE_PAGE else 64
    cdef char* start = <char*>buffer_reserve_zeros(memory, size + alignment)
    start += -<size_t>start & (alignment - 1)
    for page in range(size // HUGE_PAGE):
        ask_for_huge_page(start + page * HUGE_PAGE)
    return start


cdef inline int place_bands(TextIndex* index, Py_ssize_t stop, bint grows) except -1 nogil:
    cdef Py_ssize_t i
    cdef size_t n_columns = 0
    cdef Band* band
    index.is_coarse = stop - index.first < MIN_TEXTS_FOR_NARROW_BANDS
    for i in range(index.first, stop):
        index.bands[band_of(index, store_text(index.store, i))].capacity += 1
    index.bands[0].capacity = (stop - index.first) // 16 + 1 if grows else 0
    for i in range(N_SIZE_CLASSES):
        band = index.bands + i
        band.capacity += band.capacity // 2 if grows else 0
        band.capacity += -band.capacity & (BAND_ALIGNMENT - 1)
        band.first = n_columns
        n_columns += band.capacity
    if n_columns > UINT32_MAX:
        out_of_memory()
    buffer_reserve_zeros(&index.entries, n_columns * sizeof(Entry))
    # An odd number of cache lines spreads the rows over all sets of the cache.
    index.row_words = ((n_columns + 511) // 512 | 1) * 8
    return 0


cdef inline int choose_rows(
    TextIndex* index, Py_ssize_t stop, double row_share, Sketch* sketch, InterruptCheck* interrupts
) except -1 nogil:
    """Give a row to each element that, to judge by a sample, `row_share` of the columns have."""
    cdef Py_ssize_t i, number = index.first
    cdef Py_ssize_t step = min((stop - index.first) // N_COUNTED_TEXTS + 1, MAX_COUNTING_STEP)
    cdef Slot* slots = <Slot*>index.slots.data
    while number < stop:
        sketch_text(sketch, store_text(index.store, number), index.n, interrupts)
        for i in range(sketch.size):
            slot_of(index, sketch.elements[i]).count += 1
        number += step

    # This is a counting sort by the size class of the count.
    cdef uint32_t next_rows[N_SIZE_CLASSES + 1]
    cdef double least = max(row_share * 64 * index.row_words / step, 1.5)
    memset(next_rows, 0, sizeof(next_rows))
    next_rows[0] = 1
    for i in range(<Py_ssize_t>index.slot_mask + 1):
        if slots[i].count >= least:
            next_rows[size_class(slots[i].count) + 1] += 1
    for i in range(N_SIZE_CLASSES):
        next_rows[i + 1] += next_rows[i]
    index.n_rows = next_rows[N_SIZE_CLASSES]
    for i in range(<Py_ssize_t>index.slot_mask + 1):
        if slots[i].count >= least:
            number = size_class(slots[i].count)
            slots[i] = Slot(UINT32_MAX, next_rows[number])
            next_rows[number] += 1
        else:
            slots[i].count = 0
        count_work(interrupts, 2)
    index.rows = <uint64_t*>large_zeros(&index.row_memory, 8 * index.n_rows * index.row_words)
    return 0


cdef inline int index_start(
    TextIndex* index, Py_ssize_t stop, bint grows, double row_share, Sketch* sketch,
    InterruptCheck* interrupts,
) except -1 nogil:
    """Make an empty index with room for the texts from `first` to `stop`, and more if it grows."""
    cdef size_t n_slots = 1024
    cdef size_t wanted = (
        store_offset(index.store, stop) - store_offset(index.store, index.first)
    ) // 2
    if index.n == 1 and not index.store.has_records:
        wanted = min(wanted, 4 * index.store.vocabulary.count + 16384)
    # `describe_short` needs the number of a slot to leave room in 31 bits.
    while n_slots < min(wanted, <size_t>1 << (23 if index.prefixes.threshold else 28)):
        n_slots *= 2
    buffer_reserve_zeros(&index.slots, n_slots * sizeof(Slot))
    buffer_reserve(&index.lists, 0)
    index.slot_mask = n_slots - 1
    cdef size_t n_lists = min(n_slots, <size_t>N_PREFIX_LISTS) if index.prefixes.threshold else 0
    buffer_reserve_zeros(&index.prefixes.lists, n_lists * sizeof(PrefixList))
    index.prefixes.n_lists = n_lists
    place_bands(index, stop, grows)
    return choose_rows(index, stop, row_share, sketch, interrupts)


cdef inline uint32_t next_copy(const TextIndex* index, uint32_t number) noexcept nogil:
    return (<uint32_t*>index.next_copies.data)[number - index.first] if index.expects_copies else 0


cdef inline int link_to_copy(TextIndex* index, Py_ssize_t number) except -1 nogil:
    """If the index has an equal text, link this one to it and return True."""
    cdef StoredText other, text = store_text(index.store, number)
    cdef Word digest = Word(hash_seeds[0], text.length)
    cdef Py_ssize_t i, n_known = index.digests.count
    for i in range(text.length):
        digest.low = folded_product(digest.low ^ text.tokens[i], hash_seeds[1])
    cdef uint32_t* following = <uint32_t*>buffer_reserve(
        &index.next_copies, (number - index.first + 1) * sizeof(uint32_t)
    )
    cdef uint32_t* last = <uint32_t*>buffer_reserve(
        &index.last_copies, (n_known + 1) * sizeof(uint32_t)
    )
    cdef bint is_copy = False
    i = vocabulary_add(&index.digests, digest)
    if i < n_known:
        other = store_text(index.store, last[i])
        is_copy = memcmp(other.tokens, text.tokens, text.length * sizeof(uint32_t)) == 0
    if is_copy:
        following[last[i] - index.first] = <uint32_t>number
    following[number - index.first] = 0
    last[i] = <uint32_t>number
    return is_copy


cdef inline void describe_short(
    const TextIndex* index, const Sketch* sketch, ShortText* text
) noexcept nogil:
    """Sort the elements by their rows and then their slots, and make the signatures."""
    cdef int32_t keys[MAX_LISTED_SIZE + 1]
    cdef Py_ssize_t i, j, size = sketch.size
    cdef int32_t rank
    cdef uint64_t element
    cdef Slot slot
    text.size, text.key, text.second_signature = size, <uint64_t>size << 56, 0
    memset(keys, 0x7F, sizeof(keys))
    for i in range(size):
        element = sketch.elements[i] & index.slot_mask
        slot = slot_of(index, element)[0]
        element = index.slot_mask + slot.place if slot.count == UINT32_MAX else element
        keys[i] = <int32_t>(element << 6 | i)
    for i in range(size):
        element, rank = sketch.elements[i], 0
        for j in range((size + 7) & ~7):
            rank += keys[j] < keys[i]
        text.lists[rank] = element & (index.prefixes.n_lists - 1)
        prefetch(prefix_list(&index.prefixes, text.lists[rank]))
        text.key ^= <uint64_t>1 << ((element >> 40) * 56 >> 24)
        text.second_signature ^= <uint64_t>1 << (element >> 32 & 63)


cdef inline int list_append(TextIndex* index, Slot* slot, uint32_t column) except -1 nogil:
    cdef size_t count = slot.count, place = index.n_pairs
    if count and list_of(index, slot[0])[count - 1] == column:  # two of its elements collide
        return 0
    if count != 1 and count & (count - 1) == 0:
        index.n_pairs += max(count, <size_t>1)
        if index.n_pairs > UINT32_MAX:
            out_of_memory()
        buffer_reserve(&index.lists, 8 * index.n_pairs)
        memcpy(<uint32_t*>index.lists.data + 2 * place, list_of(index, slot[0]), 4 * count)
        slot.place = <uint32_t>place
    list_of(index, slot[0])[count] = column
    slot.count += 1
    return 0


cdef inline int index_add(
    TextIndex* index, Py_ssize_t number, const Sketch* sketch, ShortText* text
) except -1 nogil:
    """Add a text, whose number must ascend. If this fails or returns False, free the index.

    `text` has a size of 0, unless a search has described it already.
    """
    cdef Band* band = index.bands + band_of(index, store_text(index.store, number))
    if band.count == band.capacity:
        band = index.bands
    cdef size_t column = band.first + band.count
    cdef uint64_t* words = index.rows + column // 64
    cdef Slot* slot
    cdef Py_ssize_t i
    for i in range(0 if index.is_coarse else sketch.size):  # A small index stays in the cache.
        slot = slot_of(index, sketch.elements[i])
        prefetch(
            <void*>(words + slot.place * index.row_words) if slot.count == UINT32_MAX
            else <void*>(list_of(index, slot[0]) + slot.count)
        )
    if sketch.size == 0 or (index.expects_copies and link_to_copy(index, number)):
        return True
    if band.count == band.capacity:
        return False
    if index.prefixes.threshold and sketch.size <= MAX_LISTED_SIZE:
        if text.size == 0:
            describe_short(index, sketch, text)
        prefixes_add(&index.prefixes, <uint32_t>number, text)
    for i in range(sketch.size):
        slot = slot_of(index, sketch.elements[i])
        if slot.count == UINT32_MAX:
            words[slot.place * index.row_words] |= <uint64_t>1 << (column % 64)
        else:
            list_append(index, slot, <uint32_t>column)
    (<Entry*>index.entries.data)[column] = Entry(<uint32_t>number, <uint32_t>sketch.size)
    band.min_size = min(band.min_size, sketch.size) if band.count else sketch.size
    band.max_size = max(band.max_size, sketch.size)
    band.count += 1
    index.n_texts += 1
    index.n_bands = max(index.n_bands, band - index.bands + 1)
    return True


cdef inline void index_free(TextIndex* index) noexcept nogil:
    prefixes_free(&index.prefixes)
    buffer_free(&index.slots)
    buffer_free(&index.lists)
    buffer_free(&index.row_memory)
    buffer_free(&index.entries)
    vocabulary_free(&index.digests)
    buffer_free(&index.last_copies)
    buffer_free(&index.next_copies)

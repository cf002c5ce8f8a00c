# Finds the test items whose ROUGE-N recall in a text is above a threshold.
#
# A hash table holds each distinct n-gram of the items, with a list of the items that have it.
# A text is read once, with a rolling hash. A small bit filter rejects most of its n-grams. The
# others are compared token by token, so a hash collision never changes a result.
#
# Each field of an item has its own recall. A template leaves gaps, which cut a field into pieces.
# A piece with fewer than n tokens is one n-gram of its own size. Such sizes are tried only where
# the filter has the next MIN_ITEM_TOKENS tokens, which it holds for the start of each short piece.
#
# Some tokens may count as half. An n-gram is then the fewest tokens that count as n.

from libc.stdint cimport UINT32_MAX, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp

from ..interrupts cimport InterruptCheck, count_work
from ..machine cimport folded_product, hash_seeds, rarely
from ..memory cimport Buffer, buffer_free, buffer_reserve, buffer_reserve_zeros, out_of_memory
from .store cimport FIELD_END, GAP, Store, StoredText, store_offset, store_text, take_until


cdef enum:
    MIN_ITEM_TOKENS = 4  # a shorter item would be found by chance, so it is left out


cdef struct Ngram:
    uint32_t start  # of its first occurrence, in the tokens of the store
    uint32_t size
    uint32_t owners  # the first Owner of its list
    bint is_short


cdef struct Field:
    uint32_t item
    uint32_t n_ngrams


cdef struct Owner:
    # A field that has an n-gram.
    uint32_t field
    uint32_t ngram
    uint32_t offset  # where the item first has it
    uint32_t count
    uint32_t next  # 0 ends the list


cdef struct NgramTable:
    const Store* items
    Py_ssize_t n
    uint64_t hash_mask  # all ones, unless a test wants collisions
    const uint8_t* halves  # by token: 1 if it counts as half. NULL if none does.
    Buffer powers  # uint64: of the base of the hash, up to the size of the longest n-gram
    Py_ssize_t n_powers
    Buffer short_sizes  # uint32: the distinct sizes of the short pieces
    Py_ssize_t n_short_sizes
    Buffer fields
    uint32_t n_fields
    Buffer ngrams  # Ngram, from 1
    Buffer owners  # Owner, from 1
    uint32_t n_ngrams
    uint32_t n_owners
    Buffer slots  # uint32: an n-gram's number, or 0
    size_t n_slots
    Buffer filter  # uint64: each hash sets two bits of one word
    size_t n_filter_words


cdef struct Counter:
    # Counts by key. It lists the keys in use, so that clearing it costs only those.
    Buffer counts  # uint32
    Buffer keys  # uint64: the key, and in the high half a value from its first use
    Py_ssize_t n_keys


cdef struct Leak:
    # An item, and the earliest text with the highest recall among `n_texts` that hold it.
    int64_t text
    int64_t item
    double recall
    int64_t offset  # where the item has the first n-gram that the text shares
    int64_t size  # of that n-gram
    int64_t n_texts
    int64_t last_text


cdef struct LeakSearch:
    # One thread's memory.
    Buffer prefixes  # uint64: the hash of the first i tokens
    Counter ngrams
    Counter fields
    bint lists_pairs  # whether each text gets Leaks of its own
    Buffer last_leaks  # size_t, by item: its last Leak plus one, or 0
    Buffer leaks  # Leak
    Py_ssize_t n_leaks


cdef inline const uint64_t* hash_prefixes(StoredText text, Buffer* memory) except NULL nogil:
    cdef uint64_t* prefixes = <uint64_t*>buffer_reserve(memory, 8 * (text.length + 1))
    cdef uint64_t code = 0, base = hash_seeds[0] | 1
    cdef Py_ssize_t i
    prefixes[0] = 0
    for i in range(text.length):
        code = code * base + text.tokens[i] + 1
        prefixes[i + 1] = code
    return prefixes


cdef inline uint64_t ngram_hash(
    const NgramTable* table, const uint64_t* prefixes, Py_ssize_t size
) noexcept nogil:
    """Hash the n-gram that starts where `prefixes` points."""
    cdef uint64_t code = prefixes[size] - prefixes[0] * (<const uint64_t*>table.powers.data)[size]
    return folded_product(code, 0x9E3779B97F4A7C15ULL) & table.hash_mask


cdef inline uint64_t* filter_word(const NgramTable* table, uint64_t code) noexcept nogil:
    return <uint64_t*>table.filter.data + (code >> 12 & (table.n_filter_words - 1))


cdef inline uint64_t filter_bits(uint64_t code) noexcept nogil:
    return <uint64_t>1 << (code & 63) | <uint64_t>1 << (code >> 6 & 63)


cdef inline bint filter_has(const NgramTable* table, uint64_t code) noexcept nogil:
    return filter_bits(code) & ~filter_word(table, code)[0] == 0


cdef inline uint32_t* table_slot(
    const NgramTable* table, uint64_t code, const uint32_t* tokens, Py_ssize_t size
) noexcept nogil:
    """Return the slot that holds an n-gram, or the empty one where it belongs."""
    cdef uint32_t* slots = <uint32_t*>table.slots.data
    cdef const uint32_t* stored = <const uint32_t*>table.items.tokens.data
    cdef size_t slot = code >> 24 & (table.n_slots - 1)
    cdef const Ngram* ngram
    while slots[slot]:
        ngram = <const Ngram*>table.ngrams.data + slots[slot]
        if ngram.size == size and memcmp(stored + ngram.start, tokens, 4 * size) == 0:
            break
        slot = (slot + 1) & (table.n_slots - 1)
    return slots + slot


cdef inline Py_ssize_t next_size(
    const NgramTable* table, StoredText text, Py_ssize_t start, Py_ssize_t* stop, Py_ssize_t* halves
) noexcept nogil:
    """Return the size of the n-gram at `start`, or 0. The last two arguments start as 0."""
    if table.halves == NULL:
        return table.n if start + table.n <= text.length else 0
    if start:
        halves[0] -= 2 - table.halves[text.tokens[start - 1]]
    while halves[0] < 2 * table.n:
        if stop[0] == text.length:
            return 0
        halves[0] += 2 - table.halves[text.tokens[stop[0]]]
        stop[0] += 1
    return stop[0] - start


cdef inline void add_ngram(
    NgramTable* table, const uint32_t* tokens, const uint64_t* prefixes, Py_ssize_t size,
    bint is_short,
) noexcept nogil:
    """Add an n-gram of the last field."""
    cdef Owner* owners = <Owner*>table.owners.data
    cdef Field* field = <Field*>table.fields.data + table.n_fields
    cdef uint32_t start = <uint32_t>(tokens - <const uint32_t*>table.items.tokens.data)
    cdef uint64_t code = ngram_hash(table, prefixes, size)
    filter_word(table, code)[0] |= filter_bits(code)
    cdef uint32_t* slot = table_slot(table, code, tokens, size)
    if slot[0] == 0:
        slot[0] = table.n_ngrams = table.n_ngrams + 1
        (<Ngram*>table.ngrams.data)[slot[0]] = Ngram(start, <uint32_t>size, 0, is_short)
    cdef Ngram* ngram = <Ngram*>table.ngrams.data + slot[0]
    if ngram.owners == 0 or owners[ngram.owners].field != table.n_fields:
        start -= <uint32_t>store_offset(table.items, field.item)
        table.n_owners += 1
        owners[table.n_owners] = Owner(table.n_fields, slot[0], start, 0, ngram.owners)
        ngram.owners = table.n_owners
    owners[ngram.owners].count += 1
    field.n_ngrams += 1


cdef inline int add_piece(
    NgramTable* table, StoredText piece, Buffer* memory, InterruptCheck* interrupts
) except -1 nogil:
    cdef const uint64_t* prefixes = hash_prefixes(piece, memory)
    cdef Py_ssize_t i, start = 0, stop = 0, halves = 0, count = table.n_short_sizes
    cdef Py_ssize_t size = next_size(table, piece, 0, &stop, &halves)
    cdef Py_ssize_t n_powers = max(min(piece.length, 2 * table.n), MIN_ITEM_TOKENS) + 1
    cdef uint64_t* powers = <uint64_t*>buffer_reserve(&table.powers, 8 * n_powers)
    cdef uint32_t* sizes = <uint32_t*>buffer_reserve(&table.short_sizes, 4 * (count + 1))
    for i in range(table.n_powers, n_powers):
        powers[i] = powers[i - 1] * (hash_seeds[0] | 1) if i else 1
        table.n_powers += 1
    cdef uint64_t code = ngram_hash(table, prefixes, MIN_ITEM_TOKENS)
    if size == 0:
        filter_word(table, code)[0] |= filter_bits(code)
        add_ngram(table, piece.tokens, prefixes, piece.length, True)
        sizes[count], i = <uint32_t>piece.length, 0
        while sizes[i] != sizes[count]:
            i += 1
        table.n_short_sizes += i == count
    while size:
        add_ngram(table, piece.tokens + start, prefixes + start, size, False)
        count_work(interrupts, 50 + size)
        start += 1
        size = next_size(table, piece, start, &stop, &halves)
    return count_work(interrupts, 100 + piece.length)


cdef inline int table_build(
    NgramTable* table, Buffer* memory, InterruptCheck* interrupts
) except -1 nogil:
    """The caller has set `items`, `n`, `halves` and `hash_mask`."""
    cdef size_t total = store_offset(table.items, table.items.count) + 1
    if total >= UINT32_MAX:
        out_of_memory()
    table.n_slots = 8192
    while table.n_slots < 2 * total:
        table.n_slots *= 2
    table.n_filter_words = table.n_slots // 8
    buffer_reserve_zeros(&table.slots, 4 * table.n_slots)
    buffer_reserve_zeros(&table.filter, 8 * table.n_filter_words)
    buffer_reserve(&table.ngrams, total * sizeof(Ngram))
    buffer_reserve(&table.owners, total * sizeof(Owner))
    cdef StoredText text, field, piece
    cdef uint32_t item
    for item in range(<uint32_t>table.items.count):
        text = store_text(table.items, item)
        while text.length:
            field = take_until(&text, FIELD_END)
            buffer_reserve(&table.fields, (<size_t>table.n_fields + 1) * sizeof(Field))
            (<Field*>table.fields.data)[table.n_fields] = Field(item, 0)
            while field.length:
                piece = take_until(&field, GAP)
                if piece.length >= MIN_ITEM_TOKENS:
                    add_piece(table, piece, memory, interrupts)
            table.n_fields += 1
    return 0


cdef inline int counter_add(
    Counter* counter, uint32_t key, uint32_t amount, uint64_t value
) except -1 nogil:
    cdef uint32_t* count = <uint32_t*>counter.counts.data + key
    if count[0] == 0:
        (<uint64_t*>buffer_reserve(&counter.keys, 8 * (counter.n_keys + 1)))[counter.n_keys] = (
            value << 32 | key
        )
        counter.n_keys += 1
    count[0] += amount
    return 0


cdef inline uint32_t counter_take(Counter* counter, uint32_t key) noexcept nogil:
    """Return a key's count, and set it to zero."""
    cdef uint32_t count = (<uint32_t*>counter.counts.data)[key]
    (<uint32_t*>counter.counts.data)[key] = 0
    return count


cdef inline int look_up(
    const NgramTable* table, LeakSearch* search, const uint32_t* tokens, const uint64_t* prefixes,
    Py_ssize_t size, bint is_short, InterruptCheck* interrupts,
) except -1 nogil:
    cdef uint64_t code = ngram_hash(table, prefixes, size)
    cdef uint32_t number
    if rarely(filter_has(table, code)):
        number = table_slot(table, code, tokens, size)[0]
        if number and (<const Ngram*>table.ngrams.data)[number].is_short == is_short:
            counter_add(&search.ngrams, number, 1, 0)
        count_work(interrupts, 50 + size)
    return 0


cdef inline int count_shared_ngrams(
    const NgramTable* table, LeakSearch* search, StoredText text, InterruptCheck* interrupts
) except -1 nogil:
    cdef const uint64_t* prefixes = hash_prefixes(text, &search.prefixes)
    cdef Py_ssize_t i, size, stop = 0, halves = 0
    for i in range(text.length):
        size = next_size(table, text, i, &stop, &halves)
        if size == 0:
            break
        if size < table.n_powers:
            look_up(table, search, text.tokens + i, prefixes + i, size, False, interrupts)
    count_work(interrupts, 10 * text.length)
    for i in range(text.length - MIN_ITEM_TOKENS + 1 if table.n_short_sizes else 0):
        if rarely(filter_has(table, ngram_hash(table, prefixes + i, MIN_ITEM_TOKENS))):
            for size in (<const uint32_t*>table.short_sizes.data)[:table.n_short_sizes]:
                if i + size <= text.length:
                    look_up(table, search, text.tokens + i, prefixes + i, size, True, interrupts)
            count_work(interrupts, 5 * table.n_short_sizes)
    return 0


cdef inline int note_leak(
    const NgramTable* table, LeakSearch* search, int64_t row, const Owner* first, double recall
) except -1 nogil:
    cdef uint32_t item = (<const Field*>table.fields.data)[first.field].item
    cdef size_t* last = <size_t*>search.last_leaks.data + item
    cdef Leak* leaks = <Leak*>buffer_reserve(&search.leaks, (search.n_leaks + 1) * sizeof(Leak))
    if last[0] == 0 or (search.lists_pairs and leaks[last[0] - 1].last_text != row):
        leaks[search.n_leaks] = Leak(row, item, 0, 0, 0, 1, row)
        last[0] = search.n_leaks = search.n_leaks + 1
    cdef Leak* leak = leaks + last[0] - 1
    leak.n_texts += leak.last_text != row
    leak.last_text = row
    if recall > leak.recall:
        leak.text, leak.recall, leak.offset = row, recall, first.offset
        leak.size = (<const Ngram*>table.ngrams.data)[first.ngram].size
    return 0


cdef inline int leak_search_start(
    const NgramTable* table, LeakSearch* search, bint lists_pairs
) except -1 nogil:
    buffer_reserve_zeros(&search.ngrams.counts, 4 * (<size_t>table.n_ngrams + 1))
    buffer_reserve_zeros(&search.fields.counts, 4 * <size_t>table.n_fields)
    buffer_reserve_zeros(&search.last_leaks, table.items.count * sizeof(size_t))
    while search.n_leaks:
        search.n_leaks -= 1
        (<size_t*>search.last_leaks.data)[(<Leak*>search.leaks.data)[search.n_leaks].item] = 0
    search.lists_pairs = lists_pairs
    return 0


cdef inline int find_leaks(
    const NgramTable* table, LeakSearch* search, StoredText text, int64_t row, double threshold,
    InterruptCheck* interrupts,
) except -1 nogil:
    """Note the items that the text holds, and return whether it holds any."""
    search.ngrams.n_keys = search.fields.n_keys = 0
    count_shared_ngrams(table, search, text, interrupts)

    cdef const Owner* owner
    cdef uint32_t number, count, place
    cdef Py_ssize_t i
    for i in range(search.ngrams.n_keys):
        number = <uint32_t>(<uint64_t*>search.ngrams.keys.data)[i]
        count = counter_take(&search.ngrams, number)
        place = (<const Ngram*>table.ngrams.data)[number].owners
        while place:
            owner = <const Owner*>table.owners.data + place
            counter_add(&search.fields, owner.field, min(count, owner.count), place)
            place = owner.next
            count_work(interrupts, 10)

    cdef uint64_t key
    cdef double recall
    cdef bint holds_any = False
    for i in range(search.fields.n_keys):
        key = (<uint64_t*>search.fields.keys.data)[i]
        recall = <double>counter_take(&search.fields, <uint32_t>key)
        recall /= (<const Field*>table.fields.data)[<uint32_t>key].n_ngrams
        if recall > threshold:
            note_leak(table, search, row, <const Owner*>table.owners.data + (key >> 32), recall)
            holds_any = True
    return holds_any


cdef inline void leak_search_free(LeakSearch* search) noexcept nogil:
    buffer_free(&search.prefixes)
    buffer_free(&search.ngrams.counts)
    buffer_free(&search.ngrams.keys)
    buffer_free(&search.fields.counts)
    buffer_free(&search.fields.keys)
    buffer_free(&search.last_leaks)
    buffer_free(&search.leaks)


cdef inline void table_free(NgramTable* table) noexcept nogil:
    buffer_free(&table.powers)
    buffer_free(&table.short_sizes)
    buffer_free(&table.fields)
    buffer_free(&table.ngrams)
    buffer_free(&table.owners)
    buffer_free(&table.slots)
    buffer_free(&table.filter)

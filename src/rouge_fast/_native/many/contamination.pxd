# Finds the test items whose ROUGE-N recall in a text is above a threshold.
#
# A hash table holds each distinct n-gram of the items, with a list of the items that have it.
# A text is read once, with a rolling hash. A small bit filter rejects most of its n-grams. The
# others are compared token by token, so a hash collision never changes a result.
#
# An item with fewer than n tokens is one n-gram of its own size. Such sizes are tried only where
# the filter has the next MIN_ITEM_TOKENS tokens, which it holds for the start of each short item.

from libc.stdint cimport UINT32_MAX, int64_t, uint32_t, uint64_t
from libc.string cimport memcmp

from rouge_fast._native.interrupts cimport InterruptCheck, count_work
from rouge_fast._native.machine cimport folded_product, hash_seeds, rarely
from rouge_fast._native.many.store cimport Store, StoredText, store_offset, store_text
from rouge_fast._native.memory cimport (
    Buffer, buffer_free, buffer_reserve, buffer_reserve_zeros, out_of_memory,
)


cdef enum:
    MIN_ITEM_TOKENS = 4  # a shorter item would be found by chance, so it is left out


cdef struct Ngram:
    uint32_t start  # of its first occurrence, in the tokens of the store
    uint32_t size
    uint32_t owners  # the first Owner of its list


cdef struct Owner:
    # An item that has an n-gram.
    uint32_t item
    uint32_t offset  # where the item first has it
    uint32_t count
    uint32_t next  # 0 ends the list


cdef struct Window:
    Py_ssize_t size
    uint64_t power  # the base of the hash, to the power of `size`


cdef struct NgramTable:
    const Store* items
    Py_ssize_t n
    uint64_t hash_mask  # all ones, unless a test wants collisions
    Window full  # its size is 0 if no item has n tokens
    Window anchor  # of MIN_ITEM_TOKENS
    Buffer short_windows  # Window: the sizes of the shorter items, ascending
    Py_ssize_t n_short_windows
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
    int64_t text
    int64_t item
    double recall
    int64_t offset  # where the item has the first n-gram that the text shares


cdef struct LeakSearch:
    # One thread's memory.
    Buffer tokens
    Buffer prefixes  # uint64: the hash of the first i tokens
    Counter ngrams
    Counter items
    Buffer leaks  # Leak
    Py_ssize_t n_leaks


cdef inline Window window_of(Py_ssize_t size) noexcept nogil:
    cdef uint64_t power = 1
    for _ in range(size):
        power *= hash_seeds[0] | 1
    return Window(size, power)


cdef inline const uint64_t* hash_prefixes(StoredText text, Buffer* memory) except NULL nogil:
    cdef uint64_t* prefixes = <uint64_t*>buffer_reserve(memory, 8 * (text.length + 1))
    cdef uint64_t code = 0, base = hash_seeds[0] | 1
    cdef Py_ssize_t i
    prefixes[0] = 0
    for i in range(text.length):
        code = code * base + text.tokens[i] + 1
        prefixes[i + 1] = code
    return prefixes


cdef inline uint64_t window_hash(
    const NgramTable* table, const uint64_t* prefixes, Window window
) noexcept nogil:
    """Hash the tokens of a window that starts where `prefixes` points."""
    cdef uint64_t code = prefixes[window.size] - prefixes[0] * window.power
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


cdef inline Py_ssize_t count_ngrams(const NgramTable* table, Py_ssize_t item) noexcept nogil:
    cdef Py_ssize_t length = store_text(table.items, item).length
    return 0 if length < MIN_ITEM_TOKENS else max(length - table.n + 1, 1)


cdef inline int choose_window(NgramTable* table, Py_ssize_t length, Window* chosen) except -1 nogil:
    """Give the window for an item of this length, and add it to those that are searched."""
    if length >= table.n:
        if table.full.size == 0:
            table.full = window_of(table.n)
        chosen[0] = table.full
        return 0
    cdef Py_ssize_t i, place = 0, count = table.n_short_windows
    cdef Window* windows = <Window*>buffer_reserve(
        &table.short_windows, (count + 1) * sizeof(Window)
    )
    while place < count and windows[place].size < length:
        place += 1
    if place == count or windows[place].size != length:
        for i in range(count, place, -1):
            windows[i] = windows[i - 1]
        windows[place] = window_of(length)
        table.n_short_windows += 1
    chosen[0] = windows[place]
    return 0


cdef inline int table_add(
    NgramTable* table, uint32_t item, Buffer* memory, InterruptCheck* interrupts
) except -1 nogil:
    cdef StoredText text = store_text(table.items, item)
    cdef const uint64_t* prefixes = hash_prefixes(text, memory)
    cdef Ngram* ngrams = <Ngram*>table.ngrams.data
    cdef Owner* owners = <Owner*>table.owners.data
    cdef Window window = table.anchor
    cdef uint64_t code = window_hash(table, prefixes, window)
    cdef uint32_t* slot
    cdef Ngram* ngram
    cdef uint32_t i
    if text.length < table.n:
        filter_word(table, code)[0] |= filter_bits(code)
    choose_window(table, text.length, &window)
    for i in range(<uint32_t>count_ngrams(table, item)):
        code = window_hash(table, prefixes + i, window)
        filter_word(table, code)[0] |= filter_bits(code)
        slot = table_slot(table, code, text.tokens + i, window.size)
        if slot[0] == 0:
            table.n_ngrams += 1
            slot[0] = table.n_ngrams
            ngrams[slot[0]] = Ngram(
                <uint32_t>store_offset(table.items, item) + i, <uint32_t>window.size, 0
            )
        ngram = ngrams + slot[0]
        if ngram.owners == 0 or owners[ngram.owners].item != item:
            table.n_owners += 1
            owners[table.n_owners] = Owner(item, i, 0, ngram.owners)
            ngram.owners = table.n_owners
        owners[ngram.owners].count += 1
        count_work(interrupts, 50 + window.size)
    return 0


cdef inline int table_build(
    NgramTable* table, Buffer* memory, InterruptCheck* interrupts
) except -1 nogil:
    """The caller has set `items`, `n` and `hash_mask`."""
    cdef Py_ssize_t item
    cdef size_t total = 1
    if store_offset(table.items, table.items.count) >= UINT32_MAX:
        out_of_memory()
    for item in range(table.items.count):
        total += count_ngrams(table, item)
    table.n_slots = 8192
    while table.n_slots < 2 * total:
        table.n_slots *= 2
    table.n_filter_words = table.n_slots // 8
    table.anchor = window_of(MIN_ITEM_TOKENS)
    buffer_reserve_zeros(&table.slots, 4 * table.n_slots)
    buffer_reserve_zeros(&table.filter, 8 * table.n_filter_words)
    buffer_reserve(&table.ngrams, total * sizeof(Ngram))
    buffer_reserve(&table.owners, total * sizeof(Owner))
    for item in range(table.items.count):
        if count_ngrams(table, item):
            table_add(table, <uint32_t>item, memory, interrupts)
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
    Window window, InterruptCheck* interrupts,
) except -1 nogil:
    cdef uint64_t code = window_hash(table, prefixes, window)
    cdef uint32_t number
    if rarely(filter_has(table, code)):
        number = table_slot(table, code, tokens, window.size)[0]
        if number:
            counter_add(&search.ngrams, number, 1, 0)
        count_work(interrupts, 50 + window.size)
    return 0


cdef inline int count_shared_ngrams(
    const NgramTable* table, LeakSearch* search, StoredText text, InterruptCheck* interrupts
) except -1 nogil:
    cdef const uint64_t* prefixes = hash_prefixes(text, &search.prefixes)
    cdef const Window* windows = <const Window*>table.short_windows.data
    cdef Window full = table.full, anchor = table.anchor
    cdef Py_ssize_t i, k
    for i in range(text.length - full.size + 1 if full.size else 0):
        look_up(table, search, text.tokens + i, prefixes + i, full, interrupts)
    count_work(interrupts, 10 * text.length)
    for i in range(text.length - anchor.size + 1 if table.n_short_windows else 0):
        if rarely(filter_has(table, window_hash(table, prefixes + i, anchor))):
            for k in range(table.n_short_windows):
                if i + windows[k].size <= text.length:
                    look_up(table, search, text.tokens + i, prefixes + i, windows[k], interrupts)
            count_work(interrupts, 5 * table.n_short_windows)
    return 0


cdef inline int find_leaks(
    const NgramTable* table, LeakSearch* search, StoredText text, int64_t row, double threshold,
    InterruptCheck* interrupts,
) except -1 nogil:
    """Append a Leak for each item that the text holds. After an error, free the search."""
    buffer_reserve_zeros(&search.ngrams.counts, 4 * (<size_t>table.n_ngrams + 1))
    buffer_reserve_zeros(&search.items.counts, 4 * table.items.count)
    search.ngrams.n_keys = search.items.n_keys = 0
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
            counter_add(&search.items, owner.item, min(count, owner.count), owner.offset)
            place = owner.next
            count_work(interrupts, 10)

    cdef uint64_t key
    cdef Leak* leak
    for i in range(search.items.n_keys):
        key = (<uint64_t*>search.items.keys.data)[i]
        leak = <Leak*>buffer_reserve(&search.leaks, (search.n_leaks + 1) * sizeof(Leak))
        leak += search.n_leaks
        leak.text = row
        leak.item = <uint32_t>key
        leak.offset = key >> 32
        leak.recall = <double>counter_take(&search.items, <uint32_t>key)
        leak.recall /= count_ngrams(table, leak.item)
        search.n_leaks += leak.recall > threshold
    return 0


cdef inline void leak_search_free(LeakSearch* search) noexcept nogil:
    buffer_free(&search.tokens)
    buffer_free(&search.prefixes)
    buffer_free(&search.ngrams.counts)
    buffer_free(&search.ngrams.keys)
    buffer_free(&search.items.counts)
    buffer_free(&search.items.keys)
    buffer_free(&search.leaks)


cdef inline void table_free(NgramTable* table) noexcept nogil:
    buffer_free(&table.short_windows)
    buffer_free(&table.ngrams)
    buffer_free(&table.owners)
    buffer_free(&table.slots)
    buffer_free(&table.filter)

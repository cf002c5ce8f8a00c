# Finds the best matches of one text in an index.
#
# The search goes from the query's own size outwards, and each good match raises the hits that later
# texts need. Blocks of texts are first counted on the rarest elements alone, which rules most out.

from libc.stdint cimport uint64_t

from ..interrupts cimport count_work
from ..machine cimport lowest_bit, prefetch
from .bit_matrix cimport (
    ROWS_PER_STEP, Scan, block_t, most_listed, scan_blocks, scan_finish, scan_start,
)
from .index cimport Band, Entry, band_of
from .prefix_search cimport search_prefixes
from .query cimport Query, hits_needed, query_finish, score_candidate, set_bounds


cdef enum:
    BLOCKS_PER_STRETCH = 32  # at most 64, as a scan gives a bit for each


cdef struct Stretch:
    # Neighbouring blocks of a band.
    const Band* band
    size_t first
    size_t n_blocks


cdef inline Py_ssize_t least_count(const Query* query, const Band* band) noexcept nogil:
    """Return the count that a match in this band needs, or 0 if there can be none."""
    cdef Py_ssize_t needed = hits_needed(query, band.min_size)
    cdef Py_ssize_t least = max(needed - query.scan.n_collided, 1)
    if needed > band.max_size or least > query.scan.n_rows + most_listed(&query.scan):
        return 0
    return least


cdef inline Py_ssize_t rows_to_read(const Scan* scan, Py_ssize_t least) noexcept nogil:
    """Choose a few more rows than a text may miss. The other rows are at first taken to be hits."""
    cdef Py_ssize_t misses = scan.n_rows - least, count = max(misses + misses // 2 + 3, 0)
    return min(count + (-count & (ROWS_PER_STEP - 1)), scan.n_rows)


cdef inline int search_block(Query* query, size_t block, Py_ssize_t least) except -1 nogil:
    cdef Scan* scan = &query.scan
    cdef const Entry* entries = <Entry*>query.index.entries.data + block * 8 * sizeof(block_t)
    cdef size_t word, bit
    cdef Py_ssize_t column, hits
    cdef uint64_t passed
    if least == 0 or not scan_blocks(scan, block, 1, scan.n_rows, least):
        return 0
    for word in range(sizeof(block_t) // 8):
        passed = scan.passed[word]
        while passed:
            column, hits = lowest_bit(passed), scan.n_collided
            passed &= passed - 1
            for bit in range(scan.n_bits):
                hits += (scan.counts[bit][word] >> column & 1) << bit
            column += 64 * word
            score_candidate(query, entries[column], min(hits, <Py_ssize_t>entries[column].size))
    return 0


cdef inline int search_stretch(Query* query, Stretch stretch) except -1 nogil:
    cdef Py_ssize_t least = least_count(query, stretch.band) if stretch.n_blocks else 0
    if least == 0:
        return 0
    cdef Py_ssize_t n_read = rows_to_read(&query.scan, least)
    cdef uint64_t blocks = scan_blocks(
        &query.scan, stretch.first, stretch.n_blocks, n_read, least - query.scan.n_rows + n_read
    )
    while blocks:
        search_block(query, stretch.first + lowest_bit(blocks), least_count(query, stretch.band))
        blocks &= blocks - 1
    return count_work(&query.pair.interrupts, (query.scan.n_rows + 8) * stretch.n_blocks)


cdef inline int search_band(Query* query, const Band* band, Stretch* waiting) except -1 nogil:
    """Each stretch of blocks waits while its rows are fetched, and the one before is searched."""
    cdef size_t width = 8 * sizeof(block_t)
    cdef size_t n_blocks, block, first = band.first // width
    cdef size_t end = (band.first + band.count + width - 1) // width
    cdef const block_t** rows = <const block_t**>query.scan.rows.data
    cdef Py_ssize_t least, row
    while first < end:
        least, n_blocks = least_count(query, band), min(end - first, <size_t>BLOCKS_PER_STRETCH)
        if least == 0:
            break
        for row in range(rows_to_read(&query.scan, least) if n_blocks > 3 else 0):
            for block in range(0, n_blocks * sizeof(block_t), 64):
                prefetch(<const char*>(rows[row] + first) + block)
        search_stretch(query, waiting[0])
        waiting[0] = Stretch(band, first, n_blocks)
        first += n_blocks
    return 0


cdef inline bint ends_search(const Query* query, Py_ssize_t size, Py_ssize_t most) noexcept nogil:
    """Return whether this size needs more than the `most` hits. Records are not ordered by size."""
    return size and hits_needed(query, size) > most and not query.by_fields


cdef inline int search_rows(Query* query) except -1 nogil:
    scan_start(&query.scan, query.index, &query.sketch, &query.pair.interrupts)
    cdef const Band* bands = &query.index.bands[0]
    cdef Py_ssize_t n_bands = query.index.n_bands
    cdef Py_ssize_t high = min(band_of(query.index, query.text), n_bands), low = high - 1
    cdef Stretch waiting = Stretch(bands, 0, 0)
    while low > 0 or high < n_bands:
        if high < n_bands:
            search_band(query, bands + high, &waiting)
            high += n_bands if ends_search(query, bands[high].max_size, query.sketch.size) else 1
        if low > 0:
            search_band(query, bands + low, &waiting)
            low -= n_bands if ends_search(query, bands[low].min_size, bands[low].min_size) else 1
    search_band(query, bands, &waiting)
    search_stretch(query, waiting)
    scan_finish(&query.scan, query.index)
    return 0


cdef inline int query_run(Query* query, double threshold, Py_ssize_t excluded) except -1 nogil:
    """Find the best texts above `threshold`. The caller has set the measure and the limit."""
    query.threshold, query.excluded, query.n_found = threshold, excluded, 0
    if query.sketch.size == 0:
        return 0
    set_bounds(query, threshold)
    if not search_prefixes(query):
        search_rows(query)
    query_finish(query)
    return 0

# Finds the texts in an array of the Arrow C data interface, without copying them.
#
# The interface gives no sizes for most buffers, so the producer must be trusted on those. Offsets,
# views and dictionary indices are checked against the sizes that it does give.

from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcmp, memcpy

from .ids cimport load_integer
from .text cimport IDS32, IDS64, UTF8, Source


cdef struct ArrowSchema:
    const char* format
    const char* name
    const char* metadata
    int64_t flags
    int64_t n_children
    ArrowSchema** children
    ArrowSchema* dictionary
    void (*release)(ArrowSchema*) noexcept nogil
    void* private_data


cdef struct ArrowArray:
    int64_t length
    int64_t null_count
    int64_t offset
    int64_t n_buffers
    int64_t n_children
    const void** buffers
    ArrowArray** children
    ArrowArray* dictionary
    void (*release)(ArrowArray*) noexcept nogil
    void* private_data


cdef struct ArrowStream:
    int (*get_schema)(ArrowStream*, ArrowSchema*) noexcept nogil
    int (*get_next)(ArrowStream*, ArrowArray*) noexcept nogil
    const char* (*get_last_error)(ArrowStream*) noexcept nogil
    void (*release)(ArrowStream*) noexcept nogil
    void* private_data


cdef enum Layout:
    OTHER_LAYOUT
    STRINGS
    STRING_VIEWS
    SIGNED
    UNSIGNED
    LISTS  # this layout and those below it are lists
    LIST_VIEWS
    FIXED_LISTS


cdef struct ArrowType:
    Layout layout
    int width  # the bytes of an offset or an integer, or the items of a fixed list


cdef struct ArrowShape:
    bint is_grouped
    ArrowType group  # the type of a row, if `is_grouped`
    ArrowType text  # strings, indices into a dictionary, or lists of ids
    ArrowType inner  # the type of the dictionary's strings, or of the ids


cdef struct ArrowRange:
    int64_t start
    int64_t stop


cdef enum ArrowFault:
    ARROW_OK
    ARROW_NULL
    ARROW_NULL_ID
    ARROW_EMPTY_GROUP
    ARROW_CORRUPT


cdef inline Source extension_name(const ArrowSchema* schema) noexcept nogil:
    """Return the name of an extension type. Its length is 0 for any other type."""
    cdef const char* key = "ARROW:extension:name"
    cdef const char* entry = schema.metadata
    cdef int64_t _, key_length, length
    for _ in range(0 if entry == NULL else load_integer(entry, 4, 0)):
        key_length = load_integer(entry, 4, 1)  # a key and then a value, each after its length
        length = load_integer(entry + 8 + key_length, 4, 0)
        if key_length == 20 and memcmp(entry + 8, key, 20) == 0:
            return Source(entry + 12 + key_length, length, UTF8)
        entry += 8 + key_length + length
    return Source(key, 0, UTF8)


cdef inline bint is_null(const ArrowArray* array, int64_t i) noexcept nogil:
    if array.null_count == 0 or array.buffers[0] == NULL:
        return False
    i += array.offset
    return not (<const uint8_t*>array.buffers[0])[i >> 3] >> (i & 7) & 1


cdef inline ArrowFault arrow_list(
    const ArrowArray* array, ArrowType type, int64_t i, ArrowRange* items
) noexcept nogil:
    """Find list `i` in the array's child."""
    if is_null(array, i):
        return ARROW_NULL
    i += array.offset
    if type.layout == FIXED_LISTS:
        items[0] = ArrowRange(i * type.width, (i + 1) * type.width)
    else:
        items.start = load_integer(array.buffers[1], type.width, i)
        if type.layout == LISTS:
            items.stop = load_integer(array.buffers[1], type.width, i + 1)
        else:
            items.stop = <int64_t>(
                <uint64_t>items.start + <uint64_t>load_integer(array.buffers[2], type.width, i)
            )
    if not 0 <= items.start <= items.stop <= array.children[0].length:
        return ARROW_CORRUPT
    return ARROW_OK


cdef inline ArrowFault find_view(const ArrowArray* array, int64_t i, Source* text) noexcept nogil:
    cdef const char* view = <const char*>array.buffers[1] + 16 * i
    cdef int64_t length = load_integer(view, 4, 0)
    if 0 <= length <= 12:
        text[0] = Source(view + 4, length, UTF8)
        return ARROW_OK
    cdef int64_t buffer = load_integer(view, 4, 2), start = load_integer(view, 4, 3)
    if length < 0 or start < 0 or not 0 <= buffer < array.n_buffers - 3:
        return ARROW_CORRUPT
    if start + length > load_integer(array.buffers[array.n_buffers - 1], 8, buffer):
        return ARROW_CORRUPT
    text[0] = Source(<const char*>array.buffers[2 + buffer] + start, length, UTF8)
    return ARROW_OK


cdef inline ArrowFault find_string(
    const ArrowArray* array, ArrowType type, int64_t i, Source* text
) noexcept nogil:
    if is_null(array, i):
        return ARROW_NULL
    i += array.offset
    if type.layout == STRING_VIEWS:
        return find_view(array, i, text)
    cdef int64_t start = load_integer(array.buffers[1], type.width, i)
    cdef int64_t stop = load_integer(array.buffers[1], type.width, i + 1)
    cdef int64_t end = load_integer(array.buffers[1], type.width, array.offset + array.length)
    if not 0 <= start <= stop <= end:
        return ARROW_CORRUPT
    if start == stop:  # an array of empty strings may have no buffer
        text[0] = Source(<const char*>"", 0, UTF8)
    else:
        text[0] = Source(<const char*>array.buffers[2] + start, stop - start, UTF8)
    return ARROW_OK


cdef inline ArrowFault find_entry(
    const ArrowArray* array, const ArrowShape* shape, int64_t i, Source* text
) noexcept nogil:
    if is_null(array, i):
        return ARROW_NULL
    cdef int width = shape.text.width
    cdef uint64_t index = 0
    memcpy(&index, <const char*>array.buffers[1] + width * (array.offset + i), width)
    if index >= <uint64_t>array.dictionary.length:
        return ARROW_CORRUPT
    if shape.text.layout == SIGNED and index >> (8 * width - 1):
        return ARROW_CORRUPT
    return find_string(array.dictionary, shape.inner, <int64_t>index, text)


cdef inline ArrowFault find_ids(
    const ArrowArray* array, const ArrowShape* shape, int64_t i, Source* text
) noexcept nogil:
    cdef ArrowRange items
    cdef ArrowFault fault = arrow_list(array, shape.text, i, &items)
    if fault:
        return fault
    cdef const ArrowArray* ids = array.children[0]
    if ids.null_count:
        for i in range(items.start, items.stop):
            if is_null(ids, i):
                return ARROW_NULL_ID
    text[0] = Source(NULL, items.stop - items.start, IDS32 if shape.inner.width == 4 else IDS64)
    if text.length:
        text.data = <const char*>ids.buffers[1] + shape.inner.width * (ids.offset + items.start)
    return ARROW_OK


cdef inline ArrowFault arrow_text(
    const ArrowArray* array, const ArrowShape* shape, int64_t i, Source* text
) noexcept nogil:
    """Find text `i` of an array of the type `shape.text`."""
    if shape.text.layout == STRINGS or shape.text.layout == STRING_VIEWS:
        return find_string(array, shape.text, i, text)
    if shape.text.layout >= LISTS:
        return find_ids(array, shape, i, text)
    return find_entry(array, shape, i, text)

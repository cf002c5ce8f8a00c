# Buffers grow on demand and are reused, so that scoring a pair allocates nothing.
#
# Every struct under _native/ is valid when all its bytes are zero. Buffers are separate
# allocations, so that AddressSanitizer sees an overrun of any of them. They come from Python's
# raw allocator, which needs no GIL, so that tracemalloc counts them and tests can make them fail.

from .machine cimport rarely


cdef extern from "Python.h" nogil:
    void* PyMem_RawCalloc(size_t count, size_t size)
    void* PyMem_RawRealloc(void* data, size_t size)
    void PyMem_RawFree(void* data)


cdef struct Buffer:
    void* data
    size_t capacity  # in bytes


cdef inline int out_of_memory() except -1 with gil:
    raise MemoryError("rouge-fast could not allocate memory; score fewer or shorter texts at once")


cdef inline void* buffer_grow(Buffer* buffer, size_t size) except NULL nogil:
    size = max(size + 1, buffer.capacity + buffer.capacity // 2)
    cdef void* data = PyMem_RawRealloc(buffer.data, size)
    if data == NULL:
        out_of_memory()
    buffer.data = data
    buffer.capacity = size
    return data


cdef inline void* buffer_reserve(Buffer* buffer, size_t size) except NULL nogil:
    """Return room for `size` bytes, keeping the contents."""
    if rarely(size >= buffer.capacity):
        return buffer_grow(buffer, size)
    return buffer.data


cdef inline void* buffer_reserve_zeros(Buffer* buffer, size_t size) except NULL nogil:
    """Return room for `size` bytes: the old contents if they fit, or else all zeros."""
    cdef void* data
    if rarely(size >= buffer.capacity):
        data = PyMem_RawCalloc(size + 1, 1)
        if data == NULL:
            out_of_memory()
        PyMem_RawFree(buffer.data)
        buffer[0] = Buffer(data, size + 1)
    return buffer.data


cdef inline void buffer_free(Buffer* buffer) noexcept nogil:
    PyMem_RawFree(buffer.data)
    buffer.data = NULL
    buffer.capacity = 0

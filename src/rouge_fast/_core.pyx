# The one extension. Kernels are in _native/, and what joins them to Python is in _bindings/.

from libc.string cimport memcpy

from rouge_fast._native.machine cimport SIMD_NAME, fill_bit_tables, hash_seeds

import os

SIMD = SIMD_NAME.decode()

cdef bytes random_seeds = os.urandom(sizeof(hash_seeds))
memcpy(hash_seeds, <const char*>random_seeds, sizeof(hash_seeds))
fill_bit_tables()

include "_bindings/workspace.pxi"
include "_bindings/tokens.pxi"
include "_bindings/column.pxi"
include "_bindings/plan.pxi"
include "_bindings/explain.pxi"
include "_bindings/arrow.pxi"
include "_bindings/matrix.pxi"
include "_bindings/search.pxi"
include "_bindings/lines.pxi"
include "_bindings/stats.pxi"
include "_bindings/dialects.pxi"
include "_bindings/rouge155.pxi"

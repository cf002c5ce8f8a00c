# The one extension. Kernels are in _native/, and what joins them to Python is in _bindings/.

include "_bindings/dialects.pxi"
include "_bindings/rouge155.pxi"
include "_bindings/stats.pxi"

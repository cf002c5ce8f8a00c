# The bindings of the drop-ins for other Python scorers. Each file names the includes it needs.

include "compat_bootstrap.pxi"
include "compat_pltrdy.pxi"
include "compat_ports.pxi"
include "compat_xl_sum.pxi"

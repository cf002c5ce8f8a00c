# What the drop-ins for other Python scorers need beyond a Plan.

include "compat_bootstrap.pxi"
include "compat_pltrdy.pxi"

# What the drop-ins for other Python scorers need beyond a Plan.

include "dialects_bootstrap.pxi"
include "dialects_pltrdy.pxi"

from rouge_fast._bindings.dialects import *  # noqa: F403
from rouge_fast._bindings.rouge155 import *  # noqa: F403
from rouge_fast._bindings.stats import *  # noqa: F403

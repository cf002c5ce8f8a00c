from rouge_fast._bindings.arrow import *  # noqa: F403
from rouge_fast._bindings.column import *  # noqa: F403
from rouge_fast._bindings.compat import *  # noqa: F403
from rouge_fast._bindings.explain import *  # noqa: F403
from rouge_fast._bindings.hints import *  # noqa: F403
from rouge_fast._bindings.lines import *  # noqa: F403
from rouge_fast._bindings.matrix import *  # noqa: F403
from rouge_fast._bindings.plan import *  # noqa: F403
from rouge_fast._bindings.rouge155 import *  # noqa: F403
from rouge_fast._bindings.search import *  # noqa: F403
from rouge_fast._bindings.stats import *  # noqa: F403
from rouge_fast._bindings.tokens import *  # noqa: F403

SIMD: str

def choose_simd(baseline: bool = False) -> str: ...

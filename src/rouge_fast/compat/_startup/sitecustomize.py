"""Run the user's own `sitecustomize`, then turn the switch on in a new interpreter.

Any Python that inherits the environment runs this file, also an old one without rouge-fast.
"""

from __future__ import annotations

import os
import sys


class _Unavailable:
    """Warn that this interpreter lacks the drop-ins, when a replaced name is imported."""

    def __init__(self, names: list[str], error: Exception) -> None:
        self._names = names
        self._reason = repr(error)

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name in self._names:
            import warnings

            self._names.remove(name)
            warnings.warn(
                f"{name} is not replaced, because {sys.executable} cannot load rouge-fast "
                f"({self._reason}). Install rouge-fast for that interpreter.",
                stacklevel=2,
            )


def _switch_on() -> None:
    names = [name for name in os.environ.get("ROUGE_FAST_SWITCH", "").split(",") if name]
    if not names:
        return
    try:
        from rouge_fast.compat import _environment, install

        install(names, force=_environment.FORCE in os.environ)
    except Exception as error:
        sys.meta_path.insert(0, _Unavailable(names, error))


def _run_users_own() -> None:
    this = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, this)


_here = os.path.normcase(os.path.dirname(os.path.abspath(__file__)))
sys.path[:] = [folder for folder in sys.path if os.path.normcase(os.path.abspath(folder)) != _here]
# The user's own runs first, because it may put rouge-fast on the path.
try:
    _run_users_own()
finally:
    _switch_on()

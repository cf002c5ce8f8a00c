"""Run the user's own `sitecustomize`, then turn the switch on in a new interpreter.

Any Python that inherits the environment runs this file, so it must work on 2.7 and 3.6 too.
"""
# ruff: noqa: UP031
# mypy: ignore-errors

import os
import sys


class _Unavailable:
    """Warn that this interpreter lacks the drop-ins, when a replaced name is imported."""

    def __init__(self, names, error):
        self._names = names
        self._reason = repr(error)

    def find_spec(self, name, path=None, target=None):
        if name in self._names:
            import warnings

            self._names.remove(name)
            warnings.warn(
                "%s is not replaced, because %s cannot load rouge-fast (%s). Install rouge-fast "
                "for that interpreter; it needs Python 3.10 or later."
                % (name, sys.executable, self._reason),
                stacklevel=2,
            )

    find_module = find_spec  # for Python 2


def _switch_on():
    names = os.environ.get("ROUGE_FAST_SWITCH", "off")
    if names in ("", "off"):
        return
    try:
        from rouge_fast.compat import install

        install(names.split(","), force="ROUGE_FAST_SWITCH_FORCE" in os.environ)
    except Exception as error:
        sys.meta_path.insert(0, _Unavailable(names.split(","), error))


_here = os.path.normcase(os.path.dirname(os.path.abspath(__file__)))
sys.path[:] = [folder for folder in sys.path if os.path.normcase(os.path.abspath(folder)) != _here]
# Python 2 would empty this module if nothing referred to it.
_this_module = sys.modules.pop(__name__)
# The user's own runs first, because it may put rouge-fast on the path. If there is none, `site`
# ignores the ImportError, as it always does.
try:
    __import__(__name__)
finally:
    _switch_on()

"""Checks of the arguments that are numbers. NumPy's scalars pass; a bool or a str does not."""

import operator
import sys
from typing import Any

from rouge_fast._utils.errors import InputError, spell_option


def as_integer(value: Any, name: str, wanted: str = "an integer") -> int:
    if not isinstance(value, bool):
        try:
            return operator.index(value)
        except TypeError:
            pass
    raise TypeError(f"{name} must be {wanted}, not {value!r}")


def as_count(value: Any, name: str, least: int, most: int | None = None, advice: str = "") -> int:
    """Return an integer within these bounds. Without `most`, it is cut to what the core holds."""
    count = value if type(value) is int else as_integer(value, name)
    if count < least or (most is not None and count > most):
        bounds = f"at least {least}" if most is None else f"from {least} to {most:,}"
        problem = f"{spell_option(name).rstrip('=')} must be {bounds}, not {count}"
        raise InputError(f"{problem}; {advice}" if advice else problem, option=name)
    return count if most else min(count, sys.maxsize)


def as_float(value: Any, name: str) -> float:
    """Negative zero becomes zero, so that it cannot show in a signature."""
    is_scalar = hasattr(value, "__float__") and not getattr(value, "ndim", 0)
    if isinstance(value, (bool, str, bytes)) or not is_scalar:
        raise TypeError(f"{name} must be a number, not {value!r}")
    return float(value) + 0.0

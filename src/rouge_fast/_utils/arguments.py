"""Checks of the arguments that are numbers. NumPy's scalars pass; a bool or a str does not."""

from __future__ import annotations

import operator
from typing import Any


def as_integer(value: Any, name: str, wanted: str = "an integer") -> int:
    if not isinstance(value, bool):
        try:
            return operator.index(value)
        except TypeError:
            pass
    raise TypeError(f"{name} must be {wanted}, not {value!r}")


def as_float(value: Any, name: str) -> float:
    """Negative zero becomes zero, so that it cannot show in a signature."""
    if (
        isinstance(value, (bool, str, bytes))
        or not hasattr(value, "__float__")
        or getattr(value, "ndim", 0) > 0
    ):
        raise TypeError(f"{name} must be a number, not {value!r}")
    return float(value) + 0.0

"""Parses the names of metrics, and lists the rules for several references."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from rouge_fast._utils.errors import InputError

DEFAULT_METRICS = ("rouge1", "rouge2", "rougeL", "rougeLsum")
DEFAULT_WEIGHT = 1.2
ANY_GAP = -1

# The core numbers the families of metrics, and the rules, in this order.
N, L, LSUM, W, S, SU = range(6)
REFERENCE_RULES = ("best", "pooled", "jackknife", "mean")


class Metric(NamedTuple):
    name: str
    family: int
    size: int = 0  # N, or the gap
    weight: float = 1.0


def _is_number(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) < 19


@lru_cache(maxsize=256)
def parse_metric(name: str) -> Metric:
    rest = name.removeprefix("rouge") if name.startswith("rouge") else ""
    if _is_number(rest) and int(rest) > 0:
        return Metric(name, N, int(rest))
    if rest in ("L", "Lsum"):
        return Metric(name, L if rest == "L" else LSUM)
    if rest == "W":
        return Metric(name, W, weight=DEFAULT_WEIGHT)
    if rest.startswith("W-") and _is_number(rest[2:].replace(".", "", 1)) and float(rest[2:]) > 0:
        return Metric(name, W, weight=float(rest[2:]))
    for prefix, family in (("SU", SU), ("S", S)):
        gap = rest.removeprefix(prefix)
        if gap != rest and (not gap or _is_number(gap)):
            return Metric(name, family, int(gap) if gap else ANY_GAP)
    raise InputError(
        f"unknown metric {name!r}; choose from rouge1, rouge2 (any N from 1), rougeL, rougeLsum,"
        " rougeW, rougeW-2 (any weight above 0), rougeS, rougeS4 (any gap), rougeSU and rougeSU4",
        option="metrics",
    )


def parse_metrics(names: Iterable[str]) -> tuple[Metric, ...]:
    """Parse the names in order, and skip repeated ones."""
    if isinstance(names, str):
        raise TypeError(f"metrics must be a list of names, such as metrics=[{names!r}]")
    listed = tuple(names) if isinstance(names, Iterable) else (None,)
    if not all(isinstance(name, str) for name in listed):
        raise TypeError(f"metrics must be a list of names, such as ['rouge1'], not {names!r}")
    if not listed:
        raise InputError("metrics is empty; name at least one, such as 'rougeL'", option="metrics")
    return tuple(map(parse_metric, dict.fromkeys(listed)))

"""Parses the script's command line by the rules of Perl's Getopt::Std."""

import math
import os
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from rouge_fast._scoring.metrics import ANY_GAP, LSUM, SU, Metric, N, S, W
from rouge_fast._utils.errors import RougeWarning
from rouge_fast.compat.rouge155._elements import MODES
from rouge_fast.compat.rouge155._results import Rouge155Error

_SWITCHES = "adhHmMsuUvx"
_WITH_VALUE = "23bceflnprtwz"
_LONG = ("exceptions", "max-tokens", "workers")
_NUMBER = re.compile(r"\s*[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
# Larger values of -n and -r would fill the memory with output or samples.
_MAX_NGRAM_ORDER = 10**4
MAX_RESAMPLES = 10**8
_MAX_GAP = 2**30

NO_MEASURES = "no metric is left to compute; give -n, -w or -2, or leave out -x"
ELEMENTS = -1  # the family of Basic Elements, beside those of the core

Warn = Callable[[str | RougeWarning], None]


class Options(NamedTuple):
    """The checked options of one run."""

    measures: list[Metric]  # one for each block of the output
    element_mode: str = ""
    stem: bool = False
    stem_models: bool = False
    remove_stop_words: bool = False
    word_limit: float = 0
    byte_limit: float = 0
    best_model: bool = False
    alpha: float = 0.5
    counting: int = 0  # 0: mean of scores, 1: ratio of summed counts, 2: counts only
    confidence: float = 95
    confidence_label: str = "95"
    resamples: float = 1000
    details: bool = False
    all_systems: bool = False
    list_format: str | None = "SPL"
    data_folder: str | None = None
    exceptions: str = "full"
    workers: int = 1
    max_tokens: int | None = None


def as_perl_reads(argument: str) -> str:
    """Decode an argument as Perl does, with one character for each byte."""
    return os.fsencode(argument).decode("latin-1")


def split_arguments(arguments: Sequence[str], warn: Warn) -> tuple[dict[str, str], list[str]]:
    """Return the flags with their values, and the arguments after them."""
    flags = {}
    rest = list(arguments)
    while rest and rest[0].startswith("-") and rest[0] != "-":
        letters = rest.pop(0)[1:]
        if letters == "-":
            break
        if letters == "-help":
            flags["h"] = "--help"
        elif letters.startswith("-"):
            name, equals, value = letters[1:].partition("=")
            if name not in _LONG:
                hint = f"the long options are --{', --'.join(_LONG)}"
                raise Rouge155Error(f"unknown option --{name}; {hint}")
            flags[name] = value if equals else _take_value(f"--{name}", rest)
        else:
            for end, letter in enumerate(letters, 1):
                if letter in _WITH_VALUE:
                    flags[letter] = letters[end:] or _take_value(f"-{letter}", rest)
                    break
                if letter in _SWITCHES:
                    flags[letter] = ""
                else:
                    warn(f"unknown option -{letter} is ignored")
    return flags, rest


def _take_value(flag: str, rest: list[str]) -> str:
    if not rest:
        raise Rouge155Error(f"{flag} needs a value")
    return rest.pop(0)


def _numbers(flags: dict[str, str], warn: Warn) -> dict[str, float]:
    """Parse the numeric flags. Perl reads the number at the start of a value, or else 0."""
    numbers = {}
    for letter, text in flags.items():
        if letter in set("2bclnprtw"):
            match = _NUMBER.match(text)
            numbers[letter] = number = float(match[0]) if match else 0.0
            if math.isinf(number) or text.lstrip("+- ").lower().startswith(("inf", "nan")):
                raise Rouge155Error(f"-{letter} needs a finite number, not {text!r}")
            if not match or text[match.end() :].strip():
                warn(f"-{letter} {text!r} is not a number; like the script, this uses {number:g}")
    return numbers


def _measures(flags: dict[str, str], numbers: dict[str, float]) -> list[Metric]:
    measures = [Metric(f"ROUGE-{n}", N, n) for n in range(1, int(numbers.get("n", 0)) + 1)]
    if "x" not in flags and "3" not in flags:
        measures.append(Metric("ROUGE-L", LSUM))
    if "w" in flags:
        measures.append(Metric(f"ROUGE-W-{as_perl_reads(flags['w'])}", W, weight=numbers["w"]))
    if "2" in flags:
        gap = ANY_GAP if numbers["2"] < 0 else int(min(numbers["2"], _MAX_GAP))
        suffix = "*" if gap < 0 else as_perl_reads(flags["2"])
        kinds = ["SU"] if "u" in flags else ["S", "SU"] if "U" in flags else ["S"]
        measures += [Metric(f"ROUGE-{x}{suffix}", S if x == "S" else SU, gap) for x in kinds]
    if "3" in flags:
        measures.append(Metric(f"ROUGE-BE-{as_perl_reads(flags['3'])}", ELEMENTS))
    return measures


def read_options(flags: dict[str, str], warn: Warn) -> Options:
    numbers = {"c": 95.0, "p": 0.5, "r": 1000.0, "t": 0.0, "w": 1.0} | _numbers(flags, warn)
    counting = int(numbers["t"]) if numbers["t"] in (1, 2) else 0
    exceptions, workers = flags.get("exceptions", "full"), flags.get("workers", "1")
    limit = flags.get("max-tokens")
    if "v" in flags:
        raise Rouge155Error("the -v trace is not available; -d prints each evaluation's scores")
    if "l" in flags and "b" in flags:
        raise Rouge155Error("give a limit in words (-l) or in bytes (-b), not both")
    for letter, is_valid, rule in [
        ("w", numbers["w"] > 0, "above 0"),
        ("p", 0 <= numbers["p"] <= 1, "from 0 to 1"),
        ("c", 0 <= numbers["c"] <= 100, "from 0 to 100"),
        ("r", numbers["r"] <= MAX_RESAMPLES, f"at most {MAX_RESAMPLES}"),
        ("n", numbers.get("n", 0) <= _MAX_NGRAM_ORDER, f"at most {_MAX_NGRAM_ORDER}"),
    ]:
        if not is_valid:
            raise Rouge155Error(f"-{letter} must be {rule}")
    if exceptions not in ("full", "empty"):
        raise Rouge155Error(f"exceptions must be 'full' or 'empty', not {exceptions!r}")
    if not re.fullmatch(r"-1|[1-9][0-9]{0,5}", workers):
        raise Rouge155Error(f"workers must be a positive integer, or -1 for all, not {workers!r}")
    if limit is not None and not re.fullmatch(r"[1-9][0-9]{0,9}", limit):
        raise Rouge155Error(f"--max-tokens must be a positive integer, not {limit!r}")
    measures = _measures(flags, numbers)
    if measures and counting != 2 and numbers["r"] <= 0:
        raise Rouge155Error("-r must be at least 1")
    for letter, is_known, choices, result in [
        ("f", flags.get("f", "A") in ("A", "B"), "neither A nor B", "uses A"),
        ("t", numbers["t"] in (0, 1, 2), "not 0, 1 or 2", "uses 0"),
        ("3", flags.get("3", "H") in MODES, f"not one of {', '.join(MODES)}", "scores 0"),
    ]:
        if not is_known:
            warn(f"-{letter} {flags[letter]!r} is {choices}; like the script, this {result}")
    return Options(
        measures=measures,
        element_mode=flags.get("3", ""),
        stem="m" in flags,
        stem_models="M" in flags,
        remove_stop_words="s" in flags,
        word_limit=numbers.get("l", 0.0),
        byte_limit=numbers.get("b", 0.0),
        best_model=flags.get("f") == "B",
        alpha=numbers["p"],
        counting=counting,
        confidence=numbers["c"],
        confidence_label=as_perl_reads(flags.get("c", "95")),
        resamples=numbers["r"],
        details="d" in flags,
        all_systems="a" in flags,
        list_format=flags["z"].upper() if "z" in flags else None,
        data_folder=flags.get("e"),
        exceptions=exceptions,
        workers=int(workers),
        max_tokens=None if limit is None else int(limit),
    )

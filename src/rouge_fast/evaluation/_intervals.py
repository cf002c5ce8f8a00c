"""The resampling options, and confidence intervals for many columns at once."""

import argparse
import re
from collections.abc import Sequence
from typing import Any

from rouge_fast.cli._argument_types import level, whole_number
from rouge_fast.cli._progress import Progress

DEFAULT_LEVEL = 0.95
DEFAULT_RESAMPLES = 1000


def add_resampling_options(
    parser: argparse.ArgumentParser, *, always: bool
) -> "argparse._ArgumentGroup":
    """`always` is for a command that gives intervals unasked. Parse with `parse_arguments`."""
    group = parser.add_argument_group("statistics")
    group.add_argument(
        "--confidence",
        type=level,
        nargs="?",
        const=DEFAULT_LEVEL,
        default=DEFAULT_LEVEL if always else None,
        metavar="LEVEL",
        help="the level of the intervals (default: 0.95)"
        if always
        else "add bootstrap intervals at this level (0.95 if left out)",
    )
    group.add_argument(
        "--resamples",
        type=whole_number(1, 10**8),
        metavar="N",
        help=f"how often to resample (default: 1,000{', and 10,000 for a test' * always})",
    )
    group.add_argument(
        "--seed",
        type=whole_number(0, 2**64 - 1),
        default=0,
        metavar="N",
        help="of the resampling (default: 0)",
    )
    return group


def parse_arguments(parser: argparse.ArgumentParser, argv: Sequence[str]) -> argparse.Namespace:
    """Parse so that in `--confidence pairs.jsonl` the file is not taken for the level."""
    words = list(argv)
    for i, word in enumerate(words[:-1]):
        if word == "--confidence" and not re.fullmatch(r"-?[\d.]+(e-?\d+)?%?", words[i + 1]):
            words[i] = f"--confidence={DEFAULT_LEVEL}"
    return parser.parse_intermixed_args(words)


def intervals(columns: Sequence[Any], arguments: argparse.Namespace) -> list[tuple[float, float]]:
    """For each column, the bounds that `stats.confidence_interval` gives."""
    import numpy as np

    from rouge_fast._engine.resampling import bootstrap_bounds

    n_resamples = arguments.resamples or DEFAULT_RESAMPLES
    with Progress("Resampling", "resamples") as progress:
        return bootstrap_bounds(
            np.array(columns),
            arguments.confidence,
            n_resamples,
            arguments.seed,
            lambda done: progress.update(done, done / n_resamples),
        )


def interval_heading(arguments: argparse.Namespace) -> str:
    return f"{100 * arguments.confidence:g}% interval"

"""Systems' scores with their intervals, and their differences from the first system."""

import argparse
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from rouge_fast import stats
from rouge_fast._utils.errors import warn
from rouge_fast.cli._progress import Progress
from rouge_fast.cli._tally import Tally
from rouge_fast.dialects._base import by_metric
from rouge_fast.evaluation._intervals import add_resampling_options, intervals

TEST_RESAMPLES = 10_000
_FEWEST_FOR_BOOTSTRAP = 50


def add_comparison_options(parser: argparse.ArgumentParser) -> None:
    add_resampling_options(parser, always=True).add_argument(
        "--method",
        choices=("permutation", "bootstrap"),
        default="permutation",
        metavar="NAME",
        help="the paired test: permutation (default) or bootstrap",
    )


def compared_systems(
    names: Sequence[str], tallies: Sequence[Tally], arguments: argparse.Namespace
) -> list[dict[str, Any]]:
    """The "systems" of compare's JSON. The tallies must have kept "fmeasure"; one is enough."""
    too_few = len(tallies) > 1 and tallies[0].count < _FEWEST_FOR_BOOTSTRAP
    if too_few and arguments.method == "bootstrap":
        warn("with so few items the bootstrap's p-values are too small; use --method permutation")
    systems: list[dict[str, Any]] = [
        {"name": name, "scores": by_metric(tally.means()), "intervals": {}}
        for name, tally in zip(names, tallies, strict=True)
    ]
    metrics = tallies[0].metrics
    columns = {m: [np.asarray(tally.items[m, "fmeasure"]) for tally in tallies] for m in metrics}
    for metric, (baseline, *others) in columns.items():
        bounds = intervals([baseline, *others, *(other - baseline for other in others)], arguments)
        for system, (low, high) in zip(systems, bounds, strict=False):
            system["intervals"][metric] = {"fmeasure": {"low": low, "high": high}}
        tests = _tests(baseline, others, arguments)
        adjusted = stats.holm([test.p_value for test in tests])
        for system, test, p_holm, (low, high) in zip(
            systems[1:], tests, adjusted, bounds[len(systems) :], strict=True
        ):
            system.setdefault("against_baseline", {})[metric] = {
                "difference": test.difference,
                "low": low,
                "high": high,
                "p_value": test.p_value,
                "p_holm": p_holm,
            }
    return systems


def _tests(
    baseline: Any, others: list[Any], arguments: argparse.Namespace
) -> list[stats.PairedTest]:
    tests = []
    with Progress("Testing", "tests") as progress:
        for other in others:
            tests.append(
                stats.paired_test(
                    other,
                    baseline,
                    method=arguments.method,
                    n_resamples=arguments.resamples or TEST_RESAMPLES,
                    seed=arguments.seed,
                )
            )
            progress.update(len(tests), len(tests) / len(others))
    return tests


def p_text(value: float) -> str:
    """Rounded up, so that no p-value looks smaller than it is, nor like zero."""
    return f"{math.ceil(value * 10_000 - 1e-9) / 10_000:.4f}"

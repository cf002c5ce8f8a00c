"""Run all of the project's fuzzers with fresh seeds, sharing a given time among them.

A fuzzer is a test of Hypothesis, or one that loops over ``tests.generate.rounds``, by itself or
through a helper. One that fails prints its seed or its input. Other arguments go to pytest, such as
a folder or ``-k tokens``.
"""

import argparse
import ast
import os
import sys
import time
from collections.abc import Generator
from functools import cache
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


@cache
def names_used(path: Path) -> dict[str, set[str]]:
    """For each function of a file, the names in it: what it calls, and its fixtures."""
    return {
        function.name: {
            getattr(node, field, "")
            for node in ast.walk(function)
            for field in ("id", "attr", "arg")
        }
        for function in ast.parse(path.read_bytes()).body
        if isinstance(function, ast.FunctionDef)
    }


@cache
def fuzzing_functions(path: Path) -> set[str]:
    """The functions of a test file, and of helpers beside it, that lead to `rounds` or `given`."""
    helpers = [each for each in path.parent.glob("*.py") if not each.name.startswith("test_")]
    functions = [item for each in (path, *helpers) for item in names_used(each).items()]
    found = {"rounds", "given"}
    while more := {name for name, used in functions if used & found} - found:
        found |= more
    return found


class Fuzzers:
    """A pytest plugin that keeps only the fuzzers, and gives each its share of the time."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        if collection_path.match("test_*.py"):
            return fuzzing_functions(collection_path).isdisjoint(names_used(collection_path))
        return None

    @pytest.hookimpl(trylast=True)  # after -k has chosen
    def pytest_collection_modifyitems(self, items: list[pytest.Function]) -> None:
        items[:] = [item for item in items if item.originalname in fuzzing_functions(item.path)]
        os.environ["FUZZ_SECONDS"] = str(self.seconds / max(len(items), 1))

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Function) -> Generator[None, None, None]:
        """Hypothesis stops after a number of examples, so its tests are repeated."""
        deadline = time.monotonic() + float(os.environ["FUZZ_SECONDS"])
        yield
        while hasattr(item.obj, "hypothesis") and time.monotonic() < deadline:
            item.runtest()

    def pytest_report_collectionfinish(self, items: list[pytest.Function]) -> str:
        return f"{len(items)} fuzzers, {float(os.environ['FUZZ_SECONDS']):.1f} s each"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument(
        "--minutes", type=float, default=5, help="on top of the tests' own seeds (default: 5)"
    )
    arguments, for_pytest = parser.parse_known_args()
    os.chdir(ROOT)
    os.environ["FUZZ_SECONDS"] = "0"  # tests/conftest.py looks for it before any test is counted.
    # A sanitizer writes its report to the descriptor just before the process ends.
    return pytest.main(["--capture=sys", *for_pytest], plugins=[Fuzzers(60 * arguments.minutes)])


if __name__ == "__main__":
    sys.exit(main())

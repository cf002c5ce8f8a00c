"""Runs the test files that are installed with rouge-score, on it or on its drop-in."""

import importlib.util
import json
import subprocess
import sys
import unittest
from pathlib import Path

from rouge_fast import compat


def run_upstream_tests(testdata, *, switched):
    """Return the names of the tests that pass, given a folder of the data files they read."""
    command = [sys.executable, __file__, str(testdata), *(["switched"] if switched else [])]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return json.loads(done.stdout)


class _Passes(unittest.TestResult):
    def __init__(self):
        super().__init__()
        self.names = []

    def addSuccess(self, test):
        self.names.append(test.id().removeprefix("rouge_fast.compat."))


def _main(testdata, switched=False):
    installed = Path(importlib.util.find_spec("rouge_score").origin).parent
    if switched:
        compat.install()
    from rouge_score import rouge_scorer, test_util

    assert Path(rouge_scorer.__file__).is_relative_to(installed) != bool(switched)
    for name, value in list(vars(test_util).items()):
        if name.endswith(("_FILE", "_DIR")):
            setattr(test_util, name, str(Path(testdata, Path(value).name)))
    passes = _Passes()
    for path in sorted(installed.glob("*_test.py")):
        module = importlib.import_module(f"rouge_score.{path.stem}")
        unittest.defaultTestLoader.loadTestsFromModule(module).run(passes)
    print(json.dumps(passes.names))


if __name__ == "__main__":
    _main(*sys.argv[1:])

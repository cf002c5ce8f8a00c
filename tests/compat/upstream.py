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


def _load(path, name):
    spec = importlib.util.spec_from_file_location(name, path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


class _Passes(unittest.TestResult):
    def __init__(self):
        super().__init__()
        self.names = []

    def addSuccess(self, test):
        self.names.append(test.id())


def _main(testdata, switched=False):
    installed = Path(importlib.util.find_spec("rouge_score").origin).parent
    if switched:
        compat.install()
    import rouge_score

    assert rouge_score.__name__.startswith("rouge_fast") == bool(switched)
    helpers = rouge_score.test_util = _load(installed / "test_util.py", "test_util")
    for name, value in list(vars(helpers).items()):
        if name.endswith(("_FILE", "_DIR")):
            setattr(helpers, name, str(Path(testdata, Path(value).name)))
    passes = _Passes()
    for path in sorted(installed.glob("*_test.py")):
        unittest.defaultTestLoader.loadTestsFromModule(_load(path, path.stem)).run(passes)
    print(json.dumps(passes.names))


if __name__ == "__main__":
    _main(*sys.argv[1:])

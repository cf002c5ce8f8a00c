"""The originals that scripts/install_oracles.py has put in .oracles/."""

import functools
import importlib.util
import os
from importlib.machinery import PathFinder
from pathlib import Path

import pytest

from rouge_fast.compat._switch.originals import Originals

ORACLES = Path(__file__).resolve().parents[2] / ".oracles"


def folder(distribution):
    if not (ORACLES / distribution).is_dir():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"{distribution} is not installed: run scripts/install_oracles.py")
    return ORACLES / distribution


@functools.cache
def load(name):
    """`rouge` or `rouge_chinese`, kept out of sys.modules."""
    root = [str(folder(name.replace("_", "-")))]
    return Originals(lambda module, path: PathFinder.find_spec(module, path or root)).load(name)


@functools.cache
def load_pycocoevalcap():
    source = folder("pycocoevalcap") / "pycocoevalcap" / "rouge" / "rouge.py"
    spec = importlib.util.spec_from_file_location("original_pycocoevalcap", source)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def outcome(function, *args, **kwargs):
    """The repr of a result, which shows types, order and every bit; or the type of the error."""
    try:
        return repr(function(*args, **kwargs))
    except Exception as error:
        return type(error)

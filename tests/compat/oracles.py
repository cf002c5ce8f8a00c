"""The originals that scripts/install_oracles.py has put in .oracles/."""

import functools
import importlib.util
import os
import sys
from importlib.machinery import PathFinder
from pathlib import Path
from types import SimpleNamespace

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


def _load_file(name, source):
    spec = importlib.util.spec_from_file_location(name, source)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@functools.cache
def load_pycocoevalcap():
    source = folder("pycocoevalcap") / "pycocoevalcap" / "rouge" / "rouge.py"
    return _load_file("original_pycocoevalcap", source)


@functools.cache
def use_nltk_data():
    """Let NLTK find Punkt and its stop lists."""
    import nltk

    nltk.data.path.append(str(folder("nltk_data").resolve()))


@functools.cache
def load_py_rouge():
    """Current versions of setuptools lack `pkg_resources`, which it needs only to find a file."""
    use_nltk_data()
    package = folder("py-rouge") / "rouge"
    finder = SimpleNamespace(resource_filename=lambda _, name: str(package / name))
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "pkg_resources", finder)
        return _load_file("original_py_rouge", package / "rouge.py")


@functools.cache
def load_xl_sum():
    use_nltk_data()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "path", [*sys.path, str(folder("multilingual-rouge"))])
        return importlib.import_module("multilingual_rouge.rouge_scorer")


def outcome(function, *args, **kwargs):
    """The repr of a result, which shows types, order and every bit; or the type of the error."""
    try:
        return repr(function(*args, **kwargs))
    except Exception as error:
        return type(error)

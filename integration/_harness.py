"""Imports one scoring module of a harness that is installed without its dependencies."""

import importlib
import importlib.util
import sys
from collections.abc import Iterable
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from unittest import mock


def harness_file(package: str, *parts: str) -> Path:
    spec = importlib.util.find_spec(package)
    if spec is None:
        raise SystemExit(f"{package} is not installed: see .ci/integration")
    return Path(spec.origin).parent.joinpath(*parts)


def import_alone(name: str, *, absent: Iterable[str] = ()) -> ModuleType:
    """Import a module, unedited, without running the `__init__` of the packages around it.

    The `absent` modules, which must have no part in scoring, are replaced by mocks.
    """
    for module in absent:
        sys.modules[module] = mock.MagicMock(__path__=[], __spec__=ModuleSpec(module, None))
    top, *inner, _ = name.split(".")
    for depth in range(len(inner) + 1):
        spec = ModuleSpec(".".join([top, *inner[:depth]]), None, is_package=True)
        if spec.name not in sys.modules:
            spec.origin = str(harness_file(top, *inner[:depth], "__init__.py"))
            spec.submodule_search_locations.append(str(Path(spec.origin).parent))
            sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    return importlib.import_module(name)

"""Import loaders for the switch."""

from collections.abc import Callable
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType
from typing import Any

_Prepare = Callable[[ModuleType], None]


def alias_spec(alias: str, name: str, prepare: _Prepare | None = None) -> ModuleSpec | None:
    if (real := find_spec(name)) is None:
        return None
    loader: Any = _AliasLoader(real, prepare)
    spec = ModuleSpec(alias, loader, origin=real.origin)
    spec.submodule_search_locations = real.submodule_search_locations
    return spec


class _AliasLoader:
    """Return the drop-in itself, so that both of its names lead to the same classes."""

    def __init__(self, real: ModuleSpec, prepare: _Prepare | None) -> None:
        self._real, self._prepare = real, prepare

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        module = import_module(self._real.name)
        if self._prepare:
            self._prepare(module)
        return module

    def exec_module(self, module: ModuleType) -> None:
        module.__spec__ = self._real  # the import system has just overwritten it

    def get_code(self, alias: str) -> Any:
        """Let `python -m` run the module."""
        return self._real.loader.get_code(self._real.name)  # type: ignore[union-attr]


class PatchingLoader:
    """Call `patch` on a module, after the module's own code has run."""

    def __init__(self, real: Any, patch: _Prepare) -> None:
        self._real, self._patch = real, patch

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_real"), name)

    def exec_module(self, module: Any) -> None:
        # pkg_resources finds a package's data files by the type of its loader.
        module.__loader__ = module.__spec__.loader = self._real
        self._real.exec_module(module)
        self._patch(module)

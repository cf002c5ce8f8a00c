"""Import installed originals beside their drop-ins, without entering them in `sys.modules`."""

import builtins
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

from rouge_fast.compat._switch.packages import SERVED_WHEN_ABSENT, find_installed

_Finder = Callable[[str, Sequence[str] | None], ModuleSpec | None]


class Originals:
    """A private set of modules. When they import one another, they bypass the switch."""

    def __init__(self, find: _Finder = find_installed) -> None:
        self._find = find
        self._modules: dict[str, ModuleType] = {}
        self._builtins = vars(builtins) | {"__import__": self._import}

    def load(self, name: str) -> Any:
        parent_name, _, child = name.rpartition(".")
        parent = self.load(parent_name) if parent_name else None
        if name in self._modules:
            return self._modules[name]
        spec = self._find(name, parent and parent.__path__)
        if spec is None or spec.loader is None:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        module = self._modules[name] = module_from_spec(spec)
        vars(module)["__builtins__"] = self._builtins
        try:
            spec.loader.exec_module(module)
        except BaseException:
            del self._modules[name]
            raise
        if parent:
            setattr(parent, child, module)
        return module

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        if level:
            name = f"{globals['__package__'].rsplit('.', level - 1)[0]}.{name}".rstrip(".")
        if name == "pkg_resources":  # py-rouge finds its word lists with it. setuptools dropped it.
            beside = Path(globals["__file__"]).with_name
            return SimpleNamespace(resource_filename=lambda _, file: str(beside(file)))
        package = name.partition(".")[0]
        if package not in SERVED_WHEN_ABSENT and package not in self._modules:
            return builtins.__import__(name, globals, locals, fromlist or ())
        module = self.load(name)
        for item in fromlist or ():
            if item != "*" and not hasattr(module, item):
                self.load(f"{name}.{item}")
        return module if fromlist else self.load(package)

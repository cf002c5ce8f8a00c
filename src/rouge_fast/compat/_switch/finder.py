"""The entry of `sys.meta_path` that redirects imports to the drop-ins."""

import os
import sys
from collections.abc import Iterator, MutableSequence, Sequence
from functools import partial
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from rouge_fast._utils.errors import warn
from rouge_fast.compat import _environment
from rouge_fast.compat._switch.loaders import alias_spec
from rouge_fast.compat._switch.packages import PACKAGES, Choice, choose, find_installed, location

_PREFIX = "rouge_fast.compat."


def _imported_under(package: str) -> dict[str, ModuleType]:
    prefix = package + "."
    return {name: x for name, x in sys.modules.copy().items() if f"{name}.".startswith(prefix)}


def _is_dropin(module: object) -> bool:
    return getattr(module, "__name__", "").startswith(_PREFIX)


class Switch:
    """An import finder. It looks at an installed package only when its name is imported."""

    is_rouge_fast_switch = True

    def __init__(self, names: Sequence[str], force: bool) -> None:
        self._names = frozenset(names)
        self._force = force
        self._choices: dict[str, Choice] = {}
        self._displaced: dict[str, ModuleType] = {}
        self._paths: dict[ModuleType, MutableSequence[str]] = {}

    def status(self, name: str) -> tuple[str | None, str]:
        if name not in self._names:
            return None, "the switch was not asked to replace it"
        decided = self._choices.get(name) if name in sys.modules else None
        dropin, reason, _ = decided or choose(name, find_installed(name), self._force)
        return dropin and _PREFIX + dropin, reason

    def displace_imported(self) -> list[str]:
        """Set aside the originals that are already imported, and return their names."""
        early = []
        for name in sorted(self._names & sys.modules.keys()):
            spec = getattr(sys.modules[name], "__spec__", None) or ModuleSpec(name, None)
            if self._decide(name, spec if spec.name == name else ModuleSpec(name, None)):
                early.append(name)
                self._displaced |= _imported_under(name)
        for name in self._displaced:
            del sys.modules[name]
        return early

    def restore_imported(self) -> None:
        for package in self._names:
            if _is_dropin(sys.modules.get(package)):
                for name in _imported_under(package):
                    del sys.modules[name]
        sys.modules.update(self._displaced)
        for package_module, path in self._paths.items():
            package_module.__path__ = path

    def _decide(self, name: str, installed: ModuleSpec | None) -> str | None:
        choice = choose(name, installed, self._force)
        if choice.surprising and choice != self._choices.get(name):
            outcome = "serves another scorer as" if choice.dropin else "does not replace"
            warn(
                f"rouge-fast {outcome} {name!r}: {choice.reason}. To get the scores of "
                f"{name} {PACKAGES[name].version}, use --force or install(force=True)."
            )
        self._choices[name] = choice
        return choice.dropin

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        package, dot, submodule = name.partition(".")
        if package not in self._names:
            return None
        if not dot:
            installed = find_installed(name)
            dropin = self._decide(name, installed)
            if dropin is None:
                return None
            return alias_spec(name, _PREFIX + dropin, partial(self._serve, name, installed))
        parent = sys.modules.get(package)
        if parent is None or not _is_dropin(parent):
            return None
        return alias_spec(name, f"{parent.__name__}.{submodule}")

    def _serve(self, alias: str, installed: ModuleSpec | None, package: ModuleType) -> None:
        """Prepare a drop-in that is being imported under an original's name."""
        if _environment.VERIFY_LOG in os.environ:
            from rouge_fast.compat._switch.verify import watch

            watch(package.__name__.removeprefix(_PREFIX), installed_as=alias)
        for name, module in _imported_under(package.__name__).items():
            inner = name.removeprefix(package.__name__)
            # Importing a submodule again would replace an attribute of the same name, such as the
            # class pyrouge.Rouge155, with that module.
            if inner:
                sys.modules[alias + inner] = module
            # Modules that the drop-in lacks, such as tests, are still found in the original.
            if installed and hasattr(module, "__path__"):
                self._paths.setdefault(module, module.__path__)
                folder = os.path.join(location(installed), *inner.split(".")[1:])
                module.__path__ = [*self._paths[module], folder]

    def find_distributions(self, context: Any = None) -> Iterator[Any]:
        """Answer `importlib.metadata` for an original that is not installed.

        It answers only a query by name, so that pip does not list the original as installed.
        """
        name = (getattr(context, "name", None) or "").lower().replace("-", "_").replace(".", "_")
        if name in self._names:
            from rouge_fast.compat._switch.metadata import StandIn, is_installed

            if not is_installed(context) and self.status(name)[0]:
                yield StandIn(name, PACKAGES[name].version)

    def invalidate_caches(self) -> None:
        """Do nothing, as the switch has no cache."""

"""Serves the drop-ins under the import names of the originals."""

import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, MutableSequence, Sequence
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, NamedTuple

from rouge_fast import RougeWarning
from rouge_fast.compat import _environment
from rouge_fast.compat._switch.packages import PACKAGES, dialect_of, find_installed, location

_PREFIX = "rouge_fast.compat."

_Prepare = Callable[[ModuleType], None]


class Status(NamedTuple):
    """What importing one name gives.

    Attributes
    ----------
    dropin
        The module of rouge-fast that is served under the name, or None if it is left alone.
    reason
        Why, in words.
    """

    dropin: str | None
    reason: str


def install(names: Iterable[str] | None = None, *, force: bool = False) -> None:
    """Make importing other ROUGE packages give their drop-ins, here and in child processes.

    Call it before importing the code that uses them, and before starting any worker.

    Parameters
    ----------
    names
        The import names to take over. By default, all that `status` lists.
    force
        Take over a name even if a fork or an unknown version is installed under it, which can
        change scores. By default such a package is left alone, with a warning.

    Examples
    --------
    >>> install(["rouge_chinese"])
    >>> import rouge_chinese
    >>> rouge_chinese.__name__
    'rouge_fast.compat.rouge_chinese'
    >>> uninstall()
    """
    chosen = checked_names(names)
    uninstall()
    switch = _Switch(chosen, force)
    early = switch.displace_imported()
    sys.meta_path.insert(0, switch)
    _environment.add_switch(os.environ, chosen, force)
    if early:
        warnings.warn(
            f"{', '.join(early)} was imported before rouge_fast.compat.install(), so the code that "
            "imported it keeps the original. Call install() before importing that code.",
            RougeWarning,
            stacklevel=2,
        )


def uninstall() -> None:
    """Undo `install`, for later imports and later child processes.

    Examples
    --------
    >>> install(["rouge_chinese"])
    >>> uninstall()
    >>> status()["rouge_chinese"]
    Status(dropin=None, reason='the switch is off')
    """
    if switch := _active():
        sys.meta_path.remove(switch)
        switch.restore_imported()
    _environment.remove_switch(os.environ)


def status() -> dict[str, Status]:
    """Say what importing each name gives in this process.

    Examples
    --------
    >>> install(["rouge_chinese"])
    >>> status()["rouge_chinese"].dropin
    'rouge_fast.compat.rouge_chinese'
    >>> uninstall()
    """
    switch = _active()
    if switch is None:
        return dict.fromkeys(PACKAGES, Status(None, "the switch is off"))
    return {name: switch.status(name) for name in PACKAGES}


def checked_names(names: Iterable[str] | None) -> list[str]:
    if isinstance(names, str):
        raise TypeError(f"names must be a list of import names, such as [{names!r}]")
    chosen = list(PACKAGES if names is None else names)
    for name in chosen:
        if name not in PACKAGES:
            raise ValueError(f"no drop-in for {name!r}; the names are {', '.join(PACKAGES)}")
    return chosen


def _active() -> "_Switch | None":
    return next((finder for finder in sys.meta_path if isinstance(finder, _Switch)), None)


def _imported_under(package: str) -> dict[str, ModuleType]:
    prefix = package + "."
    return {name: x for name, x in sys.modules.copy().items() if f"{name}.".startswith(prefix)}


def _is_dropin(module: object) -> bool:
    return getattr(module, "__name__", "").startswith(_PREFIX)


class _Choice(NamedTuple):
    dialect: str | None
    reason: str
    surprising: bool = False


def _choose(name: str, installed: ModuleSpec | None, force: bool) -> _Choice:
    if installed is None:
        return _Choice(name, "the original is not installed")
    where, version = location(installed), PACKAGES[name].version
    dialect = dialect_of(installed)
    if dialect == name:
        return _Choice(name, f"it replaces {name} {version} in {where}")
    if force:
        return _Choice(name, f"it is forced over {where}, which is not {name} {version}")
    # A copy imports its scorer from the package that it is a copy of.
    if dialect and _choose(dialect, find_installed(dialect), force).dialect:
        reason = f"{where} is a copy of {dialect}, so the rules of {dialect} are kept"
        return _Choice(dialect, reason, surprising=True)
    reason = f"{where} is not {name} {version} as released, so its scores may differ"
    return _Choice(None, reason, surprising=True)


class _Switch:
    """An entry of `sys.meta_path`. It looks at what is installed only when a name is asked for."""

    is_rouge_fast_switch = True

    def __init__(self, names: Sequence[str], force: bool) -> None:
        self._names = frozenset(names)
        self._force = force
        self._choices: dict[str, _Choice] = {}
        self._displaced: dict[str, ModuleType] = {}
        self._paths: dict[ModuleType, MutableSequence[str]] = {}

    def status(self, name: str) -> Status:
        if name not in self._names:
            return Status(None, "the switch was not asked to replace it")
        settled = self._choices.get(name) if name in sys.modules else None
        dialect, reason, _ = settled or _choose(name, find_installed(name), self._force)
        return Status(dialect and _PREFIX + dialect, reason)

    def displace_imported(self) -> list[str]:
        """Set aside the originals that are already imported, and return their names."""
        early = []
        for name in sorted(self._names & sys.modules.keys()):
            spec = getattr(sys.modules[name], "__spec__", None) or ModuleSpec(name, None)
            if self._settle(name, spec if spec.name == name else ModuleSpec(name, None)):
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

    def _settle(self, name: str, installed: ModuleSpec | None) -> str | None:
        choice = _choose(name, installed, self._force)
        if choice.surprising and choice != self._choices.get(name):
            outcome = "serves another dialect as" if choice.dialect else "does not replace"
            warnings.warn(
                f"rouge-fast {outcome} {name!r}: {choice.reason}. To get the scores of "
                f"{name} {PACKAGES[name].version}, use --force or install(force=True).",
                RougeWarning,
                stacklevel=3,
            )
        self._choices[name] = choice
        return choice.dialect

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        package, dot, submodule = name.partition(".")
        if package not in self._names:
            return None
        if not dot:
            installed = find_installed(name)
            dialect = self._settle(name, installed)
            if dialect is None:
                return None
            return _alias_spec(name, _PREFIX + dialect, partial(self._serve, name, installed))
        parent = sys.modules.get(package)
        if parent is None or not _is_dropin(parent):
            return None
        return _alias_spec(name, f"{parent.__name__}.{submodule}")

    def _serve(self, alias: str, installed: ModuleSpec | None, package: ModuleType) -> None:
        """Make a drop-in ready, as it is imported under an original's name."""
        if _environment.VERIFY_LOG in os.environ:
            from rouge_fast.compat._switch.verify import watch

            watch(package.__name__.removeprefix(_PREFIX), installed_as=alias)
        for name, module in _imported_under(package.__name__).items():
            inner = name.removeprefix(package.__name__)
            # Importing a submodule again would replace an attribute of the same name, such as the
            # class pyrouge.Rouge155, with that module.
            if inner:
                sys.modules[alias + inner] = module
            # What a drop-in lacks, such as the original's tests, is still found in the original.
            if installed and hasattr(module, "__path__"):
                self._paths.setdefault(module, module.__path__)
                folder = os.path.join(location(installed), *inner.split(".")[1:])
                module.__path__ = [*self._paths[module], folder]

    def find_distributions(self, context: Any = None) -> Iterator[Any]:
        """Answer `importlib.metadata` for an original that is not installed.

        Only a question by name is answered, so that pip does not take it for installed.
        """
        name = (getattr(context, "name", None) or "").lower().replace("-", "_").replace(".", "_")
        if name in self._names:
            from rouge_fast.compat._switch.metadata import StandIn, is_installed

            if not is_installed(context) and self.status(name).dropin:
                yield StandIn(name, PACKAGES[name].version)

    def invalidate_caches(self) -> None:
        """Nothing is cached."""


def _alias_spec(alias: str, name: str, prepare: _Prepare | None = None) -> ModuleSpec | None:
    from importlib.util import find_spec

    real = find_spec(name)
    if real is None:
        return None
    loader: Any = _AliasLoader(real, prepare)
    spec = ModuleSpec(alias, loader, origin=real.origin)
    spec.submodule_search_locations = real.submodule_search_locations
    return spec


class _AliasLoader:
    """Gives the drop-in itself, so that both of its names lead to the same classes."""

    def __init__(self, real: ModuleSpec, prepare: _Prepare | None) -> None:
        self._real = real
        self._prepare = prepare

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        module = import_module(self._real.name)
        if self._prepare:
            self._prepare(module)
        return module

    def exec_module(self, module: ModuleType) -> None:
        module.__spec__ = self._real  # the import system has just overwritten it

    def get_code(self, alias: str) -> Any:
        """For `python -m`."""
        return self._real.loader.get_code(self._real.name)  # type: ignore[union-attr]

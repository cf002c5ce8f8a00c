"""The import finder that redirects imports to the drop-ins, or patches packages."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import partial, reduce
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from rouge_fast._utils.errors import warn
from rouge_fast.compat import _environment
from rouge_fast.compat._switch import packages, patches
from rouge_fast.compat._switch.loaders import PatchingLoader, alias_spec
from rouge_fast.compat._switch.packages import PACKAGES, Choice, Release, choose, find_installed

_PREFIX = "rouge_fast.compat."


def _imported_under(package: str) -> dict[str, ModuleType]:
    prefix = package + "."
    return {name: x for name, x in sys.modules.copy().items() if f"{name}.".startswith(prefix)}


def _is_dropin(module: object) -> bool:
    return getattr(module, "__name__", "").startswith(_PREFIX)


def _verifier(dropin: str, installed_as: str) -> Any:
    """Under `--verify`, start checking a drop-in, and return the module that does so."""
    if _environment.VERIFY_LOG not in os.environ:
        return None
    from rouge_fast.compat._switch import verify

    verify.watch(dropin, installed_as)
    return verify


class Switch:
    """The finder behind `LazySwitch`. It looks at a package only when its name is imported."""

    def __init__(self, names: Iterable[str], force: bool, tokenizer: str = "ascii") -> None:
        self._names, self._force, self._tokenizer = PACKAGES.keys() & names, force, tokenizer
        self._choices: dict[str, Choice] = {}
        self._displaced: dict[str, ModuleType] = {}
        self._changes: list[tuple[object, str, object]] = []  # owner, attribute and earlier value

    def status(self, name: str) -> tuple[str | None, str]:
        if name not in self._names:
            return None, "the switch was not asked to replace it"
        decided = self._choices.get(name) if name in sys.modules else None
        release, reason, _ = decided or choose(name, find_installed(name), self._force)
        if release and release.dropin == "rouge_score" and not release.patch:
            reason += f", with the {self._tokenizer} tokenizer"
        return (_PREFIX + release.dropin if release else None), reason

    def take_over_imported(self) -> list[str]:
        """Patch or set aside what is already imported, and return the names that were set aside."""
        early = []
        for name in sorted(self._names & sys.modules.keys()):
            spec = getattr(sys.modules[name], "__spec__", None)
            known = isinstance(spec, ModuleSpec) and spec.name == name
            release = self._decide(name, spec if known else ModuleSpec(name, None))
            if release and release.patch:
                self._patch(sys.modules[name])
            elif release:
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
        while self._changes:
            setattr(*self._changes.pop())

    def _change(self, owner: object, attribute: str, value: object) -> None:
        self._changes.append((owner, attribute, getattr(owner, attribute)))
        setattr(owner, attribute, value)

    def _decide(self, name: str, installed: ModuleSpec | None) -> Release | None:
        choice = choose(name, installed, self._force)
        if choice.surprising and choice != self._choices.get(name):
            outcome = "serves another scorer as" if choice.release else "does not replace"
            warn(
                f"rouge-fast {outcome} {name!r}: {choice.reason}. To get the scores of "
                f"{PACKAGES[name][0].label}, use --force or install(force=True)."
            )
        self._choices[name] = choice
        return choice.release

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        package, dot, inner = name.partition(".")
        if package not in self._names:
            return None
        if dot:
            parent: Any = sys.modules.get(package)
            return alias_spec(name, f"{parent.__name__}.{inner}") if _is_dropin(parent) else None
        installed = find_installed(name)
        if not (release := self._decide(name, installed)):
            return None
        if installed and release.patch:
            installed.loader = PatchingLoader(installed.loader, self._patch)  # type: ignore[assignment]
            return installed
        return alias_spec(name, _PREFIX + release.dropin, partial(self._serve, name, installed))

    def _patch(self, package: ModuleType) -> None:
        """Replace attributes of an installed package that has just been imported."""
        verify = _verifier(package.__name__, package.__name__)
        for path, value in getattr(patches, package.__name__)(package).items():
            *parents, attribute = path.split(".")
            owner = reduce(getattr, parents, package)
            original = getattr(owner, attribute)
            if verify:
                value = verify.checked(f"{package.__name__}.{path}", value, original, owner)
            self._change(owner, attribute, value)
            # The package's other modules may have imported the same object by name.
            for module in _imported_under(package.__name__).values():
                if getattr(module, "__dict__", {}).get(attribute) is original:
                    self._change(module, attribute, value)

    def _serve(self, alias: str, installed: ModuleSpec | None, package: ModuleType) -> None:
        """Prepare a drop-in that is being imported under an original's name."""
        _verifier(package.__name__.removeprefix(_PREFIX), alias)
        for name, module in _imported_under(package.__name__).items():
            inner = name.removeprefix(package.__name__)
            # Importing a submodule again would replace an attribute of the same name, such as the
            # class pyrouge.Rouge155, with that module.
            if inner:
                sys.modules[alias + inner] = module
            # Modules that the drop-in lacks, such as tests, are still found in the original.
            if installed and hasattr(module, "__path__"):
                folder = os.path.join(packages.location(installed), *inner.split(".")[1:])
                self._change(module, "__path__", [*module.__path__, folder])

    def find_distributions(self, context: Any = None) -> Iterator[Any]:
        """Answer `importlib.metadata` for an original that is not installed.

        It answers only a query by name, so that pip does not list the original as installed.
        """
        name = (getattr(context, "name", None) or "").lower().replace("-", "_").replace(".", "_")
        if name in self._names and name in packages.SERVED_WHEN_ABSENT:
            from rouge_fast.compat._switch.metadata import StandIn

            others = [x for x in sys.meta_path if not hasattr(x, "is_rouge_fast_switch")]
            finds = [x.find_distributions for x in others if hasattr(x, "find_distributions")]
            is_installed = any([*find(context)] for find in finds)
            if not is_installed and self.status(name)[0] == _PREFIX + name:
                yield StandIn(*PACKAGES[name][0].label.split())

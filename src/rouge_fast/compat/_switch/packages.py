"""The import names that the switch takes over, and how it chooses a drop-in for each."""

import sys
from collections.abc import Iterable, Sequence
from importlib.machinery import ModuleSpec
from os import path
from typing import NamedTuple


class Package(NamedTuple):
    """A package that has a drop-in of the same name in `rouge_fast.compat`."""

    version: str
    #: The modules that decide its numbers.
    sources: tuple[str, ...]
    #: For each known digest of those modules, the drop-in that gives the same numbers.
    dropins: dict[str, str]


# Several distributions install under each name and overwrite each other's files, and users edit
# them in place. Their metadata can therefore be wrong, so the switch checks their source code.
PACKAGES = {
    "rouge_score": Package(
        "0.1.2",
        ("rouge_scorer", "scoring", "tokenize", "tokenizers", "io"),
        {"d5b98ea28c5a1d6f": "rouge_score"},
    ),
    "rouge": Package(
        "1.0.1",
        ("__init__", "rouge", "rouge_score"),
        {"142b9fa94ec2d4f1": "rouge", "a0153cfe33c9ff95": "rouge_chinese"},
    ),
    "rouge_chinese": Package(
        "1.0.3",
        ("__init__", "rouge", "rouge_score"),
        {"45d080c2c8b1f584": "rouge_chinese"},
    ),
    "pyrouge": Package(
        "0.1.3",
        ("Rouge155", "utils/file_utils"),
        {"84b22d5e4cc14ecb": "pyrouge"},
    ),
}


class Choice(NamedTuple):
    dropin: str | None
    reason: str
    surprising: bool = False


def choose(name: str, installed: ModuleSpec | None, force: bool) -> Choice:
    if installed is None:
        return Choice(name, "the original is not installed")
    where, version = location(installed), PACKAGES[name].version
    dropin = _dropin_for(installed)
    if dropin == name:
        return Choice(name, f"it replaces {name} {version} in {where}")
    if force:
        return Choice(name, f"it is forced over {where}, which is not {name} {version}")
    # The copy imports its scorer from the other package, so that one must be known too.
    if dropin and choose(dropin, find_installed(dropin), force).dropin:
        reason = f"{where} is a copy of {dropin}, so the rules of {dropin} are kept"
        return Choice(dropin, reason, surprising=True)
    reason = f"{where} is not {name} {version} as released, so its scores may differ"
    return Choice(None, reason, surprising=True)


def find_installed(name: str, search_path: Sequence[str] | None = None) -> ModuleSpec | None:
    """Return what `import name` would load without the switch."""
    for finder in list(sys.meta_path):
        if hasattr(finder, "find_spec") and not getattr(finder, "is_rouge_fast_switch", False):
            spec = finder.find_spec(name, search_path)
            if spec is not None:
                return spec if spec.origin or _hold_code(spec.submodule_search_locations) else None
    return None


def _hold_code(folders: Iterable[str] | None) -> bool:
    """Tell a package from a folder of results called "rouge", which Python also imports."""
    from pathlib import Path

    return any(any(Path(folder).rglob("*.py")) for folder in folders or ())


def _dropin_for(spec: ModuleSpec) -> str | None:
    """Return the drop-in that gives the numbers of an installed package, if there is one."""
    import hashlib

    package = PACKAGES[spec.name]
    read = getattr(spec.loader, "get_data", None)
    if read is None or not spec.submodule_search_locations:
        return None
    digest = hashlib.sha256()
    try:
        for module in package.sources:
            source = read(path.join(location(spec), *f"{module}.py".split("/")))
            digest.update(source.replace(b"\r\n", b"\n"))
    except OSError:
        return None
    return package.dropins.get(digest.hexdigest()[:16])


def location(spec: ModuleSpec) -> str:
    """Return the folder of a package, or the file of a module."""
    return next(iter(spec.submodule_search_locations or ()), str(spec.origin))

"""Every name, parameter and flag that a release offered is still offered.

``python -m tests.safety.test_interface`` stores the installed version's interface. Never change the
file of an older version.
"""

import argparse
import contextlib
import importlib
import inspect
import json
import pkgutil
from pathlib import Path
from unittest import mock

import pytest

import rouge_fast
from rouge_fast import cli

FOLDER = Path(__file__).parent / "interfaces"
POSITIONAL = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD")


def public_modules():
    yield from ("rouge_fast", "rouge_fast.cli")
    for module in pkgutil.walk_packages(rouge_fast.__path__, "rouge_fast."):
        if not any(part in module.name for part in ("._", ".cli", ".torchmetrics")):
            yield module.name


def public_names(module):
    """Return `__all__`, or else the module's own functions and classes."""
    own = [
        name
        for name, value in vars(module).items()
        if not name.startswith("_") and getattr(value, "__module__", None) == module.__name__
    ]
    return getattr(module, "__all__", own)


def parameters(value):
    """Return each parameter's name, its kind and whether it is required."""
    try:
        found = inspect.signature(value).parameters.values()
    except (TypeError, ValueError):
        return []
    return [f"{p.name} {p.kind.name} {'required' * (p.default is p.empty)}".strip() for p in found]


def members(cls):
    bases = [base for base in cls.__mro__ if base.__module__.startswith("rouge_fast")]
    names = {name for base in bases for name in (*vars(base), *inspect.get_annotations(base))}
    special = ("__call__", "__getitem__", "__iter__", "__len__")
    return sorted(name for name in names if not name.startswith("_") or name in special)


def python_interface():
    interface = {}
    for module in map(importlib.import_module, public_modules()):
        for name in public_names(module):
            value = getattr(module, name)
            interface[f"{module.__name__}:{name}"] = parameters(value)
            for member in members(value) if inspect.isclass(value) else ():
                found = getattr(value, member, None)
                interface[f"{module.__name__}:{name}.{member}"] = parameters(found)
    return interface


def flags(command):
    """Return the flags of a subcommand, each also with every value that it lets one choose."""
    found = []

    def record(parser, *arguments, **keywords):
        for action in parser._actions:
            found.extend(action.option_strings)
            for flag in action.option_strings:
                found.extend(f"{flag}={choice}" for choice in action.choices or ())
        raise SystemExit

    methods = dict.fromkeys(["parse_args", "parse_intermixed_args"], record)
    with mock.patch.multiple(argparse.ArgumentParser, **methods), contextlib.suppress(SystemExit):
        cli.main([command, "--help"])
    return sorted(found)


def find(path):
    module, _, names = path.partition(":")
    *owners, name = names.split(".")
    value = importlib.import_module(module)
    for owner in owners:
        value = getattr(value, owner)
    assert hasattr(value, name) or (owners and name in members(value)), f"{path} is gone"
    return getattr(value, name, None)


def broken_parameters(old, new):
    """Return the parameters that would make an old call fail."""
    old, new = ([each.split() for each in side] for side in (old, new))
    now = {name: (position, kind, rest) for position, (name, kind, *rest) in enumerate(new)}
    broken = []
    for position, (name, kind, *required) in enumerate(old):
        new_position, new_kind, now_required = now.pop(name, (None, None, None))
        moved = kind in POSITIONAL and position != new_position
        if moved or new_kind not in (kind, "POSITIONAL_OR_KEYWORD") or now_required > required:
            broken.append(name)
    return broken + [name for name, (_, kind, rest) in now.items() if rest and "VAR" not in kind]


@pytest.fixture(params=sorted(FOLDER.glob("*.json")), ids=lambda path: path.stem)
def released(request):
    return json.loads(request.param.read_text(encoding="utf-8"))


def test_no_name_or_parameter_is_gone(released):
    assert len(released["python"]) > 100
    for path, old in released["python"].items():
        value = find(path)
        if old:
            assert broken_parameters(old, parameters(value)) == [], path


def test_no_flag_is_gone(released):
    for command, old in released["commands"].items():
        assert set(old) <= set(flags(command)), command


@pytest.mark.parametrize(
    ("new", "broken"),
    [
        (lambda a, b=1, *, c=2, d=3: None, []),
        (lambda a, b=1: None, ["c"]),
        (lambda b, a=1, *, c=2: None, ["a", "b"]),
        (lambda a, b=1, *, c=2, d: None, ["d"]),
    ],
)
def test_the_check_notices_a_break(new, broken):
    assert broken_parameters(parameters(lambda a, b=1, *, c=2: None), parameters(new)) == broken


if __name__ == "__main__":
    commands = {command: flags(command) for command in cli._COMMANDS}
    lines = ",\n".join(
        f'"{part}": {{\n'
        + ",\n".join(f"{json.dumps(k)}: {json.dumps(v)}" for k, v in entries.items())
        + "\n}"
        for part, entries in {"python": python_interface(), "commands": commands}.items()
    )
    FOLDER.mkdir(exist_ok=True)
    with open(FOLDER / f"{rouge_fast.__version__}.json", "x", encoding="utf-8") as file:
        file.write(f"{{\n{lines}\n}}\n")

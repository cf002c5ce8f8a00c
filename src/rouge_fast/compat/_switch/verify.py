"""Repeat a sample of the calls to a drop-in on the installed original, and record the outcome.

Each process appends to a log of its own. An entry is written at once, because pool workers are
ended without running exit handlers.
"""

import collections
import contextlib
import functools
import json
import os
import reprlib
import threading
import time
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from types import GeneratorType, ModuleType
from typing import Any, Literal, NamedTuple

from rouge_fast.compat import _environment
from rouge_fast.compat._switch.originals import Originals
from rouge_fast.compat._switch.replays import CHECKED_PATCHES, REPLAYS, CannotRunError, Replay

#: In each process, this many calls of each function are checked before sampling starts.
FIRST_CALLS = 20
_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 400


class Entry(NamedTuple):
    outcome: Literal["equal", "different", "overflow", "unchecked"]
    function: str
    detail: str = ""
    dropin_seconds: float = 0.0
    original_seconds: float = 0.0


def read_log(folder: str) -> list[Entry]:
    # A last line without a line break is incomplete, because its process was ended.
    return [
        Entry(*json.loads(line))
        for file in sorted(Path(folder).iterdir())
        for line in file.read_text(encoding="ascii").split("\n")[:-1]
    ]


class _Process:
    """The state of one process. A forked child starts with a new one."""

    def __init__(self) -> None:
        # One call runs at a time, so that no other thread moves NumPy's generator during a check.
        self.lock = threading.RLock()
        self.busy = False
        self.runs_original = False
        self.calls: collections.Counter[str] = collections.Counter()


_process = _Process()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: _Process.__init__(_process))
_originals = Originals()
_watched: set[str] = set()


def watch(dropin: str, installed_as: str) -> None:
    """Start checking the functions of one drop-in against the package that it displaces."""
    if dropin in _watched:
        return
    _watched.add(dropin)

    def load(module: str) -> Any:
        return _originals.load(f"{installed_as}.{module}")

    for path, replay in REPLAYS.get(dropin, {}).items():
        module, _, attribute = path.partition(":")
        *classes, function = attribute.split(".")
        home = import_module(f"rouge_fast.compat.{dropin}.{module}")
        owner = functools.reduce(getattr, classes, home)
        checker = _Checker(f"{dropin}.{module}.{attribute}", functools.partial(replay, load))
        wrapper = checker.wrap(getattr(owner, function))
        # Pickle finds a function by these names. For an inherited method they name the base class.
        wrapper.__module__, wrapper.__qualname__ = home.__name__, attribute
        setattr(owner, function, wrapper)
        # Otherwise the drop-in would see an overridden method, and would skip its fast path.
        if hasattr(home, f"_own_{function}"):
            setattr(home, f"_own_{function}", wrapper)


def checked(label: str, ours: Any, original: Any, owner: object) -> Callable[..., Any]:
    """Wrap a patched function of `owner`, so that it is checked against the one it replaces."""
    if label not in CHECKED_PATCHES:
        return ours  # type: ignore[no-any-return]
    checker = _Checker(label, lambda *args, **kwargs: lambda: original(*args, **kwargs))

    @functools.wraps(ours)
    def either(*args: Any, **kwargs: Any) -> Any:
        """Keep rouge-fast out of an original's result, as where rouge-score calls NLTK."""
        return (original if _process.runs_original else ours)(*args, **kwargs)

    wrapper = checker.wrap(either)
    if isinstance(owner, ModuleType):  # pickle finds a function by these names
        wrapper.__module__, wrapper.__qualname__ = owner.__name__, label.rpartition(".")[2]
    return wrapper


class _Outcome(NamedTuple):
    value: Any
    error: Exception | None
    seconds: float
    #: Whether the call returned a generator. `value` is then a list of its items.
    generated: bool = False

    @classmethod
    def of(cls, call: Callable[[], Any]) -> "_Outcome":
        start = time.perf_counter()
        try:
            value = call()
            if generated := isinstance(value, GeneratorType):
                value = list(value)
            return cls(value, None, time.perf_counter() - start, generated)
        except Exception as error:
            return cls(None, error, time.perf_counter() - start)

    def agrees_with(self, other: "_Outcome") -> bool:
        if self.error is not None or other.error is not None:
            return type(self.error) is type(other.error)
        # The texts are for NaN, which does not equal itself.
        return bool(_plain(self.value) == _plain(other.value)) or str(self) == str(other)

    def __str__(self) -> str:
        return repr(_plain(self.value) if self.error is None else self.error)


def _plain(value: Any) -> Any:
    """Turn a dict's tensors into Python's numbers, since a tensor prints only four digits."""
    if type(value) is not dict:
        return value
    return {name: x.tolist() if hasattr(x, "tolist") else x for name, x in value.items()}


def _has_iterator(*arguments: object) -> bool:
    """Say whether the drop-in would use up an argument, and leave nothing for the original."""
    return any(
        _has_iterator(*x) if isinstance(x, list | tuple) else isinstance(x, Iterator)
        for x in arguments
    )


class _Checker:
    def __init__(self, label: str, replay: Replay) -> None:
        self._label = label
        self._replay = replay
        self._folder = os.environ[_environment.VERIFY_LOG]
        self._every = int(os.environ[_environment.EVERY])
        self._original_runs = True

    def wrap(self, function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def checked(*args: Any, **kwargs: Any) -> Any:
            with _process.lock:
                if _process.busy:  # called by a function that is itself being watched
                    return function(*args, **kwargs)
                _process.busy = True
                try:
                    if self._is_due() and not _has_iterator(*args, *kwargs.values()):
                        return self._check(function, args, kwargs)
                    return function(*args, **kwargs)
                finally:
                    _process.busy = _process.runs_original = False

        return checked

    def _log(self, entry: Entry) -> None:
        path = Path(self._folder, f"{os.getpid()}.jsonl")
        # The folder is gone if this process has outlived the command.
        with contextlib.suppress(FileNotFoundError), path.open("a", encoding="ascii") as file:
            file.write(json.dumps(entry) + "\n")

    def _is_due(self) -> bool:
        calls = _process.calls[self._label] = _process.calls[self._label] + 1
        return self._original_runs and (calls <= FIRST_CALLS or calls % self._every == 0)

    def _check(self, function: Callable[..., Any], args: Any, kwargs: Any) -> Any:
        try:
            original = self._replay(*args, **kwargs)
        except Exception as error:
            original = None
            # A TypeError comes from a call with the wrong arguments, and the caller must see it.
            if not isinstance(error, TypeError):
                self._original_runs = False
                self._log(Entry("unchecked", self._label, str(error)))
        if original is None:
            return function(*args, **kwargs)
        ours = _Outcome.of(lambda: function(*args, **kwargs))
        _process.runs_original = True
        theirs = _Outcome.of(original)
        if isinstance(theirs.error, RecursionError):
            entry = Entry("overflow", self._label)
        elif isinstance(theirs.error, CannotRunError):
            entry = Entry("unchecked", self._label, str(theirs.error))
        elif ours.agrees_with(theirs):
            # The first call also pays for imports and tables, so it says nothing about speed.
            seconds = (ours.seconds, theirs.seconds) if _process.calls[self._label] > 1 else (0, 0)
            entry = Entry("equal", self._label, "", *seconds)
        else:
            given = [*map(_brief.repr, args), *(f"{k}={_brief.repr(v)}" for k, v in kwargs.items())]
            detail = (
                f"  given:      {', '.join(given)}\n"
                f"  rouge-fast: {str(ours)[:2000]}\n"
                f"  original:   {str(theirs)[:2000]}"
            )
            entry = Entry("different", self._label, detail)
        self._log(entry)
        if ours.error is not None:
            raise ours.error
        return (item for item in ours.value) if ours.generated else ours.value

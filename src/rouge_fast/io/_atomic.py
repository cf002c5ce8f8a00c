"""Output that appears whole or not at all, and never replaces an input."""

import codecs
import io
import os
import signal
import stat
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import IO, Any

from rouge_fast._utils.errors import InputError
from rouge_fast.io._files import compression_by_name

# On macOS these names do not stat like their descriptors.
_DESCRIPTORS = {"/dev/stdout": 1, "/dev/fd/1": 1, "/dev/stderr": 2, "/dev/fd/2": 2}
# The temporary and final names of the files that are being written.
_PENDING: ContextVar[list[tuple[str, str]] | None] = ContextVar("rouge_fast.outputs", default=None)


@contextmanager
def output_file(path: str, *, inputs: Iterable[str], binary: bool = False) -> Iterator[IO[Any]]:
    """Open a file that gets its name only if the block ends without an exception.

    Enter it before the work, so that a bad path is refused at once. Nested files get their names
    together, at the end of the outermost block. Text is UTF-8 with LF, a name such as x.jsonl.zst
    is compressed, and "-" is standard output.
    """
    with ExitStack() as stack:
        if (pending := _PENDING.get()) is None:
            pending = stack.enter_context(_renaming_at_end())
        if path == "-":
            _refuse_inputs("standard output", 1, (), inputs)
            sys.stdout.flush()
            stream: IO[bytes] = sys.stdout.buffer
            stack.callback(stream.flush)
        else:
            stream = stack.enter_context(io.BufferedWriter(_open(path, inputs, pending)))
        compression: Any = compression_by_name(path)
        if compression:
            from xopen import xopen

            stream = stack.enter_context(xopen(stream, "wb", threads=0, format=compression))
        # A lone surrogate, which JSON input may hold, is written as JSON's own escape for it.
        text: Any = codecs.getwriter("utf-8")(stream, "backslashreplace")
        yield stream if binary else text


class _NamedFile(io.FileIO):
    """Adds the user's name for a file to the error of a failed write, as on a full disk."""

    def __init__(self, target: str | int, mode: str, shown_name: str) -> None:
        super().__init__(target, mode, closefd=isinstance(target, str))
        self.name = shown_name

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            error.filename = self.name
            raise

    def close(self) -> None:
        if not self.closed and self.mode == "xb":  # It must be on the disk before it is renamed.
            os.fsync(self.fileno())
        super().close()


def _open(path: str, inputs: Iterable[str], pending: list[tuple[str, str]]) -> _NamedFile:
    if not os.path.basename(path):
        raise InputError(f"cannot write {path!r}; give the name of a file")
    descriptor, target = _DESCRIPTORS.get(path), Path(os.path.realpath(path))
    exists = os.path.exists(path)
    is_special = descriptor or (exists and not os.path.isfile(path))
    _refuse_inputs(path, descriptor or path, () if is_special else target.parents, inputs)
    # After `> log`, the log is standard output too. Replacing it would lose the other output.
    descriptor = descriptor or next((number for number in (1, 2) if _is_same(path, number)), None)
    if descriptor or is_special:  # A pipe or a device cannot be replaced.
        return _NamedFile(descriptor or path, "wb", path)
    if exists and not os.access(target, os.W_OK):
        raise InputError(f"{path} is read-only; choose another name")
    temporary = str(target.with_name(f".{target.name[:50]}.{os.urandom(4).hex()}.tmp"))
    pending.append((temporary, str(target)))
    try:
        file = _NamedFile(temporary, "xb", path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}; choose another place") from None
    # On Windows this would only make the file stay hidden, on a drive that hides such names.
    if exists and os.name != "nt":
        os.chmod(temporary, stat.S_IMODE(target.stat().st_mode))
    return file


@contextmanager
def _renaming_at_end() -> Iterator[list[tuple[str, str]]]:
    """Rename the listed files once all outputs are whole. If any output fails, remove them all."""
    pending: list[tuple[str, str]] = []
    with ExitStack() as stack:
        # A scheduler's SIGTERM and a closed terminal's SIGHUP become an exit that cleans up.
        is_main = threading.current_thread() is threading.main_thread()
        for each in {signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)}:
            if is_main and signal.getsignal(each) is signal.SIG_DFL:
                signal.signal(each, lambda number, frame: sys.exit(128 + number))
                stack.callback(signal.signal, each, signal.SIG_DFL)
        stack.callback(_PENDING.reset, _PENDING.set(pending))
        try:
            yield pending
            for names in pending:
                os.replace(*names)
        finally:
            for leftover, _ in pending:
                with suppress(OSError):
                    os.remove(leftover)


def _refuse_inputs(name: str, output: str | int, folders: Any, inputs: Iterable[str]) -> None:
    for path in inputs:
        if _is_same(source := 0 if path == "-" else path, output) and os.path.isfile(source):
            raise InputError(f"{name} is also an input, and would be lost; choose another name")
        if os.path.isdir(path) and any(_is_same(path, str(folder)) for folder in folders):
            raise InputError(f"{name} is inside the input folder {path}; choose another place")


def _is_same(one: str | int, other: str | int) -> bool:
    try:  # On Windows, NUL, the console and pipes all have the file number 0.
        return os.path.samefile(one, other) and os.stat(one).st_ino != 0
    except OSError:
        return False

"""Output that appears whole or not at all, and never replaces an input."""

import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

from rouge_fast._utils.errors import InputError


@contextmanager
def output_file(path: str, *, inputs: Iterable[str], binary: bool = False) -> Iterator[IO[Any]]:
    """Open a file that gets its name only if the block ends without an exception.

    Enter it before the work, so that a bad path is refused at once. Text is UTF-8 with LF, a name
    that ends in .gz is compressed, and "-" is standard output.
    """
    with _binary_output(path, inputs) as file, _compressed(file, path) as stream:
        if binary:
            yield stream
            return
        import codecs

        # A lone surrogate, which JSON input may hold, is written as JSON's own escape for it.
        yield codecs.getwriter("utf-8")(stream, "backslashreplace")  # type: ignore[misc]


@contextmanager
def _compressed(file: IO[bytes], path: str) -> Iterator[Any]:
    if not path.lower().endswith(".gz"):
        yield file
        return
    import gzip

    with gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0) as stream:
        yield stream


@contextmanager
def _binary_output(path: str, inputs: Iterable[str]) -> Iterator[IO[bytes]]:
    if path == "-":
        sys.stdout.flush()
        yield sys.stdout.buffer
        return
    if not os.path.basename(path):
        raise InputError(f"cannot write {path!r}; give the name of a file")
    existing = _status(path)
    if existing and not stat.S_ISREG(existing.st_mode):  # A pipe or a device cannot be replaced.
        with open(path, "wb") as file:
            yield file
        return
    target = os.path.realpath(path)
    folder, name = os.path.split(target)
    _refuse_inputs(path, existing, _status(folder), inputs)
    # After `> log`, /dev/stdout is the log. Replacing it would lose the other output.
    for descriptor in (1, 2):
        if existing and (status := _status(descriptor)) and os.path.samestat(status, existing):
            with open(descriptor, "wb", closefd=False) as file:
                yield file
            return
    if existing and not os.access(target, os.W_OK):
        raise InputError(f"{path} is read-only; choose another name")
    temporary = os.path.join(folder, f".{name[:50]}.{os.urandom(4).hex()}.tmp")
    try:
        file = open(temporary, "xb")  # noqa: SIM115
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}; choose another place") from None
    try:
        with _unwinding_on_termination(), file:
            if existing:
                os.chmod(temporary, stat.S_IMODE(existing.st_mode))
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(temporary, target)
    finally:
        with suppress(FileNotFoundError):
            os.remove(temporary)


@contextmanager
def _unwinding_on_termination() -> Iterator[None]:
    """Turn a job scheduler's SIGTERM into an exit that removes the temporary file."""
    import signal
    import threading

    ours = (
        threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGTERM) is signal.SIG_DFL
    )
    if ours:
        signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        yield
    finally:
        if ours:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _refuse_inputs(
    path: str, existing: os.stat_result | None, folder: os.stat_result | None, inputs: Iterable[str]
) -> None:
    for name in inputs:
        status = _status(0 if name == "-" else name)
        if status and existing and os.path.samestat(status, existing):
            raise InputError(f"{path} is also an input, and would be lost; choose another name")
        if status and folder and os.path.samestat(status, folder):
            raise InputError(f"{path} is inside the input folder {name}; choose another place")


def _status(path: str | int) -> os.stat_result | None:
    try:
        return os.stat(path)
    except OSError:
        return None

"""Reads summary files, and the file list that `-z` takes in place of XML."""

import os
from typing import NamedTuple

from rouge_fast.compat.rouge155._errors import Rouge155Error, Warn
from rouge_fast.compat.rouge155._text import has_cr_lines

_READ_ONLY = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_BLOCK = 1 << 16


class Entry(NamedTuple):
    """One evaluation of a configuration."""

    id: str
    format: str
    peers: dict[str, bytes]  # a path for each system
    models: list[bytes]


def read_file(path: bytes, role: str) -> bytes:
    """Return a file's bytes. This is faster than `open`, and a run reads thousands of files."""
    try:
        descriptor = os.open(path, _READ_ONLY)
        try:
            blocks = []
            while block := os.read(descriptor, _BLOCK):
                blocks.append(block)
        finally:
            os.close(descriptor)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise Rouge155Error(f"cannot read {role} {show(path)}: {reason}") from error
    return b"".join(blocks)


def show(path: bytes) -> str:
    return repr(path.decode(errors="backslashreplace"))


def read_list(path: bytes, summary_format: str, system: str, warn: Warn) -> list[Entry]:
    entries: list[Entry] = []
    summary_format = summary_format.upper()
    content = read_file(path, "the file list")
    if has_cr_lines(content):
        warn(f"the lines of {show(path)} end in CR alone, so they count as one; save it with LF")
    for number, line in enumerate(content.split(b"\n"), 1):
        paths = line.split()
        if not paths or line.startswith(b"#"):
            continue
        if len(paths) < 2:
            raise Rouge155Error(
                f"{show(path)}, line {number}: expected a peer's path and then its models' paths,"
                " separated by spaces (for an XML configuration, leave out -z)"
            )
        entries.append(Entry(str(len(entries) + 1), summary_format, {system: paths[0]}, paths[1:]))
    return entries

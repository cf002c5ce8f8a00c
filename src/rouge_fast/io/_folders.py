"""Folders of one text a file."""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import closing

from rouge_fast._utils.errors import InputError
from rouge_fast.io._options import ReadOptions
from rouge_fast.io._text_file import TextFile

_LITTER = ("thumbs.db", "desktop.ini", "__macosx")

# Ways to tell which files belong together, the surest first: 7.txt and 7.txt; 7.dec and 7.ref;
# 007_decoded.txt and 7_reference.txt.
_KEYS: tuple[Callable[[str], object], ...] = (
    lambda name: name,
    lambda name: os.path.splitext(name.removesuffix(".gz"))[0],
    lambda name: tuple(map(int, re.findall(r"[0-9]+", name))) or name,
)


def file_names(folder: str) -> list[str]:
    """Without hidden files, in the order people count: 2.txt comes before 10.txt."""
    names = []
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.startswith(".") or entry.name.lower() in _LITTER:
                continue
            if entry.is_dir():
                raise InputError(
                    f"{entry.path} is a folder inside a folder of texts; name the folder that "
                    "holds the files themselves, or move this one out"
                )
            names.append(entry.name)
    return sorted(names, key=_natural_order)


def match_names(folders: Sequence[str]) -> list[list[str]]:
    """Each folder's files, in the order of their partners in the first folder."""
    listings = [file_names(folder) for folder in folders]
    nearest: tuple[int, str, str] | None = None
    for key in _KEYS:
        keyed = [{key(name): name for name in names} for names in listings]
        if list(map(len, keyed)) != list(map(len, listings)):
            continue
        lonely = [
            (os.path.join(folder, name), other_folder)
            for folder, files in zip(folders, keyed, strict=True)
            for other_folder, other in zip(folders, keyed, strict=True)
            for file_key, name in files.items()
            if file_key not in other
        ]
        if not lonely:
            return [[files[file_key] for file_key in keyed[0]] for files in keyed]
        if nearest is None or len(lonely) < nearest[0]:
            nearest = (len(lonely), *lonely[0])
    _, path, other_folder = nearest or (0, "", "")
    counts = ", ".join(f"{len(n):,} in {f}" for f, n in zip(folders, listings, strict=True))
    raise InputError(
        f"{path} has no partner in {other_folder} (files: {counts}); give the files of an item "
        "the same name, or the same number in their names"
    )


def read_text(path: str, options: ReadOptions) -> str:
    with closing(TextFile(path, options)) as file:
        blocks, size = [], -1  # the last line feed is no part of the text
        for block, _ in file.blocks():
            blocks.append(block)
            size += len(block)
            if size > options.max_line_bytes:
                raise file.too_long(1, "text")
    return b"".join(blocks).decode().rstrip("\n")


def _natural_order(name: str) -> tuple[list[str | int], str]:
    parts = re.split(r"([0-9]+)", name)
    return [int(part) if i % 2 else part for i, part in enumerate(parts)], name

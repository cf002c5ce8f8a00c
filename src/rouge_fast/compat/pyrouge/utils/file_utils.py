"""pyrouge's file helpers."""

import os
from collections.abc import Callable
from pathlib import Path

StrPath = str | os.PathLike[str]


class DirectoryProcessor:
    """Converts a folder of texts."""

    @staticmethod
    def process(input_dir: StrPath, output_dir: StrPath, function: Callable[[str], str]) -> None:
        """Write `function(text)` of each UTF-8 file to a file of the same name in `output_dir`."""
        os.makedirs(output_dir, exist_ok=True)
        for name in os.listdir(input_dir):
            path = os.path.join(input_dir, name)
            with open(path, "rb", buffering=0) as source:
                content = source.read()
            try:
                text = content.decode()
            except UnicodeDecodeError as error:
                error.reason += f" in {path}; save that file as UTF-8"
                raise
            with open(os.path.join(output_dir, name), "wb") as target:
                target.write(function(text).encode())


def str_from_file(path: StrPath) -> str:
    """A file's text without the whitespace around it."""
    return Path(path).read_text().strip()


def list_files(dir_path: StrPath, recursive: bool = True) -> list[str]:
    """The paths of the files in a folder."""
    paths = []
    for folder, _, names in os.walk(dir_path):
        paths += [os.path.join(folder, name) for name in names]
        if not recursive:
            break
    return paths


def verify_dir(path: StrPath, name: str | None = None) -> None:
    """Raise FileNotFoundError unless `path` exists."""
    if not os.path.exists(path):
        role = f"{name} folder" if name else "folder"
        raise FileNotFoundError(f"the {role} {os.fspath(path)!r} does not exist")

"""The options for reading one input, and those for pairing several."""

import os
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from typing import NamedTuple

from rouge_fast._utils.errors import InputError, spell_option, unknown_name

# Each format has the module that reads it. That is imported only when it is needed.
FORMATS = dict.fromkeys(["lines", "fairseq", "id-text"], "_formats")
FORMATS |= {"jsonl": "_json", "json": "_json", "csv": "_cells", "tsv": "_cells", "excel": "_cells"}
FORMATS |= {"parquet": "_arrow", "arrow": "_arrow"}
MISSING = ("skip", "zero")
REPEATS = ("samples", "references", "first")

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | None
Names = str | Iterable[str] | None


class ReadOptions(NamedTuple):
    input_format: Names = None  # Each is a value for all inputs, or PATH=VALUE for one.
    encoding: Names = None  # The same holds here.
    delimiter: str | None = None
    quoting: bool = True
    sheet: str | None = None
    records: str | None = None
    max_line_bytes: int = 100_000_000
    max_json_depth: int = 100

    def checked(self) -> "ReadOptions":
        """Return the options with "tab" turned into a tab, or raise if one cannot be used."""
        for name in _by_path(self.input_format).values():
            if name not in FORMATS:
                raise unknown_name("input_format", name, FORMATS)
        for name in _by_path(self.encoding).values():
            try:
                "a".encode(name).decode(name, "replace")
            except (LookupError, ValueError):
                problem = f"unknown encoding {name!r}; common ones are gbk, shift_jis and cp1252"
                raise InputError(problem, option="encoding") from None
        delimiter = "\t" if self.delimiter in ("tab", "\\t") else self.delimiter
        if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
            problem = f"give {spell_option('delimiter')} 'tab', or one character that is no quote"
            raise InputError(problem, option="delimiter")
        return self._replace(delimiter=delimiter)


class PairOptions(NamedTuple):
    predictions: Paths = None
    references: Paths = None
    source: Paths = None
    prediction_field: Names = None
    reference_field: Names = None
    source_field: str | None = None
    id_field: str | None = None
    prompt_field: str | None = None
    system_field: str | None = None  # It takes the systems from one long table.
    group_by: str | None = None  # An id may start again in each group.
    columns: Names = None
    where: Names | Mapping[str, object] = None
    missing: str | None = None
    repeats: str | None = None
    sentence_marker: Names = None
    sentence_lists: bool = False
    reference_groups: bool = False
    keeps_prompts: bool = False  # The tables get prompts, which can also show what are samples.
    needs_system: bool = True  # Otherwise the references may come alone.


def value_for(option: Names, path: str) -> str | None:
    """Return the value that was given for a file, its folder or its pattern, or else for all."""
    values, path = _by_path(option), os.path.abspath(path)
    for named in filter(None, values):
        whole = os.path.abspath(named)
        if path == whole or path.startswith(whole + os.sep) or fnmatchcase(path, whole):
            return values[named]
    return values.get("")


def as_strings(values: Paths) -> list[str]:
    every = [values] if isinstance(values, str | os.PathLike) else values or ()
    return [os.fspath(value) for value in every]


def _by_path(option: Names) -> dict[str, str]:
    values: dict[str, str] = {}
    for path, _, value in (each.rpartition("=") for each in as_strings(option)):
        if values.setdefault(path, value) != value:
            problem = f"{values[path]} and {value} are both given for {path or 'all the inputs'}"
            raise InputError(f"{problem}; give each input one, as in PATH={value}")
    return values

"""The options that every reader shares, and the limits on what is read."""

import argparse
from typing import NamedTuple

from rouge_fast.cli._argument_types import whole_number

FORMATS = ("lines", "jsonl", "json", "csv", "tsv", "parquet")


class ReadOptions(NamedTuple):
    input_format: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    quoting: bool = True
    max_line_bytes: int = 100_000_000
    max_json_depth: int = 100

    @classmethod
    def from_arguments(cls, arguments: argparse.Namespace) -> "ReadOptions":
        return cls(*(getattr(arguments, name) for name in cls._fields))


def add_read_options(parser: argparse.ArgumentParser) -> None:
    defaults = ReadOptions()
    group = parser.add_argument_group("reading files")
    group.add_argument(
        "--input-format",
        choices=FORMATS,
        metavar="NAME",
        help=f"{', '.join(FORMATS)} (default: by each file's name)",
    )
    group.add_argument(
        "--encoding",
        type=_encoding,
        metavar="NAME",
        help="of files that are not Unicode, such as gbk, shift_jis or cp1252",
    )
    group.add_argument(
        "--delimiter",
        type=_delimiter,
        metavar="CHAR",
        help="between the cells of a table (default: as in its header row)",
    )
    group.add_argument(
        "--no-quoting",
        dest="quoting",
        action="store_false",
        help="quotation marks in a table are ordinary text",
    )
    group.add_argument(
        "--max-line-bytes",
        type=whole_number(1),
        default=defaults.max_line_bytes,
        metavar="N",
        help=f"refuse a longer line or record (default: {defaults.max_line_bytes:,})",
    )
    group.add_argument(
        "--max-json-depth",
        type=whole_number(1, 800),  # Python's JSON parser recurses, and gives up near 1,000
        default=defaults.max_json_depth,
        metavar="N",
        help="refuse JSON that is nested deeper (default: %(default)s)",
    )


def _encoding(name: str) -> str:
    try:
        "a".encode(name).decode(name, "replace")
    except (LookupError, ValueError):
        raise argparse.ArgumentTypeError(
            f"unknown encoding {name!r}; common ones are gbk, big5, shift_jis, euc_kr and cp1252"
        ) from None
    return name


def _delimiter(text: str) -> str:
    delimiter = "\t" if text in ("tab", "\\t") else text
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise argparse.ArgumentTypeError("give one character other than a quotation mark, or 'tab'")
    return delimiter

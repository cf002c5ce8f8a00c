"""The flags for reading files. Each is a keyword of `rouge_fast.io.read_pairs`."""

import argparse
import os
import re
from typing import Any

from rouge_fast._utils.errors import InputError
from rouge_fast.cli._argument_types import whole_number
from rouge_fast.cli._parser import Parser
from rouge_fast.io._options import FORMATS, MISSING, REPEATS, PairOptions, ReadOptions
from rouge_fast.io._pairs import PairReader

_DEFAULTS = ReadOptions()
_INPUT_FLAGS = {
    "inputs INPUT": "records with predictions and references: JSONL, JSON, CSV, TSV, Parquet, Arrow"
    " or Excel, compressed or not; a folder or a quoted pattern of shards; - is standard input",
    "-p --predictions PATH...": "a system's texts: a file with one a line, a folder with one a"
    " file, or records",
    "-r --references PATH...": "the references, in any of those forms; repeat it for several",
    "--prediction-field NAME...": "the field or column of the predictions, such as output.text for"
    " a nested one (default: a usual name, such as prediction or hypothesis)",
    "--reference-field NAME...": "that of the references, which may be a list; repeat it for"
    " several (default: a usual name, such as reference or target)",
    "--id-field NAME": "join the files on this field; '' pairs them by position (default: a shared"
    " id)",
    "--missing RULE": "skip or zero, for an absent or null prediction or a failed request (default:"
    " stop)",
    "--repeats RULE": "what the rows of one id are: samples or references; first keeps only the"
    " first",
    "--prompt-field NAME": "cut this off predictions that repeat it; '' keeps it (default: a usual"
    " name)",
    "--where FIELD=VALUE...": "read only the records with this value; repeat it for several fields",
    "--sentence-lists": "a list is one text's sentences or tokens, not several references",
    "--reference-groups": "in a line file, blank lines divide the references of the items",
    "--sentence-marker TEXT...": "stands for a line break between sentences, such as '<n>'; repeat"
    " it for several",
}
_READING_FLAGS = {
    "--input-format NAME...": f"{', '.join(FORMATS)}; PATH=NAME is for one input (default: by each"
    " file's name)",
    "--encoding NAME...": "such as gbk, shift_jis or cp1252; PATH=NAME is for one input (default:"
    " UTF-8)",
    "--records PATH": "where the records are in nested JSON, as in 'data.*.rows' (default: by their"
    " fields)",
    "--sheet NAME": "of a workbook (default: the one that fits)",
    "--delimiter CHAR": "between the cells of a table (default: as in its header row)",
    "--no-quoting": "quotation marks in a table are ordinary text",
    "--max-line-bytes N": f"refuse a longer line or record (default: {_DEFAULTS.max_line_bytes:,})",
    "--max-json-depth N": "refuse JSON that is nested deeper (default: %(default)s)",
}


def add_input_arguments(parser: Parser) -> None:
    """Declare what `open_pairs` reads. Parse with `parse_intermixed_args`."""
    rules: Any = {"missing": {"choices": MISSING}, "repeats": {"choices": REPEATS}}
    parser.add_flags("input", _INPUT_FLAGS, inputs={"nargs": "*"}, **rules)
    add_read_options(parser)


def add_read_options(parser: Parser) -> None:
    parser.add_flags(
        "reading files",
        _READING_FLAGS,
        no_quoting={"dest": "quoting", "action": "store_false"},
        max_line_bytes={"type": whole_number(1), "default": _DEFAULTS.max_line_bytes},
        # Python's JSON parser recurses, and gives up near 1,000.
        max_json_depth={"type": whole_number(1, 800), "default": _DEFAULTS.max_json_depth},
    )


def read_options(arguments: argparse.Namespace) -> ReadOptions:
    return ReadOptions(*(getattr(arguments, name) for name in ReadOptions._fields)).checked()


def open_pairs(arguments: argparse.Namespace, **more: Any) -> PairReader:
    """`more` are other keywords of `PairReader`."""
    for word in arguments.inputs:
        if re.fullmatch(r"(rouge(\d+|L|Lsum|W|SU?\d*),?)+", word) and not os.path.exists(word):
            raise InputError(f"{word} is left over; write --metrics rouge1,rouge2 without spaces")
    names = vars(arguments).keys() & {*PairOptions._fields, *ReadOptions._fields}
    keywords = {name: getattr(arguments, name) for name in names}
    columns = getattr(arguments, "keep_fields", None)
    return PairReader(arguments.inputs, columns=columns, **keywords | more)

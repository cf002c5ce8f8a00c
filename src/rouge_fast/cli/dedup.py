"""`rouge-fast dedup`: drop the records whose text nearly repeats another."""

import argparse
import json
import math
import os
import pickle
import sys
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from typing import IO, NamedTuple

from rouge_fast import Score, Scorer
from rouge_fast._engine.search import BestMatches, Collection, Place, matches_of
from rouge_fast._search import search_scorer, search_signature
from rouge_fast._utils.errors import InputError, counted, warn
from rouge_fast.cli._input_options import add_read_options, read_options
from rouge_fast.cli._options import (
    add_scorer_options,
    in_command_line_terms,
    option_paths,
    refusals_as_input_errors,
    scorer_keywords,
)
from rouge_fast.cli._parser import Parser
from rouge_fast.cli._progress import Progress
from rouge_fast.io._atomic import output_file, show
from rouge_fast.io._fields import TEXT
from rouge_fast.io._records import Records, format_by_name
from rouge_fast.io._sources import MOST_ROWS
from rouge_fast.io._text_file import BLOCK_BYTES
from rouge_fast.io._writer import KeptFile

_EXAMPLES = """\
  rouge-fast dedup texts.jsonl --field text -o kept.jsonl
  rouge-fast dedup prompts.csv --threshold 0.8 -o kept.csv --dropped dropped.jsonl
  rouge-fast dedup train.jsonl --against test.jsonl -o clean.jsonl"""


class _Item(NamedTuple):
    number: int  # as `Records.place` takes it
    id: str | int | None
    text: str
    spelling: str  # of the whole record, for the output


# An item, and unless it is kept, the position of its match, that match, and their score.
_Outcome = tuple[_Item, tuple[int, _Item, Score] | None]


def main(argv: list[str] | None = None) -> int:
    arguments = _parse(sys.argv[1:] if argv is None else argv)
    with refusals_as_input_errors():
        scorer = search_scorer(arguments.metric, scorer_keywords(arguments))
    inputs = [arguments.input, *filter(None, [arguments.against]), *option_paths(arguments)]
    with ExitStack() as stack:
        records = stack.enter_context(_records(arguments.input, arguments.field, arguments))
        kept = dropped = None
        if arguments.output:
            kept = stack.enter_context(KeptFile(arguments.output, records).writing(inputs))
        if arguments.dropped:
            dropped = stack.enter_context(output_file(arguments.dropped, inputs=inputs))
        job = _Job(scorer, arguments, records, kept)
        n_kept = 0
        for row, (item, match) in enumerate(job.against() if arguments.against else job.within()):
            n_kept += match is None
            if match is None and kept:
                kept.write(row, item.spelling)
            elif match and dropped:
                _write_dropped(dropped, row, item, *match)
        if not job.count:
            raise InputError(f"{records.name} has no texts")
    _summarize(arguments, job.count, n_kept, job.n_empty, scorer)
    return 0


def _parse(argv: list[str]) -> argparse.Namespace:
    parser = Parser(
        "dedup",
        description="Go through the records in order, and drop each whose text has an F above the\n"
        "threshold against one that was kept.",
        examples=_EXAMPLES,
    )
    parser.add_argument(
        "input", metavar="INPUT", help="JSONL, JSON, CSV, TSV, Parquet, lines, a folder, or -"
    )
    for name, metavar, what in (
        ("--field", "NAME", "that holds the text (default: text, instruction, prompt or the like)"),
        ("--id-field", "NAME", "that names a record in --dropped (default: id)"),
        ("--against", "FILE", "compare each text with those of FILE, and with no others"),
        ("--against-field", "NAME", "that holds the text in that file (default: as --field)"),
    ):
        parser.add_argument(name, metavar=metavar, help=what)
    parser.add_argument(
        "--threshold", type=_threshold, default=0.7, metavar="F", help="0 to 1 (default: 0.7)"
    )
    parser.add_argument(
        "--metric", default="rougeL", metavar="NAME", help="rougeL (default), or any rougeN"
    )
    group = parser.add_argument_group("output")
    group.add_argument(
        "-o", "--output", metavar="FILE", help="write the kept records, in the input's format"
    )
    group.add_argument(
        "--dropped", metavar="FILE", help="write each dropped text, its match and score, as JSONL"
    )
    group.add_argument("--json", action="store_true", help="print the counts as JSON")
    add_scorer_options(parser, pairs=False)
    add_read_options(parser)
    arguments = parser.parse_args(argv)
    if arguments.against_field and not arguments.against:
        raise InputError("--against-field is for --against FILE; for INPUT give --field")
    if arguments.input == arguments.against == "-":
        raise InputError("only one of INPUT and --against can be standard input; name a file")
    if arguments.dropped and format_by_name(arguments.dropped) not in (None, "jsonl"):
        raise InputError(f"--dropped cannot write {arguments.dropped}; end the name in .jsonl")
    outputs = [os.path.realpath(path) for path in (arguments.output, arguments.dropped) if path]
    if len(set(outputs)) < len(outputs) and outputs[0] != os.devnull:
        raise InputError(f"-o and --dropped both name {arguments.output}; choose two names")
    return arguments


def _threshold(text: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not 0 <= number <= 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number from 0 to 1, such as 0.7")
    return abs(number)


def _records(
    path: str, field: str | None, arguments: argparse.Namespace, *, is_input: bool = True
) -> Records:
    role = TEXT._replace(
        given=(field,) if field else (), option="--field" if is_input else "--against-field"
    )
    id_field = arguments.id_field if is_input else None
    options = read_options(arguments)
    return Records(path, [role], options, id_field=id_field, whole=False)


class _Job:
    """Gives the outcome of each record, in order."""

    def __init__(
        self, scorer: Scorer, arguments: argparse.Namespace, records: Records, kept: KeptFile | None
    ) -> None:
        self._collection = Collection(scorer._engine)
        self._arguments = arguments
        self._records = records
        self._kept = kept
        self.count = self.n_empty = 0

    def within(self) -> Iterator[_Outcome]:
        """The records wait on disk, since the input may be a pipe and need not fit in memory."""
        collection, arguments = self._collection, self._arguments
        with tempfile.TemporaryFile() as spool:
            n_chunks = 0
            for items in self._input_chunks("Reading"):
                self._store(self._records, items)
                pickle.dump(list(map(tuple, items)), spool)
                n_chunks += 1
            verdicts, self.n_empty = BestMatches(self.count), collection.count_empty()
            with Progress("Comparing", "texts") as progress:
                collection.sift(
                    arguments.threshold,
                    arguments.workers,
                    verdicts,
                    lambda done: progress.update(done, done / self.count),
                )
            wanted = {match[0] for match in matches_of(verdicts) if match}
            originals: dict[int, _Item] = {}
            matches = enumerate(matches_of(verdicts))
            spool.seek(0)
            for _ in range(n_chunks):
                items = list(map(_Item._make, pickle.load(spool)))
                for item, (position, match) in zip(items, islice(matches, len(items)), strict=True):
                    if position in wanted:
                        originals[position] = item._replace(spelling="")
                    yield item, match and (match[0], originals[match[0]], Score(*match[1:]))

    def against(self) -> Iterator[_Outcome]:
        """Only the other file is held, so the input may be of any size."""
        arguments = self._arguments
        originals: list[_Item] = []
        field = arguments.against_field or arguments.field
        with _records(arguments.against, field, arguments, is_input=False) as others:
            for items in _chunks(others, None):
                self._store(others, items)
                originals += items
        if not originals:
            raise InputError(f"{others.name} has no texts")
        for items in self._input_chunks("Comparing"):
            with _in_command_line_terms():
                verdicts, n_empty = self._collection.match(
                    [item.text for item in items],
                    arguments.threshold,
                    arguments.workers,
                    _place(self._records, items),
                )
            self.n_empty += n_empty
            for item, match in zip(items, matches_of(verdicts), strict=True):
                yield item, match and (match[0], originals[match[0]], Score(*match[1:]))

    def _input_chunks(self, description: str) -> Iterator[list[_Item]]:
        with Progress(description, "texts") as progress:
            for items in _chunks(self._records, self._kept):
                self.count += len(items)
                yield items
                progress.update(self.count, self._records.fraction_read())

    def _store(self, records: Records, items: list[_Item]) -> None:
        with _in_command_line_terms():
            self._collection.extend([item.text for item in items], "texts", _place(records, items))


def _chunks(records: Records, kept: KeptFile | None) -> Iterator[list[_Item]]:
    items: list[_Item] = []
    size = 0
    for record, [text] in records:
        spelling = kept.spell(record) if kept else ""
        items.append(_Item(record.number, records.id(record), str(text), spelling))
        size += len(text) + len(spelling)
        if len(items) == MOST_ROWS or size > 8 * BLOCK_BYTES:
            yield items
            items, size = [], 0
    if items:
        yield items


def _place(records: Records, items: list[_Item]) -> Place:
    return lambda row: records.place(items[row].number)


@contextmanager
def _in_command_line_terms() -> Iterator[None]:
    with warnings.catch_warnings(record=True) as caught, refusals_as_input_errors():
        yield
    for warning in caught:
        warn(in_command_line_terms(str(warning.message)))


def _write_dropped(
    file: IO[str], position: int, item: _Item, match_position: int, match: _Item, score: Score
) -> None:
    row = {
        "item": position + 1,
        "id": item.id,
        "text": item.text,
        "match_item": match_position + 1,
        "match_id": match.id,
        "match_text": match.text,
        **score._asdict(),
    }
    file.write(json.dumps(row, ensure_ascii=False) + "\n")


def _summarize(
    arguments: argparse.Namespace, count: int, n_kept: int, n_empty: int, scorer: Scorer
) -> None:
    signature = search_signature(scorer, arguments.threshold)
    if arguments.json:
        counts = {"count": count, "kept": n_kept, "dropped": count - n_kept, "empty": n_empty}
        summary = json.dumps({"signature": signature, **counts}, indent=2)
    else:
        summary = f"{counted(count, 'text')}: {n_kept:,} kept, {count - n_kept:,} dropped"
        if n_empty:
            summary += f"\n{n_empty:,} of the kept had too few tokens to match anything"
        if not (arguments.output or arguments.dropped):
            summary += "\nnothing was written; give -o FILE or --dropped FILE"
        summary += f"\nsignature: {signature}"
    if "-" in (arguments.output, arguments.dropped):
        print(summary, file=sys.stderr)
    else:
        show(summary)

"""Reads the predictions of one or more systems and their references, a chunk at a time."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import chain
from typing import Any, NamedTuple, TypeVar

from rouge_fast._utils.errors import InputError, RougeWarning, counted, spell_option, warn
from rouge_fast.io._fields import PREDICTION, REFERENCE, FieldSpec, as_list, side_options
from rouge_fast.io._folders import match_names
from rouge_fast.io._options import ReadOptions
from rouge_fast.io._records import Records
from rouge_fast.io._sources import MOST_ROWS, LineSource, RecordSource, Rows

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | None
Names = str | Iterable[str] | None
_Located = TypeVar("_Located", InputError, RougeWarning)


class Chunk(NamedTuple):
    """A chunk of consecutive items."""

    start: int  # how many items came before
    predictions: list[Sequence[str]]  # one sequence for each system
    references: Sequence[str | list[str]]
    ids: Sequence[str | int | None] | None
    # Where each system's predictions are from, and then the references: inputs and record numbers.
    origins: list[list[tuple[Records, Sequence[int]]]]

    @property
    def size(self) -> int:
        return len(self.references)

    def place(self, row: int, system: int = -1) -> str:
        """The file and line of a system's prediction, or with -1 of the references."""
        return " or ".join(records.place(numbers[row]) for records, numbers in self.origins[system])

    def locate(self, problem: _Located, system: int) -> _Located:
        """Give a scorer's error or warning about a row of this chunk its file and line."""
        if (row := problem.row) is None:
            return problem
        if problem.side is None:
            return problem._at(row=self.start + row, place=f"item {self.start + row + 1}")
        system = -1 if problem.side == "references" else system
        records, numbers = self.origins[system][0]
        place = self.place(row, system)
        return problem._at(row=self.start + row, path=records.name, line=numbers[row], place=place)


class _Input(NamedTuple):
    records: Records
    source: LineSource | RecordSource
    n_systems: int  # its first columns are predictions; a column after them is the references


class PairReader:
    """A context manager that gives `Chunk` when iterated, once.

    `systems` names the systems, and `paths` lists what is read, for `output_file`.
    """

    def __init__(
        self,
        path: Paths = None,
        *,
        predictions: Paths = None,
        references: Paths = None,
        prediction_field: Names = None,
        reference_field: Names = None,
        id_field: str | None = None,
        sentence_marker: Names = None,
        **read_options: Any,
    ) -> None:
        options = ReadOptions(**read_options).checked()
        inputs, predictions, references = map(_listed, (path, predictions, references))
        self.paths: list[str] = [*inputs, *predictions, *references]
        _check_paths(inputs, predictions, references)
        self._markers: list[str] = sorted(_listed(sentence_marker), key=len, reverse=True)
        if "" in self._markers:
            raise InputError(
                f"{spell_option('sentence_marker')} is empty; put it in quotes, as in '<n>'",
                option="sentence_marker",
            )
        self._separate_references = bool(references)
        self._file_ids: dict[int, list[str]] = {}  # by input, for folders whose names are ids

        fields = _listed(prediction_field)
        predicting = [PREDICTION._replace(given=(name,)) for name in fields] or [PREDICTION]
        referring = [REFERENCE._replace(given=tuple(_listed(reference_field)))]
        # An INPUT supplies whatever -p and -r do not.
        both = ([] if predictions else predicting) + ([] if references else referring)
        wanted = [(path, predicting) for path in predictions]
        wanted += [(path, both) for path in inputs] + [(path, referring) for path in references]
        with ExitStack() as stack:
            self._inputs = [_open(path, specs, options, id_field, stack) for path, specs in wanted]
            _check_fields_are_used(self._inputs, wanted, id_field)
            folders = [i.records for i in self._inputs if i.records.format == "folder"]
            for folder, names in zip(folders, match_names([f.name for f in folders]), strict=True):
                folder.file_names = names
            self._stack = stack.pop_all()
        self.systems = _system_names([i.records.name for i in self._inputs if i.n_systems], fields)

    @property
    def signature(self) -> str:
        """The options that can change a score, as parts to append to a scorer's signature."""
        markers = ",".join(json.dumps(marker, ensure_ascii=False) for marker in self._markers)
        return f"|sentence_marker:{markers}" if markers else ""

    def __enter__(self) -> "PairReader":
        return self

    def __exit__(self, *details: object) -> None:
        self._stack.close()

    def fraction_read(self) -> float | None:
        fractions = [each.records.fraction_read() for each in self._inputs]
        return min((fraction for fraction in fractions if fraction is not None), default=None)

    def __iter__(self) -> Iterator[Chunk]:
        start = 0
        while any(ready := [each.source.ready() for each in self._inputs]):
            sizes = [n or each.source.spare for n, each in zip(ready, self._inputs, strict=True)]
            size = min(*sizes, MOST_ROWS)
            if not size:
                raise self._unequal(self._inputs[sizes.index(0)], ready)
            for each, n in zip(self._inputs, ready, strict=True):
                if not n:
                    warn(f"{each.records.name} ends in blank lines that were scored as empty texts")
            yield self._pairs(start, [each.source.take(size) for each in self._inputs])
            start += size
        if not start:
            names = ", ".join(dict.fromkeys(each.records.name for each in self._inputs))
            raise InputError(f"{names}: there are no texts to score; check the file")

    def _pairs(self, start: int, chunks: list[Rows]) -> Chunk:
        predictions, references, origins, reference_origins = [], [], [], []
        for each, rows in zip(self._inputs, chunks, strict=True):
            columns = [self._marked(column) for column in rows.columns]
            origin = (each.records, rows.numbers)
            predictions += columns[: each.n_systems]
            origins += [[origin]] * each.n_systems
            if len(columns) > each.n_systems:
                references.append(columns[-1])
                reference_origins.append(origin)
        if len(references) > 1 and self._separate_references:
            items = zip(*references, strict=True)
            references = [[[text for part in item for text in as_list(part)] for item in items]]
        elif len(references) > 1:
            lists = [list(map(as_list, column)) for column in references]
            _check_same("references", lists, reference_origins)
            del reference_origins[1:]
        ids = self._ids(start, chunks)
        return Chunk(start, predictions, references[0], ids, [*origins, reference_origins])

    def _ids(self, start: int, chunks: list[Rows]) -> Sequence[str | int | None] | None:
        """Items pair up by position, so ids that disagree mean that a file is out of order."""
        sides = [(each.records, rows) for each, rows in zip(self._inputs, chunks, strict=True)]
        origins, columns = [], []
        for records, rows in sides:
            if rows.ids and records.format != "folder":
                columns.append(rows.ids)
                origins.append((records, rows.numbers))
        for i, (records, rows) in enumerate(sides):
            if columns and records.file_names is not None:
                if not start:
                    self._file_ids[i] = _names_as_ids(records.file_names, str(columns[0][0]))
                if ids := self._file_ids.get(i):
                    columns.append(ids[start : start + len(rows.numbers)])
                    origins.append((records, rows.numbers))
        if len(columns) > 1:
            spelled = [[None if id_ is None else str(id_) for id_ in ids] for ids in columns]
            _check_same("ids", spelled, origins)
        return next((rows.ids for rows in chunks if rows.ids), None)

    def _marked(self, column: Sequence[Any]) -> Sequence[Any]:
        for marker in self._markers:
            column = [
                item.replace(marker, "\n")
                if isinstance(item, str)
                else [text.replace(marker, "\n") for text in item]
                for item in column
            ]
        return column

    def _unequal(self, short: _Input, ready: list[int]) -> InputError:
        long = next(each for each, n in zip(self._inputs, ready, strict=True) if n)
        first_extra = long.records.place(long.source.take(1).numbers[0])
        while n := long.source.ready():
            long.source.take(n)
        hint = "give every item one text in each"
        if "lines" in (short.records.format, long.records.format):
            hint += (
                " (in a line file an empty text is an empty line, and a line break inside a text "
                f"must be written as a {spell_option('sentence_marker')})"
            )
        return InputError(
            f"{_count(long)} but {_count(short)}, so {first_extra} has no partner; {hint}"
        )


def joined(chunks: Iterable[Chunk]) -> Chunk:
    """All the items as one chunk, for work that cannot be done a part at a time."""
    parts = list(chunks)

    def join(columns: Iterable[Sequence[Any]]) -> list[Any]:
        return list(chain.from_iterable(columns))

    ids = join(part.ids or [None] * part.size for part in parts)
    return Chunk(
        0,
        [join(columns) for columns in zip(*(part.predictions for part in parts), strict=True)],
        join(part.references for part in parts),
        ids if any(part.ids for part in parts) else None,
        [
            [
                (records, join(part.origins[i][j][1] for part in parts))
                for j, (records, _) in enumerate(origin)
            ]
            for i, origin in enumerate(parts[0].origins)
        ],
    )


def _listed(values: Paths) -> list[str]:
    return list(map(os.fspath, [values] if isinstance(values, str | os.PathLike) else values or ()))


def _open(
    path: str, specs: list[FieldSpec], options: ReadOptions, id_field: str | None, stack: ExitStack
) -> _Input:
    records = Records(path, specs, options, id_field=id_field, whole=False)
    stack.enter_context(records)
    if records.format in ("lines", "folder") and len(specs) > 1:
        raise InputError(
            f"{records.name} can hold only one text for each item; give {side_options('{} and {}')}"
        )
    n_systems = sum(spec.noun == PREDICTION.noun for spec in specs)
    if records.file is not None and records.format == "lines":
        return _Input(records, LineSource(records.file), n_systems)
    return _Input(records, RecordSource(records), n_systems)


def _check_paths(inputs: list[str], predictions: list[str], references: list[str]) -> None:
    if not inputs and not (predictions and references):
        raise InputError(
            side_options("give predictions and references: {} predictions.txt {} references.txt")
            + ", or one file of records such as pairs.jsonl"
        )
    if inputs and predictions and references:
        raise InputError(
            f"{inputs[0]} is left over; put {side_options('{} or {}')} before each file"
        )
    if predictions and len(inputs) > 1:
        raise InputError(
            f"{inputs[1]} is left over; put {side_options('{} or {}')} before each file"
        )
    if [*inputs, *predictions, *references].count("-") > 1:
        raise InputError("standard input (-) can be read only once; name a file for the others")


def _check_fields_are_used(
    inputs: list[_Input], wanted: list[tuple[str, list[FieldSpec]]], id_field: str | None
) -> None:
    given = {spec.option for _, specs in wanted for spec in specs if spec.given}
    given |= {"id_field"} if id_field else set()
    for each, (_, specs) in zip(inputs, wanted, strict=True):
        if each.records.format not in ("lines", "folder"):
            given -= {"id_field", *(spec.option for spec in specs)}
    if given:
        raise InputError(
            f"{spell_option(min(given))} was given, but that input is read as plain texts, which "
            f"have no fields; leave it out, or give {spell_option('input_format')}",
            option=min(given),
        )


def _names_as_ids(names: list[str], first_id: str) -> list[str]:
    """A folder's file names, spelled as the records' ids are. Empty if those name no files."""
    stems = [os.path.splitext(name.removesuffix(".gz"))[0] for name in names]
    return next((ids for ids in (names, stems) if first_id in ids), [])


def _check_same(
    what: str, columns: Sequence[Sequence[object]], origins: list[tuple[Records, Sequence[int]]]
) -> None:
    for column, (records, numbers) in zip(columns[1:], origins[1:], strict=True):
        for row, (first, other) in enumerate(zip(columns[0], column, strict=True)):
            if first != other and first is not None and other is not None:
                values, way_out = "", ""
                if what == "ids":
                    values = f" ({first!r} and {other!r})"
                    way_out = f", or ignore the ids with {spell_option('id_field', '')}"
                raise InputError(
                    f"{origins[0][0].place(origins[0][1][row])} and {records.place(numbers[row])} "
                    f"have different {what}{values}; put the same items in the same order in both"
                    + way_out
                )


def _count(each: _Input) -> str:
    unit = {"lines": "line", "folder": "file"}.get(each.records.format, "record")
    return f"{each.records.name} has {counted(each.source.taken, unit)}"


def _system_names(paths: list[str], fields: list[str]) -> list[str]:
    """As short as tells the systems apart: file names, else whole paths, else numbered."""
    names = [os.path.basename(os.path.normpath(path)) for path in paths]
    if len(set(names)) < len(set(paths)):
        names = paths
    if len(fields) > 1:
        names = fields if len(paths) == 1 else [f"{n}:{field}" for n in names for field in fields]
    if len(set(names)) < len(names):
        names = [f"{name} ({number})" for number, name in enumerate(names, 1)]
    return names

"""Reads the predictions of one or more systems and their references, a chunk at a time."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from rouge_fast._utils.errors import InputError, RougeWarning, spell_option, warn
from rouge_fast.io._alignment import Alignment, align
from rouge_fast.io._blocks import Batch, concatenate
from rouge_fast.io._fields import (
    PREDICTION,
    REFERENCE,
    SOURCE,
    FieldSpec,
    as_list,
    listed,
    side_options,
)
from rouge_fast.io._join import SAMPLED_IDS
from rouge_fast.io._options import ReadOptions
from rouge_fast.io._paths import are_shards
from rouge_fast.io._records import Records
from rouge_fast.io._sources import LineSource, RecordSource, Source
from rouge_fast.io._values import as_texts, spell_value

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
    columns: Mapping[str, Sequence[Any]] = {}  # the other fields that were asked for, by name
    prompts: Sequence[Any] | None = None  # from a field with a usual name; some may not be texts
    sources: Sequence[str | list[str]] | None = None  # a document, or its sentences

    @property
    def size(self) -> int:
        return len(self.references)

    def place(self, row: int, system: int = -1) -> str:
        """Return the file and line of a prediction or, with `system=-1`, of the references."""
        return " or ".join(records.place(numbers[row]) for records, numbers in self.origins[system])

    def locate(self, problem: _Located, system: int) -> _Located:
        """Give a scorer's error or warning about a row of this chunk its file and line."""
        if (row := problem.row) is None:
            return problem
        if problem.side is None:
            return problem._at(row=self.start + row, place=f"item {self.start + row + 1}")
        system = -1 if problem.side == "references" else system
        records, numbers = self.origins[system][0]
        where = records.locate(numbers[row]) | {"place": self.place(row, system)}
        return problem._at(row=self.start + row, **where)


class PairReader:
    """A context manager that gives `Chunk` when iterated, once.

    `systems` names the systems, and `paths` lists what is read, for `output_file`. With
    `repeats_expected`, an id that comes again draws no warning, and its rows stay apart.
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
        sentence_lists: bool = False,
        reference_groups: bool = False,
        where: Names | Mapping[str, object] = None,
        columns: Names = None,
        keep_fields: Names = None,
        source: Paths = None,
        source_field: str | None = None,
        repeats_expected: bool = False,
        **read_options: Any,
    ) -> None:
        if unknown := read_options.keys() - set(ReadOptions._fields):
            raise TypeError(f"there is no reading option {min(unknown)!r}")
        options = ReadOptions(**read_options).checked()
        inputs, predictions, references, source = map(
            _listed, (path, predictions, references, source)
        )
        shards = inputs if are_shards(inputs) else []
        inputs = inputs[:1] if shards else inputs
        _check_paths(inputs, predictions, references, source)
        self._markers = sorted(_listed(sentence_marker), key=len, reverse=True)
        if "" in self._markers:
            problem = f"{spell_option('sentence_marker')} is empty; put it in quotes, as in '<n>'"
            raise InputError(problem, option="sentence_marker")
        self._id_field = id_field
        self._where = _conditions(where)
        self._columns = list(dict.fromkeys([*_listed(columns), *_listed(keep_fields)]))
        self._source_column = None if source else source_field
        self._flags = {"sentence_lists": sentence_lists, "reference_groups": reference_groups}
        self._separate_references = bool(references)
        self._repeats_expected = repeats_expected
        self._seen_ids: set[object] | None = None if repeats_expected else set()

        def spec(usual: FieldSpec, *given: str) -> FieldSpec:
            return usual._replace(given=given, sentence_lists=sentence_lists)

        fields = _listed(prediction_field)
        predicting = [spec(PREDICTION, name) for name in fields] or [spec(PREDICTION)]
        referring = [spec(REFERENCE, *_listed(reference_field))]
        # A file in `path` supplies the sides that `predictions` and `references` do not.
        both = ([] if predictions else predicting) + ([] if references else referring)
        wanted: list[tuple[str | list[str], list[FieldSpec]]] = [
            *((path, predicting) for path in predictions),
            *((shards or path, both) for path in inputs),
            *((path, referring) for path in references),
            *([(source, [spec(SOURCE, *_listed(source_field))])] if source else []),
        ]
        with ExitStack() as stack:
            self._inputs = [
                stack.enter_context(
                    Records(
                        path,
                        specs,
                        options,
                        id_field=id_field,
                        columns=[*self._columns, *_listed(self._source_column)],
                        where=self._where,
                        groups=reference_groups and specs == referring,
                    )
                )
                for path, specs in wanted
            ]
            _check_formats(self._inputs, id_field, reference_groups)
            self._stack = stack.pop_all()
        files = (path for each in self._inputs for path in each.paths)
        self.paths = list(dict.fromkeys([*inputs, *predictions, *references, *source, *files]))
        names = [r.name for r in self._inputs if r.selector.specs[0].noun == PREDICTION.noun]
        self.systems = _system_names(names, fields)

    @property
    def signature(self) -> str:
        """The options that can change a score, as parts to append to a scorer's signature."""
        conditions = [f"{name}={value}" for name, value in self._where.items()]
        parts = {
            "sentence_marker": _quoted(self._markers),
            **{name: "yes" * bool(is_on) for name, is_on in self._flags.items()},
            "where": _quoted(conditions),
        }
        if self._id_field and self._alignment.uses_id_field:
            parts["id_field"] = _quoted([self._id_field])
        return "".join(f"|{name}:{value}" for name, value in parts.items() if value)

    def __enter__(self) -> "PairReader":
        return self

    def __exit__(self, *details: object) -> None:
        self._stack.close()

    def fraction_read(self) -> float | None:
        fractions = [each.fraction_read() for each in self._inputs]
        return min((fraction for fraction in fractions if fraction is not None), default=None)

    @cached_property
    def _alignment(self) -> Alignment:
        sources = list(map(_source_of, self._inputs))
        self._check_fields_exist(sources)
        return align(sources, self._id_field, self._stack, repeats_expected=self._repeats_expected)

    def __iter__(self) -> Iterator[Chunk]:
        start = 0
        for batches in self._alignment.batches:
            chunk = self._chunk(start, batches)
            start += chunk.size
            yield chunk
        if not start:
            names = ", ".join(dict.fromkeys(each.name for each in self._inputs))
            raise InputError(f"{names}: there are no texts to score; check the file")

    def _check_fields_exist(self, sources: Sequence[Source]) -> None:
        """Each field that an option names must be in some input."""
        selectors = [records.selector for records in self._inputs]
        names = list(dict.fromkeys(name for each in selectors for name in each.names))
        asked = dict.fromkeys(self._columns, "columns") | dict.fromkeys(self._where, "where")
        asked |= dict.fromkeys(_listed(self._source_column), "source_field")
        missing = [n for n in asked if not any(n in each.paths for each in selectors)]
        if self._id_field and names and not any(s.first and s.first.keys for s in sources):
            missing.append(self._id_field)
        if missing:
            raise InputError(
                f"no input has a field {missing[0]!r}; the fields are {listed(names)}",
                option=asked.get(missing[0], "id_field"),
            )
        for source, selector in zip(sources, selectors, strict=True):
            if source.first is None and (fields := [n for n in self._where if n in selector.paths]):
                conditions = " and ".join(f"{name}={self._where[name]}" for name in fields)
                problem = f"no record has {conditions}; check {spell_option('where')}"
                raise InputError(problem, path=source.records.name, option="where")

    def _chunk(self, start: int, batches: list[Batch]) -> Chunk:
        texts: dict[str, list[Any]] = {spec.noun: [] for spec in (PREDICTION, REFERENCE, SOURCE)}
        origins: dict[str, list[Any]] = {noun: [] for noun in texts}
        columns: dict[str, Sequence[Any]] = {}
        for records, batch in zip(self._inputs, batches, strict=True):
            columns = {**batch.fields, **columns}
            for spec, column in zip(records.selector.specs, batch.texts, strict=True):
                texts[spec.noun].append(self._marked(column))
                origins[spec.noun].append((records, batch.numbers))
        references = texts["reference"]
        if len(references) > 1 and self._separate_references:
            items = zip(*references, strict=True)
            references = [[[text for part in item for text in as_list(part)] for item in items]]
        elif len(references) > 1:
            _check_same_references(references, origins["reference"])
            del origins["reference"][1:]
        chunk = Chunk(
            start,
            texts["prediction"],
            references[0],
            self._ids(start, batches),
            [*([origin] for origin in origins["prediction"]), origins["reference"]],
            {name: columns[name] for name in self._columns},
            next((batch.prompts for batch in batches if batch.prompts), None),
            next(iter(texts["source"]), None),
        )
        if name := self._source_column:
            return chunk._replace(sources=self._marked(self._documents(chunk, name, columns[name])))
        return chunk

    def _documents(self, chunk: Chunk, name: str, values: Sequence[Any]) -> list[Any]:
        spec, documents = SOURCE._replace(sentence_lists=self._flags["sentence_lists"]), []
        for row, value in enumerate(values):
            try:
                documents.append(as_texts(value, (name,), spec))
            except InputError as error:
                raise chunk.locate(error._at(side="references", row=row), 0) from None
        return documents

    def _ids(self, start: int, batches: list[Batch]) -> Sequence[str | int | None] | None:
        """Return the ids of the first input that has some, and warn of the first repeat."""
        for records, batch in zip(self._inputs, batches, strict=True):
            if batch.ids and any(id_ is not None for id_ in batch.ids):
                if start < SAMPLED_IDS and records.format != "folder":
                    self._look_for_repeats(records, batch.ids[: SAMPLED_IDS - start], batch.numbers)
                return batch.ids
        return None

    def _look_for_repeats(
        self, records: Records, ids: Sequence[Any], numbers: Sequence[int]
    ) -> None:
        if (seen := self._seen_ids) is None:
            return
        if len(fresh := set(ids)) == len(ids) and seen.isdisjoint(fresh):
            seen |= fresh
            return
        for id_, number in zip(ids, numbers, strict=False):
            if id_ in seen and id_ not in (None, ""):
                self._seen_ids = None
                problem = (
                    f"the id {id_!r} is repeated, and each of its rows counts as an item; unless "
                    "they are several samples, remove the repeats"
                )
                if not self._separate_references:
                    problem += (
                        "; if they are several references for one prediction, keep them together "
                        f"in the file and name the id with {spell_option('id_field')}"
                    )
                warn(problem, option="id_field", **records.locate(number))
                return
            seen.add(id_)

    def _marked(self, column: Sequence[Any]) -> Sequence[Any]:
        for marker in self._markers:
            column = [
                item.replace(marker, "\n")
                if isinstance(item, str)
                else [text.replace(marker, "\n") for text in item]
                for item in column
            ]
        return column


def joined(chunks: Iterable[Chunk]) -> Chunk:
    """Return all the items as one chunk, for work that cannot be done a part at a time."""
    parts = list(chunks)

    def optional(name: str) -> list[Any] | None:
        columns = [getattr(part, name) for part in parts]
        filled = (c or [None] * part.size for c, part in zip(columns, parts, strict=True))
        return concatenate(*filled) if any(columns) else None

    return Chunk(
        0,
        list(map(concatenate, *(part.predictions for part in parts))),
        concatenate(*(part.references for part in parts)),
        optional("ids"),
        [
            [
                (records, concatenate(*(part.origins[i][j][1] for part in parts)))
                for j, (records, _) in enumerate(origin)
            ]
            for i, origin in enumerate(parts[0].origins)
        ],
        {name: concatenate(*(part.columns[name] for part in parts)) for name in parts[0].columns},
        optional("prompts"),
        optional("sources"),
    )


def _listed(values: Paths) -> list[str]:
    paths = [values] if isinstance(values, str | os.PathLike) else values or ()
    return [os.fspath(path) for path in paths]


def _quoted(texts: Iterable[str]) -> str:
    return ",".join(json.dumps(text, ensure_ascii=False) for text in texts)


def _conditions(where: Names | Mapping[str, object]) -> dict[str, str]:
    if isinstance(where, Mapping):
        return {name: spell_value(value) or "" for name, value in where.items()}
    conditions = [condition.partition("=") for condition in _listed(where)]
    if not all(name and sign for name, sign, _ in conditions):
        problem = f"give a field and its value, as in {spell_option('where', 'split=test')}"
        raise InputError(problem, option="where")
    if len({name for name, _, _ in conditions}) < len(conditions):
        raise InputError(f"give {spell_option('where')} one value for each field", option="where")
    return {name: value for name, _, value in conditions}


def _source_of(records: Records) -> Source:
    if records.file and records.format == "lines" and len(records.paths) == 1:
        return LineSource(records, records.file)
    return RecordSource(records, records.batches())


def _check_paths(
    inputs: list[str], predictions: list[str], references: list[str], source: list[str]
) -> None:
    if not inputs and not (predictions and references):
        raise InputError(
            side_options("give predictions and references: {} predictions.txt {} references.txt")
            + ", or one file of records such as pairs.jsonl"
        )
    if predictions and (extra := inputs[0 if references else 1 :]):
        raise InputError(
            f"{extra[0]} is left over; put {side_options('{} or {}')} before each file, or put a "
            "pattern for shards in quotes"
        )
    if [*inputs, *predictions, *references, *source].count("-") > 1:
        raise InputError("standard input (-) can be read only once; name a file for the others")


def _check_formats(inputs: list[Records], id_field: str | None, reference_groups: bool) -> None:
    """Refuse an option that the formats of the inputs would leave without effect."""
    given = {spec.option for each in inputs for spec in each.selector.specs if spec.given}
    given |= {"id_field"} if id_field else set()
    for each in inputs:
        if each.has_fields:
            given -= {"id_field", *(spec.option for spec in each.selector.specs)}
        elif len(each.selector.specs) > 1:
            problem = f"can hold only one text for each item; give {side_options('{} and {}')}"
            raise InputError(f"{each.name} {problem}")
        elif each.format == "folder":
            given -= {"id_field"}
        elif len(each.paths) > 1:
            warn(
                f"{each.name} was read as one text a line, file after file; if each file is one "
                "text, give their folder"
            )
    if given:
        raise InputError(
            f"{spell_option(min(given))} was given, but that input is read as plain texts, which "
            f"have no fields; leave it out, or give {spell_option('input_format')}",
            option=min(given),
        )
    if reference_groups and not any(each.format == "groups" for each in inputs):
        problem = f"{spell_option('reference_groups', True)} is for references in a line file"
        raise InputError(f"{problem}; leave it out", option="reference_groups")


def _check_same_references(
    columns: list[Sequence[Any]], origins: list[tuple[Records, Sequence[int]]]
) -> None:
    for column, origin in zip(columns[1:], origins[1:], strict=True):
        for row, (first, other) in enumerate(zip(columns[0], column, strict=True)):
            if as_list(first) != as_list(other):
                places = (records.place(numbers[row]) for records, numbers in (origins[0], origin))
                raise InputError(
                    f"{' and '.join(places)} have different references; put the same items in "
                    "both, or, if they are shards, give their folder or a pattern in quotes"
                )


def _system_names(paths: list[str], fields: list[str]) -> list[str]:
    """Return the shortest names that differ: file names, else whole paths, else numbered ones."""
    names = [os.path.basename(os.path.normpath(path)) for path in paths]
    if len(set(names)) < len(set(paths)):
        names = paths
    if len(fields) > 1:
        names = fields if len(paths) == 1 else [f"{n}:{field}" for n in names for field in fields]
    if len(set(names)) < len(names):
        names = [f"{name} ({number})" for number, name in enumerate(names, 1)]
    return names

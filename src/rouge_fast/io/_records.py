"""Reads one input of any format as tables: a file, a pipe, shards, or a folder of texts."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from functools import cached_property
from importlib import import_module
from itertools import chain
from typing import Any

from rouge_fast._utils.errors import InputError, spell_option
from rouge_fast.io import _files, _formats, _keys, _table
from rouge_fast.io._fields import Layout, is_item_id, layouts_of, plain
from rouge_fast.io._options import FORMATS, ReadOptions, value_for
from rouge_fast.io._table import Missing, Path, Repeated, Spool, Table, field_at, peek, spell_values
from rouge_fast.io._texts import TextField, choose_texts

_LINE_BITS = 40  # A record's number holds its line in so many bits, and its file above them.
_TOTAL = r"(?i)\s*((average|avg|mean|total|sum)\W*)?"  # what a row of totals has for a text


def _is_total(texts: list[Any]) -> bool:
    return not texts[-1] and all(re.fullmatch(_TOTAL, str(text or "")) for text in texts)


class Records(ExitStack):
    """One pass over an input, by `tables` or `whole`. It is a context manager.

    `paths` are the files, and `file` is the one being read. The keywords are `id_field`,
    `where`, `columns`, which are other fields to read, and `groups` for `reference_groups`.
    """

    def __init__(self, path: Any, specs: Any, options: ReadOptions, **asked: Any) -> None:
        super().__init__()
        self.callback(lambda: self.file and self.file.close())
        given = [path] if isinstance(path, str) else path
        found = [_files.find_files(each, value_for(options.input_format, each)) for each in given]
        self.paths = [path for paths, _ in found for path in paths]
        self.inputs = [*given, *self.paths]  # No output may replace these, or go into them.
        self.name = "standard input" if given[0] == "-" else given[0]
        self.name += f" and {len(given) - 1} more" if len(given) > 1 else ""
        self.options, self.has_pipe = options, any(map(_files.is_pipe, self.paths))
        self._id_field, self._groups = asked.get("id_field"), asked.get("groups")
        self._columns, self._where = asked.get("columns", ()), asked.get("where", {})
        names = [*self._columns, *self._where, *(self._id_field or "").split(",")]
        self.plan = _formats.FilePlan(specs, names)
        self.file: _files.TextFile | None = None
        self.found: dict[str, Path] = {}  # for those of `columns` and `where` that this input has
        self.keys: list[_keys.Key] = []  # The tables get a column for each.
        self.prompt: Path | None = None
        self.one_value = ""  # a field that must be the same in all the records
        self.refuses_late_ids = False  # It is paired by position, as its first records have no id.
        self.partitions: dict[str, dict[str, Any]] = {}  # each file's fields from its folders
        self._stamps: dict[str, Any] = {}  # of each file, when it was first opened
        self.blank_end = Spool(self)  # the blank lines after the last text that was read
        self._n_read, self._stream = 0, self._read()
        if all(is_folder for _, is_folder in found):
            self.plan.format = "folder"
            return
        if texts := [each for each, (_, is_folder) in zip(given, found, strict=True) if is_folder]:
            problem = "this folder holds no shards, so each of its files would be one text"
            raise InputError(f"{problem}; give it without other inputs", path=texts[0])
        if self.paths != [given[0]]:
            _files.check_shards(self.paths)
        self.partitions = _files.partition_fields(self.paths, given)

    def open(self, path: str) -> _files.TextFile:
        file = _files.TextFile(path, self.options)
        if self._stamps.setdefault(path, file.stamp) != file.stamp:
            file.close()
            raise file.error(None, "this file changed while it was read; run the command again")
        return file

    @property
    def format(self) -> str:
        if not (plan := self.plan).format:
            self.file = self.open(self.paths[0])
            plan.is_guessed = not (named := _formats.named_format(self.file))
            found = named or _formats.format_by_content(self.file, plan.specs)
            plan.format = "groups" if self._groups and found == "lines" else found
        return plan.format

    @property
    def has_fields(self) -> bool:
        return self.format not in ("lines", "groups", "folder")

    @cached_property
    def start(self) -> Table:
        """The first records, before `where` has dropped any."""
        start, self._stream = peek(self._stream)
        names = [*(start.names() if self.has_fields else ()), *start.labels]
        paths = {name: _table.find_path(names, name) for name in (*self._columns, *self._where)}
        self.found = {name: path for name, path in paths.items() if path}
        return start

    @cached_property
    def head(self) -> Table:
        """The first records that are wanted. The plan is made from these."""
        start = self.start
        if not (conditions := [f"{n}={v}" for n, v in self._where.items() if n in self.found]):
            return start
        head, self._stream = peek(self._wanted(self._stream))
        if not head.size:
            problem = f"no record has {' and '.join(conditions)}; check {spell_option('where')}"
            raise InputError(problem, path=self.name, option="where")
        return head

    @cached_property
    def layout(self) -> Layout:
        known = (e for e in layouts_of(self.head.names()) if e.id is not None or e.prompt)
        return next(known, Layout())

    @cached_property
    def texts(self) -> list[TextField]:
        """The field of each spec. An input without records has none."""
        head, plan = self.head, self.plan
        if self.has_fields:
            chosen = zip(plan.specs, choose_texts(head, plan), strict=True) if head.size else ()
            return [TextField(spec, paths, head, parses=True) for spec, paths in chosen]
        may_be_marked = self.format == "lines" and plan.is_guessed
        if may_be_marked and plan.specs[0].is_scored and self.file:
            _formats.check_line_ends(self.file, head.field("text"))
        spec = plan.specs[0]._replace(given=("text",), sentence_lists=False)
        return [TextField(spec, [("text",)], head, parses=may_be_marked)]

    @property
    def text_paths(self) -> list[Path]:
        return [path for field in self.texts for path in field.paths]

    @cached_property
    def ids(self) -> list[_keys.Key]:
        has_ids = self.has_fields and self.head.size and self._id_field != ""
        ids = _keys.choose_ids(self.head, self.layout, self._id_field) if has_ids else []
        # A file that is one text, or one record without an id, is named by its name.
        is_single = self.plan.is_one_record and not self.plan.spell and len(self.paths) > 1
        is_single = is_single and bool(has_ids) and not ids
        path = ("@file",) if is_single else ("id",)
        files = [_keys.Key("file", name, (path,)) for name in _keys.FILE_IDS]
        return files if is_single or self.format == "folder" else ids

    @cached_property
    def other_keys(self) -> list[_keys.Key]:
        taken = [p for field in self.texts for p in field.paths if field.spec.noun == "prediction"]
        taken += [path for key in self.ids for path in key.paths]
        return _keys.telling_keys(self.head, taken) if self.has_fields else []

    @cached_property
    def id(self) -> _keys.Key | None:
        """The id that the outputs show. A field with few values, such as `model_id`, is none."""
        key = next((key for key in self.ids if key.kind != "index"), None)
        is_few = key and 4 * len(set(key.column(self.head))) <= 3 * self.head.size
        return None if key and key.kind == "id" and is_few and not is_item_id(key.name) else key

    def ids_of(self, table: Table) -> Sequence[Any] | None:
        if not self.id:
            return None
        ids = field_at(table, self.id.paths[0])
        is_plain = len(self.id.paths) == 1 and set(map(type, ids)) <= {str, int, type(None)}
        return ids if is_plain else [text or None for text in self.id.column(table)]

    def describe(self) -> dict[str, Any]:
        """Return the plan as the result shows it. What does not apply is left out."""
        plan, fields = self.plan, dict[str, list[str]]()
        for field in self.texts if self.has_fields else ():
            fields.setdefault(field.spec.noun, []).extend(".".join(p) or "." for p in field.paths)
        printed = ["printed values were parsed"] * any(field.is_printed for field in self.texts)
        parts = {"path": self.name, "format": self.format, "files": len(self.paths), **plan.shown}
        parts["records"] = plan.records is not None and (".".join(plan.records) or ".")
        parts |= {"shape": plan.shape, **fields, "id": self.id and self.id.name}
        return {name: v for name, v in (parts | {"notes": [*plan.notes, *printed]}).items() if v}

    def whole(self) -> Iterator[Table]:
        """Yield every record with every field."""
        self.head  # noqa: B018  This puts the first records back into the stream.
        yield from self._stream

    def tables(self) -> Iterator[Table]:
        """Yield what is wanted of about 500 kB of records at a time."""
        paths = [*self.text_paths, *self.found.values(), self.prompt or ("",), (self.one_value,)]
        paths += [path for key in filter(None, [*self.keys, self.id]) for path in key.paths]
        if self.format == "parquet" and not self.has_pipe and self.file and all(paths):
            self.file.close()
            self.plan.columns, self.file, self._n_read = {plain(p[0]) for p in paths}, None, 0
            self._stream = self._wanted(self._read())
        tables, nouns = map(self.only_wanted, self._stream), {s.noun for s in self.plan.specs}
        has_pairs = self.format in ("csv", "tsv", "excel") and nouns == {"prediction", "reference"}
        return self._without_totals(tables) if has_pairs else tables

    def _without_totals(self, tables: Iterable[Table]) -> Iterator[Table]:
        """Leave out the last rows if they have neither a prediction nor a reference."""
        held = Spool(self)
        for table in tables:
            end = table.size
            while end and _is_total([column[end - 1] for column in table.texts]):
                end -= 1
            if end:
                yield from chain(held, [table.part(0, end)])
                held = Spool(self)
            if end < table.size:
                held.add(table.part(end, table.size))
        if any(held):
            self.plan.notes["the last rows have no texts, and were skipped"] = None

    def only_wanted(self, table: Table) -> Table:
        columns = {n: field_at(table, self.found[n]) for n in self._columns if n in self.found}
        for name, values in columns.items():
            columns[name] = [None if v is Missing or v is Repeated else v for v in values]
        names = set[str]().union(*table.records or [table.columns]) if self.refuses_late_ids else ()
        for late in (n for n in names if is_item_id(n) and n not in self.head.names()):
            row = [value is Missing for value in table.field(late)].index(False)
            hint = f"give all an id, or pair by position with {spell_option('id_field', '')}"
            raise table.error(row, f"the first records have no {late!r}; {hint}", "id_field")
        # A known program may log several runs side by side, such as the filters of lm_eval.
        first = (name := self.one_value) and spell_values(self.head.field(name))[0]
        for row, value in enumerate(spell_values(table.field(name)) if name else ()):
            if value != first:
                problem = f"the records have more than one {name} ({first!r} and {value!r})"
                hint = f"choose one, as in {spell_option('where', f'{name}={first}')}"
                raise table.error(row, f"{problem}; {hint}", "where")
        return self.select(table)._replace(records=None, columns=columns, labels={})

    def select(self, table: Table) -> Table:
        """Return a table of whole records with its texts, ids and keys."""
        return table._replace(
            texts=[field.read(table) for field in self.texts],
            ids=self.ids_of(table),
            keys={key: key.column(table) for key in self.keys},
            prompts=self.prompt and _keys.prompt_texts(table, self.prompt),
        )

    def locate(self, number: int) -> dict[str, Any]:
        """Return where the record with this number is, as the fields of an `InputError`."""
        position, line = divmod(max(number, 0), 1 << _LINE_BITS)
        path = self.name if number < 0 or self.paths == ["-"] else self.paths[position]
        line *= self.format != "folder"
        place = f"{path}, {self.plan.unit} {line}" if line else path
        return {"path": path, "line": line or None, "place": place}

    def fraction_read(self) -> float | None:
        fraction = file.fraction_read if (file := self.file) and file.unit != "row" else 0
        return min((self._n_read + fraction) / len(self.paths), 1.0) or None

    def _read(self) -> Iterator[Table]:
        """Blank lines are held back until a text follows them."""
        tables = self._tables_of_files()
        while self.format == "folder" and (table := peek(tables)[0]).size:
            yield table  # It has the texts of several files.
        for table in tables:
            if count := table.size - table.n_blank:
                held, self.blank_end = self.blank_end, Spool(self)
                yield from (e._replace(n_blank=0) for e in chain(held, [table.part(0, count)]))
            if table.n_blank:
                self.blank_end.add(table.part(count, table.size))

    def _tables_of_files(self) -> Iterator[Table]:
        module = import_module(f"rouge_fast.io.{FORMATS.get(self.format, '_formats')}")
        for position, path in enumerate(self.paths):
            if position or self.file is None:
                self.file = self.open(path)
            with closing(file := self.file):
                own = _formats.named_format(file) if position and self.format != "folder" else None
                if own not in (None, self.format) and {own, self.format} != {"json", "jsonl"}:
                    raise file.error(None, f"{self.paths[0]} has another format; give only one")
                offset, n_bytes = position << _LINE_BITS, 0
                for table in module.tables(file, self.plan):
                    labels = self._labels(path)
                    yield table._replace(
                        numbers=[offset + n for n in table.numbers] if offset else table.numbers,
                        source=self,
                        labels={n: [v] * table.size for n, v in labels.items()} | table.labels,
                        n_bytes=table.n_bytes or file.n_bytes - n_bytes,
                    )
                    n_bytes = file.n_bytes
            self._n_read += 1

    def _labels(self, path: str) -> dict[str, Any]:
        folder, name = os.path.split(os.path.abspath(path))
        names = {"@file": name, "@folder": os.path.basename(folder)}
        asked = {*self.plan.asked, *["@file"] * (self.plan.is_one_record and not self.plan.spell)}
        labels = {label: value for label, value in names.items() if label in asked}
        labels |= {"id": name} if self.format == "folder" else {}
        return labels | (self.partitions.get(path, {}) if self.has_fields else {})

    def _wanted(self, tables: Iterable[Table]) -> Iterator[Table]:
        """Apply `where`. Numbers are compared as numbers, also those of a spreadsheet."""
        for table in tables:
            for name in self._where.keys() & self.found:
                values, number = field_at(table, self.found[name]), (wanted := self._where[name])
                with suppress(ValueError):
                    [number] = spell_values([int(wanted) if wanted.isdecimal() else float(wanted)])
                typed = [self.format == "excel" or type(value) is not str for value in values]
                rows = enumerate(spell_values(values))
                table = table.take([i for i, t in rows if t in (wanted, number)[: 1 + typed[i]]])
            yield from [table] if table.size else ()

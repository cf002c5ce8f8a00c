"""Reads the predictions of one or more systems and their references, a table at a time."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property
from itertools import compress
from typing import Any

from rouge_fast._utils.errors import InputError, counted, spell_option, unknown_name
from rouge_fast.io import _fields, _keys
from rouge_fast.io._fields import PREDICTION, REFERENCE, SOURCE, as_list, fit, listed, side_options
from rouge_fast.io._files import are_shards
from rouge_fast.io._join import Join, Repeats, rows_by_value
from rouge_fast.io._options import MISSING, REPEATS, PairOptions, Paths, ReadOptions, as_strings
from rouge_fast.io._records import Records
from rouge_fast.io._table import HEAD_ROWS, Table, concatenate, find_path, peek, spell_values
from rouge_fast.io._texts import TextField

_SHORTEST_PROMPT = 20  # characters
# Decoding often changes spaces, and drops the special tokens of a chat template.
_NOISE = r"<\|[^<>]{1,40}\|>|</?s>|<bos>|\s"


class PairReader(ExitStack):
    """A context manager that gives joined tables when iterated, once.

    The keywords are those of `PairOptions` and `ReadOptions`. `paths` lists what is read.
    """

    def __init__(self, path: Paths = None, **keywords: Any) -> None:
        super().__init__()
        if unknown := keywords.keys() - {*PairOptions._fields, *ReadOptions._fields}:
            raise TypeError(f"there is no reading option {min(unknown)!r}")
        reading = ReadOptions(**{n: keywords.pop(n) for n in keywords.keys() & ReadOptions._fields})
        self.options = options = PairOptions(**keywords)
        for name, choices in ("missing", MISSING), ("repeats", REPEATS):
            if getattr(options, name) not in (None, *choices):
                raise unknown_name(name, getattr(options, name), choices)
        self._markers = sorted(as_strings(options.sentence_marker), key=len, reverse=True)
        if "" in self._markers:
            problem = f"{spell_option('sentence_marker')} is empty; put it in quotes, as in '<n>'"
            raise InputError(problem, option="sentence_marker")
        self._where = _conditions(options.where)
        # Each other field that is read has the option that asked for it.
        self._columns = dict.fromkeys(as_strings(options.columns), "columns")
        for option in ("group_by", "system_field", *["source_field"] * (not options.source)):
            self._columns |= dict.fromkeys(as_strings(getattr(options, option)), option)
        self._notes, self._late = dict[str, None](), set[str]()
        self.items_of_samples: Sequence[int] = ()  # At the end, it has each sample's item.
        wanted = _wanted_inputs(as_strings(path), options)
        asked = {"id_field": options.id_field, "columns": [*self._columns], "where": self._where}
        with ExitStack() as stack:
            self._inputs = []
            for paths, specs in wanted:
                groups = options.reference_groups and specs[0].noun == "reference"
                records = Records(paths, specs, reading.checked(), groups=groups, **asked)
                self._inputs.append(stack.enter_context(records))
            _check_formats(self._inputs, options)
            self._find_fields()
            self.push(stack.pop_all())
        self.paths = list(dict.fromkeys(path for each in self._inputs for path in each.inputs))

    def _find_fields(self) -> None:
        """Refuse a field that no input has, and let each system take the fields that it has."""
        inputs = self._inputs
        names = [n for each in inputs for n in each.start.names() if each.has_fields]
        for name, option in (self._columns | dict.fromkeys(self._where, "where")).items():
            if not any(name in each.found for each in inputs):
                # It may still appear in a later record, or in a later shard.
                late = [e for e in inputs if e.start.size == HEAD_ROWS and e.has_fields]
                late = [e for e in late if e.start.records or len(e.paths) > 1]
                if not late or option not in ("columns", "where"):
                    problem = f"no input has a field {name!r}; the fields are {listed(names)}"
                    raise InputError(problem, option=option)
                self._late |= {name} & self._columns.keys()
                for each in late:
                    each.found[name] = tuple(name.split("."))
        systems = [each for each in inputs if each.plan.specs[0].noun == "prediction"]
        given = [spec for each in systems[:1] for spec in each.plan.specs if spec.given]
        given = [spec for spec in given if spec.noun == "prediction"]
        present = [[s for s in given if find_path(e.head.names(), s.given[0])] for e in systems]
        for each, specs in zip(systems, present, strict=True):
            if all(present) and set(given) == set().union(*present):
                each.plan.specs = [*specs, *each.plan.specs[len(given) :]]
            elif not (self.options.needs_system or given or len(each.plan.specs) == 1):
                each.plan.specs = each.plan.specs[fit(each.plan.specs, each.head.names())[0] < 2 :]

    @cached_property
    def systems(self) -> list[str]:
        """The names of the systems. With `system_field`, finding them reads the whole input."""
        specs = [(each.name, spec) for each in self._inputs for spec in each.plan.specs]
        systems = [(name, "".join(spec.given)) for name, spec in specs if spec.noun == "prediction"]
        if self.options.system_field is None:
            return _system_names(systems)
        if len(systems) != 1 or self.options.system_field == self.options.group_by:
            problem = "takes the systems from one table, by a field that is not that of the groups"
            raise InputError(f"{spell_option('system_field')} {problem}", option="system_field")
        return [side.name for side in self._joins[-1].sides]

    @property
    def signature(self) -> str:
        """The options that can change a score, as parts to append to a scorer's signature."""
        options = self.options
        parts = {
            "sentence_marker": _quoted(self._markers),
            "sentence_lists": "yes" * bool(options.sentence_lists),
            "reference_groups": "yes" * bool(options.reference_groups),
            "where": _quoted(map("=".join, self._where.items())),
            "id_field": _quoted(as_strings(options.id_field or None)),
            **{"missing": options.missing, "repeats": options.repeats},
            "prompt_field": _quoted(as_strings(options.prompt_field)),
        }
        return "".join(f"|{name}:{value}" for name, value in parts.items() if value)

    @property
    def plan(self) -> dict[str, Any]:
        """How the inputs were read and paired, as far as they have been read."""
        return {
            "inputs": [each.describe() for each in self._inputs],
            "joined_on": list(dict.fromkeys(key for join in self._joins for key in join.keys)),
            "samples": bool(self.items_of_samples),
            "notes": [*(note for join in self._joins for note in join.notes), *self._notes],
        }

    def fraction_read(self) -> float | None:
        return min(filter(None, (each.fraction_read() for each in self._inputs)), default=None)

    @cached_property
    def _joins(self) -> list[Join]:
        """The join of the inputs and, for a long table, that of its systems."""
        options, inputs, sides = self.options, self._inputs, []
        is_divided = options.system_field or options.group_by or options.repeats
        for each in inputs:
            for field in each.texts:
                field.allows_missing = bool(options.missing) and field.spec.noun == "prediction"
            if each.has_fields and each.plan.specs[0].is_scored:
                given, taken = options.prompt_field, each.text_paths
                each.prompt = _keys.choose_prompt(each.head, each.layout, given, taken)
            if each.prompt and each.id and each.id.kind == "id" and not is_divided:
                ids, prompts = each.id.column(each.head), _keys.prompt_texts(each.head, each.prompt)
                if len(set(zip(ids, prompts, strict=True))) > len(set(ids)):
                    # The rows of an id ask different things, so it is no item's id.
                    each.ids, each.id = [each.id._replace(kind="field"), *each.ids[1:]], None
            if each.layout.one_value not in (options.group_by, options.system_field):
                each.one_value = each.layout.one_value
        for option, found in ("id_field", "ids"), ("prompt_field", "prompt"), ("repeats", "id"):
            if getattr(options, option) and not any(getattr(each, found) for each in inputs):
                problem = f"no input has the {found} that {spell_option(option)} needs"
                raise InputError(f"{problem}; check the names of the fields", option=option)
        is_joined = options.system_field or options.id_field or options.repeats or not self.systems
        for each in inputs:
            if is_joined or len(inputs) > 1:
                each.keys = self._keys_of(each)
                is_keyless = options.id_field is None and not each.ids
                each.refuses_late_ids = is_keyless and sum(e.has_fields for e in inputs) > 1
            elif each.prompt and not options.keeps_prompts:
                # Prompts are often the longest field, so they are read only if they are needed.
                each.prompt = each.prompt if _echoing(each.select(each.head)) else None
            nouns = [spec.noun for spec in each.plan.specs]
            sides.append(_keys.Side(each.name, nouns, each, each.tables()))
        if options.system_field is None:
            return [Join(sides, options)]
        first = Join(sides, options._replace(repeats="samples"))  # Each id has several systems.
        return [first, Join(list(self._sides_of_long_table(concatenate(first))), options)]

    def _keys_of(self, records: Records) -> list[_keys.Key]:
        keys, (id_field, group) = records.ids, (self.options.id_field, self.options.group_by)
        others = [e for e in self._inputs if e is not records and (e.has_fields or e.ids)]
        if group and all(group in each.found for each in (records, *others)):
            path = records.found[group]  # An id may start again in each group.
            keys = [k if k.kind == "index" else k._replace(paths=(*k.paths, path)) for k in keys]
        if id_field is not None or not records.has_fields:
            return [] if id_field == "" and any(each.has_fields for each in others) else keys
        if records.prompt and (others or len(self._inputs) == 1):
            keys = [*keys, _keys.Key("prompt", ".".join(records.prompt), (records.prompt,))]
        # Any other field may show that the rows are in another order. Shared names come first.
        theirs = {key.last_name for each in others for key in (*each.ids, *each.other_keys)}
        has_id = any(key.last_name in theirs for key in records.ids if key.kind != "index")
        more = [k for k in records.other_keys if theirs and k.paths[0] != records.prompt]
        more.sort(key=lambda key: key.last_name not in theirs)
        more = [key for key in more if key.last_name in theirs or not has_id][: _keys.MOST_KEYS]
        prompts = theirs.intersection(_fields.PROMPTS.split())
        return keys + [k._replace(kind="prompt") if k.last_name in prompts else k for k in more]

    def _sides_of_long_table(self, whole: Table) -> Iterator[_keys.Side]:
        values = whole.columns.get(self.options.system_field or "") or self._refuse_no_texts()
        names = list(spell_values(values))
        for row, (name, number) in enumerate(zip(names, whole.numbers, strict=True)):
            if number < 0:  # No system has this item, so any of them can stand for all.
                names[row] = names[0]
            elif not name or isinstance(values[row], list | dict):
                problem = f"{spell_option('system_field')} needs a name or a number in each row"
                raise whole.error(row, problem, "system_field")
        # An id that no two rows share names rows, and not items.
        keys = {k: c for k, c in whole.keys.items() if k.kind == "given" or len(set(c)) < len(c)}
        for rows in rows_by_value(names):
            tables = [whole._replace(parts=(), keys=keys).take(rows)]
            yield _keys.Side(names[rows[0]], ["prediction", "reference"], self._inputs[0], tables)

    def __iter__(self) -> Iterator[Table]:
        head, tables = peek(self._checked(self._joins[-1]))
        echoing, start, options = _echoing(head), 0, self.options
        if echoing:
            self._notes["the prompt was cut off the start of each prediction"] = None
        for table in tables if head.size else self._refuse_no_texts():
            texts, sources = list(table.texts), table.sources
            for system in echoing:
                texts[system] = [_without_prompt(table, system, row) for row in range(table.size)]
            if (name := options.source_field) and not options.source:
                spec = SOURCE._replace(given=(name,), sentence_lists=options.sentence_lists)
                sources = TextField(spec, [(name,)], Table([]), parses=True).read(table)
            for marker in self._markers:
                texts, sources = _marked(texts, marker), _marked(sources, marker)
            yield table._replace(texts=texts, sources=sources, start=start)
            start += table.size
        for name in self._late:
            raise InputError(f"no input has a field {name!r}; check its name", option="columns")

    def _refuse_no_texts(self) -> Any:
        names = ", ".join(dict.fromkeys(each.name for each in self._inputs))
        raise InputError(f"{names}: there are no texts to score; check the file")

    def _checked(self, tables: Iterable[Table]) -> Iterator[Table]:
        """An item is skipped for all systems if one lacks it, so that they stay comparable."""
        options, are_whole = self.options, bytearray()
        key = next((each.id for each in self._inputs if each.id), None)
        by_prompt = options.keeps_prompts and options.id_field != ""
        repeats = (key or by_prompt) and Repeats(key, options.group_by)
        for table in tables:
            self._late -= {n for n in self._late if any(v is not None for v in table.columns[n])}
            if repeats:
                repeats.add(table)
            if options.missing:
                are_whole += (flags := bytes(None not in r for r in zip(*table.texts, strict=True)))
                rows = list(compress(range(table.size), flags))
                table = table.take(rows) if options.missing == "skip" else table
                table = table._replace(texts=[[t or "" for t in texts] for texts in table.texts])
            yield from [table] if table.size else ()
        if count := are_whole.count(0):
            done = "left out" if options.missing == "skip" else "scored as 0"
            self._notes[f"{counted(count, 'item')} without a prediction {done}"] = None
        if repeats and repeats.are_samples(self._inputs[0], options.repeats == "samples"):
            skips = options.missing == "skip"
            self.items_of_samples = list(compress(repeats.ids, are_whole)) if skips else repeats.ids


def _echoing(head: Table) -> list[int]:
    """Return the systems of which most texts hold their prompt and more, unless references do."""

    def echoes(texts: Sequence[Any]) -> bool:
        every = zip(head.prompts or (), texts, strict=False)
        pairs = [(prompt or "", as_list(text)[0]) for prompt, text in every if text]
        bare = ((_bare(a), _bare(b)) for a, b in pairs if _SHORTEST_PROMPT <= len(a) < 2 * len(b))
        count = sum(bool(a and re.search(r"\w", b.partition(a)[2])) for a, b in bare)
        return 2 * count > len(pairs)

    return [i for i, t in enumerate(head.predictions) if echoes(t) and not echoes(head.references)]


def _without_prompt(table: Table, system: int, row: int) -> str:
    prompt, text = (table.prompts or {row: ""})[row] or "", table.predictions[system][row]
    if not text or text.startswith(prompt):
        return text[len(prompt) :]
    if _bare(text).startswith(bare := _bare(prompt)):
        ends = [0, *(match.end() for match in re.finditer(f"{_NOISE}|(.)", text) if match[1])]
        return text[ends[len(bare)] :]
    # A chat template that lost its special tokens leaves the names of the roles.
    if role := re.match(r"\s*(assistant|model)\n+", rest := text.partition(prompt)[2]):
        return rest[role.end() :]
    hint = f"name the whole prompt's field, or keep them with {spell_option('prompt_field', '')}"
    problem = f"most predictions repeat their prompt, but this one does not start with it; {hint}"
    raise table.parts[system].error(row, problem, "prompt_field")


def _bare(text: str) -> str:
    return re.sub(_NOISE, "", text) if "<" in text else "".join(text.split())


def _marked(value: Any, marker: str) -> Any:
    if isinstance(value, str):
        return value.replace(marker, "\n")
    return value and [_marked(item, marker) for item in value]


def _wanted_inputs(inputs: list[str], options: PairOptions) -> list[tuple[Any, list[Any]]]:
    """Return each input's paths and specs. One of `inputs` has the sides that no other has."""
    predictions, references, source = map(as_strings, options[:3])
    if not inputs and not (references and (predictions or not options.needs_system)):
        hint = side_options("{} predictions.txt {} references.txt, or a file such as pairs.jsonl")
        raise InputError(f"give predictions and references: {hint}")
    if [*inputs, *predictions, *references, *source].count("-") > 1:
        raise InputError("standard input (-) can be read only once; name a file for the others")
    is_one = inputs and (are_shards(inputs) or options.system_field in ("@file", "@folder"))
    if predictions and (extra := inputs[0 if references else len(inputs) if is_one else 1 :]):
        hint = side_options("put {} or {} before each file, or put a pattern for shards in quotes")
        raise InputError(f"{extra[0]} is left over; {hint}")

    def spec(usual: Any, given: Any) -> list[Any]:
        return [usual._replace(given=(*as_strings(given),), sentence_lists=options.sentence_lists)]

    fields = as_strings(options.prediction_field)
    predicting = [e for name in fields for e in spec(PREDICTION, name)] or spec(PREDICTION, None)
    referring = spec(REFERENCE, options.reference_field)
    both = predicting * (not predictions) + referring * (not references)
    return [
        *((path, predicting) for path in predictions),
        *((paths, both) for paths in ([inputs] if is_one else inputs)),
        *((path, referring) for path in references),
        *[(source, spec(SOURCE, options.source_field))] * bool(source),
    ]


def _check_formats(inputs: list[Records], options: PairOptions) -> None:
    """Refuse an option that the formats of the inputs would leave without effect."""
    for each in (each for each in inputs if not each.has_fields and len(each.plan.specs) > 1):
        hint = side_options("give {} and {}")
        raise InputError(f"{each.name} can hold only one text for each item; {hint}")
    formats, reading = {each.format for each in inputs}, inputs[0].options
    idle = {spec.option for each in inputs for spec in each.plan.specs if spec.given}
    idle -= {spec.option for each in inputs if each.has_fields for spec in each.plan.specs}
    for option, is_idle, what in (
        *((option, True, "records") for option in sorted(idle)),
        ("reference_groups", options.reference_groups and "groups" not in formats, "lines"),
        ("sheet", reading.sheet is not None and "excel" not in formats, "a spreadsheet"),
        ("records", reading.records is not None and not formats & {"json", "jsonl"}, "JSON"),
    ):
        if is_idle:
            problem = f"{spell_option(option)} was given, but that input is not read as {what}"
            hint = f"leave it out, or give {spell_option('input_format')}"
            raise InputError(f"{problem}; {hint}", option=option)


def _quoted(texts: Iterable[str]) -> str:
    return ",".join(json.dumps(text, ensure_ascii=False) for text in texts)


def _conditions(where: Any) -> dict[str, str]:
    if isinstance(where, Mapping):
        return {n: str(v) if type(v) is float else spell_values([v])[0] for n, v in where.items()}
    parts = [condition.partition("=") for condition in as_strings(where)]
    conditions = {name: value for name, sign, value in parts if name and sign}
    if len(conditions) < len(parts):
        problem = f"give each field one value, as in {spell_option('where', 'split=test')}"
        raise InputError(problem, option="where")
    return conditions


def _system_names(systems: list[tuple[str, str]]) -> list[str]:
    """Return the shortest names that differ: file names, else whole paths, else numbered ones."""
    paths, fields = [path for path, _ in systems], [field for _, field in systems]
    names = [os.path.basename(os.path.normpath(path)) for path in paths]
    names = paths if len(set(names)) < len(set(paths)) else names
    if len(set(paths)) < len(paths) and len(set(fields)) > 1:
        names = fields if len(set(paths)) == 1 else [*map("{}:{}".format, names, fields)]
    numbered = [f"{name} ({number})" for number, name in enumerate(names, 1)]
    return numbered if len(set(names)) < len(names) else names

"""The one form in which rows travel, from the file to the scorer, and the values in it."""

import json
from collections import UserDict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from itertools import chain, repeat
from operator import itemgetter
from typing import Any, NamedTuple

from rouge_fast._text.printed import parse_printed
from rouge_fast._utils.errors import InputError
from rouge_fast.io._fields import plain

BLOCK_ROWS = 1024  # for the formats that are not read by the size in bytes
HEAD_ROWS = 100  # A plan is made from this many records,
_HEAD_BYTES = 1 << 25  # or from fewer if they are huge.
SPOOL_BYTES = 1 << 24  # Of an input that is passed over twice, so much stays in memory.
ABSENT = -1  # the number of a row that stands in for one that its input lacks

# These two hold nothing, and stay themselves when they are pickled. No format has them as values.
Missing: Any = NotImplemented  # the value of a field that a record lacks
Repeated: Any = ...  # the value of a name that a record has twice
Path = tuple[str, ...]  # the name of a field, and the steps that lead into its value


def fields_of(pairs: Sequence[tuple[str, Any]], repeated: Any = Repeated) -> dict[str, Any]:
    """Return the pairs as a dict, with `repeated` as the value of a name that comes twice."""
    if len(fields := dict(pairs)) < len(pairs):
        fields = {}
        for name, value in pairs:
            fields[name] = repeated if name in fields else value
    return fields


class Table(NamedTuple):
    """Some rows and where they came from. All its columns have one length.

    A format's reader fills in `records` or `columns`. The plan of the input then gives `texts`,
    `ids` and `keys`. The join makes one table of several inputs, and keeps them as its `parts`.
    """

    numbers: Sequence[int]  # each row's file and line, for `Records.locate`
    source: Any = None  # the `Records` that were read
    records: Sequence[Any] | None = None  # if the file holds objects
    columns: Mapping[str, Sequence[Any]] = {}  # if not; later, the fields that were asked for
    labels: Mapping[str, Sequence[Any]] = {}  # fields from outside the records, such as a folder
    spellings: Sequence[str] | None = None  # each record as it stands in the file
    header: str | None = None  # the header row of CSV, as it stands in the file
    keys: Mapping[Any, Sequence[Any]] = {}  # the columns on which a join may be made
    texts: Sequence[Sequence[Any]] = ()  # once joined: each system's, and then the references
    ids: Sequence[str | int | None] | None = None
    prompts: Sequence[str] | None = None
    sources: Sequence[str | list[str]] | None = None  # a document, or its sentences
    parts: Sequence["Table"] = ()  # one for each system, then one for each input of references
    start: int = 0  # how many items came before
    n_bytes: int = 0  # about how much of the file these rows take
    n_blank: int = 0  # how many of the last rows are blank lines

    @property
    def size(self) -> int:
        return len(self.numbers)

    @property
    def predictions(self) -> Sequence[Sequence[str]]:
        return self.texts[:-1]

    @property
    def references(self) -> Sequence[str | list[str]]:
        return self.texts[-1]

    def names(self) -> list[str]:
        """Return the fields that any of the records has."""
        return list(dict.fromkeys(chain.from_iterable(self.records or [self.columns])))

    def field(self, name: str) -> Sequence[Any]:
        others = self.columns.get(name) or self.labels.get(name) or [Missing] * self.size
        with suppress(KeyError):
            return list(map(itemgetter(name), self.records)) if self.records else others
        return list(map(dict.get, self.records or (), repeat(name), others))

    def rows(self) -> Sequence[Mapping[str, Any]]:
        rows = zip(*self.columns.values(), strict=True)
        return self.records or [dict(zip(self.columns, row, strict=True)) for row in rows]

    def take(self, rows: Sequence[int]) -> "Table":
        return _combine([self], lambda column: list(map(column.__getitem__, rows)))

    def part(self, start: int, stop: int) -> "Table":
        is_whole = start == 0 and stop >= self.size
        return self if is_whole else _combine([self], itemgetter(slice(start, stop)))

    def of_system(self, system: int) -> "Table":
        """Return a joined table with only one system's predictions, and that system's fields."""
        return self._replace(
            texts=[self.texts[system], self.references],
            parts=[self.parts[system], *self._origins(-1)],
            columns={**self.columns, **self.parts[system].columns},
        )

    def where(self, row: int) -> dict[str, Any]:
        """Return where a row is, as the fields of an `InputError`."""
        return dict(self.source.locate(self.numbers[row]))

    def error(self, row: int, problem: str, option: str) -> InputError:
        return InputError(problem, option=option, **self.where(row))

    def place(self, row: int, system: int = -1) -> str:
        """Return the file and line of a prediction or, with `system=-1`, of the references."""
        return " or ".join(part.where(row)["place"] for part in self._origins(system))

    def locate(self, problem: Any, system: int) -> Any:
        """Give a scorer's error or warning about a row of this table its file and line."""
        if (row := problem.row) is None:
            return problem
        system = -1 if problem.side == "references" else system
        where = self._origins(system)[0].where(row) | {"place": self.place(row, system)}
        where = where if problem.side else {"place": f"item {self.start + row + 1}"}
        return problem._at(row=self.start + row, **where)

    def _origins(self, system: int) -> Sequence["Table"]:
        parts = self.parts[len(self.predictions) :] if system < 0 else self.parts[system:][:1]
        return parts or [self]


def concatenate(tables: Iterable[Table]) -> Table:
    """Return all the rows as one table, for work that cannot be done a part at a time."""
    first, *others = list(tables) or [Table([])]
    return _combine([first, *others], lambda *c: list(chain.from_iterable(c))) if others else first


def _combine(tables: Sequence[Table], function: Callable[..., Any]) -> Table:
    """Make each column by calling `function` with the same column of all the tables."""

    def column(columns: Sequence[Any], filler: Any = None) -> Any:
        filled = (c or [filler] * table.size for c, table in zip(columns, tables, strict=True))
        return None if all(c is None for c in columns) else function(*filled)

    def by_name(maps: Sequence[Any]) -> Any:
        lazy = LazyColumns(chain(*maps), lambda name: column([m.get(name) for m in maps], Missing))
        return lazy if isinstance(maps[0], LazyColumns) else dict(lazy)

    each = dict(zip(Table._fields, zip(*tables, strict=True), strict=True))
    numbers = function(*each["numbers"])
    return tables[0]._replace(
        numbers=numbers,
        n_bytes=sum(each["n_bytes"]) * len(numbers) // max(sum(map(len, each["numbers"])), 1),
        texts=list(map(function, *each["texts"])),
        parts=[_combine(parts, function) for parts in zip(*each["parts"], strict=True)],
        **{name: by_name(each[name]) for name in ("columns", "labels", "keys")},
        **{n: column(each[n]) for n in ("records", "spellings", "ids", "prompts", "sources")},
    )


def peek(tables: Iterator[Table]) -> tuple[Table, Any]:
    """Return the first rows as one table, and an iterator that still gives all the rows."""
    first, head, n_rows = [], [], 0
    for table in tables:
        first.append(table)
        head.append(table.part(0, HEAD_ROWS - n_rows))
        n_rows += table.size
        if n_rows >= HEAD_ROWS or sum(each.n_bytes for each in first) > _HEAD_BYTES:
            break
    return concatenate(head), chain(first, tables)


class Spool:
    """Keeps the tables of one input for more passes. Most of a large input goes to disk."""

    def __init__(self, stack: ExitStack, *, in_memory: bool = False) -> None:
        self._stack, self._room = stack, float("inf") if in_memory else SPOOL_BYTES
        self._held, self._offsets = list[Table](), list[int]()
        self._file: Any = None

    def add(self, table: Table) -> None:
        if self._room > 0:
            self._room -= table.n_bytes + 8 * table.size
            return self._held.append(table)
        import pickle
        import tempfile

        self._file = self._file or self._stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self._offsets.append(self._file.tell())
        pickler = pickle.Pickler(self._file, pickle.HIGHEST_PROTOCOL)
        pickler.fast = True  # Nothing here refers to itself, so no object has to be remembered.
        pickler.dump(table._replace(source=None))

    def __iter__(self) -> Iterator[Table]:
        yield from self._held
        for offset in self._offsets:
            import pickle

            self._file.seek(offset)
            yield pickle.load(self._file)._replace(source=self._held[0].source)


class LazyColumns(UserDict[str, Any]):
    """Makes a column when it is first asked for."""

    def __init__(self, names: Iterable[str], make: Callable[[str], Sequence[Any]]) -> None:
        self.data, self._make = dict.fromkeys(names), make

    def __getitem__(self, name: str) -> Any:
        self.data[name] = self.data[name] or self._make(name)
        return self.data[name]


def find_path(names: Sequence[str], given: str) -> Path | None:
    """Return the path that a user's name stands for. Dots lead into nested objects and lists."""
    steps = given.split(".")
    for n in range(len(steps), 0, -1):  # A name may have dots in it.
        first = ".".join(steps[:n])
        matches = [first] if first in names else [e for e in names if plain(e) == plain(first)]
        if len(matches) == 1:
            return (matches[0], *steps[n:])
    return None


def samples_by_path(table: Table) -> dict[Path, Any]:
    """Return a value of each field, and of those inside the first objects, two levels down."""
    level: list[tuple[Path, Any]] = []
    for name in table.names():
        with suppress(InputError):  # Python cannot hold every value of Arrow.
            level += [((name,), value) for value in table.field(name)[:5]]
    found: dict[Path, Any] = {}
    for _ in range(3):
        found |= {path: value for path, value in level if value is not None or path not in found}
        objects = [(path, v) for path, v in level if isinstance(v, dict) and len(v) < 50]
        level = [((*path, key), value) for path, each in objects for key, value in each.items()]
    return found


def field_at(table: Table, path: Path) -> Sequence[Any]:
    """Return each record's value, or `Missing`. The empty path gives the whole records."""
    if not path:
        return table.rows()
    column = table.field(path[0])
    for name in table.names() if Missing in column else ():
        if name != path[0] and plain(name) == plain(path[0]):
            pairs = zip(column, table.field(name), strict=True)
            column = [other if value is Missing else value for value, other in pairs]
    return column if len(path) == 1 else [follow(value, path[1:]) for value in column]


def follow(value: Any, steps: Path) -> Any:
    """Take the steps from a value. `*` takes every item of a list, and `key=x` some of them."""
    for at, step in enumerate(steps):
        value = parse_printed(value) if isinstance(value, str) else value
        key, sign, wanted = step.partition("=")
        if isinstance(value, dict) and step in value:
            value = value[step]
        elif isinstance(value, list) and (step == "*" or sign):
            marks = [m if isinstance(m := follow(item, (key,)), list) else [m] for item in value]
            items = (item for item, m in zip(value, marks, strict=True) if not sign or wanted in m)
            return [follow(item, steps[at + 1 :]) for item in items]
        elif isinstance(value, list) and step.removeprefix("-").isdecimal():
            value = value[int(step)] if -len(value) <= int(step) < len(value) else Missing
        elif step != "*" and value is not Repeated:
            return Missing
    return value


def kind_of(value: object) -> str:
    if value is None or isinstance(value, bool) or value != value:
        return json.dumps(value)
    kinds: Any = {type(Missing): "missing", str: "a text", dict: "an object", list: "a list"}
    return "a number" if isinstance(value, int | float) else kinds.get(type(value), "other data")


def spell_value(value: Any) -> str:
    """Return an id or a label as text, so that 7, 7.0 and "7" are equal across formats."""
    if value is None or value is Missing or value is Repeated or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def spell_values(column: Sequence[Any]) -> Sequence[str]:
    types = set(map(type, column))
    return column if types == {str} else list(map(str if types == {int} else spell_value, column))

"""Reads JSON, and finds the records in it. JSON Lines is the same, as files mix up the names."""

import gc
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from rouge_fast._text.chats import is_chat, is_completion
from rouge_fast._utils.errors import InputError, spell_option
from rouge_fast.io import _files, _table
from rouge_fast.io._fields import FieldSpec, fit, is_id, is_text_name
from rouge_fast.io._files import TextFile
from rouge_fast.io._formats import FilePlan
from rouge_fast.io._table import BLOCK_ROWS, HEAD_ROWS, Path, Repeated, Table, fields_of, kind_of

_SPACE = re.compile(r"[ \t\r\n\ufeff]*")  # Files that `cat` joined have byte-order marks inside.
_LONGEST_ESCAPE = len(r"\ud83d\ude00")
_LARGE_VALUE = 1 << 22  # A longer value is not parsed again until the limit is near.
_LEVELS_IN_PARTS = 4
_ENCODERS = [json.JSONEncoder(ensure_ascii=each).encode for each in (False, True)]
# pandas puts no space after a colon. These match the orients columns and index, and the others.
_PANDAS = r'\s*\{\s*(?:(?:"[^"]*":\{\s*)?"-?\d+"|"columns"|"schema"|"name"):\S'
_LIST_ON_EACH_LINE = r'\s*\[\s*"|\s*\[.*\]\s*\n\['
_FEW_KEYS = 20  # An object with more keys is taken for a map from ids.


class SpelledFloat(float):
    """A number that remembers its digits."""

    def __init__(self, spelling: str) -> None:
        self.spelling = spelling


def spell_json(value: Any, is_ascii: bool, levels: int = 0, indent: str = "\n") -> str:
    """Write JSON in which numbers keep their digits. So many outer `levels` get a line an item."""
    if not value or not isinstance(value, list | dict):
        return value.spelling if isinstance(value, SpelledFloat) else _ENCODERS[is_ascii](value)
    inner, is_list = indent + "  ", isinstance(value, list)
    items = [spell_json(value[key], is_ascii, levels - 1, inner) for key in keys_of(value)]
    if not is_list:
        items = [f"{_ENCODERS[is_ascii](k)}: {item}" for k, item in zip(value, items, strict=True)]
    text = inner + f",{inner}".join(items) + indent if levels > 0 else ", ".join(items)
    return f"[{text}]" if is_list else f"{{{text}}}"


def keys_of(value: Any) -> Any:
    is_list = isinstance(value, list)
    return value.keys() if isinstance(value, dict) else range(len(value) if is_list else 0)


class JsonStream:
    """A place in a file of JSON. With `spell`, each table has the text of its values too."""

    def __init__(self, file: TextFile, spell: bool) -> None:
        floats = SpelledFloat if spell else float
        self._decoder: Any = json.JSONDecoder(object_pairs_hook=fields_of, parse_float=floats)
        self._file, self._spell = file, spell
        self._pieces, self._text, self._has_ended = file.pieces(), "", False
        self._start = self._at = 0  # of the last value, and of what is unread
        self.line = 1
        self.is_long = False  # whether the first value is over the limit, and was read in parts

    def peek(self) -> str:
        """Pass white space, and return the next character, or nothing at the end."""
        while True:
            start, self._at = self._at, _SPACE.match(self._text, self._at).end()  # type: ignore[union-attr]
            self.line += self._text.count("\n", start, self._at)
            if self._at < len(self._text) or not self._read_more(1):
                return self._text[self._at : self._at + 1]

    def tables(self, closer: str) -> Iterator[Table]:
        """Yield the values up to the end of the file, or those in the array here, as `records`."""
        items = enumerate(self._items(closer))
        while True:
            numbers: Any = []
            values, spellings, size = list[Any](), list[str](), 0
            for count, _ in items:
                if count == HEAD_ROWS and not self._spell:  # It is slow to seek repeated names.
                    self._decoder = json.JSONDecoder()
                numbers.append(self.line)
                values.append(self._value(0 if closer or count else _LEVELS_IN_PARTS))
                size += len(text := self._text[self._start : self._at])
                spellings += [text.replace("\r\n", "\n")] if self._spell else ()
                is_due = not closer and count >= HEAD_ROWS and len(values) == 1
                if is_due and (lines := self._whole_lines(spellings)):
                    more = range(self.line - len(lines), self.line + 1)
                    numbers = more if numbers[0] == more[0] else [numbers[0], *more[1:]]
                    values += lines
                    break
                if size > _files.BLOCK_BYTES // 2:
                    break
            if not values:
                return
            if _is_deeper(values, depth := self._file.options.max_json_depth - len(closer)):
                rows = zip(numbers, values, strict=True)
                raise self._too_deep(next(n for n, value in rows if _is_deeper([value], depth)))
            yield Table(numbers, records=values, spellings=spellings or None)

    def _whole_lines(self, spellings: list[str]) -> Any:
        """Pass the next lines if each is one value. One call of the parser is the quickest way."""
        size = min(2 * _files.BLOCK_BYTES, self._file.options.max_line_bytes // 4)
        text = self._text[self._at : max(self._text.rfind("\n", self._at, self._at + size), 0)]
        with suppress(StopIteration, ValueError, RecursionError):  # `_value` will report it.
            array = "".join(("[0", text.replace("\n", "\n,"), "]"))
            values, end = self._decoder.scan_once(array, 0)
            count = len(array) - len(text) - len("[0]")
            if text.startswith(("\n", "\r\n")) and (end, len(values)) == (len(array), count + 1):
                self._at, self.line = self._at + len(text), self.line + count
                self._read_more(size // 4)  # The next record is then whole, and parsed only once.
                spellings += map(str.strip, text.split("\n")[1:] if self._spell else ())
                return values[1:]
        return []

    def _items(self, closer: str) -> Iterator[None]:
        """Stop at each item of the file, or of the array or object here. The caller reads it."""
        self._at += len(closer)
        while self.peek() != closer:
            yield
            if closer and self.peek() != closer and self._pass(",") == closer:
                raise self._broken("expecting a value")
        self._at += len(closer)

    def _pass(self, character: str) -> str:
        if self.peek() != character:
            raise self._broken(f"expecting {character!r}")
        self._at += 1
        return self.peek()

    def _value(self, levels: int) -> Any:
        """Pass the value here. One that is too long may be a table, if `levels` can be entered."""
        line, (value, end) = self.line, self._parse()
        if end is not None:
            self.line += self._text.count("\n", self._at, end)
            self._start, self._at = self._at, end
            return value
        self.is_long, parts, size = True, [], 0
        if not levels or (opener := self.peek()) not in "[{":
            raise self._file.too_long(line, "record")
        for _ in self._items("]" if opener == "[" else "}"):
            parts.append(self._value(0))
            size += self._at - self._start
            if opener == "{":
                self._pass(":")
                parts[-1] = (str(parts[-1]), self._value(levels - 1))
            elif len(parts) > 1000 and size < 8 * len(parts):  # No table has such short rows.
                raise self._file.too_long(line, "record")
        return parts if opener == "[" else fields_of(parts)

    def _parse(self) -> tuple[Any, int | None]:
        """Return the value that starts here, and its end, which is None if it is too long."""
        limit = self._file.options.max_line_bytes
        while True:
            text, at = self._text, self._at
            try:
                value, end = self._decoder.scan_once(text, at)
                if end + 2 < len(text) or self._has_ended:  # A number could go on.
                    size = len(text[at:end].encode(errors="replace")) if 4 * end > limit else 0
                    return value, end if size <= limit else None
            except (StopIteration, json.JSONDecodeError) as error:
                what = getattr(error, "msg", "Expecting a value")
                stop = error.value if isinstance(error, StopIteration) else error.pos
                if self._has_ended or (stop + _LONGEST_ESCAPE < len(text) and "Unterm" not in what):
                    line, near = self.line + text.count("\n", at, stop), text[stop : stop + 20]
                    what = re.sub("( starting)? at$", "", what).lower()
                    raise self._broken(f"{what} in line {line}, before {near!r}") from None
            except RecursionError:
                raise self._too_deep(self.line) from None
            except ValueError:
                raise self._broken("a number has too many digits") from None
            if (size := len(text) - at) > (most := limit + _LONGEST_ESCAPE):
                return None, None
            self._read_more(1 + (min(2 * size, most) if size < _LARGE_VALUE else most))
            # So many lists or objects would fill the memory before the parser met the limit.
            is_large = size >= _LARGE_VALUE and not self._has_ended
            if is_large and self._text.count("[") + self._text.count("{") > limit // 20:
                raise self._file.too_long(self.line, "record")

    def _read_more(self, size: int) -> bool:
        """Hold at least so much unread text, if the file has it. Return whether any was added."""
        pieces = [self._text[self._at :]]
        held, self._file.line = len(pieces[0]), self.line
        while held < size:
            self._file.line += pieces[-1].count("\n")
            if (piece := next(self._pieces, None)) is None:
                break
            pieces.append(piece)
            held += len(piece)
        self._text, self._at, self._has_ended = "".join(pieces), 0, held < size
        return held > len(pieces[0])

    def _too_deep(self, line: int) -> InputError:
        hint = f"if that is right, raise {spell_option('max_json_depth')}"
        problem = f"JSON is nested more than {self._file.options.max_json_depth} deep; {hint}"
        return self._file.error(line, problem, "max_json_depth")

    def _broken(self, what: str) -> InputError:
        return self._file.error(self.line, f"broken JSON ({what}); mend it, or copy the file again")


def _is_deeper(values: Any, levels: int) -> bool:
    for _ in range(levels):  # A value that the collector does not track holds no list or object.
        outer = [value for value in filter(gc.is_tracked, values) if type(value) in (list, dict)]
        if not (values := gc.get_referents(*outer)):
            return False
    return any(isinstance(value, list | dict) for value in values)


def tables(file: TextFile, plan: FilePlan) -> Iterator[Table]:
    stream, count = JsonStream(file, plan.spell), 0
    are_lines = plan.format == "jsonl" and re.match(_LIST_ON_EACH_LINE, file.opening)
    plan.is_array = stream.peek() == "[" and not are_lines
    for table in stream.tables("]" * plan.is_array):
        values = table.records or ()
        if not plan.has_looked:
            is_document = not (plan.is_array or table.size > 1 or stream.peek())
            plan.records, plan.shape = _find_records(file, plan, values[0], is_document)
            is_named = plan.format == "json" and not re.search(_files.SHARD, file.path)
            plan.is_one_record = is_document and is_named and plan.records is None
            plan.has_looked, plan.unit = True, "line" if plan.records is None else "record"
        if plan.records is None:
            if stream.is_long:
                raise file.too_long(table.numbers[0], "record")
            yield table._replace(records=_as_objects(file, plan, values, table.numbers))
            continue
        plan.documents += values if plan.spell else ()
        for found in _values_along(file, values, ("*", *plan.records)):
            rows, labels = _rows_of(file, plan, found)
            numbers, count = range(count + 1, count + 1 + len(rows)), count + len(rows)
            inner = Table(numbers, None, _as_objects(file, plan, rows, numbers), labels=labels)
            yield from (inner.part(i, i + BLOCK_ROWS) for i in range(0, inner.size, BLOCK_ROWS))
    if stream.peek():
        problem = "more follows the JSON array; keep one array, or one record a line"
        raise file.error(stream.line, problem)


def _find_records(file: TextFile, plan: FilePlan, value: Any, is_document: bool) -> tuple[Any, Any]:
    """Return the steps from the first value to the records, and their shape, unless it is one."""
    specs, given = plan.specs, file.options.records
    if given is not None:
        path = tuple(filter(None, given.removeprefix("*" * plan.is_array).split(".")))
        found: Any = next(_values_along(file, value, path), [])
        shape = "list" if isinstance(found, list) else _shape(found, specs, is_outermost=True)
        return (path, shape) if path or is_document else (None, None)
    is_table = is_document and (plan.format == "json" or re.match(_PANDAS, file.opening))
    if not isinstance(value, dict) or (plan.wants_every_string and not is_table):
        return None, None
    own = _fit([value], specs)
    if not is_table and own[0] >= (len(specs) if is_document else 1):
        return None, None  # What stands on a line of its own and has a wanted text is a record.
    may_be_map = is_table or (is_document and specs[0].is_scored and len(value) > 1)
    places = list(_search(value, (), specs, bool(may_be_map)))
    best = max([own, *(rank for rank, _ in places)])
    chosen = dict(place for rank, place in places if rank == best)
    if not best[0]:  # No name helps, so take the value itself, or else its only list.
        near = [place for place in chosen.items() if is_document and len(place[0]) < 2]
        near = [place for place in near if any(map(specs[0].knows, place[0]))] or near
        return near[0] if near and (len(near) == 1 or not near[0][0]) else (None, None)
    if len(chosen) > 1:
        options = " or ".join(spell_option("records", ".".join(p) or ".") for p in [*chosen][:5])
        problem = f"there are records in several places; choose {options}, or * for every name"
        raise file.error(None, problem, "records")
    return next(iter(chosen.items()), (None, None))


def _search(value: Any, path: Path, specs: Sequence[FieldSpec], may_be_table: bool) -> Any:
    """Yield the rank, and the path and shape, of each place that holds records, at any depth."""
    shape = _shape(value, specs, not path) if may_be_table or isinstance(value, list) else None
    items = [value[key] for key in islice(keys_of(value), _FEW_KEYS)]
    rank = _fit([item[0] if _is_records(item) else item for item in items], specs)
    if shape in ("split", "columns"):
        rank = fit(specs, map(str, value.get("columns", ()) if shape == "split" else value))
    yield from [(rank, (path, shape))] if shape else ()
    if len(path) < 20 and not (shape and rank[0] == len(specs)) and keys_of(value):
        is_many = isinstance(value, list) or (shape == "map" and len(value) > _FEW_KEYS)
        for name, item in zip("***", items, strict=False) if is_many else value.items():
            yield from _search(item, (*path, name), specs, not is_many) if keys_of(item) else ()


def _fit(records: Sequence[Any], specs: Sequence[FieldSpec]) -> tuple[int, int]:
    """Count the wanted texts among the fields that may hold one, also those one level down."""
    fields = [pair for r in records if isinstance(r, dict) for pair in islice(r.items(), 1000)]
    fields = [(name, value) for name, value in fields if not name.isdecimal()]
    names = {n for n, value in fields if not (isinstance(value, int | float) or _is_records(value))}
    names |= {n for n, _ in fields for s in specs for given in s.given if given.startswith(f"{n}.")}
    for name, value in (field for field in fields if isinstance(field[1], dict)):
        names |= {f"{name}.{key}" for key in islice(value, 50) if isinstance(value[key], str)}
    return fit(specs, names, marks=[name for name, _ in fields])


def _is_records(value: Any) -> bool:
    is_objects = isinstance(value, list) and bool(value) and isinstance(value[0], dict)
    return is_objects and not ({"role", "from"} & value[0].keys())


def _shape(value: Any, specs: Sequence[FieldSpec], is_outermost: bool) -> str | None:
    """Return how a value holds records, or None if it can only be one record."""
    if not isinstance(value, dict) or not value:
        return "list" if _is_records(value) else None
    has_rows = isinstance(value.get("data"), list) and not _is_records(value["data"])
    if has_rows and isinstance(value.get("columns", value.get("index")), list):
        return "split"
    if known := [value[name] for name in _wanted_columns(value, specs)]:
        lists = list(filter(_is_records, known))
        is_wrapper = lists and (len(known) == 1 or any(is_id(name) for v in lists for name in v[0]))
        return "columns" if all(_is_column(v, specs) for v in known) and not is_wrapper else None
    head = {key: item for key, item in islice(value.items(), 100) if item is not Repeated}
    items = list(head.values())
    are_ids = len(value) > _FEW_KEYS or all(re.search(r"\d", key) for key in head)
    if items and all(isinstance(item, dict) for item in items):
        if all(map(str.isdecimal, items[0])) and not all(map(str.isdecimal, head)):
            return "columns"
        return "map" if are_ids or all(items[0].keys() & item for item in items) else None
    if any(map(_is_records, items)):  # An id may have a few records, but a system has many.
        are_few = all(_is_records(item) and len(item) <= max(10, len(value)) for item in items)
        return "map" if are_ids and are_few else None
    are_items = (len(specs) == 1 and not specs[0].given) or all(type(i) is list for i in items)
    has_fields = any(is_id(key) or is_text_name(key) for key in head)
    return "map" if is_outermost and are_items and not has_fields else None


def _wanted_columns(fields: dict[str, Any], specs: Sequence[FieldSpec]) -> list[str]:
    names = [n for n in islice(fields, 1000) if not (n.isdecimal() or type(fields[n]) is int)]
    known = [name for name in names if any(spec.knows(name) for spec in specs)]
    return known or [name for name in names if len(names) < 100 and fit(specs, [name])[1]]


def _is_column(value: Any, specs: Sequence[FieldSpec]) -> bool:
    """Tell a value for each record from one value, such as a chat or a text's sentences."""
    if isinstance(value, dict):
        names, steps = list(islice(value, 100)), ".".join(g for s in specs for g in s.given)
        has_fields = any(is_text_name(name) or name in steps.split(".") for name in names)
        return all(map(str.isdecimal, names)) or not (has_fields or is_completion(value))
    are_sentences = specs[0].sentence_lists and all(type(value[i]) is str for i in keys_of(value))
    return isinstance(value, list) and not (is_chat(value) or are_sentences)


def _values_along(file: TextFile, value: Any, path: Path) -> Iterator[Any]:
    """Yield what the steps lead to. The step `*` takes every item of a list or a map."""
    if not path:
        yield value
    elif path[0] == "*" and isinstance(value, list | dict):
        yield from (v for key in keys_of(value) for v in _values_along(file, value[key], path[1:]))
    elif found := _table.find_path(list(map(str, keys_of(value))), ".".join(path)):
        key = found[0] if isinstance(value, dict) else int(found[0])
        yield from _values_along(file, value[key], found[1:])
    else:
        hint = f"mend the file, or give the path with {spell_option('records')}"
        raise file.error(None, f"there are no records under {path[0]!r}; {hint}", "records")


def _rows_of(file: TextFile, plan: FilePlan, found: Any) -> tuple[list[Any], dict[str, Any]]:
    """Return the rows of a value of the plan's shape, and as a label any keys that it has."""
    if type(found).__name__ != ("list" if plan.shape == "list" else "dict"):
        problem = f"there is {kind_of(found)} where the records should be; mend the file"
        raise file.error(None, problem, "records")
    if plan.shape == "map":
        if twice := next((key for key, value in found.items() if value is Repeated), None):
            raise file.error(None, f"two records have the key {twice!r}; rename or remove one")
        groups = [value if _is_records(value) else [value] for value in found.values()]
        keys = [key for key, group in zip(found, groups, strict=True) for _ in group]
        is_index = re.match(_PANDAS, file.opening) and found.keys() == {*map(str, range(len(keys)))}
        return list(chain.from_iterable(groups)), {"index" if is_index else "id": keys}
    if plan.shape == "split":
        rows, names, keys = found["data"], found.get("columns"), found.get("index")
        if not isinstance(names, list):  # It is a Series.
            rows, names = [[value] for value in rows], [found.get("name") or "text"]
        if not all(isinstance(row, list) and len(row) == len(names) for row in rows):
            raise file.error(None, f"some row of 'data' does not have {len(names)} cells; mend it")
        rows = [fields_of(list(zip(map(str, names), row, strict=True))) for row in rows]
        return rows, {"index": keys} if isinstance(keys, list) and len(keys) == len(rows) else {}
    if plan.shape == "columns":
        first, *wanted = _wanted_columns(found, plan.specs) or [next(iter(found), "")]
        rows = keys_of(found.get(first))
        columns = {name: column for name, column in found.items() if keys_of(column) == rows}
        for name in (name for name in wanted if name not in columns):
            raise file.error(None, f"{first!r} and {name!r} have other rows; give both the same")
        records = [{name: column[row] for name, column in columns.items()} for row in rows]
        is_index = all(str(key).lstrip("-").isdecimal() for key in rows)
        return records, {} if isinstance(rows, range) else {"index" if is_index else "id": [*rows]}
    return found if plan.shape else [found], {}


def remove_records(file: TextFile, plan: FilePlan, are_kept: Iterator[bool]) -> None:
    """Take records out of the plan's `documents`. `are_kept` follows the order of reading."""
    path, shape = ("*", *(plan.records or ())), plan.shape
    while shape is None and path[-1] != "*":  # A single record goes with what holds only it.
        path = path[:-1]
    for found in list(_values_along(file, plan.documents, path if shape else path[:-1])):
        columns = [found["data"], found.get("index") or []] if shape == "split" else [found]
        if shape == "columns":
            columns = [found[name] for row in _rows_of(file, plan, found)[0][:1] for name in row]
        dropped = set()
        for key in keys_of(columns[0]) if columns else ():
            is_group = shape == "map" and _is_records(found[key])
            if is_group:
                found[key] = [record for record in found[key] if next(are_kept)]
            dropped |= set() if (found[key] if is_group else next(are_kept)) else {key}
        for column in columns:
            if isinstance(column, list):
                column[:] = [item for row, item in enumerate(column) if row not in dropped]
            for key in dropped if isinstance(column, dict) else ():
                del column[key]


def _as_objects(file: TextFile, plan: FilePlan, values: Any, numbers: Sequence[int]) -> Any:
    """Name the cells of a list by their positions if those were given, or else call it "text"."""
    specs, rows = plan.specs, list(values)
    given = [name.partition(".")[0] for spec in specs for name in spec.given]
    wants_one_text = specs[0].noun == "prediction" and not specs[0].sentence_lists
    for at, value in enumerate(rows if set(map(type, rows)) != {dict} else ()):
        cells = value if isinstance(value, list) and not is_chat(value) else []
        is_row = (len(cells) > 1 and wants_one_text) or {int, float} & set(map(type, cells))
        if cells and any(map(str.isdecimal, given)):
            rows[at] = {str(position): cell for position, cell in enumerate(cells)}
        elif not isinstance(value, dict) and (given or (len(specs) == 1 and not is_row)):
            rows[at] = {"text": value}
        elif not isinstance(value, dict):
            # An id or a prompt stands before the texts.
            texts = [str(i) for i, cell in enumerate(cells) if isinstance(cell, str)][-len(specs) :]
            options = " ".join(map(spell_option, [spec.option for spec in specs], texts))
            hint = f"give each text's position from 0, as in {options}" if texts else "write one"
            hint += f", or for sentences {spell_option('sentence_lists', True)}" * (len(specs) == 1)
            file.unit = plan.unit
            raise file.error(numbers[at], f"a record is {kind_of(value)}, not an object; {hint}")
    return rows

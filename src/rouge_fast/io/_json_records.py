"""Records from JSON. One parser reads JSON Lines and JSON, since files confuse the two names."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import starmap
from typing import Any

from rouge_fast._engine.lines import json_value_ends
from rouge_fast._utils.errors import InputError, spell_option
from rouge_fast.io._fields import FieldSpec, Record, Repeated, fields_of, kind_of
from rouge_fast.io._text_file import TextFile

# Files that were joined with `cat` have byte-order marks between their records.
_SPACE = re.compile(r"[ \t\r\n\ufeff]*")
# An error this near the end of what has been read may be a cut "-Infinity" or "\ud83d\ude00".
_LONGEST_TOKEN = 12
# Parsed, a value can take twenty times its size. One of more characters than this is parsed only
# once its end has been seen, so that one past the limit is refused in little memory.
_PARSED_UNSEEN = 1 << 21

_Value = tuple[int, object, str | None]  # as a `Record`, but not always an object


class _Cursor:
    """A place in a stream of JSON values, of which only the current one is held whole."""

    def __init__(self, file: TextFile) -> None:
        self.file = file
        self.line = 1
        self._pieces = file.pieces()
        self._decode = json.JSONDecoder(object_pairs_hook=fields_of).raw_decode
        self._text = ""
        self._at = 0

    def peek(self) -> str:
        """Pass white space, and give the next character, or nothing at the end."""
        while True:
            space = _SPACE.match(self._text, self._at)
            if space and space.end() > self._at:
                self.line += self._text.count("\n", self._at, space.end())
                self._at = space.end()
            if self._at < len(self._text):
                return self._text[self._at]
            if not self._read_more():
                return ""

    def skip(self) -> None:
        self._at += 1

    def value(self) -> tuple[int, object, str]:
        """The next value, after its line and before its spelling."""
        options = self.file.options
        while True:
            try:
                value, end = self._decode(self._text, self._at)
            except json.JSONDecodeError as error:
                near_end = error.pos >= len(self._text) - _LONGEST_TOKEN
                problem = self._broken(error)
                unfinished = near_end or error.msg.startswith("Unterminated")
                if not (unfinished and self._read_more()):
                    raise problem from None
                while self._is_long_and_open() and self._read_more():
                    pass
                continue
            except RecursionError:
                raise self._too_deep() from None
            except ValueError:
                raise self.file.error(
                    self.line, "a number has too many digits; put it in quotation marks"
                ) from None
            break
        line, raw = self.line, self._text[self._at : end]
        if 4 * len(raw) > options.max_line_bytes and _size(raw) > options.max_line_bytes:
            raise self.file.too_long(line, "record")
        brackets = raw.count("{") + raw.count("[")
        if brackets > options.max_json_depth and _depth(value) > options.max_json_depth:
            raise self._too_deep()
        self.line += raw.count("\n")
        self._at = end
        return line, value, raw

    def plain_lines(self) -> list[Record]:
        """A quicker way through the lines at hand, for as long as each is one small object."""
        text, at, line, decode = self._text, self._at, self.line, self._decode
        longest, deepest = self.file.options.max_line_bytes // 4, self.file.options.max_json_depth
        records = []
        while (stop := text.find("\n", at, at + min(longest, 1 << 16))) > at:
            raw = text[at:stop].rstrip("\r")
            if raw[-1:] != "}" or raw.count("{") + raw.count("[") > deepest:
                break
            try:
                fields, end = decode(raw)
            except (ValueError, RecursionError):
                break
            if end < len(raw):
                break
            records.append(Record(line, fields, raw))
            at, line = stop + 1, line + 1
        self._at, self.line = at, line
        return records

    def _is_long_and_open(self) -> bool:
        text = self._text
        return len(text) > _PARSED_UNSEEN and not json_value_ends(text.encode("ascii", "replace"))

    def _read_more(self) -> bool:
        """Double what is held, so that a long value is parsed only a few times."""
        pieces = [self._text[self._at :]]
        size = held = len(pieces[0])
        limit = self.file.options.max_line_bytes
        if held > limit:
            raise self.file.too_long(self.line, "record")
        self._text = ""
        for piece in self._pieces:
            pieces.append(piece)
            size += len(piece)
            if size > min(2 * held, limit):
                break
        self._text, self._at = "".join(pieces), 0
        return size > held

    def _broken(self, error: json.JSONDecodeError) -> InputError:
        line = self.line + self._text.count("\n", self._at, error.pos)
        what = error.msg.removesuffix(" at").removesuffix(" starting")
        near = self._text[max(self._at, error.pos - 20) : error.pos + 20]
        where = "" if line == self.line else f" in line {line},"
        return self.file.error(
            self.line,
            f"broken JSON ({what[0].lower()}{what[1:]}{where} near {near!r}); "
            "mend or remove the record that starts here",
        )

    def _too_deep(self) -> InputError:
        return self.file.error(
            self.line,
            f"JSON is nested more than {self.file.options.max_json_depth} deep; "
            f"if that is right, raise {spell_option('max_json_depth')}",
            "max_json_depth",
        )


def json_records(
    file: TextFile, specs: Sequence[FieldSpec], *, one_a_line: bool
) -> Iterator[Record]:
    """`one_a_line` is what the file's name says, and settles what a lone value means."""
    cursor = _Cursor(file)
    needs_names = len(specs) > 1 and not any(spec.given for spec in specs)

    def as_record(line: int, value: object, raw: str | None) -> Record:
        if isinstance(value, dict):
            return Record(line, value, raw)
        if needs_names:
            raise file.error(
                line,
                f"a record is {kind_of(value)}, not an object; "
                'write each as {"prediction": ..., "reference": ...}',
            )
        return Record(line, {"text": value}, raw)

    if cursor.peek() == "[" and not (one_a_line and re.match(r'\s*\[\s*"', file.opening())):
        yield from starmap(as_record, _array(cursor))
        return
    first = True
    while cursor.peek():
        line, value, raw = cursor.value()
        if first and isinstance(value, dict) and not one_a_line and not cursor.peek():
            yield from starmap(as_record, _unwrap(file, Record(line, value, raw), specs))
        else:
            yield as_record(line, value, raw)
        first = False
        if cursor.peek():
            yield from cursor.plain_lines()


def _array(cursor: _Cursor) -> Iterator[_Value]:
    cursor.skip()
    if cursor.peek() != "]":
        while True:
            cursor.peek()
            yield cursor.value()
            if cursor.peek() != ",":
                break
            cursor.skip()
    if cursor.peek() != "]":
        raise cursor.file.error(
            cursor.line, "broken JSON (expecting ',' or ']'); mend it, or copy the file again"
        )
    cursor.skip()
    if cursor.peek():
        raise cursor.file.error(
            cursor.line, "more follows the JSON array; keep one array, or one record a line"
        )


def _unwrap(file: TextFile, whole: Record, specs: Sequence[FieldSpec]) -> Iterator[_Value]:
    """The records in a file of one object: its columns, its one list, its values, or itself."""
    line, fields = whole.number, whole.fields
    known = {name: v for name, v in fields.items() if any(spec.knows(name) for spec in specs)}
    nested = any("." in given for spec in specs for given in spec.given)
    lists = [v for v in fields.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
    rows: Sequence[object] = ()
    if known and not nested and all(isinstance(v, list | dict) for v in known.values()):
        rows = _rows_of_columns(file, line, fields, known)
    elif not known and len(lists) == 1:
        rows = lists[0]
    elif (
        not known and fields and all(isinstance(v, dict) or v is Repeated for v in fields.values())
    ):
        rows = [_with_id(file, line, key, value) for key, value in fields.items()]
    else:
        yield whole
    for row in rows:
        yield line, row, None


def _with_id(file: TextFile, line: int, key: str, value: object) -> dict[str, object]:
    if not isinstance(value, dict):
        raise file.error(line, f"two records have the key {key!r}; rename or remove one")
    return {"id": key, **value}


def _rows_of_columns(
    file: TextFile, line: int, fields: Mapping[str, object], known: Mapping[str, Any]
) -> list[dict[str, object]]:
    """Columns are lists, or objects keyed by row as pandas writes them."""
    keys = {name: _keys(value) for name, value in fields.items()}
    first, *others = known
    for name in others:
        if keys[name] != keys[first]:
            raise file.error(
                line,
                f"{first!r} has {len(known[first]):,} entries and {name!r} has "
                f"{len(known[name]):,}, which do not pair up; give each item one entry in both",
            )
    columns: dict[str, Any] = {n: v for n, v in fields.items() if keys[n] == keys[first]}
    return [{name: column[key] for name, column in columns.items()} for key in keys[first] or ()]


def _keys(column: object) -> Sequence[object] | None:
    if isinstance(column, dict):
        return list(column)
    return range(len(column)) if isinstance(column, list) else None


def _size(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-8", "surrogatepass"))


def _depth(value: object) -> int:
    depth, level = 0, [value]
    while holders := [item for item in level if isinstance(item, dict | list)]:
        depth += 1
        level = [v for h in holders for v in (h.values() if isinstance(h, dict) else h)]
    return depth

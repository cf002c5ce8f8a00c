"""Chooses the texts of records: what is asked, for comparing, or every string, for searching."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from functools import lru_cache
from hashlib import blake2b
from itertools import chain, compress, repeat, zip_longest
from operator import contains
from typing import Any

from rouge_fast._core import Cleaner, Column
from rouge_fast._scoring.scorer import Scorer
from rouge_fast._search.collection import PLAIN, Texts
from rouge_fast._text.arrays import borrow_column, is_table
from rouge_fast._text.chats import CHAT_FIELDS, ChatTexts, Roles, is_chat, read_chat
from rouge_fast._text.inputs import as_rows, describe
from rouge_fast._text.printed import parse_printed
from rouge_fast._utils.errors import InputError
from rouge_fast.io._table import LazyColumns, Missing, Repeated, Table, field_at, kind_of

REQUEST_FIELDS = ("instruction", "question", "prompt", "input", "context", *CHAT_FIELDS)
TEXT_FIELDS = ("text", "content", "sentence")  # Of these, a record's first counts.
MORE_FIELDS = ("problem", "query", "inputs", "ctx")
# These tell equal requests apart, but are no evidence of a leak.
REQUEST_PARTS = (
    *("passage", "paragraph", "document", "article", "story", "premise", "table", "history"),
    *("choices", "options", "a", "b", "c", "d"),
)
_ANSWER_FIELDS = ("output", "response", "completion", "prediction", "generation", "generated_text")
_MOST_TURNS = 16  # The turns from this one on are one field.
_MEDIA_TYPES = ("png", "jpg", "jpeg", "webp", "gif", "tif", "tiff", "wav", "mp3", "flac", "mp4")
_MEDIA_ENDINGS = tuple(f".{each}" for name in _MEDIA_TYPES for each in (name, name.upper()))
_is_media = lru_cache(1024)(
    re.compile(
        r"(?i)(.*[_ ])?(image|img|picture|photo|video|audio)s?"
        r"([_ ](?!count).*|url|path|id|file|\d+)?"
        rf"|(inline|file)_?data|pixel_values|frames|{'|'.join(_MEDIA_TYPES)}"
    ).fullmatch
)
_has_word = re.compile(r"[^\W_]").search
_has_role = re.compile(
    r"""['"](role|from|type)['"]: ?['"](user|human|system|assistant|gpt|model)['"]"""
).search
_PRINTED = ("[{", "{'", '{"')  # how a chat starts that was turned into a string
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|[nrt])")
_ESCAPE_STARTS = {r"\u", r"\n", r"\r", r"\t"}


class Requests:
    """Reads what each record asks: every field of its request, or else its text, and its media.

    Each of a user's turns is a field, unless roles are named.
    """

    default_role = "user"

    def __init__(self, scorer: Scorer, role: Roles, parts: Sequence[str] = ()) -> None:
        self.chats = ChatTexts(role, self.default_role)
        self._scorer, self._parts = scorer, parts

    def read(self, batch: Any, name: str, first: int = 0) -> Texts:
        """Read texts, chats or records in any container, or a `Table` of a file."""
        rows = batch if isinstance(batch, Table) else self._opened(batch, name, first)
        if not isinstance(rows, Table):
            return Texts({PLAIN: rows}, len(rows), name, first)
        texts = Texts({}, rows.size, name, first, rows if rows.source else None)
        return self._read_table(rows, texts) if rows.size else texts

    def _opened(self, batch: Any, name: str, first: int) -> Any:
        """Return plain texts or tokens as a sequence or a `Column`, and all else as a `Table`."""
        if self._scorer._engine.rules.tokenizer is None:
            return batch if getattr(batch, "ndim", 1) == 2 else as_rows(batch, name)
        if is_table(batch) and hasattr(batch, "__len__"):
            names = {str(n): n for n in getattr(batch, "column_names", None) or batch.columns}
            columns = LazyColumns(names, lambda each: as_rows(batch[names[each]], each))
            return Table(range(len(batch)), columns=columns)
        is_text = _starts_with_text(batch)
        if is_text and (column := borrow_column(batch, name, ids=False, grouped=False)):
            return column
        rows = as_rows(iter(batch) if is_table(batch) else batch, name)
        if set(map(type, rows)) <= {str}:
            return rows
        check = self._scorer._engine.preparer().check
        records: list[Mapping[str, Any]] = []
        for row, value in enumerate(rows, first):
            is_mapping = isinstance(value, Mapping)
            is_record = is_mapping and not ({"role", "from"} & value.keys() and is_chat(value))
            if not (is_record or is_chat(value) or (isinstance(value, list) and not value)):
                check(value, name, row)
            records.append(value if is_record else {"": value})
        return Table(range(len(rows)), records=records)

    def _read_table(self, table: Table, texts: Texts) -> Texts:
        names = table.names()
        request, text, more = usual_fields(names)
        more += (name for name in names if request and _plain(name) in self._parts)
        if self.chats.is_given and (chats := [n for n in request if n.lower() in CHAT_FIELDS]):
            request, more = chats, []
        if not table.source and ("" in names or (len(names) == 1 and not request + text + more)):
            text = [*text, "" if "" in names else names[0]]
        if not request + text + more:
            problem = f"there is no usual field, such as 'text' or 'prompt', among {names[:20]}"
            raise _refusal(texts, 0, f"{problem}; give the field of the text alone")
        columns: dict[tuple[str, int], Sequence[str]] = {}
        values = {field: field_at(table, (field,)) for field in request + more + text}
        for field, column in values.items():
            if field in text and columns:
                column = _new_texts(column, columns)
            rows = () if _are_plain(column) else _each(self._texts_of, texts, field, column)
            for turn, turns in enumerate(zip_longest(*rows, fillvalue="") if rows else [column]):
                if field not in text or not columns or any(turns):
                    columns[_plain(field), turn] = turns
        for row in () if any(map(all, columns.values())) else range(table.size):
            if all(_is_missing(column[row]) for column in values.values()):
                field, column = next(iter(values.items()))
                kind = kind_of(column[row] if column[row] is Missing else None)
                problem = f'{field!r} is {kind}, not a text; write "" for an empty text'
                raise _refusal(texts, row, problem)
        others = {name: table.field(name) for name in names if name not in values}
        values |= {name: column for name, column in others.items() if _has_media(name, column)}
        # A field of only symbols has no tokens, but it is not empty. Like media, it must be equal.
        for key, column in columns.items() if len(columns) > 1 else ():
            if not all(map(_has_word, filter(None, column))):
                values[f"image_{key}"] = ["" if _has_word(t) else t.strip() for t in column]
        return texts._replace(columns=columns, media=_media_digests(values))

    def _texts_of(self, value: Any) -> list[str]:
        """Return a text for each turn of a chat, or each string of a list."""
        if isinstance(value := _parsed_chat(value), str):
            return [value]
        if not is_chat(value):
            if isinstance(value, Mapping) and "stem" in value and not self._parts:
                value = value["stem"]  # as in ARC, where the choices stand beside it
            asked = list(map(_as_text, _leaves(value)))
            asked = ["\n".join(asked)] if all(map(_is_word, asked)) else asked
        elif self.chats.is_given or isinstance(value, Mapping):
            return [self.chats(value) or ""]
        else:
            turns = read_chat(value)
            self.chats.seen_roles.update(turn.role for turn in turns)
            asked = [turn.text for turn in turns if turn.role == "user"]
        if len(asked) > _MOST_TURNS:
            asked[_MOST_TURNS - 1 :] = ["\n".join(asked[_MOST_TURNS - 1 :])]
        return asked or [""]


class Queries(Requests):
    """Reads for `nearest`, where people compare answers as often as requests."""

    def _read_table(self, table: Table, texts: Texts) -> Texts:
        request, text, more = usual_fields(names := table.names())
        answers = [*text, *(name for name in names if _plain(name) in _ANSWER_FIELDS)]
        if request + more and answers and not self.chats.is_given:
            way = "with --field, or for the corpus --among-field" if texts.table else "and pass it"
            problem = f"either {(request + more)[0]!r} or {answers[0]!r} could be meant"
            raise _refusal(texts, 0, f"{problem}; choose one {way}")
        return super()._read_table(table, texts)


class Strings(Requests):
    """Reads every string of each record as one text, or of its chats only some roles' turns."""

    default_role = "all"

    def read(self, batch: Any, name: str, first: int = 0) -> Texts:
        texts = super().read(batch, name, first)
        return texts._replace(columns={k: unescaped(each) for k, each in texts.columns.items()})

    def text_of(self, value: Any) -> str:
        """Return every string of a value. Of a chat, only the messages of the roles count."""
        roles = self.chats.roles
        if "all" in roles or (text := self.chats(value)) is None:
            return _strings_in(value)
        if isinstance(value, Mapping):
            return _strings_in(value) if len(read_chat(value)) == 1 else text
        # A thought or a call that stands between the messages is the assistant's.
        speakers = (read_chat(each)[0].role if is_chat(each) else "assistant" for each in value)
        return _strings_in(list(compress(value, map(roles.__contains__, speakers))))

    def _read_table(self, table: Table, texts: Texts) -> Texts:
        columns, fields = {}, {name: table.field(name) for name in table.names()}
        keys = ["" if _is_word(str(key)) else key for key in table.labels.get("id", ())]
        for name, values in [*fields.items(), ("(key)", keys)]:
            strings = values if _are_plain(values) else _each(_strings_in, texts, name, values)
            if any(strings):
                columns[name, 0] = strings
        if "all" not in self.chats.roles:
            turns = _each(self._turns_in, texts, "", list(zip(*fields.values(), strict=True)))
            whole = texts._replace(columns=columns).joined() or [""] * texts.size
            chosen = [a if b is None else b for a, b in zip(whole, turns, strict=True)]
            columns = {PLAIN: chosen}
        return texts._replace(columns=columns or {PLAIN: [""] * texts.size})

    def _turns_in(self, values: tuple[Any, ...]) -> str | None:
        chats = [self.text_of(value) for value in map(_parsed_chat, values) if is_chat(value)]
        return "\n".join(chats) if chats else None


def usual_fields(names: Sequence[str]) -> list[list[str]]:
    """Return the names that are among the fields of a request, of a text, and the others."""
    by_usual = {_plain(name): name for name in reversed(names)}
    kinds = (REQUEST_FIELDS, TEXT_FIELDS, MORE_FIELDS)
    return [[by_usual[name] for name in usual if name in by_usual] for usual in kinds]


def _plain(name: Any) -> str:
    return str(name).strip().lower()


def _is_word(text: Any) -> bool:
    return isinstance(text, str) and text.isascii() and " " not in text


def _new_texts(values: Sequence[Any], earlier: Mapping[tuple[str, int], Any]) -> list[Any]:
    """Empty each text that follows another, or that repeats the request to add the answer."""
    values = list(values)
    for (name, _), column in earlier.items():
        for row, asked in enumerate(column):
            if asked and (name in TEXT_FIELDS or asked in str(values[row])):
                values[row] = ""
    return values


def _starts_with_text(batch: Any) -> bool:
    """An Arrow stream can be read only once, so it is not looked at."""
    is_scalar = getattr(batch, "ndim", None) == 0
    if is_scalar or not (isinstance(batch, Sized) and isinstance(batch, Iterable)):
        return True
    first = next(iter(batch), "")
    return isinstance(first.as_py() if hasattr(first, "as_py") else first, str)


def _are_plain(values: Sequence[Any]) -> bool:
    are_texts = set(map(type, values)) == {str}
    return are_texts and not any(map(str.startswith, values, repeat(_PRINTED)))


def _each(function: Any, texts: Texts, field: str, values: Sequence[Any]) -> list[Any]:
    results: list[Any] = []
    try:
        results.extend(map(function, values))
    except TypeError as error:
        what = repr(field) if field else "this"
        raise _refusal(texts, len(results), f"{what} cannot be read: {error}") from None
    return results


def _refusal(texts: Texts, row: int, problem: str) -> Exception:
    error = InputError(problem, **texts.where(row))
    return error if texts.table else TypeError(str(error))


def _parsed_chat(value: Any) -> Any:
    """Read a chat that was turned into a string, as by Dask or in CSV. Return others unchanged."""
    if not (isinstance(value, str) and value.startswith(_PRINTED) and _has_role(value)):
        return value
    if is_chat(parsed := parse_printed(value)):
        return parsed
    if parsed is value and value.startswith("[{'") and value.endswith("}]"):
        raise TypeError(
            "it is a chat that was printed as a string; keep lists as lists, in Dask by turning"
            " dataframe.convert-string off"
        )
    return value


def _items(value: Any) -> Iterable[tuple[Any, Any]] | None:
    """Return the keys and items of a dict, a list or an array, and None for any other value."""
    if value is Repeated:
        raise TypeError("two fields have the same name; rename one")
    if isinstance(value, list | tuple) or getattr(value, "ndim", None):
        return enumerate(value)
    return value.items() if isinstance(value, Mapping) else None


def _is_missing(value: Any) -> bool:
    return value is Missing or describe(value) in ("None", "NaN", "NA", "NaT")


def _leaves(value: Any) -> Iterator[Any]:
    """Yield the values at any depth, and the keys that are phrases. Roles and types stay out."""
    if isinstance(value, str):
        yield value
    elif (items := _items(value)) is not None:
        for key, item in items:
            if isinstance(key, str) and not _is_word(key):
                yield key
            if key not in ("role", "from", "type") or not _is_word(item):
                yield from _leaves(item)
    elif not _is_missing(value):
        yield value


def _as_text(value: Any) -> str:
    """Some writers of Parquet store texts as bytes."""
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def _strings_in(value: Any) -> str:
    return "\n".join(
        _as_text(leaf)
        for leaf in (() if type(value) in (int, float, bool) else _leaves(value))
        if isinstance(leaf, str) or (isinstance(leaf, bytes) and b"\0" not in leaf[:1000])
    )


def unescaped(texts: Any) -> Any:
    """Repeat each text that holds JSON, as a tool's call does, with its escapes decoded."""
    if isinstance(texts, Column) and Cleaner(str, _ESCAPE_STARTS).hinted_rows(texts):
        texts = as_rows(texts, "texts")
    are_strings = isinstance(texts, list | tuple) and texts and isinstance(texts[0], str)
    if not are_strings or not any(map(contains, texts, repeat("\\"))):
        return texts
    return [
        text + "\n" + _ESCAPE.sub(lambda code: chr(int(code[1] or "20", 16)), text)
        if _ESCAPE.search(text) and re.search(r"""[{[]\s*['"]""", text)
        else text
        for text in texts
    ]


def _media(key: Any, value: Any) -> Iterator[Any]:
    """Yield the images, and other media, at any depth of a field."""
    kind = str(value.get("type")) if isinstance(value, Mapping) else ""
    if _is_media(str(key)) or _is_media(kind) or kind in ("document", "file", "input_file"):
        yield from (leaf for leaf in _leaves(value) if not isinstance(leaf, str) or leaf)
    elif isinstance(value, str):
        yield from [value] * value.endswith(_MEDIA_ENDINGS)
    elif value is not Repeated:
        for name, item in _items(value) or ():
            yield from _media(name, item)


def _has_media(name: Any, values: Sequence[Any]) -> bool:
    """Return whether it is worth looking for media in a field."""
    if _is_media(str(name)) or dict in (types := set(map(type, values))):
        return True
    texts = values if types == {str} else [value for value in values if type(value) is str]
    return any(map(str.endswith, texts, repeat(_MEDIA_ENDINGS)))


def _media_digests(fields: Mapping[str, Sequence[Any]]) -> bytes:
    """Return a digest of each record's media, or nothing if no record has any."""
    columns = [
        map(_media, repeat(name), values if _is_media(str(name)) else map(_parsed_chat, values))
        for name, values in sorted(fields.items())
        if not _are_plain(values) or _has_media(name, values)
    ]
    rows = (list(chain(*media)) for media in zip(*columns, strict=True))
    digests = [_digest(media) if media else bytes(8) for media in rows]
    return b"".join(digests) if any(map(any, digests)) else b""


def _digest(media: list[Any]) -> bytes:
    parts = (each.tobytes() if hasattr(each, "getdata") else each for each in media)  # from Pillow
    data = (p if isinstance(p, bytes) else str(p).encode(errors="surrogatepass") for p in parts)
    return blake2b(b"\0".join(data), digest_size=8).digest()

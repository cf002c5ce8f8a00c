"""Chooses the fields of an input from its first records, and takes them from each block."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from operator import itemgetter
from typing import Any

from rouge_fast._utils.errors import InputError, spell_option, warn
from rouge_fast.io._blocks import Batch, Block, Missing, Repeated
from rouge_fast.io._fields import (
    CHAT,
    EITHER,
    PREDICTION,
    PROMPTS,
    REFERENCE,
    FieldSpec,
    Layout,
    as_list,
    is_id,
    is_index,
    is_item_id,
    layouts_of,
    listed,
    no_usual_field,
    plain,
)
from rouge_fast.io._values import (
    Path,
    as_texts,
    follow,
    is_texts,
    looks_like_tokens,
    parse_printed,
    spell_value,
    spell_values,
)

# `Batch.keys` has these names for columns that are not an id field of their own name.
GIVEN_ID = "the ids"
MAP_KEYS = "the keys"
INDEX = "the index"

_FIRST_CHARACTER = itemgetter(slice(1))


class FieldSelector:
    """Makes a `Batch` of each `Block`. An error has the row in the block, and no other place."""

    def __init__(
        self,
        source: str,
        specs: Sequence[FieldSpec],
        id_field: str | None = None,
        columns: Sequence[str] = (),
        where: Mapping[str, str] | None = None,
    ) -> None:
        self.specs = specs
        self.names: Sequence[str] = ()  # of the fields in the first block
        self.paths: dict[str, Path] = {}  # for the names in `columns` and `where` that it has
        self._source = source
        self._id_field = id_field
        self._columns = columns
        self._where = where or {}
        self._layout = Layout("")
        self._text_paths: list[list[Path]] = []
        self._key_paths: dict[str, Path] = {}  # an empty path stands for `Block.keys`
        self._id_path: Path | None = None
        self._more_id_paths: list[Path] = []  # the other parts of an id of several fields
        self._first_block: Block | None = None
        self._prompt_path: Path | None = None
        self._one_value: dict[str | None, None] = {}
        self._holds_tokens: dict[Path, bool] = {}
        self._warnings: set[str] = set()

    def recognizes(self, names: Iterable[str]) -> bool:
        """Return whether a record with these fields seems to hold a wanted text."""
        names = list(names)
        by_layout = any(
            getattr(layout, spec.noun, "") for layout in layouts_of(names) for spec in self.specs
        )
        return by_layout or any(spec.knows(name) for spec in self.specs for name in names)

    def beside_ids(self, names: Iterable[str]) -> list[str]:
        """Return the fields that are not ids and were not asked for in another option."""
        asked = [*filter(None, (self._id_field or "").split(",")), *self._columns, *self._where]
        used = set(map(plain, asked))
        return [n for n in names if not (is_id(n) or is_index(n) or plain(n) in used)]

    def wanted_rows(self, block: Block) -> Block:
        """Return the records that pass `where`."""
        if not self.names:
            self.names = block.names
            found = {name: _find(block.names, name) for name in (*self._columns, *self._where)}
            self.paths = {name: path for name, path in found.items() if path}
        for name, wanted in self._where.items():
            if name in self.paths:
                values = spell_values(_optional(block, self.paths[name]))
                block = block.only([row for row, v in enumerate(values) if (v or "") == wanted])
        return block

    def batch(self, block: Block) -> Batch:
        if not self._text_paths:
            self._choose_fields(block)
        self._check_one_value(block)
        chosen = zip(self.specs, self._text_paths, strict=True)
        texts = [self._texts(block, spec, paths) for spec, paths in chosen]
        keys = {name: _optional(block, path) for name, path in self._key_paths.items()}
        ids = None
        if (path := self._id_path) is not None:
            known = [keys[name] for name, each in self._key_paths.items() if each == path]
            ids = _as_ids(known[0] if known else _optional(block, path))
        if ids and self._more_id_paths:
            more = (spell_values(_optional(block, path)) for path in self._more_id_paths)
            parts = zip(spell_values(ids), *more, strict=True)
            ids = keys[GIVEN_ID] = [",".join(part or "" for part in each) for each in parts]
        return Batch(
            texts,
            block.numbers,
            ids,
            keys,
            {n: _optional(block, self.paths[n]) for n in self._columns if n in self.paths},
            _optional(block, self._prompt_path) if self._prompt_path else None,
        )

    def sample(self, name: str) -> Sequence[Any]:
        """Return the first values of a field, or nothing if it is absent or holds a scored text."""
        path = _find(_free(self.names, dict(enumerate(self._text_paths))), name)
        return _optional(self._first_block, path) if path and self._first_block else []

    def _choose_fields(self, block: Block) -> None:
        self._first_block = block
        layouts = layouts_of(block.names)
        self._layout = next((each for each in layouts if each.id or each.prompt), self._layout)
        self._text_paths = self._choose_texts(block, layouts)
        self._choose_ids(block)
        if any(spec.noun != "text" for spec in self.specs):
            taken = {path[0] for paths in self._text_paths for path in paths}
            free = [name for name in block.names if name not in taken]
            found = (_find(free, name) for name in (self._layout.prompt, *PROMPTS) if name)
            self._prompt_path = next(filter(None, found), None)

    def _choose_texts(self, block: Block, layouts: list[Layout]) -> list[list[Path]]:
        """Take the given names, then clear usual names, then a layout, then doubtful names."""
        names, specs = list(block.fields(0)), self.specs
        found = {
            i: [_require(names, given, spec.option) for given in spec.given]
            for i, spec in enumerate(specs)
            if spec.given
        }
        for rank in range(max(len(spec.usual) for spec in specs)):
            for i, spec in enumerate(specs):
                if i not in found and spec.usual[rank : rank + 1] == (EITHER,):
                    options = (p for each in layouts for p in getattr(each, spec.noun).split())
                    paths = filter(None, (_find(_free(names, found), name) for name in options))
                    path = next((p for p in paths if any(_optional(block, p))), None)
                    # A text under a usual name wins, as in a record that has `choices` too.
                    usual = spec.matching(_free(names, found), EITHER)
                    is_last = len(found) + 1 == len(specs)
                    texts = [n for n in usual if is_last and is_texts(block.column(n)[0])]
                    if path and texts in ([], [path[0]]):
                        found[i] = [path]
            free = _free(names, found)
            wanting = {i: spec for i, spec in enumerate(specs) if i not in found}
            for i, spec in wanting.items():
                pattern = "".join(spec.usual[rank : rank + 1])
                is_doubtful = pattern in (EITHER, CHAT) and spec.noun != "text"
                if not pattern or (is_doubtful and len(wanting) > 1):
                    continue
                if matches := spec.matching(free, pattern):
                    if len(set(map(spec.family, matches)) if spec.many else matches) > 1:
                        raise InputError(
                            f"any of {listed(matches)} could be the {spec.noun}; "
                            f"choose with {spec.spelled}",
                            option=spec.option,
                        )
                    if is_doubtful and len(self.beside_ids(free)) > len(matches):
                        self._point_out(matches, spec)
                    found[i] = [(name,) for name in matches]
        if not found and len(specs) == 1 and len(only := self.beside_ids(names)) == 1:
            # If it has the other side's name, the files were probably swapped. F would hide that.
            other = {"prediction": REFERENCE, "reference": PREDICTION}.get(specs[0].noun)
            if not (other and other.knows(only[0])):
                return [[(only[0],)]]
        if missing := [spec for i, spec in enumerate(specs) if i not in found]:
            raise InputError(no_usual_field(missing, names), option=missing[0].option)
        for i, spec in enumerate(specs):
            # If a summary is left unused, a label is more likely to be a class than a text.
            is_label = not spec.given and plain(found[i][0][0]) in ("label", "labels")
            if is_label and spec.matching(_free(names, found), EITHER):
                self._point_out([found[i][0][0]], spec)
        return [found[i] for i in range(len(specs))]

    def _choose_ids(self, block: Block) -> None:
        names, layout = block.names, self._layout
        index = next(((name,) for name in names if is_index(name)), None)
        if self._id_field:
            options = (self._id_field, *self._id_field.split(","))
            found = list(dict.fromkeys(filter(None, (_find(names, name) for name in options))))
            path = (layout.id,) if (layout.id,) in found else next(iter(found), None)
            self._more_id_paths = [] if layout.id_is_foreign else [p for p in found if p != path]
            if path is None and block.keys is not None:
                path = ()
            elif path is None and index and "index" in options:
                path = index
            elif path is None and len(names) > 1:
                _require(names, self._id_field, "id_field")
            self._id_path = path
            self._key_paths = {} if path is None else {GIVEN_ID: path}
        elif self._id_field is None:
            paths: dict[str, Path] = {name: (name,) for name in names if is_id(name)}
            self._id_path = _find(names, layout.id or "id") or _most_distinct(block, paths)
            if layout.id and self._id_path:
                # The other ids of such a record name the answer, and not the item.
                paths = {self._id_path[0]: self._id_path}
                paths |= {MAP_KEYS: self._id_path} if layout.id_is_foreign else {}
            if block.keys is not None:
                paths[INDEX if block.keys_are_index else MAP_KEYS] = ()
                if block.keys_are_index and block.rows and block.column("id") == block.keys:
                    del paths["id"]
                elif not block.keys_are_index:
                    self._id_path = self._id_path or ()
            elif index:
                paths[INDEX] = index
            self._key_paths = paths

    def _check_one_value(self, block: Block) -> None:
        name = self._layout.one_value
        if name and name in block.names and name not in self._columns:
            values = spell_values(_optional(block, (name,)))
            self._one_value.update(dict.fromkeys(values))
            if len(self._one_value) > 1:
                first, second, *_ = self._one_value
                raise InputError(
                    f"the records have more than one {name} ({first!r} and {second!r}), and a "
                    "mean over both is the score of neither; choose one, as in "
                    + spell_option("where", f"{name}={first}"),
                    row=values.index(second),
                    option="where",
                )

    def _texts(self, block: Block, spec: FieldSpec, paths: list[Path]) -> Sequence[Any]:
        """Return the column for one spec. Later records may spell its names differently."""
        first = paths[0]
        if spec.given or len(first) > 1:
            paths = [(name, *path[1:]) for path in paths for name in _spellings(block, path[0])]
        else:
            family = spec.family(first[0])
            paths = [(name,) for name in block.names if spec.family(name) == family]
        columns = [self._values(block, path, spec) for path in paths]
        types = set(map(type, chain.from_iterable(columns)))
        if types == {str} and len(columns) == 1:
            return columns[0]
        if types == {str} and spec.many:
            return list(map(list, zip(*columns, strict=True)))
        are_lists = types == {list} and len(columns) == 1 and all(columns[0])
        if are_lists and spec.many and not spec.sentence_lists:  # noqa: SIM102
            if set(map(type, chain.from_iterable(columns[0]))) == {str}:
                return columns[0]

        def texts_of(row: int) -> str | list[str]:
            values = [(c[row], p) for c, p in zip(columns, paths) if c[row] is not Missing]  # noqa: B905
            if len(values) > 1:  # null stands for a reference that this item lacks
                values = [each for each in values if each[0] is not None] or values
            if len(values) == 1:
                return as_texts(*values[0], spec)
            if not values or not (spec.many or len(spec.given) > 1):
                raise InputError(
                    f"expected one field {first[0]!r}, as in the records before, but the fields "
                    f"are {listed(list(block.fields(row)))}; mend or remove this record"
                )
            texts = [text for each in values for text in as_list(as_texts(*each, spec))]
            return texts if spec.many else "\n".join(texts)

        return _for_each(texts_of, range(len(block.numbers)))

    def _values(self, block: Block, path: Path, spec: FieldSpec) -> Sequence[Any]:
        """Return the values at the end of a path, with printed lists and token lists read."""
        column = block.column(path[0])
        if len(path) > 1:
            column = _for_each(lambda v: v if v is Missing else follow(v, path), column)
        is_chat = bool(spec.matching(path[-1:], CHAT))
        if spec.many or spec.sentence_lists or is_chat:
            column = self._with_printed_lists(column, path, spec, is_chat)
        if path not in self._holds_tokens:
            self._holds_tokens[path] = looks_like_tokens(column)
            if spec.noun in (PREDICTION.noun, REFERENCE.noun):
                self._doubt_printed_lists(column[:100], path, spec)
        if self._holds_tokens[path] and spec.sentence_lists:
            return [[value] if isinstance(value, list) else value for value in column]
        if self._holds_tokens[path] and spec.noun == REFERENCE.noun:
            self._warn(
                f"each word in the lists of {'.'.join(path)!r} was taken for a reference; if a "
                f"list holds the tokens of one text, give {spell_option('sentence_lists', True)}",
                "sentence_lists",
            )
        return column

    def _with_printed_lists(
        self, column: Sequence[Any], path: Path, spec: FieldSpec, is_chat: bool
    ) -> Sequence[Any]:
        with suppress(TypeError, KeyError):  # some value is not a text
            if "[" not in map(_FIRST_CHARACTER, column):
                return column
        parsed = [parse_printed(v) if isinstance(v, str) and v[:1] == "[" else v for v in column]
        is_plural = plain(path[-1]).endswith("s")
        if (
            is_plural
            or is_chat
            or spec.noun == "source"
            or spec.sentence_lists
            or self._layout.prints_lists
        ):
            return parsed
        if parsed != column:
            self._warn_of_printed_lists(path, spec)
        return column

    def _doubt_printed_lists(self, values: Sequence[Any], path: Path, spec: FieldSpec) -> None:
        parsed = (parse_printed(value) for value in values if isinstance(value, str))
        if any(isinstance(value, list) and is_texts(value) for value in parsed):
            self._warn_of_printed_lists(path, spec)

    def _warn_of_printed_lists(self, path: Path, spec: FieldSpec) -> None:
        name = ".".join(path)
        case, step = ("if they are lists of references", "*")
        if not spec.many:
            case, step = ("to score the first text of each", "0")
        self._warn(
            f"values of {name!r} look like lists, and were scored as text; {case}, give "
            f"{spell_option(spec.option, f'{name}.{step}')}; if they are lists of sentences, give "
            f"{spell_option('sentence_lists', True)}",
            spec.option,
        )

    def _point_out(self, names: Sequence[str], spec: FieldSpec) -> None:
        self._warn(
            f"took {listed(names)} as the {spec.noun}; {spec.spelled} confirms or changes that",
            spec.option,
        )

    def _warn(self, problem: str, option: str) -> None:
        if problem not in self._warnings:
            self._warnings.add(problem)
            warn(problem, path=self._source, option=option)


def _find(names: Sequence[str], given: str) -> Path | None:
    """Return the path that a user's name stands for. Dots lead into nested objects and lists."""
    for first, *rest in ([given], given.split(".")):
        matches = [first] if first in names else [n for n in names if plain(n) == plain(first)]
        if len(matches) == 1:
            return (matches[0], *rest)
    return None


def _require(names: Sequence[str], given: str, option: str) -> Path:
    if path := _find(names, given):
        return path
    raise InputError(
        f"there is no field {given!r}; the fields are {listed(names)}; "
        f"choose with {spell_option(option)}",
        option=option,
    )


def _spellings(block: Block, name: str) -> list[str]:
    return [name] if name in block.names else [n for n in block.names if plain(n) == plain(name)]


def _free(names: Sequence[str], found: Mapping[int, list[Path]]) -> list[str]:
    taken = {path[0] for paths in found.values() for path in paths}
    return [name for name in names if name not in taken]


def _optional(block: Block, path: Path) -> Sequence[Any]:
    """Return the values at the end of a path, with None for a record that has none."""

    def value_of(value: Any) -> Any:
        try:
            value = follow(value, path)
        except InputError:
            return None
        return None if value is Missing or value is Repeated else value

    names = _spellings(block, path[0]) if path else []
    column = block.column(names[0]) if names else (not path and block.keys) or None
    if column is None:
        return [None] * len(block.numbers)
    return list(map(value_of, column)) if len(path) > 1 or type in map(type, column) else column


def _as_ids(column: Sequence[Any]) -> Sequence[str | int | None]:
    if set(map(type, column)) <= {str, int, type(None)}:
        return column
    return [value if isinstance(value, str | int) else spell_value(value) for value in column]


def _most_distinct(block: Block, paths: Mapping[str, Path]) -> Path | None:
    """Return the field that tells the records apart, unlike one such as `model_id`."""
    counts = {path: len(set(spell_values(_optional(block, path)))) for path in paths.values()}
    best = max(counts, key=counts.__getitem__, default=None)
    names_items = best and is_item_id(best[0])
    return best if best and (names_items or 2 * counts[best] > len(block.numbers)) else None


def _for_each(function: Callable[[Any], Any], values: Iterable[Any]) -> list[Any]:
    results: list[Any] = []
    try:
        for value in values:
            results.append(function(value))
    except InputError as error:
        raise error._at(row=len(results)) from None
    return results

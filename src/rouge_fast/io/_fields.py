"""Finding the fields of a record that hold the texts."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from rouge_fast._utils.errors import NAMES_FLAGS, InputError, spell_option, warn


class Record(NamedTuple):
    """An object of JSON, a row of a table, a line, or a file of a folder."""

    number: int  # from 1: the line where it starts, or the row of a Parquet file
    fields: Mapping[str, object]
    raw: str | None  # as the file spells it, without the line end; None if it is not one piece


class Repeated:
    """The value of a name that a record has twice: harmless, unless that field is wanted."""


def fields_of(pairs: Sequence[tuple[str, object]]) -> dict[str, object]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        fields = {}
        for name, value in pairs:
            fields[name] = Repeated if name in fields else value
    return fields


def plain(name: str) -> str:
    """A name without what people vary: `Ground Truth` is `ground_truth`."""
    return re.sub(r"[\s_\-\ufeff]+", "", name).casefold()


class FieldSpec(NamedTuple):
    """What a field is wanted for."""

    noun: str
    option: str  # the keyword that names the field
    usual: tuple[str, ...]  # patterns of plain names; an earlier one beats a later one
    given: tuple[str, ...] = ()  # the user's names, which replace the usual ones
    many: bool = False  # a list, or several fields, are several texts

    @property
    def spelled(self) -> str:
        return spell_option(self.option.lstrip("-"))

    def knows(self, name: str) -> bool:
        if self.given:
            return any(plain(name) in (plain(g), plain(g.partition(".")[0])) for g in self.given)
        return any(self.matching([name], pattern) for pattern in self.usual)

    def matching(self, names: Iterable[str], pattern: str) -> list[str]:
        pattern = rf"(?:{pattern})s?\d*" if self.many else rf"(?:{pattern})s?"
        return [name for name in names if re.fullmatch(pattern, plain(name))]


# These name a model's text in one data set and the human's in the next.
_EITHER = "summary|summarie|output|response|answer|completion"

PREDICTION = FieldSpec(
    "prediction",
    "prediction_field",
    (
        "prediction|pred|predict|predicted|hypothesis|hypothese|hyp|hypo|candidate",
        "generated|generation|decoded"
        "|(?:generated|predicted|pred|model|system)(?:text|summary|output|answer|response)",
        _EITHER,
    ),
)
REFERENCE = FieldSpec(
    "reference",
    "reference_field",
    (
        "reference|ref",
        "target|tgt|gold|groundtruth|label|highlight"
        "|(?:reference|ref|target|gold|human|expected)(?:text|summary|summarie|output|answer)",
        _EITHER,
    ),
    many=True,
)
TEXT = FieldSpec("text", "field", ("text", "instruction|prompt|question|content|sentence"))

_Path = tuple[str, ...]


class FieldSelector:
    """Takes from each record one value for each spec, and the id if there is one."""

    def __init__(
        self, source: str, specs: Sequence[FieldSpec], id_field: str | None = None
    ) -> None:
        self._source = source
        self._specs = specs
        self._id_field = id_field
        self._names: tuple[str, ...] | None = None
        self._paths: list[list[_Path]] = []
        self._id_path: _Path | None = None

    def texts(self, fields: Mapping[str, object]) -> list[str | list[str]]:
        names = tuple(fields)
        if names != self._names:
            self._learn(names)
        picked: list[str | list[str]] = []
        for spec, paths in zip(self._specs, self._paths, strict=False):
            if len(paths) == 1:
                picked.append(_texts(fields, paths[0], spec))
            else:
                picked.append([text for p in paths for text in as_list(_texts(fields, p, spec))])
        return picked

    def columns(self, rows: Sequence[Mapping[str, object]]) -> list[list[Any]] | None:
        """A quicker way, for rows like the last one given to `texts`: each spec's texts, then ids.

        Gives None where anything is unusual, or wrong.
        """
        paths = [path for paths in self._paths for path in paths]
        if len(paths) != len(self._specs) or set(map(tuple, rows)) != {self._names}:
            return None
        if any(len(path) > 1 for path in [*paths, self._id_path or ()]):
            return None
        columns: list[list[Any]] = [[row[name] for row in rows] for [name] in paths]
        for spec, column in zip(self._specs, columns, strict=True):
            types = set(map(type, column))
            if spec.many and types == {list} and all(column):
                types = set(map(type, chain.from_iterable(column)))
            if types != {str}:
                return None
        ids = [row[self._id_path[0]] for row in rows] if self._id_path else [None] * len(rows)
        return [*columns, ids] if set(map(type, ids)) <= {str, int, type(None)} else None

    def id(self, fields: Mapping[str, object]) -> str | int | None:
        """The id of the record last given to `texts`."""
        value = _follow(fields, self._id_path) if self._id_path else None
        if value is None or value is Repeated:
            return None
        return value if isinstance(value, str | int) else str(value)

    def _learn(self, names: tuple[str, ...]) -> None:
        if self._names is None:
            self._paths = self._first_paths(names)
        else:
            self._paths = [
                _paths_as_before(names, spec, paths)
                for spec, paths in zip(self._specs, self._paths, strict=True)
            ]
        if self._id_field:
            self._id_path = _path(names, self._id_field, spell_option("id_field"))
        elif self._id_field is None:
            self._id_path = next(((name,) for name in names if plain(name) == "id"), None)
        self._names = names

    def _first_paths(self, names: tuple[str, ...]) -> list[list[_Path]]:
        found = {
            i: [_path(names, given, spec.spelled) for given in spec.given]
            for i, spec in enumerate(self._specs)
            if spec.given
        }
        for rank in range(max(len(spec.usual) for spec in self._specs)):
            taken = {path[0] for paths in found.values() for path in paths}
            free = [name for name in names if name not in taken]
            wanting = {i: spec for i, spec in enumerate(self._specs) if i not in found}
            for i, spec in wanting.items():
                pattern = spec.usual[rank]
                if pattern is _EITHER and len(wanting) > 1:
                    continue
                if matches := spec.matching(free, pattern):
                    if len({_family(name, spec) for name in matches}) > 1 or (
                        len(matches) > 1 and not spec.many
                    ):
                        raise InputError(
                            f"any of {_listed(matches)} could be the {spec.noun}; "
                            f"choose with {spec.spelled}"
                        )
                    if pattern is _EITHER and len(beside_id(free)) > len(matches):
                        self._point_out(matches, spec)
                    found[i] = [(name,) for name in matches]
        if not found and len(self._specs) == 1 and len(only := beside_id(names)) == 1:
            # With the other side's name, the files were probably swapped, which F would hide.
            other = {"prediction": REFERENCE, "reference": PREDICTION}.get(self._specs[0].noun)
            if not (other and other.knows(only[0])):
                return [[(only[0],)]]
        missing = [spec for i, spec in enumerate(self._specs) if i not in found]
        if missing:
            raise InputError(no_usual_field(missing, names))
        taken = {path[0] for paths in found.values() for path in paths}
        for i, spec in enumerate(self._specs):
            # Beside a summary that nothing else wants, a label is more likely a class.
            is_label = not spec.given and plain(found[i][0][0]) in ("label", "labels")
            if is_label and spec.matching(set(names) - taken, _EITHER):
                self._point_out([found[i][0][0]], spec)
        return [found[i] for i in range(len(self._specs))]

    def _point_out(self, names: Sequence[str], spec: FieldSpec) -> None:
        warn(
            f"{self._source}: took {_listed(names)} as the {spec.noun}; "
            f"{spec.spelled} confirms or changes that"
        )


def no_usual_field(specs: Sequence[FieldSpec], names: Sequence[str]) -> str:
    nouns = " or the ".join(spec.noun for spec in specs)
    options = " and ".join(spec.spelled for spec in specs)
    return (
        f"no field has a usual name for the {nouns}; the fields are {_listed(names)}; "
        f"choose with {options}"
    )


def side_options(wording: str) -> str:
    """Fill the two gaps of `wording` with the options for predictions and references."""
    return wording.format(*(("-p", "-r") if NAMES_FLAGS.get() else ("predictions=", "references=")))


def as_list(texts: str | list[str]) -> list[str]:
    return [texts] if isinstance(texts, str) else texts


def beside_id(names: Sequence[str]) -> list[str]:
    return [name for name in names if plain(name) != "id"]


def _family(name: str, spec: FieldSpec) -> str:
    """What `reference`, `Reference 2` and `references` have in common."""
    return re.sub(r"s?\d*$", "", plain(name)) if spec.many else plain(name)


def _paths_as_before(names: tuple[str, ...], spec: FieldSpec, before: list[_Path]) -> list[_Path]:
    """A later record may have other fields too, but may not hold its text under a new name."""
    if spec.given:
        return [_path(names, given, spec.spelled) for given in spec.given]
    family = _family(before[0][0], spec)
    paths: list[_Path] = [(name,) for name in names if _family(name, spec) == family]
    if len(paths) == 1 or (paths and spec.many):
        return paths
    raise InputError(
        f"expected one field {before[0][0]!r}, as in the records before, but the fields are "
        f"{_listed(names)}; mend or remove this record"
    )


def _path(names: Sequence[str], given: str, option: str) -> _Path:
    """The field that the user named. Dots lead into nested objects and lists."""
    for first, *rest in ([given], given.split(".")):
        matches = [first] if first in names else [n for n in names if plain(n) == plain(first)]
        if len(matches) == 1:
            return (matches[0], *rest)
    raise InputError(
        f"there is no field {given!r}; the fields are {_listed(names)}; choose with {option}"
    )


def _follow(fields: Mapping[str, object], path: _Path) -> object:
    value = fields[path[0]]
    for step in path[1:]:
        if isinstance(value, dict) and step in value:
            value = value[step]
        elif isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        else:
            inside = _listed(list(value)) if isinstance(value, dict) else kind_of(value)
            raise InputError(
                f"{'.'.join(path)!r} leads nowhere: instead of {step!r} there is {inside}; "
                "mend the name or the record"
            )
    return value


def _texts(fields: Mapping[str, object], path: _Path, spec: FieldSpec) -> str | list[str]:
    value = fields[path[0]] if len(path) == 1 else _follow(fields, path)
    if isinstance(value, str):
        return value
    name = ".".join(path)
    verb = "is"
    if spec.many and isinstance(value, list) and value:
        for item in value:
            if not isinstance(item, str):
                value, verb = item, "holds"
                break
        else:
            return value
    if value is Repeated:
        raise InputError(f"there are two fields named {name!r}; rename or remove one")
    if isinstance(value, dict | list) and value and verb == "is":
        step = next(iter(value)) if isinstance(value, dict) else 0
        hint = f"name a part of it, as in {spec.spelled} {name}.{step}"
    elif value is None or value != value or value == []:
        hint = 'write "" for an empty text, or remove the record'
    else:
        hint = f"store it as a string, or choose another field with {spec.spelled}"
    raise InputError(f"{name!r} {verb} {kind_of(value)}, not a text; {hint}")


def kind_of(value: object) -> str:
    if value is None:
        return "null"
    if isinstance(value, str):
        return "a text"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return "a number" if value == value else "NaN"
    if isinstance(value, list):
        return "a list" if value else "an empty list"
    return "an object" if isinstance(value, dict) else f"a value of type {type(value).__name__}"


def _listed(names: Sequence[str]) -> str:
    shown = [repr(name if len(name) <= 40 else name[:40] + "...") for name in names[:30]]
    more = f" and {len(names) - 30:,} more" if len(names) > 30 else ""
    return (", ".join(shown) or "none") + more

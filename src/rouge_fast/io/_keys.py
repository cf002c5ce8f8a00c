"""The keys of an input, and the choice of the one on which two inputs are joined."""

import re
from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain, islice, product
from operator import ne
from typing import Any, NamedTuple

from rouge_fast._core import digest
from rouge_fast._text import chats
from rouge_fast._utils.errors import InputError
from rouge_fast.io import _table
from rouge_fast.io._fields import PROMPTS, Layout, is_id, is_index, is_item_id, plain
from rouge_fast.io._files import split_name
from rouge_fast.io._table import Path, Table, field_at, find_path, spell_values
from rouge_fast.io._texts import no_field

FEW = 20  # A field with no more values, each in several rows, names no items.
MOST_KEYS = 8  # Of an input's ids, and of its other fields, so many are tried for a join.
_SAMPLE = 10_000  # So many values of a key are held in a set, to compare it with another.
_IDS = {"given", "id", "any", "file"}
_numbers = re.compile("0*([0-9]+)").findall
# These give the files of one item the same id. An earlier one beats a later one.
FILE_IDS: dict[str, Callable[[str], Any]] = {
    "the file names": lambda name: [name],
    "the file names without extensions": lambda name: split_name(name)[:1],
    "the numbers in the file names": _numbers,
    "the file names up to the first dot": lambda name: name.split(".")[:1],
    "the first number in the file names": lambda name: _numbers(split_name(name)[0])[:1],
    "the last number in the file names": lambda name: _numbers(split_name(name)[0])[-1:],
}


class Key(NamedTuple):
    """Fields on which two inputs could be joined.

    The kinds are: "given", which the user named; "id"; "any", an id that may match one of any name,
    such as the keys of a map; "file"; "prompt"; and pandas' "index" and any other shared "field",
    which are never joined on unasked.
    """

    kind: str
    name: str
    paths: tuple[Path, ...]

    @property
    def last_name(self) -> str:
        return plain(self.name.split(".")[-1]).replace("cocoid", "imageid")

    def column(self, table: Table) -> Sequence[str]:
        if self.kind == "prompt":
            return [text.strip() for text in prompt_texts(table, self.paths[0])]
        first, *others = (spell_values(field_at(table, path)) for path in self.paths)
        if self.kind == "file":
            return [" ".join(FILE_IDS[self.name](name)) or name for name in first]
        return list(map(",".join, zip(first, *others, strict=True))) if others else first


def choose_ids(head: Table, layout: Layout, given: str | None) -> list[Key]:
    """Return the ids of an input, the likeliest first. The keys of a map are its label "id"."""
    fields = head.names()
    names = list(dict.fromkeys([*fields, *head.labels]))
    own = find_path(names, layout.id) if layout.id else None
    index: Any = [(name,) for name in names if is_index(name)][:1]
    if given:
        named = [name for name in names if name in fields or name != "index"]
        found = [*dict.fromkeys(filter(None, (find_path(named, n) for n in given.split(","))))]
        found = [own] if own and own in found and layout.is_foreign else found
        found = found or index * ("index" in given.split(",")) or [("id",)] * ("id" in head.labels)
        if not found and len(names) > 1:
            raise no_field(head, given, "id_field")
        return [Key("given", given, tuple(found))] * bool(found)
    ids = [n for n in names if is_id(n) and (layout.id != "" or n not in ("id", "responseId"))]
    ranks = {n: (is_item_id(n), len({*spell_values(head.field(n))}), n == "id") for n in ids[:100]}
    ids = sorted(ranks, key=ranks.__getitem__, reverse=True)[:MOST_KEYS]
    keys = [Key("any" if n == "id" and n not in fields else "id", n, ((n,),)) for n in ids]
    if own:  # The other ids of such a record name the answer, and not the item.
        keys = [Key("any" if layout.is_foreign else "id", ".".join(own), (own,))]
    return keys + [Key("index", "index", (path,)) for path in index]


def telling_keys(head: Table, taken: Sequence[Path]) -> list[Key]:
    """Return the other fields that tell the first rows apart."""
    paths = [p for p, v in _table.samples_by_path(head).items() if type(v) in (str, int)]
    paths = [path for path in paths if path not in taken]
    paths = [p for p in paths if len({*spell_values(field_at(head, p))}) > 0.9 * head.size]
    return [Key("field", ".".join(path), (path,)) for path in paths]


def choose_prompt(head: Table, layout: Layout, given: str | None, taken: list[Path]) -> Path | None:
    """Return the given field, or the first of a usual name whose texts are not all the same."""
    lasts = {name: plain(name.split(".")[-1]) for name in head.names()}
    usual = [*layout.prompt.split(), *(n for p in PROMPTS.split() for n in lasts if lasts[n] == p)]
    found = [find_path(list(lasts), n) for n in (usual if given is None else [given]) if n]
    found = [path for path in found if path not in taken]
    found += [(name,) for name in chats.CHAT_FIELDS if name in lasts and given is None]
    texts = {path: set(prompt_texts(head, path)) for path in found if path}
    paths = [path for path in texts if any(texts[path])]
    return max(paths, key=lambda path: len(texts[path]) > 1, default=None)


def prompt_texts(table: Table, path: Path) -> Sequence[str]:
    """Return each record's prompt, or "". That of a chat is its last turn by the user."""

    def text_of(value: Any) -> str:
        with suppress(TypeError, IndexError):
            turns = chats.read_chat(value) if isinstance(value, list | Mapping) else []
            return [turn.text for turn in turns if turn.role == "user" or len(turns) == 1][-1]
        return ""

    return [value if type(value) is str else text_of(value) for value in field_at(table, path)]


def _words(text: str | None) -> set[str]:
    """Chinese and Japanese count by the character."""
    return set(re.findall(r"[^\W\u3000-\u9fff]+|\w", (text or "").casefold()))


def _overlap(a: str | None, b: str | None) -> object:
    return a and b and min(len(a), len(b)) >= 20 and (a in b or b in a)


def digests(values: Iterable[Any]) -> "array[int]":
    """Return 64 bits for each value, to compare in its place. An empty text gives 0."""
    return array("q", map(digest, values))


def has_repeats(column: Sequence[int]) -> bool:
    """A set is quick, but takes ten times the memory of the digests."""
    if len(column) <= 250_000:
        return len(set(column)) < len(column)
    import numpy as np

    return bool(((ordered := np.sort(column))[1:] == ordered[:-1]).any())


class Side:
    """One input of a join. `nouns` says what each of its `texts` is."""

    def __init__(self, name: str, nouns: Any, records: Any, tables: Any) -> None:
        self.name, self.nouns, self.records = name, nouns, records
        self.head, self.tables = _table.peek(iter(tables))
        self.has_predictions, self.has_references = "prediction" in nouns, "reference" in nouns
        self.keys = list(self.head.keys)
        self.id = next((key for key in self.keys[:1] if records.id and key.kind in _IDS), None)
        self.is_held = False  # in memory, as it is likely to be put in another order

    @cached_property
    def digests(self) -> dict[Key, "array[int]"]:
        """The digests of each key. This reads to the end, and keeps the tables for more passes."""
        found = {key: array("q") for key in self.keys}
        tables, self.tables = self.tables, _table.Spool(self.records, in_memory=self.is_held)
        for table in tables:
            self.tables.add(table)
            for key, column in found.items():
                column.extend(digests(table.keys[key]))
        return found

    def count(self) -> int:
        counts = [len(column) for column in self.digests.values()]
        return counts[0] if counts else sum(table.size for table in self.tables)

    def values(self, key: Key) -> Iterator[Any]:
        return chain.from_iterable(table.keys[key] for table in self.tables)

    def row(self, row: int) -> Table:
        tables: Iterator[Table] = iter(self.tables)
        while row >= (table := next(tables)).size:
            row -= table.size
        return table.take([row])

    def check_prompts(self, other: "Side", rows: Sequence[int | None] | None, advice: str) -> None:
        """Refuse `rows` of the other input as partners, if their prompts differ wholly."""
        for key in (key for key in self.keys if key.kind == "prompt" and key in other.keys):
            heads = [list(map(_words, side.head.keys[key][:10])) for side in (self, other)]
            template = set[str]().union(*(set.intersection(*head) for head in heads if head))
            places = []
            partners = range(min(map(len, heads))) if rows is None else rows[:10]
            for row, partner in enumerate(partners):
                if partner is not None and row < len(heads[0]):
                    ours, theirs = heads[0][row] - template, other.row(partner)
                    words = _words(theirs.keys[key][0]) - template
                    if 2 * len(ours & words) >= min(len(ours), len(words)):
                        return
                    places.append(f"{self.head.place(row)} and {theirs.place(0)}")
            if len(places) > 2:
                problem = f"{places[0]} differ wholly in {key.name!r}, as the next rows do"
                raise InputError(f"{problem}; check the files; {advice}", option="id_field")

    def check_wrapped_prompts(self, other: "Side", advice: str) -> None:
        """Refuse pairing by position if prompts hold the sources of other rows, or the reverse."""
        prompts = ([key for key in side.keys if key.kind == "prompt"] for side in (self, other))
        for ours, theirs in product(*prompts):
            found: dict[int, int] = {}
            pairs = zip(self.head.keys[ours][:10], other.head.keys[theirs], strict=False)
            for row, (text, own) in enumerate(pairs):
                texts = () if _overlap(text, own) else islice(other.values(theirs), _SAMPLE)
                found |= {at: row for at, each in enumerate(texts) if _overlap(text, each)}
            for at, row in found.items() if min(len(found), len({*found.values()})) > 2 else ():
                problem = f"{self.head.place(row)} shares its prompt with {other.row(at).place(0)}"
                raise InputError(f"{problem}, so the orders differ; {advice}", option="id_field")

    def hold(self, table: Table) -> None:
        self.tables, self.is_held = [table], True
        vars(self).pop("digests", None)


class Link:
    """A key of the leading input and one of another input that may hold the same values.

    The link of highest `rank` pairs the rows, unless its first number is 0.
    """

    def __init__(self, leader: Side, ours: Key, other: Side, theirs: Key) -> None:
        self.leader, self.other, self.keys = leader, other, (ours, theirs)
        self.kinds = kinds = {ours.kind, theirs.kind}
        self.field = ",".join(dict.fromkeys(k.name for k in self.keys if k.kind != "file")) or "id"
        # Each side has the share of its rows that differ, and of its values that the other has.
        sizes, self.distinct, self.shared = [], [], []
        for own, others in self.columns(), self.columns()[::-1]:
            sizes.append(len(values := set(first := own[:_SAMPLE]) - {0}))
            self.distinct.append(len(values) / (len(first) - first.count(0) or 1))
            n_shared = len(values if own == others else values.intersection(others))
            self.shared.append(n_shared / (len(values) or 1))
        is_asked, is_same = "given" in kinds or kinds == {"file"}, min(self.shared) == 1
        is_item = all(k.kind in _IDS - {"id"} or is_item_id(k.name) for k in self.keys)
        is_few = max(sizes) <= (1 if is_item else FEW) and max(self.distinct) <= 0.75
        self.names_items = is_asked or (all(sizes) and not is_few)  # unlike `model_id`
        is_alike = ours.last_name == theirs.last_name
        is_id = kinds <= _IDS and (is_alike or (kinds != {"id"} and max(self.shared) > 0.5))
        # Numbers may be equal by chance, and so may a few texts of different fields.
        self.are_numbers = all(map(str.isdecimal, filter(None, leader.head.keys[ours])))
        least = 0.999 if self.are_numbers or is_few else 0.25 if is_alike else 0.5
        self.is_rival = min(self.shared) > least and (is_alike or not is_few)
        is_text = kinds == {"prompt"} and max(self.distinct) > 0.9 and max(self.shared) == 1
        tiers = [True, is_text, is_id, is_text and is_same, is_id and is_same, is_asked]
        # Each leading file needs an id of its own. Several references may share one.
        is_apart = ours.kind != "file" or self.distinct[0] == 1
        tier = max(i for i, fits in enumerate(tiers) if fits) * self.names_items
        self.rank = tier, is_apart, sum(self.shared), is_alike, max(self.distinct)

    def __str__(self) -> str:
        names = (key.name if key.kind == "file" else repr(key.name) for key in self.keys)
        return " and ".join(dict.fromkeys(names))

    def columns(self) -> tuple["array[int]", "array[int]"]:
        return self.leader.digests[self.keys[0]], self.other.digests[self.keys[1]]

    def check(self, rows: Sequence[int | None], advice: str) -> None:
        """Refuse the other input's `rows` as partners, if this key would pair them differently."""
        ours, theirs = self.columns()
        known = set() if rows == range(len(ours)) and ours == theirs else set(theirs) - {0}
        for row, (value, partner) in enumerate(zip(ours, rows, strict=False) if known else ()):
            if partner is not None and value != theirs[partner] and value in known:
                places = f"{self.leader.row(row).place(0)} and {self.other.row(partner).place(0)}"
                problem = f"{places} differ in {self}, which the inputs have in another order"
                raise InputError(f"{problem}; {advice}", option="id_field")


def choose_link(leader: Side, other: Side) -> tuple[Link | None, list[Link]]:
    """Return the link that pairs the rows, if any, and those that must agree with the pairing."""
    pairs = []
    for ours, theirs in product(leader.keys, other.keys):
        kinds = {ours.kind, theirs.kind}
        is_possible = "index" not in kinds or kinds <= {"index", "id"}
        if ours.name == theirs.name if kinds == {"file"} else is_possible:
            pairs.append((ours, theirs))
    differ = [any(map(ne, leader.head.keys[a], other.head.keys[b])) for a, b in pairs]
    if all(differ) and any(a.kind == b.kind != "field" for a, b in pairs):
        leader.is_held = other.is_held = True
    links = [
        Link(leader, a, other, b)
        for a, b in pairs
        if {a.kind, b.kind} <= _IDS or not {*leader.digests[a][:1000]}.isdisjoint(other.digests[b])
    ]
    best = max((link for link in links if link.rank[0]), key=lambda link: link.rank, default=None)
    rivals = [e for e in links if e.is_rival and not (best and "file" in e.kinds)]
    if best and min(best.distinct) == 1:  # An id of its own for each row outweighs weak signs.
        rivals = [e for e in rivals if e.rank[0] or (e.names_items and not e.are_numbers)]
    rivals = [e for e in rivals if not (best and "index" in e.kinds)]
    return best, sorted(rivals, key=lambda link: link.rank, reverse=True)

"""The one join: it pairs the rows of several inputs by a key, or else by position.

One input leads, and is read in order. If the keys show that another input is in another order, or
has several rows for an item, that one is held in memory.
"""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, count, pairwise
from typing import Any

from rouge_fast._utils.errors import InputError, counted, spell_option
from rouge_fast.io._fields import as_list, is_item_id, side_options
from rouge_fast.io._files import natural_order
from rouge_fast.io._keys import FEW, Key, Link, Side, choose_link, digests, has_repeats
from rouge_fast.io._options import REPEATS, PairOptions
from rouge_fast.io._table import ABSENT, BLOCK_ROWS, Table, concatenate, spell_values
from rouge_fast.io._texts import missing_hint


class Join:
    """Plans the pairing when it is made, and gives the joined tables when it is iterated.

    A prediction that is missing is None. `keys` and `notes` say what was decided.
    """

    def __init__(self, sides: Sequence[Side], options: PairOptions) -> None:
        self.sides, self._options, self.notes = sides, options, dict[str, None]()
        self._group_repeats()
        # The first input leads. But one that shares no key is in the order of the references.
        keyed = [side for side in sides if any(key.kind != "index" for key in side.keys)]
        likely = [s for s in keyed if s.has_references and s.records.format != "folder"]
        for leader in sides[0], [*likely, *keyed, *sides][0]:
            chosen = {s: choose_link(leader, s) for s in sides if s is not leader and s.head.size}
            if len(sides) == 2 or all(link for link, _ in chosen.values()):
                break
        self._unkeyed = [side for side, (link, _) in chosen.items() if not link]
        for side in self._unkeyed:
            self._by_position(leader, side, chosen[side][1])
        self._by_keys(leader, links := {link: rivals for link, rivals in chosen.values() if link})
        self.keys = list(map(str, links))
        self.notes |= {f"{e.name} was paired by position": None for e in self._unkeyed if links}
        for side in sides:
            vars(side).pop("digests", None)

    def _group_repeats(self) -> None:
        """Apply `repeats`. With `id_field`, a file may have a row for each reference without it."""
        rule, repeated = self._options.repeats, {}
        for side in self.sides:
            is_named = self._options.id_field and side.has_predictions and side.has_references
            is_wanted = rule or is_named or not self.sides[0].has_predictions
            if is_wanted and rule != "samples" and side.id and has_repeats(side.digests[side.id]):
                repeated[side] = rows_by_value(side.digests[side.id])
        for side in [side for side in repeated if side.has_predictions] or repeated:
            whole, groups = concatenate(side.tables), repeated[side]
            varies = [any(c[row] != c[g[0]] for g in groups for row in g) for c in whole.texts]
            if rule == "first":
                firsts = [min(rows, key=lambda row: whole.texts[0][row] is None) for rows in groups]
                side.hold(whole.take(firsts))  # A retry beats the request that failed.
            elif not any(varies[: side.nouns.count("prediction")]) and (rule or any(varies)):
                self._merge(side, groups, drops_copies=False)
            elif rule:
                hint = f"if they are samples, give {spell_option('repeats', 'samples')}"
                problem = f"the rows of an id have several predictions; {hint}"
                raise InputError(problem, path=side.name, option="repeats")

    def _merge(self, side: Side, groups: list[list[int]], drops_copies: bool) -> None:
        """Make each group of rows one row, which has the references of them all."""
        whole = concatenate(side.tables)
        table, prompts = whole.take([rows[0] for rows in groups]), whole.prompts or ()
        if prompts and not (self._options.id_field or self._options.repeats):
            for row in (row for rows in groups for row in rows if prompts[row] != prompts[rows[0]]):
                hint = f"if they are one item, give {spell_option('repeats', 'references')}"
                problem = "this id came before with another prompt; keep one set of items"
                raise whole.error(row, f"{problem}, or, {hint}", "repeats")
        if side.has_references:
            every = [[t for row in rows for t in as_list(whole.references[row])] for rows in groups]
            every = [list(dict.fromkeys(texts)) for texts in every] if drops_copies else every
            merged = [texts if len(texts) > 1 else texts[0] for texts in every]
            table = table._replace(texts=[*table.predictions, merged])
        side.hold(table)
        items = counted(table.size, "item")
        self.notes[f"the {whole.size:,} rows of {side.name} are the references of {items}"] = None

    def _by_position(self, leader: Side, other: Side, rivals: list[Link]) -> None:
        for rival in rivals:
            fields = [e.field for e in rivals] if max(rival.distinct) < 1 else [rival.field]
            advice = f"to pair equal values, give {spell_option('id_field', ','.join(fields))}"
            rival.check(range(min(leader.count(), other.count())), f"{advice}; {_position_hint()}")
        leader.check_prompts(other, None, _position_hint())
        leader.check_wrapped_prompts(other, f"give both the same ids; {_position_hint()}")
        for side, partner in (leader, other), (other, leader):
            is_checked = any(rival.names_items for rival in rivals)
            is_checked |= side.has_references and partner.has_references
            if self._options.id_field != "" and not is_checked and side.head.size > 1:
                _check_order(side, partner)
            # References with repeated ids have one row for each id, unless the partner is as long.
            ids = side.digests[side.id] if side.id and side.nouns == ["reference"] else ()
            if has_repeats(ids) and partner.count() < len(ids):
                self._merge(side, rows_by_value(ids), drops_copies=False)

    def _by_keys(self, leader: Side, links: dict[Link, list[Link]]) -> None:
        options, extra = self._options, dict[int, None]()
        for link in links:
            ours, theirs = link.columns()
            is_ruled = options.id_field or options.repeats or len(ours) != len(theirs)
            if link.other.nouns == ["reference"] and is_ruled and has_repeats(theirs):
                if has_repeats(ours) and not (options.id_field or options.repeats):
                    raise InputError(
                        f"{link} repeats in both {leader.name} and {link.other.name}, which differ "
                        f"in length; give {spell_option('id_field')} all the fields that name an "
                        f"item, or, for samples, {spell_option('repeats', 'samples')}",
                        option="id_field",
                    )
                self._merge(link.other, rows_by_value(theirs), drops_copies=has_repeats(ours))
            if options.missing and leader.has_predictions and link.other.has_references:
                lacking = set(theirs).difference(ours) if ours != theirs else ()
                extra |= dict.fromkeys(value for value in theirs if value in lacking)
        for link, rivals in links.items():
            ours, theirs = link.columns()
            # A row without an id agrees with any.
            agree = (a == b or not (a and b) for a, b in zip(ours, theirs, strict=True))
            is_same = not extra and len(ours) == len(theirs) and (ours == theirs or all(agree))
            rows: Any = range(len(ours)) if is_same else self._partners(link, list(extra))
            for rival in (rival for rival in rivals if rival is not link):
                one, two = (spell_option("id_field", each.field) for each in (link, rival))
                both = spell_option("id_field", f"{link.field},{rival.field}")
                rival.check(rows, f"give {both if max(link.distinct) < 1 else f'{one} or {two}'}")
            hint = f"if they are the same items, give {spell_option('id_field', link.field)}"
            leader.check_prompts(link.other, rows, hint)
            if not is_same:  # The row -1 stands in for one that the input lacks.
                for side in self._unkeyed if not leader.has_references else ():
                    _check_leading_order(link, rows, side)
                whole = concatenate([*link.other.tables, _absent(link.other.head, 1)])
                whole = whole._replace(keys={}, ids=whole.ids if extra or not leader.id else None)
                rows = [-1 if row is None else row for row in rows]
                parts = [rows[i : i + 2 * BLOCK_ROWS] for i in range(0, len(rows), 2 * BLOCK_ROWS)]
                link.other.tables = map(whole.take, parts)
        if extra:  # The leader gets a row without a prediction for each item that it lacks.
            leader.tables = chain(leader.tables, [_absent(leader.head, len(extra))])

    def _partners(self, link: Link, extra: list[int]) -> list[int | None]:
        """Return the other input's row for each of the leader's, and for each `extra` value."""
        leader, other, (ours, theirs) = link.leader, link.other, link.columns()
        for side, column in ((leader, ours), (other, theirs)) if "prompt" not in link.kinds else ():
            if 0 in column:
                problem = f"the inputs differ in {link}, and some records have no id; add it"
                raise side.row(column.index(0)).error(0, problem, "id_field")
        wanted: Iterable[Any] = [*ours, *extra]
        places: dict[Any, int] = dict(zip(theirs, range(len(theirs)), strict=True))
        if len(places) < len(theirs) or (other.has_predictions and has_repeats(ours)):
            places, wanted = {v: row for row, v in enumerate(_numbered(theirs))}, _numbered(wanted)
        used = set(rows := list(map(places.get, wanted)))
        is_allowed = None not in used or (other.has_predictions and self._options.missing)
        if not is_allowed and None in rows[: len(ours)]:
            raise _unmatched(link, leader, other, rows.index(None))
        if len(used) - (None in used) < len(theirs) and other.nouns != ["source"]:
            raise _unmatched(link, other, leader, min(set(range(len(theirs))) - used))
        return rows

    def __iter__(self) -> Iterator[Table]:
        """The blank lines at the end of a line file count only as far as others have texts."""
        streams, ready, done = list(map(_in_parts, self.sides)), [Table([])] * len(self.sides), 0
        while True:
            ready = [t if t.size else next(s, t) for t, s in zip(ready, streams, strict=True)]
            if not (longer := [i for i, t in enumerate(ready) if t.size and not t.n_blank]):
                return
            for side, table in zip(self.sides, ready, strict=True):
                if not table.size:
                    rest = chain([extra := ready[longer[0]]], streams[longer[0]])
                    total = done + sum(each.size for each in rest if not each.n_blank)
                    raise _unequal(self.sides[longer[0]], extra, total, side, done)
                if table.n_blank:
                    self.notes[f"{side.name} ends in blank lines, which are empty texts"] = None
            size = min(table.size for table in ready)
            yield self._merged([table.part(0, size) for table in ready])
            ready, done = [table.part(size, table.size) for table in ready], done + size

    def _merged(self, tables: list[Table]) -> Table:
        texts: dict[str, list[Any]] = {"prediction": [], "reference": [], "source": []}
        parts: dict[str, list[Table]] = {noun: [] for noun in texts}
        for side, table in zip(self.sides, tables, strict=True):
            for noun, column in zip(side.nouns, table.texts, strict=True):
                texts[noun].append(column)
                parts[noun].append(Table(table.numbers, table.source, columns=table.columns))
        references, *others = every = texts["reference"]
        if others and all(side.nouns != ["reference"] for side in self.sides):
            references = _first_known(every)  # Each system has its own copy of them.
            for column, part in zip(every, parts["reference"], strict=True):
                for row, (a, b) in enumerate(zip(references, column, strict=True)):
                    if b is not None and as_list(a) != as_list(b):
                        raise InputError(
                            f"{tables[0].place(row)} and {part.place(row)} have different "
                            f"references; give all systems the same items, name their "
                            f"{spell_option('id_field')}, or give shards as a pattern in quotes"
                        )
            del parts["reference"][1:]
        elif others:
            items = zip(*every, strict=True)
            references = [[text for each in item for text in as_list(each or "")] for item in items]
        names = dict.fromkeys(name for table in tables for name in table.columns)
        return tables[0]._replace(
            texts=[*texts["prediction"], references],
            parts=[*parts["prediction"], *parts["reference"]],
            columns={n: _first_known([t.columns.get(n) for t in tables]) for n in names},
            ids=_first_known([table.ids for table in tables]),
            prompts=_first_known([table.prompts for table in tables]),
            sources=_first_known([*texts["source"], *(table.sources for table in tables)]),
            n_blank=0,
        )


class Repeats:
    """Keeps two digests for each joined row, to say at the end what the rows of one id are."""

    def __init__(self, key: Key | None, group: str | None) -> None:
        self._key, self._group = key, group  # An id may start again in each group.
        self.ids, self._references, self._numbers = array("q"), array("q"), list[Any]()
        self._likely = array("q")  # the ids without their groups or, for lack of ids, the prompts

    def add(self, table: Table) -> None:
        ids: Any = spell_values(table.ids or table.prompts or [None] * table.size)
        self._likely += digests(ids if self._group or not self._key else ())
        if groups := self._group and spell_values(table.columns[self._group]):
            ids = [id_ and f"{id_}\0{group}" for id_, group in zip(ids, groups, strict=True)]
        if table.numbers[-1] == ABSENT or not all(ids):  # Such rows repeat no other.
            rows = enumerate(zip(ids, table.numbers, strict=True), len(self.ids))
            ids = [id_ if id_ and number != ABSENT else row for row, (id_, number) in rows]
        self.ids += digests(ids)
        try:
            self._references += digests(table.references)
        except TypeError:  # Some items have a list.
            self._references += digests(map("".join, table.references))
        self._numbers.append(n if isinstance(n := table.numbers, range) else array("q", n))

    def are_samples(self, source: Any, is_declared: bool) -> bool:
        """Ids that repeat equally often with the same references are samples. Others are errors."""
        if has_repeats(self._likely) and repeat_evenly(self._likely, self._references):
            self.ids = self._likely
            return True
        if not (self._key and has_repeats(self.ids)):
            return False
        import numpy as np

        _, firsts, items, counts = np.unique(self.ids, True, True, True)
        references, firsts = np.asarray(self._references), firsts[items]
        varies = references != references[firsts]
        if is_declared or (counts.min() == counts.max() and not varies.any()):
            return True
        is_few = not is_item_id(self._key.name) or len(items) >= FEW * len(counts)
        if varies.any() and is_few and self._key.kind == "id":  # The field names no items.
            return False
        row = (varies if varies.any() else firsts != np.arange(len(items))).argmax()
        samples, several, first = (spell_option("repeats", rule) for rule in REPEATS)
        how = f"but not all ids repeat as often; give {first} to keep the first row of each"
        if varies.any():
            how = f"with other references; give {several} if the rows are one prediction's, or in "
            how += f"{spell_option('id_field')} all the fields that name an item, or '' for none"
        numbers = array("q", chain(*self._numbers))
        place, where = source.locate(numbers[firsts[row]])["place"], source.locate(numbers[row])
        problem = f"the id in {self._key.name!r} repeats that of {place}, {how}; give {samples} if"
        raise InputError(f"{problem} they are samples", option="repeats", **where)


def repeat_evenly(ids: "array[int]", references: "array[int]") -> bool:
    """Return whether several ids come equally often, and each always with the same references."""
    import numpy as np

    _, firsts, items, counts = np.unique(ids, True, True, True)
    are_same = np.array_equal(references, np.asarray(references)[firsts[items]])
    return are_same and len(counts) > 1 and len(np.unique(counts)) == 1


def rows_by_value(values: Iterable[Any]) -> list[list[int]]:
    """Return the rows of each value. Each row without a value stands alone."""
    rows: dict[Any, list[int]] = {}
    for row, value in enumerate(values):
        rows.setdefault(value or (row,), []).append(row)
    return list(rows.values())


def _numbered(values: Iterable[Any]) -> Iterator[tuple[Any, int]]:
    """Tell equal values apart by their order."""
    counters: Any = defaultdict(count)
    return ((value, next(counters[value])) for value in values)


def _absent(like: Table, size: int) -> Table:
    columns, keys = ({name: [None] * size for name in each} for each in (like.columns, like.keys))
    texts = [[None] * size for _ in like.texts]
    return Table([ABSENT] * size, like.source, columns=columns, keys=keys, texts=texts)


def _in_parts(side: Side) -> Iterator[Table]:
    for table in side.tables:
        size = 2 * BLOCK_ROWS if side.is_held else table.size
        yield from (table.part(i, i + size) for i in range(0, table.size, size))
    yield from map(side.records.only_wanted, side.records.blank_end)


def _first_known(columns: Sequence[Sequence[Any] | None]) -> Any:
    """Return for each row the first value that is not None."""
    known = [column for column in columns if column is not None]
    if len(known) < 2 or None not in known[0]:
        return known[0] if known else None
    return [next((v for v in row if v is not None), None) for row in zip(*known, strict=True)]


def _check_order(side: Side, partner: Side) -> None:
    """Refuse to pair an input by position if it shows that it is in no known order."""
    layout, head = side.records.layout, side.records.head
    answers = (value for name in layout.prediction.split() for value in head.field(name))
    is_batch = layout.is_batch and dict in map(type, answers)  # A service's answers are objects.
    what = "holds batch results, which come in any order" if is_batch and not side.id else ""
    is_map = "id" in head.labels and "id" not in head.names()
    for key in (k for k in side.keys if (k == side.id or k.kind == "index") and k.kind != "file"):
        is_free = side.count() and side.has_predictions and (is_batch or is_map)
        if is_free and not _is_sorted(map(natural_order, side.values(key))):
            what = "has ids that are not in order"
        with suppress(ValueError, OverflowError):
            stem = re.split("^-|[0-9]", side.head.keys[key][0])[0]  # as in `doc_3`
            ids = (v.partition(",")[0].removeprefix(stem) for v in side.values(key))  # no group
            numbers = array("q", map(int, ids))
            is_run = max(numbers) - min(numbers) + 1 == len(numbers) and not has_repeats(numbers)
            if is_run and not _is_sorted(numbers):
                what = what or f"has the numbers of {key.name!r} in a shuffled order"
    if what:
        problem = f"{side.name} {what}, and no id of {partner.name} matches; give both the same"
        raise InputError(f"{problem} ids; {_position_hint()}", option="id_field")


def _check_leading_order(link: Link, rows: Sequence[int | None], side: Side) -> None:
    """Refuse an input without a key beside two in different orders, unless the first is sorted."""
    is_known = "given" in link.kinds or _is_sorted(row for row in rows if row is not None)
    if not (is_known or _is_sorted(map(natural_order, link.leader.values(link.keys[0])))):
        hint = f"if it follows the first, give {spell_option('id_field', link.field)}"
        problem = f"{link.leader.name} and {link.other.name} differ in order, and {side.name}"
        raise InputError(f"{problem} has no id; add ids or, {hint}", option="id_field")


def _is_sorted(values: Iterable[Any]) -> bool:
    return all(a <= b for a, b in pairwise(values))


def _position_hint() -> str:
    return f"to pair the rows by position, give {spell_option('id_field', '')}"


def _unmatched(link: Link, side: Side, partner: Side, row: int) -> InputError:
    def loose(text: str) -> Any:
        """Programs tend to change an id in these ways."""
        return natural_order(text.strip().casefold().removesuffix(".0")[:200])

    key, other_key = link.keys if (is_leader := side is link.leader) else link.keys[::-1]
    [value] = (table := side.row(row)).keys[key]
    what = f"the {'text' if key.kind == 'prompt' else 'id'} {value[:60]!r}"
    twins = [each for each in partner.values(other_key) if loose(each) == loose(value)]
    hint = "give both the same items" + f"; {_position_hint()}" * (side.count() == partner.count())
    if value in twins:
        what, hint = f"{what} comes again, and", f"give {spell_option('repeats', 'first')}"
    elif twins:
        hint = f"{partner.name} has {twins[0][:60]!r}, so write both in the same way"
    elif max(link.shared) and partner.has_predictions and (side.has_references or is_leader):
        hint = missing_hint()
    elif link.kinds == {"file"}:
        what, hint = "this file", "give the files of an item the same name, or the same number"
    problem = f"{what} has no partner in {partner.name}; the inputs are joined on {link}; {hint}"
    return table.error(0, problem, "id_field")


def _unequal(longer: Side, extra: Table, total: int, shorter: Side, n_shorter: int) -> InputError:
    units, records = {"lines": "line", "folder": "file", "groups": "group"}, longer.records
    hint = "give every item one text in each"
    if "lines" in (records.format, shorter.records.format):
        hint += f", and write a line break inside a text as a {spell_option('sentence_marker')}"
    if any(side.records.has_pipe and not side.records.has_fields for side in (longer, shorter)):
        hint += f"; if the pipe holds records, give {spell_option('input_format')}"
    if not longer.has_predictions and total > 1.5 * n_shorter > 0 and records.format != "folder":
        several = f"name the items' {spell_option('id_field')}"
        if len(records.paths) > 1:
            several = side_options("name each file in {1}, without a pattern")
        elif not records.has_fields:
            several = f"give {spell_option('reference_groups', True)} if blank lines divide them"
        hint += f"; for several references, {several}"
    a = f"{longer.name} has {counted(total, units.get(records.format, 'record'))}"
    b = f"{shorter.name} has {counted(n_shorter, units.get(shorter.records.format, 'record'))}"
    problem = f"{a} but {b}, so {extra.place(0)} has no partner; {hint}"
    return InputError(problem, path=(where := extra.where(0))["path"], line=where["line"], place="")

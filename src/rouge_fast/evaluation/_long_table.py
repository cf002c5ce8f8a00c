"""Turns a table with a row for each system and item into a column for each system."""

from collections.abc import Callable, Sequence
from typing import Any

from rouge_fast._utils.errors import InputError, collected_warnings, counted, spell_option, warn
from rouge_fast.evaluation._scoring import Evaluation, Items, labels
from rouge_fast.io._fields import as_list
from rouge_fast.io._pairs import Chunk


def evaluate_long_table(
    chunk: Chunk,
    system_field: str,
    group_by: str | None,
    new_evaluation: Callable[[list[str]], Evaluation],
) -> Evaluation:
    """Score the systems of a table whose rows have been scored, and warned of, once before."""
    rows = _rows_by_system(chunk, labels(chunk, system_field, "system_field"))
    evaluation, positions = new_evaluation(list(rows)), list(rows.values())

    def by_system(column: Sequence[Any]) -> list[list[Any]]:
        return [[column[row] for row in own] for own in positions]

    def locate(problem: Any, system: int) -> Any:
        row = problem.row if problem.row is None else positions[system][problem.row]
        return chunk.locate(problem._at(row=row), 0)

    groups = None if group_by is None else by_system(labels(chunk, group_by, "group_by"))[0]
    sources = by_system(chunk.sources)[0] if chunk.sources else ()
    with collected_warnings():
        evaluation.add(
            Items(
                by_system(chunk.predictions[0]),
                by_system(chunk.references),
                locate,
                groups,
                sources,
            )
        )
    return evaluation


def _rows_by_system(chunk: Chunk, systems: Sequence[str]) -> dict[str, list[int]]:
    """Return each system's rows, in the order of the first system's items.

    Rows are paired by id, else by their references, and else by their order.
    """
    rows: dict[str, list[int]] = {}
    for row, name in enumerate(systems):
        rows.setdefault(name, []).append(row)
    (first_name, first), *others = rows.items()
    references = [tuple(as_list(texts)) for texts in chunk.references]
    ids = [list(map(str, chunk.ids))] if chunk.ids else []
    key_columns: list[Sequence[Any]] = [*ids, references]
    for name, own in others:
        if len(own) != len(first):
            raise InputError(
                f"{first_name} has {counted(len(first), 'row')} but {name} has {len(own):,}; give"
                " every system one row for each item",
                option="system_field",
            )
        for keys in key_columns:
            ours, theirs = (sorted(side, key=keys.__getitem__) for side in (own, first))
            if [keys[row] for row in ours] == [keys[row] for row in theirs]:
                partner = dict(zip(theirs, ours, strict=True))
                own[:] = map(partner.__getitem__, first)
                break
        else:
            if ids and (strays := {ids[0][row] for row in own} - {ids[0][row] for row in first}):
                _refuse_strays(name, first_name, strays, {ids[0][row] for row in own})
        if differing := [
            b for a, b in zip(first, own, strict=True) if references[a] != references[b]
        ]:
            problem = (
                f"{name} has other references than {first_name} in {len(differing):,} of"
                f" {counted(len(own), 'item')}, first here"
            )
            if 2 * len(differing) > len(own):
                raise InputError(
                    f"{problem}; name the field that identifies an item with"
                    f" {spell_option('id_field')}",
                    place=chunk.place(differing[0]),
                    option="id_field",
                )
            warn(f"{problem}; each row was scored against its own", place=chunk.place(differing[0]))
    return rows


def _refuse_strays(name: str, first_name: str, strays: set[str], all_ids: set[str]) -> None:
    """Refuse ids that two systems share only in part. Ids that all differ name rows, not items."""
    if strays != all_ids:
        raise InputError(
            f"{name} has the id {min(strays)!r}, but {first_name} does not; give every system one"
            " row for each item",
            option="system_field",
        )

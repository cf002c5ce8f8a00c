"""Reads the inputs of the search commands."""

from collections.abc import Generator, Sequence
from typing import IO, Any

from rouge_fast._search.collection import Texts
from rouge_fast._search.records import Requests, Strings, unescaped, usual_fields
from rouge_fast._utils.errors import InputError
from rouge_fast._utils.progress import Progress
from rouge_fast.io._fields import TEXT
from rouge_fast.io._options import ReadOptions
from rouge_fast.io._records import Records
from rouge_fast.io._table import Table, find_path
from rouge_fast.io._writer import KeptFile

Outputs = tuple[KeptFile | None, IO[str] | None]  # for the kept records, and for a log in JSONL


class Source:
    """One input. A record's text is its `fields` joined, or else `reader` chooses its texts.

    `option` is the keyword that names the fields. `likely` are more names to try as a last resort.
    """

    def __init__(
        self,
        paths: str | Sequence[str],
        options: ReadOptions,
        reader: Requests,
        fields: Sequence[str],
        option: str = "field",
        *,
        likely: Sequence[str] = (),
        id_field: str | None = None,
    ) -> None:
        given = tuple(dict.fromkeys(filter(None, fields)))
        usual = (*likely, *TEXT.usual, "input|context|problem|query|ctx")
        convert = reader.text_of if isinstance(reader, Strings) else reader.chats
        self._spec = TEXT._replace(given=given, option=option, usual=usual, convert=convert)
        self._reader = reader
        self.records = Records(paths, [self._spec], options, id_field=id_field)
        self.records.plan.reads_all = not given
        self.records.plan.wants_every_string = isinstance(reader, Strings) and not given
        self.fields: dict[str, None] = {}  # those that have been read

    def batches(self, stage: str = "Reading") -> Generator[Texts, None, None]:
        """Read the input, which is open only meanwhile. `stage` names the work."""
        with self.records as records, Progress(stage, "texts") as shown:
            # The spelling keeps a wrapper, so that it can be searched too.
            records.plan.spell |= records.plan.wants_every_string and records.format == "json"
            if not records.head.size:
                raise InputError(f"{records.name} has no texts")
            names, given, first = records.head.names(), self._spec.given, 0
            if self._spec.option == "test_field":  # Each test set needs only some of the names.
                present = tuple(name for name in given if find_path(names, name))
                records.plan.specs = [self._spec._replace(given=present or given)]
            is_usual = records.plan.wants_every_string or any(usual_fields(names))
            is_chosen = bool(given) or not (is_usual and records.has_fields)
            is_cut = is_chosen and not records.plan.spell
            for table in records.tables() if is_cut else records.whole():
                if is_chosen:
                    table = table if is_cut else records.select(table)
                    paths = [".".join(each) for each in records.text_paths if records.has_fields]
                    [column] = table.texts
                    column = unescaped(column) if isinstance(self._reader, Strings) else column
                    texts = Texts({(",".join(paths), 0): column}, table.size, "texts", first, table)
                else:
                    table = table._replace(ids=records.ids_of(table))
                    texts = self._reader.read(table, "texts", first)
                    paths = [name for name, _ in texts.columns if name]
                self.fields |= dict.fromkeys(paths)
                yield texts
                first += table.size
                shown.update(first, records.fraction_read())


def describe(table: Table, row: int, first: int) -> dict[str, Any]:
    """Return how the outputs name a record. `first` records came before its table."""
    return {"item": first + row + 1, "id": table.ids[row] if table.ids else None}

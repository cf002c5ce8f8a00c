"""Records from CSV and TSV. Every cell is text: `NA` and `007` stay as they are."""

import ast
import csv
import re
import warnings
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from rouge_fast._utils.errors import InputError, counted, spell_option, warn
from rouge_fast.io._fields import (
    PREDICTION,
    REFERENCE,
    TEXT,
    FieldSpec,
    Record,
    beside_id,
    fields_of,
    no_usual_field,
    plain,
    side_options,
)
from rouge_fast.io._text_file import TextFile

_TITLE_LINES = 20  # how far down the header row is looked for
_STRING = r"""(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')"""
# How JSON, Python and NumPy print a list of texts.
_ITEM = rf"(?:{_STRING}|None|null|nan|NaN)"
_LIST = re.compile(rf"\[(?=[^'\"]*['\"])\s*{_ITEM}(?:(?:\s*,\s*|\s+){_ITEM})*\s*\]")


class Table:
    """A header row, perhaps under a title, and the records below it."""

    def __init__(
        self, file: TextFile, specs: Sequence[FieldSpec], *, tabs: bool, guessed: bool
    ) -> None:
        """`guessed` says that neither the file's name nor the user called it a table."""
        # The csv module has only this one setting for all readers, and it is a C long.
        csv.field_size_limit(2**31 - 1)
        self._file = file
        self._specs = specs
        self._quoting = file.options.quoting
        self._lines = _lines(file)
        top = list(islice(self._lines, _TITLE_LINES))
        delimiters = file.options.delimiter or ("\t,;|" if tabs else ",;\t|")
        self._line, self._delimiter, self._names = self._find_header(top, delimiters)
        if top and not any(spec.knows(name) for spec in specs for name in self._names):
            self._doubt_header(guessed)
        self.header = top[self._line - 1] if top else ""
        if any(_has_words(line) for line in top[: self._line - 1] if not line.startswith("sep=")):
            warn(f"{file.name}: took line {self._line} as the header row, and skipped the title")
        self._lines = chain(top[self._line :], self._lines)

    def _doubt_header(self, guessed: bool) -> None:
        """A first row without a wanted name may be no header, but the first item."""
        file, specs = self._file, self._specs
        names = beside_id(self._names[: self._width()])
        if guessed:
            hint = f"if the file has one text a line, give it with {side_options('{} or {}')}"
        elif not any(names) or any(spec.given for spec in specs):
            return
        elif len(specs) > 1 or len(names) > 1:
            hint = "if this row is the first item, put a header row above it"
        else:
            if not any(spec.knows(names[0]) for spec in (PREDICTION, REFERENCE, TEXT)):
                warn(
                    f"{file.name}: took line {self._line} as the header row; if it is a text, "
                    f"put a header row above it, or else confirm the name with {specs[0].spelled}"
                )
            return
        problem = no_usual_field(specs, self._names)
        raise file.error(self._line, f"{hint}; if this is a header row, {problem}")

    def _find_header(self, top: list[str], delimiters: str) -> tuple[int, str, list[str]]:
        """The first line with names for most specs, and else the first line with anything."""
        best, best_rank = (1, delimiters[0], [""]), (-1, False, 0, 0)
        lines = [
            (number, line)
            for number, line in enumerate(top, 1)
            if _has_words(line) and not (line.startswith("sep=") or "\r" in line or "\0" in line)
        ]
        for i, (number, line) in enumerate(lines):
            for delimiter in delimiters:
                names = next(
                    csv.reader([line], delimiter=delimiter, skipinitialspace=delimiter != " ")
                )
                short = [name for name in names if len(name) < 200]
                known = sum(any(map(spec.knows, short)) for spec in self._specs)
                # A lone usual word lower down is a text of a one-column table, not its header.
                if len(names) == 1 and i and (i > 1 or TEXT.knows(best[2][0])):
                    known = 0
                # A title such as "Predictions" yields to a wider header right below it.
                rank = (known, known > 0 and len(names) > 1 and i < 2, -number, len(names))
                if rank > best_rank:
                    best, best_rank = (number, delimiter, [name.strip() for name in names]), rank
            if best_rank[0] == len(self._specs) and (i or len(best[2]) > 1):
                break
        return best

    def _width(self) -> int:
        """Without the unnamed columns at the right."""
        return max((i for i, name in enumerate(self._names, 1) if name), default=1)

    def __iter__(self) -> Iterator[Record]:
        names, width = self._names, self._width()
        named = names[:width]
        distinct = len(set(named)) == width
        headers = (self.header, "\ufeff" + self.header) if width > 1 else ()
        listed = [i for i, name in enumerate(names) if self._may_hold_lists(name)]
        empty: list[int] = []
        for line, cells, raw in self._rows():
            if not "".join(cells).strip() and not (width == 1 and raw):
                if width == 1 or raw.strip():
                    empty.append(line)
                continue
            if empty:
                if width == 1:
                    yield from (Record(number, {names[0]: ""}, "") for number in empty)
                else:
                    warn(f"{self._file.name}: rows with only empty cells were skipped")
                empty.clear()
            if raw in headers:
                warn(f"{self._file.name}: repeats of the header row were skipped")
                continue
            if len(cells) != len(names) and (
                len(cells) < width or "".join(cells[len(names) :]).strip()
            ):
                raise self._ragged(line, cells, width)
            for i in listed:
                if cells[i].startswith("["):
                    cells[i] = self._list_or_text(names[i], cells[i])
            pairs = zip(named, cells, strict=False)
            yield Record(line, dict(pairs) if distinct else fields_of(list(pairs)), raw)

    def _rows(self) -> Iterator[tuple[int, list[Any], str]]:
        """Each row's first line, cells and spelling."""
        if self._quoting:
            yield from self._quoted_rows()
        for line, raw in enumerate(self._lines, self._line + 1):
            yield line, raw.split(self._delimiter), raw

    def _quoted_rows(self) -> Iterator[tuple[int, list[str], str]]:
        """Stops early, with the row put back, at a sign that a TSV file does not use quoting."""
        delimiter = self._delimiter
        padded = delimiter != " " and f"{delimiter} " in self.header
        may_be_bare = delimiter == "\t" and self._file.options.input_format != "csv"
        dialect: Any = csv.reader(
            [], delimiter=delimiter, skipinitialspace=padded, strict=True
        ).dialect
        for first in self._lines:
            self._line += 1
            if '"' not in first and not padded:
                yield self._line, first.split(delimiter), first
                continue
            row = [first]
            try:
                cells = next(csv.reader(self._row_lines(row), dialect))
            except csv.Error as error:
                if not may_be_bare:
                    raise self._file.error(
                        self._line,
                        f"broken quoting in the row that starts here ({error}); double each "
                        'quotation mark inside a quoted cell (""), or give '
                        + spell_option("quoting", False),
                    ) from None
                cells = []
            if may_be_bare and self._is_bare(row, cells):
                warn(
                    f"{self._file.name}: from line {self._line}, quotation marks were read as text"
                )
                self._line -= 1
                self._lines = chain(row, self._lines)
                return
            if not cells and first.strip():
                cells = first.split(delimiter)  # too many or too few, as the caller will say
            yield self._line, cells, "\n".join(row)
            self._line += len(row) - 1
            may_be_bare = may_be_bare and len(row) == 1

    def _is_bare(self, row: list[str], cells: list[str]) -> bool:
        """Whether whole rows of TSV were damaged, or joined, by taking their quotes for quoting."""
        whole = [line.count("\t") + 1 == len(self._names) for line in row]
        return whole[0] and (len(cells) < len(self._names) or (len(row) > 1 and all(whole)))

    def _row_lines(self, row: list[str]) -> Iterator[str]:
        """The row's first line, and as many more as the parser asks for, which join `row`."""
        yield row[0] + "\n"
        size, given = len(row[0].encode()), 1
        for line in self._lines:
            size += 1 + len(line.encode())
            if size > self._file.options.max_line_bytes:
                raise self._file.too_long(self._line, "row (is a quotation mark left open?)")
            row.append(line)
            # The parser takes four bytes a character, so it waits for a line that may end the cell.
            if '"' in line:
                yield "\n".join([*row[given:], ""])
                given = len(row)

    def _ragged(self, line: int, cells: list[str], width: int) -> InputError:
        return self._file.error(
            line,
            f"this row has {counted(len(cells), 'cell')}, but the header row has {width}; put "
            f"quotation marks around a text with {self._delimiter!r} or a line break in it, "
            "or remove the row",
        )

    def _may_hold_lists(self, name: str) -> bool:
        return bool(name) and any(spec.many and spec.knows(name) for spec in self._specs)

    def _list_or_text(self, name: str, cell: str) -> str | list[str | None]:
        """A list that pandas printed into a cell, if the column's plural name bears that out."""
        if not _LIST.fullmatch(cell):
            return cell
        if not plain(name).endswith("s"):
            warn(
                f"{self._file.name}: cells of {name!r} look like lists, and were scored as text; "
                "to have them read as lists, name the column 'references'"
            )
            return cell
        try:
            return [
                _unquote(item) if item[0] in "'\"" else None for item in re.findall(_ITEM, cell)
            ]
        except (SyntaxError, ValueError):
            return cell


def _lines(file: TextFile) -> Iterator[str]:
    """A table's first line shows how its rows end, whatever ends the lines inside its cells."""
    first_line = file.opening().partition("\n")[0]
    if first_line.endswith("\r\r"):  # Python's csv module on Windows, without newline=""
        return (line.removesuffix("\r") for line in file.lines())
    file.cr_ends_lines = "\r" in first_line[:-1]
    return file.lines()


def _has_words(line: str) -> bool:
    return bool(line.strip(' \t,;|"'))


def _unquote(string: str) -> str:
    if "\\" not in string:
        return string[1:-1]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Python warns of JSON's escaped slash
        text: str = ast.literal_eval(string)
    # JSON spells a character beyond U+FFFF as two escapes.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")

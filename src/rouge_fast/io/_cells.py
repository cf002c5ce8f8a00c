"""Reads tables in which every cell is text: CSV, TSV and spreadsheets."""

import csv
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, pairwise, repeat
from operator import contains
from typing import Any

from rouge_fast._utils.errors import counted, spell_option
from rouge_fast.io._fields import TEXT, fit, is_text_name, listed, no_usual_field, side_options
from rouge_fast.io._files import BLOCK_BYTES, TextFile
from rouge_fast.io._formats import FilePlan
from rouge_fast.io._options import value_for
from rouge_fast.io._table import BLOCK_ROWS, Repeated, Table, fields_of

_TITLE_LINES = 20  # The header row must be among this many lines.
_LONGEST_HEADER = 1 << 20  # characters
_CELL = r'(?:"[^"]*(?:""[^"]*)*"|(?!")[^\t]*)'  # of TSV that is quoted as CSV is
_Rows = Sequence[Sequence[str]]


def tables(file: TextFile, plan: FilePlan) -> Iterator[Table]:
    return _sheet_tables(file, plan) if plan.format == "excel" else _csv_tables(file, plan)


class _Header:
    """The header row of a table, which makes columns of the rows below it."""

    def __init__(self, file: TextFile, plan: FilePlan, top: dict[int, dict[str, Any]]) -> None:
        """`top` has the first rows that are not blank, by line, with each delimiter's cells."""
        self._file, self._plan, self.spelling = file, plan, ""
        self.line, self.delimiter, self.cells, best = 1, ",", [""], (-1, False, 0, 0)
        for i, (line, splits) in enumerate(top.items()):
            for delimiter, cells in splits.items():
                # In a table of one column, a usual name lower down is a text and not the header.
                is_text = len(cells) == 1 and i and (i > 1 or TEXT.knows(self.cells[0]))
                known = 0 if is_text else _count_known(plan, cells)
                # A wider row right below a title such as "Predictions" is the header.
                if (rank := (known, known > 0 and len(cells) > 1 and i < 2, -i, len(cells))) > best:
                    self.line, self.delimiter, self.cells, best = line, delimiter, cells, rank
            if best[0] == len(plan.specs) and (i or len(self.cells) > 1):
                break
        self.names = [cell.strip() for cell in _without_empty_end(self.cells)]
        if top and not best[0]:
            self._check_unknown_names()
        if top and min(top) < self.line:
            plan.notes[f"the title above {file.unit} {self.line} was skipped"] = None

    def _check_unknown_names(self) -> None:
        """Refuse a first row that may be the first item."""
        plan, specs, (first, *others) = self._plan, self._plan.specs, self.names
        hint = "if this row is the first item, put a header row above it"
        # pandas calls a column without a name 0.
        is_name = first == "0" or is_text_name(first) or ("_" in first and first.isidentifier())
        is_only = len(specs) == len(plan.beside_ids(self.names)) == 1 and (others or is_name)
        if plan.is_guessed and len(specs) > 1:
            hint = side_options("if the file has one text a line, give it with {} or {}")
        elif is_only or any(spec.given for spec in specs) or (plan.reads_all and others):
            return
        problem = f"{hint}; if this is a header row, {no_usual_field(specs, self.names)}"
        raise self._file.error(self.line, problem)

    def table(self, numbers: Sequence[int], rows: _Rows, spellings: list[str] | None) -> Table:
        """Return rows as columns. A row without cells is a blank line."""
        names, width, n_blank = self.names, len(self.names), 0
        if width == 1:  # Here a blank line is an empty text.
            n_blank = next((n for n, row in enumerate(reversed(rows)) if row), len(rows))
            rows = [row or [""] for row in rows]
        columns = list(zip(*rows, strict=False))
        is_plain = set(map(len, rows)) == {width} and self.cells[width - 1] not in columns[-1]
        if not (is_plain and (width == 1 or all(map(str.strip, columns[0])))):
            kept = [i for i, row in enumerate(rows) if row and self._is_item(numbers[i], row)]
            columns = list(zip(*(rows[i] for i in kept), strict=False))
            if self._plan.wants_every_string and any("".join(row[width:]).strip() for row in rows):
                names = [*names, "(no name)"]
                columns[width:] = [tuple("\n".join(rows[i][width:]) for i in kept)]
            numbers = [numbers[i] for i in kept]
            spellings = spellings and [spellings[i] for i in kept]
        by_name = fields_of(list(zip(names, columns, strict=False)), [Repeated] * len(numbers))
        return Table(numbers, None, None, by_name, {}, spellings, self.spelling, n_blank=n_blank)

    def _is_item(self, line: int, cells: Sequence[str]) -> bool:
        notes, width = self._plan.notes, len(self.names)
        if width > 1 and not "".join(cells).strip("-: " * (self.delimiter == "|")).strip():
            notes["rows with only empty cells were skipped"] = None
            return False
        if width > 1 and [cell.strip(' \ufeff"') for cell in cells[:width]] == self.names:
            notes["repeats of the header row were skipped"] = None
            return False
        if len(cells) < width or "".join(cells[len(self.cells) :]).strip():
            problem = f"this row has {counted(len(cells), 'cell')}, but the header row has {width}"
            hint = f"put quotation marks around a text with {self.delimiter!r} or a line break"
            raise self._file.error(line, f"{problem}; {hint}, or remove the row")
        if "".join(cells[width:]).strip():
            notes["a column without a name was skipped"] = None
        return True


def _count_known(plan: FilePlan, cells: Sequence[str]) -> int:
    """Count the wanted texts that a row names. The last word of a sentence is no name."""
    names = [cell.strip() for cell in cells if len(cell) < 200]
    whole = (n for n in names if " " not in n or any(spec.knows(n) for spec in plan.specs))
    return fit(plan.specs, whole)[0]


def _csv_tables(file: TextFile, plan: FilePlan) -> Iterator[Table]:
    csv.field_size_limit(2**31 - 1)  # The module has this one setting for all its readers.
    # The first line shows how rows end, whatever ends the lines inside cells.
    file.cr_ends_lines = "\r" in file.opening.partition("\n")[0].rstrip("\r")
    blocks, lines = (block for _, block in file.blocks(keeps_ends=True)), list[str]()
    while len(lines) < 2 * _TITLE_LINES and (block := next(blocks, None)):
        lines += block
    top: dict[int, dict[str, Any]] = {}
    start = [line[:_LONGEST_HEADER] for line in lines[: 2 * _TITLE_LINES]]
    for at, line in enumerate(start[:_TITLE_LINES]):
        is_filled = line.strip(' \t,;|"\r\n') and not line.startswith("sep=")
        for each in file.options.delimiter or ("\t,;|" if plan.format == "tsv" else ",;\t|"):
            for strict in (False, True) if is_filled else ():  # A name may hold a line break.
                given = start[at:] if strict else [line.rstrip("\r\n")]
                style: Any = {"delimiter": each, "skipinitialspace": each != " ", "strict": strict}
                with suppress(csv.Error):
                    top.setdefault(at + 1, {})[each] = next(csv.reader(given, **style))
    header = _Header(file, plan, top)
    plan.shown |= {"delimiter": header.delimiter, "header_line": header.line}
    end = header.line + "".join(header.cells).count("\n")
    header.spelling = "".join(lines[header.line - 1 : end]).rstrip("\r\n")
    rest, first, lines, limit = lines[end:], end + 1, [], file.options.max_line_bytes
    size = parsed_size = 0  # of the lines of a row that has not ended
    may_end = True
    for block in chain([rest], blocks, [None]):
        lines += block or ()
        if (is_long := size > BLOCK_BYTES) and block:
            # The parser takes four bytes a character, so it waits until the open cell may end.
            size, may_end = size + len(text := "".join(block)), may_end or '"' in text
        if block is None or not is_long or (may_end and size > min(2 * parsed_size, limit)):
            table, used = _parse(file, plan, header, lines, first, is_last=block is None)
            yield table
            first, lines, may_end = first + used, lines[used:], len(lines) == used + 1
            size = parsed_size = sum(map(len, lines))
        if size > limit:
            raise file.too_long(first, "row (is a quotation mark left open?)")


def _parse(
    file: TextFile, plan: FilePlan, header: _Header, lines: list[str], first: int, is_last: bool
) -> tuple[Table, int]:
    """Return the whole rows in the lines, which count from `first`, and how many lines they use."""
    rows, ends = [], [0]  # Each row ends after so many lines.

    def with_quoting() -> Iterator[str]:
        """TSV is often written without quoting, and a text may then start with a quotation mark."""
        for at, line in enumerate(lines):
            after = "".join(lines[at + 1 : at + 2]) or (line if is_last else "")
            if at == ends[-1] and '"' in line and _lacks_quoting(line, after, len(header.cells)):
                plan.notes["stray quotation marks were read as text"] = None
                line = '"' + line.rstrip("\r\n").replace('"', '""').replace("\t", '"\t"') + '"'
            yield line

    delimiter, is_quoted = header.delimiter, file.options.quoting
    is_tsv = delimiter == "\t" and value_for(file.options.input_format, file.path) != "csv"
    has_spaces = delimiter != " " and f"{delimiter} " in re.sub('"[^"]*"', '"', header.spelling)
    reader = csv.reader(
        with_quoting() if is_tsv and is_quoted else lines,
        delimiter=delimiter,
        skipinitialspace=has_spaces,
        quoting=csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE,
        strict=True,
    )
    try:
        for row in reader:
            rows.append(row)
            ends.append(reader.line_num)
    except csv.Error as error:
        if is_last or "end of data" not in str(error):
            problem = (
                f"broken quoting in the row that starts here ({str(error).split(' - ')[0]}); quote "
                'the cell, and write "" for each " in it, as Spark does with escape=\'"\'; if '
                f"quotation marks are text, give {spell_option('quoting', False)}"
            )
            raise file.error(first + ends[-1], problem, "quoting") from None
    numbers: Sequence[int] = range(first, first + len(rows))
    spellings = None
    if ends[-1] > len(rows):
        numbers = [first + end for end in ends[:-1]]
        if not plan.spell and any(map(contains, chain.from_iterable(rows), repeat("\r"))):
            rows = [[cell.replace("\r\n", "\n") for cell in row] for row in rows]
    if plan.spell or 4 * sum(map(len, lines)) > file.options.max_line_bytes:
        spellings = ["".join(lines[a:b]).rstrip("\r\n") for a, b in pairwise(ends)]
        file.check_sizes(numbers, spellings, "row")
    return header.table(numbers, rows, spellings), ends[-1]


def _lacks_quoting(line: str, after: str, width: int) -> bool:
    """Return whether a line of TSV is a whole row as it stands, but none with quoting."""
    if line.count("\t") + 1 != width or re.fullmatch(rf"({_CELL}(\t|\r*\n)){{{width}}}", line):
        return False
    is_open = re.fullmatch(rf'({_CELL}\t)*"[^"]*(""[^"]*)*', line)  # Then the next line decides.
    return not is_open or after.count("\t") + 1 == width > 1


def _sheet_tables(file: TextFile, plan: FilePlan) -> Iterator[Table]:
    """Read the one sheet that names the most wanted fields. A visible one beats a hidden one."""
    sheets, given, ranks, tops = _read_workbook(file), file.options.sheet, {}, {}
    if given is not None and given not in sheets:
        problem = f"there is no sheet {given!r}; the sheets are {listed(list(sheets))}"
        raise file.error(None, problem, "sheet")
    for name, (is_visible, rows) in sheets.items():
        filled = ((n, row) for n, row in enumerate(rows, 1) if "".join(row).strip())
        if top := dict(islice(filled, _TITLE_LINES)):
            ranks[name] = max(_count_known(plan, row) for row in top.values()), is_visible
            tops[name] = {n: {"": _without_empty_end(row)} for n, row in top.items()}
    best = [name for name, rank in ranks.items() if rank == max(ranks.values())]
    if len(best) > 1 and (ranks[best[0]][0] or plan.reads_all):
        options = " or ".join(spell_option("sheet", name) for name in best[:10])
        raise file.error(None, f"several sheets fit; choose {options}", "sheet")
    for name in best[:1]:
        plan.shown["sheet"], plan.unit, file.unit = name, "row", "row"
        header, rows = _Header(file, plan, tops[name]), sheets[name][1]
        header.cells = rows[header.line - 1]
        for start in range(header.line, len(rows), BLOCK_ROWS):
            part: _Rows = [row if any(row) else [] for row in rows[start : start + BLOCK_ROWS]]
            numbers = range(start + 1, start + 1 + len(part))
            file.check_sizes(numbers, list(map("".join, part)), "row")
            yield header.table(numbers, part, None)


def _read_workbook(file: TextFile) -> Any:
    import pickle
    import subprocess

    from rouge_fast.io import _workbook

    source = file.seekable_file()
    os.lseek(source.fileno(), 0, os.SEEK_SET)
    command = [sys.executable, _workbook.__file__, *filter(None, [file.options.sheet])]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    done = subprocess.run(command, stdin=source, capture_output=True, env=environment)
    if not done.returncode:
        return pickle.loads(done.stdout)
    reason = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    if reason.startswith(("ModuleNotFoundError", "ImportError")):
        raise file.error(None, f"a spreadsheet needs 'pip install python-calamine' ({reason})")
    if reason == _workbook.MERGED:
        raise file.error(None, reason)
    hint = f"delete any stray cell far away, give {spell_option('sheet')}, or save it as CSV"
    reason = reason if done.returncode == 1 else "it needs too much memory"
    raise file.error(None, f"cannot be read as a spreadsheet ({reason}); {hint}")


def _without_empty_end(cells: Sequence[str]) -> list[str]:
    return list(cells[: max((i for i, cell in enumerate(cells, 1) if cell.strip()), default=1)])

"""Looks for markup that was left in the texts, and counts the texts that are empty."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import filterfalse, islice, product
from typing import Any, NamedTuple

from rouge_fast._core import Column, is_word
from rouge_fast._scoring.method import Method, columns_of
from rouge_fast._scoring.results import Scores
from rouge_fast._text.inputs import as_rows
from rouge_fast._text.markup import KINDS, MARKUP, cleaner
from rouge_fast._text.model_marks import is_quoted
from rouge_fast._utils.errors import InputError, RougeWarning, counted, spell_option, warn

Locate = Callable[[Any], Any]  # It adds the file and the line to an error or a warning.
Place = Callable[[Any, str, str | None], Any]  # It makes one from its class, problem and option.

_SAMPLE = 1000  # The markup of a side is judged by this many of its first texts.
_MARKER_PATTERNS = {
    "<n>": "<n>",
    "<q>": "<q>(?![^<]*</q>)",
    "</t>": "</t>",
    # This line break was escaped once too often, unless it starts a command of LaTeX.
    "\\n": r"\\n(?!(?:[eiu]|abla|eg|[lg]?eq|mid|ot(?:in)?|ew(?:line|page)|oindent)\b)",
}


class _Doubt(NamedTuple):
    """Markup that may be content, and the option that removes it."""

    description: str
    option: str | None = None
    value: str | None = None


def _place(locate: Locate, side: str, row: int) -> Place:
    return lambda kind, problem, option: locate(kind(problem, side=side, row=row, option=option))


class TextChecks:
    """Checks the texts that a command scores. `method` has the rules by which they are cleaned.

    `given` is what the user wrote after --clean. Markup that may be content is refused, unless that
    says what to do with it. A scorer that keeps another's rules scores all markup, with a warning.
    """

    def __init__(self, method: Method, given: Sequence[str]) -> None:
        self._method, self._given, self._names = method, given, method.scorer_options.clean
        self._clean = cleaner(self._names)
        self._is_decided = "auto" in given or "none" in given
        self._n_sampled: Counter[tuple[str, int]] = Counter()  # by side and system
        self._found: dict[tuple[str, int], list[tuple[_Doubt, str, Place]]] = defaultdict(list)
        self._warnings: list[RougeWarning] = []
        self._count = 0
        self._n_empty: Counter[str] = Counter()
        self._first_empty: Place | None = None

    def add(self, system: int, sides: Mapping[str, Any], scores: Scores, locate: Locate) -> None:
        """Take one system's next items, by side. The references are those of every system."""
        self._count += len(scores)
        columns = {side: _column(texts) for side, texts in sides.items()}
        for side, column in columns.items():
            if not self._is_decided and (side == "predictions" or not system):
                self._look_for_markup(side, system, column, locate)
        *_, values = (v for (m, _), v in columns_of(scores).items() if m == scores.metrics[0])
        has_zero = bytes(8) in values.tobytes()
        for row in [row for row, value in enumerate(values) if not value] if has_zero else ():
            for side, column in columns.items():
                if not any(map(self._has_tokens, column.row(row))):
                    self._n_empty[side] += 1
                    self._first_empty = self._first_empty or _place(locate, side, row)

    def finish(self) -> list[RougeWarning]:
        """Warn of empty texts. Return the warning of markup that was scored, if there is one."""
        for key in [*self._found]:
            self._judge(key)
        if self._first_empty:
            counts = " and ".join(counted(n, side[:-1]) for side, n in self._n_empty.items())
            problem = (
                f"a text that is missing or has no words{' after cleaning' * bool(self._names)}"
                f" scores 0, and that is {counts} in {counted(self._count, 'pair')}, first here"
            )
            warn(self._first_empty(RougeWarning, problem, None))
        return self._warnings

    def _has_tokens(self, text: str) -> bool:
        return is_word(self._clean(text)) or bool(self._method.closest.tokenize(text))

    def _look_for_markup(self, side: str, system: int, column: Column, locate: Locate) -> None:
        key, kinds = (side, system), [kind for kind in MARKUP if "auto" in kind.removed_by]
        for row in cleaner(("auto",)).hinted_rows(column) if self._method.keeps_rules else ():
            for text, kind in product(map(self._clean, column.row(row)), kinds):
                if kind.remove(text) != text:
                    self._warn(_Doubt(kind.description, "clean", "auto"), _place(locate, side, row))
                    return
        texts = ((row, text) for row in range(len(column)) for text in column.row(row))
        for row, text in islice(texts, _SAMPLE - self._n_sampled[key]):
            self._n_sampled[key] += 1
            doubts = dict(self._doubts(self._clean(text))).items()
            self._found[key] += [(*each, _place(locate, side, row)) for each in doubts]
        if self._n_sampled[key] >= _SAMPLE:
            self._judge(key)

    def _doubts(self, text: str) -> Iterator[tuple[_Doubt, str]]:
        """Yield the markup that is left in a clean text, each with an example."""
        if text.startswith("thought\n"):  # Gemma 4 leaves this when special tokens are skipped.
            yield _Doubt("a line 'thought' at the start"), "thought"
        if text.isascii() and not re.search(r"[<\[\\_#;]", text):  # Most texts end here.
            return
        for kind in MARKUP:
            [option, *_] = kind.removed_by
            if kind.doubtful and option not in self._names and any(h in text for h in kind.hints):
                found = next(filterfalse(is_quoted, re.finditer(kind.doubtful, text)), None)
                if found and (cleaned := kind.remove(text)) != text:
                    yield _Doubt(kind.description, "clean", option), found[0].strip()
                    text = cleaned  # A later kind must not be found inside this one.
        for marker, pattern in _MARKER_PATTERNS.items():
            if marker in text and "\n" not in text.strip() and re.search(pattern, text):
                yield _Doubt("a sentence marker", "sentence_marker", marker), marker

    def _judge(self, key: tuple[str, int]) -> None:
        """Refuse, or prepare a warning, if a tenth of a side's texts have one kind of markup."""
        found, n_sampled = self._found.pop(key, []), self._n_sampled[key]
        counts = Counter(doubt for doubt, _, _ in found)
        common = [doubt for doubt, count in counts.items() if 10 * count >= n_sampled]
        if not common or self._is_decided:
            return
        doubt, example, place = max(found, key=lambda each: counts[each[0]])
        if self._method.keeps_rules:
            return self._warn(doubt, place)
        problem = (
            f"{doubt.description} ({example[:40]!r}) is in {counts[doubt]:,} of the first"
            f" {n_sampled:,} {key[0]}, and may be content; {self._fix(common)}, or give"
            f" {spell_option('clean', ['auto', *self._given])} to score it as text"
        )
        raise place(InputError, problem, doubt.option or "clean")

    def _fix(self, doubts: Sequence[_Doubt]) -> str:
        if any(doubt.option is None for doubt in doubts):
            return "nothing marks the end of that reasoning, so decode with special tokens kept"
        kinds = {*self._given, *(doubt.value for doubt in doubts if doubt.option == "clean")}
        flags = [spell_option("sentence_marker", d.value) for d in doubts if d.option != "clean"]
        if kinds:
            flags.append(spell_option("clean", [kind for kind in KINDS if kind in kinds]))
        kept = " (text after an end token stays)" * ("special-tokens" in kinds - {*self._given})
        return f"give {' '.join(flags)} to remove it{kept}"

    def _warn(self, doubt: _Doubt, place: Place) -> None:
        problem = f"{doubt.description} was scored as text, as the original scorer does"
        if doubt.option:
            values = [doubt.value, *self._given] if doubt.option == "clean" else doubt.value
            problem += f"; to remove it, give {spell_option(doubt.option, values)}"
        self._warnings.append(place(RougeWarning, problem, "clean"))
        self._is_decided = True  # One line is enough.


def _column(texts: Any) -> Column:
    column = Column.from_objects(as_rows(texts, "texts"), True)
    assert column is not None  # The readers give only texts and lists of texts.
    return column

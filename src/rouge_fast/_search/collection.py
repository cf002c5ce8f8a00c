"""Stores texts, and finds the best matches among them."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Any, NamedTuple

from rouge_fast._core import BestMatches, Column, SearchCorpus, SearchIndex
from rouge_fast._scoring.scorer import Scorer
from rouge_fast._text.inputs import as_rows, locate
from rouge_fast._text.markup import cleaning_names
from rouge_fast._utils.errors import InputError, warn_of_dropped_letters
from rouge_fast._utils.parallel import count_workers, run_chunks
from rouge_fast._utils.progress import Progress

PLAIN = ("", 0)  # the key of a column that is no field of a record

_NANOSECONDS_PER_TOKEN = 150
# A search among the stored texts goes through them in up to this many blocks.
_N_BLOCKS = 64
_MIN_BLOCK_TEXTS = 2048
_ROW_SHARE = 1 / 512  # For a rarer element, a list of texts is quicker than a row of bits.
# Prefix lists pay off from this many texts and this threshold on.
_MIN_PREFIX_TEXTS = 150_000
_MIN_PREFIX_THRESHOLD = 0.7


class Texts(NamedTuple):
    """A batch of records. Two match if each of their fields does, and their media are equal."""

    columns: Mapping[tuple[str, int], Any]  # by the field's name and, in a chat, the turn
    size: int
    name: str  # of the argument that they came in
    first: int = 0  # how many records came before
    table: Any = None  # their `Table`, if they came from a file
    media: bytes = b""  # a digest of eight bytes for each record, or nothing

    def where(self, row: int) -> dict[str, Any]:
        """Return where a row is, as the fields of an `InputError`."""
        place = {"side": self.name, "row": self.first + row, "place": None}
        return place | self.table.where(row) if self.table else place

    def take(self, rows: Sequence[int]) -> "Texts":
        columns = {
            key: [column.row(row)[0] for row in rows]
            if isinstance(column, Column)
            else column[rows.start : rows.stop : rows.step]
            if isinstance(rows, range) and isinstance(column, list | tuple)
            else list(map(column.__getitem__, rows))
            for key, column in self.columns.items()
        }
        media = self.media and b"".join(self.media[8 * row : 8 * row + 8] for row in rows)
        return Texts(columns, len(rows), self.name, media=media)

    def joined(self) -> Any:
        """Return the fields of each record as one text."""
        if len(self.columns) == 1:
            return next(iter(self.columns.values()))
        return ["\n".join(filter(None, row)) for row in zip(*self.columns.values(), strict=True)]


class Collection:
    """Tokenized records, numbered from 0. Only one thread may call it at a time.

    If it `joins`, the fields of each record are one text.
    """

    def __init__(self, scorer: Scorer, *, joins: bool = False) -> None:
        self.scorer = scorer
        self.preparer = scorer._engine.preparer()
        self.corpus = SearchCorpus(scorer._engine.plan)
        self.joins = joins
        self._fields: dict[tuple[str, int], None] = {}  # in the order in which they are stored
        self._has_warned = False
        self._index: SearchIndex | None = None

    def __len__(self) -> int:
        return len(self.corpus)

    def append(self, text: Any) -> None:
        if self._store((text,), b"", "text", None):
            self._check_letters(None, [0])

    def extend(self, texts: Texts) -> None:
        with placed(texts):
            dropped_row = self._add(self.arrange(texts), texts.media, texts.name)
        self._check_letters(texts, [dropped_row])

    def arrange(self, texts: Texts) -> list[Any]:
        """Return the columns. A field has the same place in every batch."""
        if self.joins or not texts.size:
            return [texts.joined()]
        self._fields |= dict.fromkeys(texts.columns)
        empty = [""] * texts.size if len(self._fields) > 1 else []
        return [texts.columns.get(key, empty) for key in self._fields]

    def _add(self, columns: list[Any], media: bytes, name: str) -> int:
        """Return the first row whose letters were mostly dropped, or -1."""
        if not self.preparer.is_native:
            return self._add_in_python(_rows(columns, name), media, name)
        column, first = self._column(columns, name), len(self)
        try:
            return self.corpus.extend(column, media)
        except InputError as error:
            raise error._at(side=name, row=len(self) - first) from None

    def _column(self, columns: list[Any], name: str) -> Column:
        if len(columns) == 1:
            return self.preparer.column(columns[0], name)
        return self.preparer.column(_rows(columns, name), name, grouped=True)

    def _add_in_python(self, rows: list[tuple[Any, ...]], media: bytes, name: str) -> int:
        """Add one text at a time, because its tokens take much more memory until it is stored."""
        numbers: dict[tuple[Any, ...], int] = {}
        dropped_row = -1
        for row, fields in enumerate(rows):
            key, number = media[8 * row : 8 * row + 8], len(self)
            if type(fields[0]) is str:
                number = numbers.setdefault((key, *fields), number)
            if number < len(self):
                self.corpus.repeat(number)
            elif self._store(fields, key, name, row) and dropped_row < 0:
                dropped_row = row
        return dropped_row

    def _store(self, fields: tuple[Any, ...], key: bytes, name: str, row: int | None) -> bool:
        """Add one record, and return whether the tokenizer dropped most of its letters."""
        column = self._one_row(fields, name, row)
        try:
            return self.corpus.extend(column, key) >= 0 or self.preparer.encoder.dropped_letters
        except InputError as error:
            locate(error, name, row)
            raise

    def _one_row(self, fields: tuple[Any, ...], name: str, row: int | None) -> Column:
        ready = [self.preparer.text(text, name, row, remember=False) for text in fields]
        column = Column.from_objects((ready,), True)
        assert column is not None  # the texts have been checked
        return column

    def token_numbers(self, texts: list[Any]) -> list[bytes]:
        """Return the number of each token of each text, as uint32. Only the words are kept."""
        first = len(self)
        try:
            self._add([texts], b"", "texts")
            return list(map(self.corpus.tokens, range(first, len(self))))
        finally:
            self.corpus.truncate(first)
            self.preparer.encoder.dropped_letters = False

    def _check_letters(self, texts: Texts | None, dropped_rows: list[int]) -> None:
        """Warn once if a text lost its letters. Each chunk gives its first such row, or -1."""
        rows = [row for row in dropped_rows if row >= 0]
        if (rows or self.preparer.encoder.dropped_letters) and not self._has_warned:
            warn_of_dropped_letters(**texts.where(rows[0]) if texts and rows else {})
            self._has_warned = True

    def look_up(
        self, texts: Texts, task: Callable[..., Any], workers: int, nanoseconds: float
    ) -> list[Any]:
        """Call `task` on chunks of other texts, whose words are not kept, and return its results.

        It gets the column and the chunk. Its result ends with the first row that lost its letters.
        `nanoseconds` is a guess at the work for each character.
        """
        with placed(texts):
            with self.preparer.temporary_words():
                column = self._column(self.arrange(texts), texts.name)
            work = nanoseconds * column.size
            chunks = run_chunks(partial(task, column), texts.size, workers, work)
        self._check_letters(texts, [chunk[-1] for chunk in chunks])
        return chunks

    def search(self, text: Any, threshold: float, limit: int) -> list[tuple[int, Any]]:
        """Return the number and score of one text's best matches, best first."""
        with nullcontext() if self.preparer.is_native else self.preparer.temporary_words():
            column = self._one_row((text,), "text", None)
        matches, lost_letters = self._whole_index(True, threshold).search(column, threshold, limit)
        if lost_letters or self.preparer.encoder.dropped_letters:
            self._check_letters(None, [0])
        return matches

    def match(self, texts: Texts, best: BestMatches, workers: int) -> int:
        """Find the best matches of other texts. Count those that have no n-gram."""
        task = partial(self._whole_index(False, best.threshold).match_rows, texts.media, best)
        return sum(count for count, _ in self.look_up(texts, task, workers, self._work(1) / 6))

    def match_each_other(self, best: BestMatches, workers: int) -> None:
        """Match each stored text with the others."""
        index = self._whole_index(False, best.threshold)
        for start, stop in self._blocks():
            self._match_stored(index, best, start, stop, workers)

    def find_duplicates(self, best: BestMatches, workers: int) -> int:
        """Match each text in turn with the earlier ones that have no match. Count as `match` does.

        A text that already has a match in `best` keeps it, unless it finds a better one.
        """
        kept, n_empty = self._new_index(0, len(self), best.threshold), 0
        for start, stop in self._blocks():
            if count_workers(workers) == 1 or start == 0:
                n_empty += kept.add(stop, best, True)
            else:
                # The earlier blocks no longer change, so several threads can search them.
                self._match_stored(kept, best, start, stop, workers)
                n_empty += self._new_index(start, stop, best.threshold).add(stop, best, True)
                kept.add(stop, best)
        return n_empty

    def _blocks(self) -> Iterator[tuple[int, int]]:
        size = max(_MIN_BLOCK_TEXTS, -(-len(self) // _N_BLOCKS))
        starts = Progress("Comparing", "blocks").over(range(0, len(self), size))
        return ((start, min(start + size, len(self))) for start in starts)

    def _match_stored(self, index: Any, best: Any, first: int, stop: int, workers: int) -> None:
        work = self._work(self.corpus.n_tokens * (stop - first) // len(self))
        run_chunks(partial(index.match_stored, best, first), stop - first, workers, work)

    def _work(self, n_tokens: int) -> int:
        """Guess the nanoseconds that it takes to search for texts with so many tokens."""
        return n_tokens * (_NANOSECONDS_PER_TOKEN + len(self) // 500)

    def _new_index(
        self, start: int, stop: int, threshold: float, grows: bool = False, copies: bool = False
    ) -> SearchIndex:
        """Make an empty index. It serves any search, but is quickest from `threshold` on."""
        threshold *= stop - start >= _MIN_PREFIX_TEXTS and threshold >= _MIN_PREFIX_THRESHOLD
        return SearchIndex(self.corpus, start, stop, grows, copies, _ROW_SHARE, threshold)

    def _whole_index(self, grows: bool, threshold: float) -> SearchIndex:
        """Return the index of all texts. An error while it is updated leaves none behind."""
        index, self._index = self._index, None
        if index is None or (index.stop < len(self) and index.add(len(self)) < 0):
            del index
            index = self._new_index(0, len(self), threshold, grows, True)
            index.add(len(self))
        self._index = index
        return index


def _rows(columns: list[Any], name: str) -> list[tuple[Any, ...]]:
    return list(zip(*(as_rows(column, name) for column in columns), strict=True))


@contextmanager
def placed(texts: Texts) -> Iterator[None]:
    """The core knows only the row of an error, so give it the rest of its place."""
    try:
        yield
    except InputError as error:
        if error.row is not None and error.side in (texts.name, "texts"):
            error._at(**texts.where(error.row))
        raise


def only_decoding(options: dict[str, Any]) -> dict[str, Any]:
    """Return the options with a default for `clean` that removes no words, such as reasoning."""
    default = () if options.get("tokenizer", "") in ("ascii", None) else ("decoding",)
    return options | {"clean": ("none", *cleaning_names(options.get("clean", default), default))}


def search_scorer(metric: str, options: dict[str, Any]) -> Scorer:
    if "metrics" in options or not isinstance(metric, str):
        raise TypeError("texts are matched by one metric; name it as in metric='rougeL'")
    if not re.fullmatch(r"rouge(L|0*[1-9][0-9]{0,17})", metric):
        hint = "choose from rougeL, rouge1 and rouge2 (any N from 1)"
        raise InputError(f"cannot match texts by {metric!r}; {hint}", option="metric")
    return Scorer([metric], **options)

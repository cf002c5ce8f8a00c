"""Finds the texts that hold items of a test set: `find_contamination`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

from rouge_fast._search.collection import PLAIN, Texts
from rouge_fast._search.leak_finder import LeakFinder
from rouge_fast._search.records import Requests
from rouge_fast._text.arrays import is_table
from rouge_fast._text.chats import is_stream
from rouge_fast._utils.errors import counted
from rouge_fast._utils.parallel import count_workers

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_BATCH_CHARACTERS = 1 << 22
_CHARACTERS_PER_ROW = 100  # what a row counts for, besides its text
_CHARACTERS_PER_RECORD = 10_000  # a guess, for a row that is no plain text


class Leak(NamedTuple):
    """A text that holds a test item.

    Attributes
    ----------
    text, item
        The positions of the text and of the test item, from 0.
    recall
        The share of the item's n-grams that the text has. Of several fields, the highest counts.

    Examples
    --------
    >>> find_contamination(["x", "a b c x"], test=["a b c d"], ngram=3).matches
    [Leak(text=1, item=0, recall=0.5)]
    """

    text: int
    item: int
    recall: float


class LeakedShare(NamedTuple):
    """How much of one test set has leaked.

    Attributes
    ----------
    start, n_items
        The position of the set's first item among all test items, and the number of its items.
    n_leaked
        How many of its items some text holds.
    n_left_out
        How many of its items were not searched for, because they have under 4 tokens.
    share
        `n_leaked` divided by `n_items`.

    Examples
    --------
    >>> find_contamination(["a b c d"], test={"quiz": ["a b c d", "why"]}).test_sets["quiz"]
    LeakedShare(start=0, n_items=2, n_leaked=1, n_left_out=1, share=0.5)
    """

    start: int
    n_items: int
    n_leaked: int
    n_left_out: int
    share: float


@dataclass(frozen=True, eq=False, repr=False)
class Contamination:
    """The result of `find_contamination`. Its arrays are read-only.

    Attributes
    ----------
    contaminated
        The sorted positions of the texts that hold a test item, as int64.
    leaked
        The sorted positions of the test items that some text holds, as int64.
    test_sets
        A `LeakedShare` for each test set, by name. A single list has the name ``"test"``.
    n_texts
        How many texts were searched.
    n_left_out
        How many test items were not searched for, because they have under 4 tokens.
    signature
        The version and every option that can change the result.
    template
        The pieces of the test items' templates, which were left out, as their tokens.

    Examples
    --------
    >>> find_contamination(["a b c d e", "x"], test=["b c d e", "why"])
    <Contamination: 1 of 2 texts hold 1 of 2 test items (1 too short to search for)>
    """

    contaminated: NDArray[np.int64]
    leaked: NDArray[np.int64]
    test_sets: dict[str, LeakedShare]
    n_texts: int
    n_left_out: int
    signature: str
    template: Sequence[str] = ()
    _find_matches: Callable[[], list[Leak]] = field(default=list)

    @cached_property
    def matches(self) -> list[Leak]:
        """A `Leak` for every text and test item that it holds, sorted by text and then by item.

        The list is made on first use, because it can be far larger than the texts.

        Examples
        --------
        >>> find_contamination(["a b c d"], test=["a b c d", "a b c d"]).matches
        [Leak(text=0, item=0, recall=1.0), Leak(text=0, item=1, recall=1.0)]
        """
        return self._find_matches()

    def __getstate__(self) -> dict[str, Any]:
        public = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        return public | {"matches": self.matches}

    def __repr__(self) -> str:
        n_items = sum(each.n_items for each in self.test_sets.values())
        short = f" ({self.n_left_out:,} too short to search for)" if self.n_left_out else ""
        return (
            f"<Contamination: {len(self.contaminated):,} of {counted(self.n_texts, 'text')} hold"
            f" {len(self.leaked):,} of {counted(n_items, 'test item')}{short}>"
        )


def find_contamination(
    texts: Iterable[Any],
    *,
    test: Iterable[Any] | Mapping[str, Iterable[Any]],
    ngram: int | None = None,
    threshold: float = 0.0,
    workers: int = 1,
    role: str | Iterable[str] | None = None,
    keep_template: bool = False,
    **options: Any,
) -> Contamination:
    """Find the texts that hold a test item, in time that is linear in their length.

    A text holds an item if the item's ROUGE-N recall in it is above `threshold`. An item with fewer
    than `ngram` tokens must appear whole. Items with under 4 tokens are left out, and counted.
    A template that many items of a test set share is no evidence, and is left out too.

    Parameters
    ----------
    texts
        Texts, chats or records: a list, or a column or table of NumPy, pandas, Polars or Arrow.
        Every string of a record is searched. Any other iterable, such as a generator, is read in
        batches and may be larger than memory.
    test
        The test items, or a dict from the name of each test set to its items. Positions count
        through all the sets in order. Each field of a record's request is sought on its own.
    ngram
        The number of tokens in an n-gram. By default it is 13 words, where a character of a script
        without spaces counts as half a word.
    threshold
        From 0 to below 1. With 0, one shared n-gram is enough. Another common rule is 0.7
        with ``ngram=8``.
    workers
        The number of threads, or -1 for every usable CPU. No result depends on it.
    role
        Whose turns to search where the texts are chats: ``"all"`` (the default), a role such as
        ``"user"``, or a list of roles. A test item that is a chat stands for its user's turns.
    keep_template
        Seek whole items, as ``tokenizer="ascii"`` always does.
    **options
        The text options of `Scorer`, such as `tokenizer`, `stemmer` and `stopwords`.

    Returns
    -------
    Contamination
        The texts that hold an item, the items that have leaked, and every such pair.

    Examples
    --------
    >>> texts = ["Sort a list.", "A child asks: why is the sky blue? Answer briefly."]
    >>> questions = ["What is the speed of light?", "Why is the sky blue?"]
    >>> found = find_contamination(texts, test=questions)
    >>> found.contaminated.tolist(), found.leaked.tolist(), found.matches
    ([1], [1], [Leak(text=1, item=1, recall=1.0)])
    """
    count_workers(workers)
    finder = finder_of(test, ngram, threshold, role, keep_template, options)
    return result_of(finder, search_texts(finder, texts, workers))


Leak.__module__ = LeakedShare.__module__ = Contamination.__module__ = "rouge_fast"
find_contamination.__module__ = "rouge_fast"


def finder_of(test: Any, *arguments: Any) -> LeakFinder:
    """Index one test set, or a dict of them. The other arguments are those of `LeakFinder`."""
    finder, is_named = LeakFinder(*arguments), isinstance(test, Mapping)
    for name, items in test.items() if is_named else [("test", test)]:
        reader = Requests(finder.scorer, None)
        finder.add_test_set(name, [reader.read(items, f"test[{name!r}]" if is_named else "test")])
        reader.chats.check_roles()
    finder.index_items()
    return finder


def search_texts(finder: LeakFinder, texts: Any, workers: int) -> dict[int, Any]:
    """Return the texts that hold a test item, by position."""
    held: dict[int, Any] = {}
    for batch in _batches(texts, finder):
        rows, _ = finder.search(batch, workers)
        held |= zip([batch.first + row for row in rows], batch.take(rows).joined(), strict=True)
    return held


def _batches(texts: Any, finder: LeakFinder) -> Iterator[Texts]:
    """Cut what could outgrow memory: a stream, or texts that Python must tokenize."""
    if not is_stream(texts) and not (is_table(texts) and not isinstance(texts, Sized)):
        whole, rules = finder.reader.read(texts, "texts"), finder.scorer._engine.rules
        if rules.is_native(False) or rules.tokenizer is None:
            yield whole
            return
        texts = whole.take(range(whole.size)).joined()
    batch, size = [], 0
    for text in texts:
        batch.append(text)
        size += _CHARACTERS_PER_ROW + len(text) if isinstance(text, str) else _CHARACTERS_PER_RECORD
        if size > _BATCH_CHARACTERS:
            yield finder.reader.read(batch, "texts", finder.n_texts)
            batch, size = [], 0
    yield finder.reader.read(batch, "texts", finder.n_texts)


def result_of(finder: LeakFinder, held: dict[int, Any]) -> Contamination:
    import numpy as np

    finder.reader.chats.check_roles()
    contaminated, leaked = (np.array(sorted(each), np.int64) for each in (held, finder.leaked))
    contaminated.setflags(write=False)
    leaked.setflags(write=False)
    shares = {name: LeakedShare(*counts) for name, counts in finder.shares().items()}
    n_left_out = sum(each.n_left_out for each in shares.values())
    details = finder.signature(), tuple(finder.template.pieces), partial(_matches, finder, held)
    return Contamination(contaminated, leaked, shares, finder.n_texts, n_left_out, *details)


def _matches(finder: LeakFinder, held: dict[int, Any]) -> list[Leak]:
    positions = list(held)
    pairs = finder.pairs(Texts({PLAIN: list(held.values())}, len(held), "texts"))
    return [Leak(positions[pair.text], pair.item, pair.recall) for pair in pairs]

"""Holds the test sets, and searches batches of texts for their items."""

import math
import struct
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from rouge_fast._core import LeakIndex
from rouge_fast._scoring.options import HIGHEST_MAX_TOKENS, check_threshold
from rouge_fast._scoring.scorer import Scorer
from rouge_fast._search.collection import Collection, Texts, only_decoding
from rouge_fast._search.records import Strings
from rouge_fast._search.template import Template, is_unspaced
from rouge_fast._text.chats import Roles
from rouge_fast._utils.arguments import as_count
from rouge_fast._utils.errors import InputError, spell_option

_DEFAULT_NGRAM = 13
_MIN_ITEM_TOKENS = 4  # as in contamination.pxd
_LEAK = struct.Struct("=qqdqqq8x")
_NANOSECONDS_PER_CHARACTER = 3
_PAIRS_AT_ONCE = 1_000_000


class Found(NamedTuple):
    """An item, and the earliest text with the highest recall among the `n_texts` that hold it."""

    text: int
    item: int
    recall: float
    offset: int  # where the item has the first shared n-gram. One token stands between two fields.
    size: int  # of that n-gram
    n_texts: int


class LeakFinder:
    """Python, the command and Dask all search with this. Only one thread may call it at a time.

    Call `add_test_set` for each, then `index_items`, and then search what `reader` has read.
    """

    def __init__(
        self, ngram: int | None, threshold: float, role: Roles, keep_template: bool, options: Any
    ) -> None:
        self._counts_words = ngram is None
        ngram = as_count(_DEFAULT_NGRAM if ngram is None else ngram, "ngram", 1, HIGHEST_MAX_TOKENS)
        self._threshold = check_threshold(threshold)
        if self._threshold == 1:
            raise InputError(
                "no recall is above a threshold of 1, so nothing would be found; to find only whole"
                f" items, use {spell_option('ngram', 1_000_000)} with the default threshold",
                option="threshold",
            )
        for name in options.keys() & {"metric", "metrics", "beta", "multi_reference"}:
            raise InputError(
                f"{spell_option(name)} does not apply, because contamination is ROUGE-N recall;"
                f" choose N with {spell_option('ngram')}",
                option=name,
            )
        options = {"max_tokens": HIGHEST_MAX_TOKENS, **options}  # The search takes linear time.
        self.scorer = Scorer([f"rouge{ngram}"], beta=math.inf, **only_decoding(options))
        self.reader = Strings(self.scorer, role)
        self.template = Template(self.scorer, keep_template)
        self.items: list[tuple[Any, ...]] = []  # the fields of each
        self.leaked: set[int] = set()
        self.n_texts = 0
        self._collection = Collection(self.scorer)
        self._starts: dict[str, int] = {}  # of each test set

    def add_test_set(self, name: str, batches: Sequence[Texts]) -> None:
        self._starts[name] = len(self.items)
        self.template.take_samples(batches, whole=True)
        self.template.leave_out(self._collection, gaps=True)
        for texts in batches:
            self._collection.extend(texts)
            self.items += zip(*self._collection.arrange(texts.take(range(texts.size))), strict=True)

    def index_items(self) -> None:
        if not self._starts:
            raise InputError("test has no test sets; give a list of texts", option="test")
        self._collection.corpus.set_template([], 0, 0, True)
        self._collection.joins = True  # from here on, for the texts
        fields = {field for fields in self.items for field in fields if isinstance(field, str)}
        foreign = (field for field in fields if self._counts_words and not field.isascii())
        tokens = set().union(*map(self.scorer.tokenize, foreign))
        numbers = self._collection.token_numbers(list(filter(is_unspaced, tokens)))
        halves = [memoryview(each).cast("I")[0] for each in numbers if len(each) == 4]
        self._index = LeakIndex(self._collection.corpus, halves)
        for name, (_, n_items, _, n_left_out, _) in self.shares().items():
            if n_left_out == n_items:
                problem = f"no item has {_MIN_ITEM_TOKENS} tokens" if n_items else "it has no texts"
                template = f" beside the template (see {spell_option('keep_template')})"
                raise InputError(
                    f"nothing can be sought for the test set {name!r}, because {problem}"
                    f"{template * bool(self.template.pieces)}; check that it holds the questions",
                    option="test",
                )

    def search(self, texts: Texts, workers: int) -> tuple[list[int], list[Found]]:
        """Return the rows of a batch that hold an item, and the items of each chunk of rows."""
        task = partial(self._index.search_rows, self._threshold, False)
        chunks = self._collection.look_up(texts, task, workers, _NANOSECONDS_PER_CHARACTER)
        found = [Found(*leak) for _, data, _ in chunks for leak in _LEAK.iter_unpack(data)]
        self.leaked.update(each.item for each in found)
        self.n_texts += texts.size
        return [row for rows, _, _ in chunks for row in rows], found

    def pairs(self, texts: Texts) -> Iterator[Found]:
        """Yield every text and item that it holds, in order. Few are in memory at a time."""
        task = partial(self._index.search_rows, self._threshold, True)
        step = min(_PAIRS_AT_ONCE // len(self.items) + 1, 1000)
        for start in range(0, texts.size, step):
            some = texts.take(range(texts.size)[start : start + step])
            [(_, data, _)] = self._collection.look_up(some, task, 1, 0)
            for text, *rest in sorted(_LEAK.iter_unpack(data)):
                yield Found(start + text, *rest)

    def shares(self) -> dict[str, tuple[int, int, int, int, float]]:
        """Return the fields of a `LeakedShare` for each test set."""
        shares, sought = {}, self._index.sought()
        stops = [*list(self._starts.values())[1:], len(self.items)]
        for (name, start), stop in zip(self._starts.items(), stops, strict=True):
            rows = range(start, stop)
            n_leaked, n_sought = (len(each.intersection(rows)) for each in (self.leaked, sought))
            share = n_leaked / max(len(rows), 1)
            shares[name] = start, len(rows), n_leaked, len(rows) - n_sought, share
        return shares

    def signature(self) -> str:
        return (
            f"{self.scorer.signature}{'|unspaced:half' * self._counts_words}"
            f"{self.template.signature()}|threshold:{self._threshold!r}"
            f"|min_item:{_MIN_ITEM_TOKENS}{self.reader.chats.signature()}"
        )

"""The search for best matches, which `deduplicate`, `nearest`, their commands and Dask all use."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from rouge_fast._core import BestMatches
from rouge_fast._scoring.options import check_threshold
from rouge_fast._scoring.results import Score
from rouge_fast._search.collection import Collection, Texts, only_decoding, search_scorer
from rouge_fast._search.records import REQUEST_PARTS, TEXT_FIELDS, Queries, Requests, usual_fields
from rouge_fast._search.template import Template, first_batches
from rouge_fast._text.chats import CHAT_FIELDS
from rouge_fast._utils.errors import InputError, spell_option, unknown_name
from rouge_fast._utils.parallel import count_workers

MAX_LIMIT = 1_000_000_000
# Data sets give these names to the same thing. Of a record's, the first is its main text.
_MAIN_FIELDS = (*TEXT_FIELDS, "question", "problem", "query", "prompt", *CHAT_FIELDS, "instruction")


class Matching:
    """Finds duplicates or, with a `limit`, each whole text's nearest. It pickles."""

    def __init__(
        self,
        metric: str,
        threshold: float,
        role: str | Iterable[str] | None,
        options: dict[str, Any],
        *,
        keep_template: bool = True,
        limit: int | None = None,
        measure: str = "fmeasure",
    ) -> None:
        self.scorer = search_scorer(metric, options)
        self._request_scorer = search_scorer(metric, only_decoding(options))
        reader, parts = (Requests, REQUEST_PARTS) if limit is None else (Queries, ())
        self.reader = reader(self.scorer, role, parts)
        self.template = Template(self.scorer, keep_template)
        self.threshold, self.measure = check_threshold(threshold), measure
        self.limit = 1 if limit is None else limit
        self.n_empty = 0
        self._drops = limit is None
        self._joins = not self._drops
        self._ignored: set[str] = set()
        self.fields: dict[str, None] = {}  # those that have been compared
        if measure not in Score._fields:
            raise unknown_name("measure", measure, Score._fields)
        if self._drops and self.threshold == 1:
            raise InputError(
                "no F is above a threshold of 1, so not even copies would be dropped; to drop only"
                f" copies, use {spell_option('threshold', 0.999999)}",
                option="threshold",
            )

    def plan(self, texts: Sequence[Texts], others: Sequence[Texts]) -> None:
        """Decide from the first texts. Sides that name their fields differently are joined."""
        ours = {name for each in texts for name, _ in each.columns}
        for theirs in ({name for name, _ in each.columns} for each in others if each.size):
            extras = {*REQUEST_PARTS, *(TEXT_FIELDS if ours & theirs else ())}
            self._joins |= bool(ours - theirs - extras and theirs - ours - extras)
            self._ignored |= (ours ^ theirs) & (extras if self._joins else {*extras, "context"})
        names = [name for each in (*texts, *others) for name, _ in each.columns]
        request, _, more = usual_fields(",".join(names).split(","))
        chats = self.reader.chats
        if (request or more or chats.seen_roles) and chats.roles != ["assistant"]:
            self.scorer = self._request_scorer  # A request has no reasoning to remove.
        self.template.take_samples(texts, others)

    def collect(self, batches: Iterable[Texts]) -> Collection:
        collection = Collection(self.scorer, joins=self._joins)
        self.template.leave_out(collection)
        for texts in batches:
            collection.extend(texts)
        return collection

    def no_matches(self, count: int) -> BestMatches:
        return BestMatches(count, self.threshold, self.limit, Score._fields.index(self.measure))

    def run(
        self, batches: Iterator[Texts], others: Sequence[Texts] | None, workers: int
    ) -> Iterator[BestMatches]:
        """Yield the matches among the `others` for each batch, or else those of all at once."""
        count_workers(workers)
        self.plan(first := first_batches(batches), others or ())
        batches = map(self._noted, chain(first, batches))
        collection = self.collect(batches if others is None else map(self.compared, others))
        if others is not None:
            for texts in batches:
                best = self.no_matches(texts.size)
                self.n_empty += collection.match(texts, best, workers)
                yield best
        else:
            best = self.no_matches(len(collection))
            if self._drops:
                self.n_empty = collection.find_duplicates(best, workers)
            else:
                collection.match_each_other(best, workers)
            yield best
        self.reader.chats.check_roles()

    def _noted(self, texts: Texts) -> Texts:
        self.fields |= {name: None for name, _ in texts.columns if name not in ("", *self._ignored)}
        return self.compared(texts)

    def compared(self, texts: Texts) -> Texts:
        """Return what counts. Images keep records from being duplicates, but not from nearness."""
        columns = {key: each for key, each in texts.columns.items() if key[0] not in self._ignored}
        columns = columns or dict(texts.columns)
        for name in () if self._joins else _MAIN_FIELDS:
            for key in [key for key in columns if key[0] == name]:
                own = columns.pop(key)
                if main := columns.get(("", key[1])):
                    columns[key] = [a and b for a, b in zip(main, own, strict=True)]
                    own = [a or b for a, b in zip(main, own, strict=True)]
                columns["", key[1]] = own
        return texts._replace(columns=columns, media=texts.media if self._drops else b"")

    def run_whole(self, sides: dict[str, Any], workers: int) -> tuple[Any, Any]:
        """Match the arguments of a call, by name. The second may be None. Return `as_arrays`."""
        (name, batch), (other_name, other) = sides.items()
        texts = self.reader.read(batch, name)
        others = None if other is None else [self.reader.read(other, other_name)]
        [best] = self.run(iter([texts]), others, workers)
        positions, scores = as_arrays(best)
        positions.setflags(write=False)
        scores.setflags(write=False)
        return positions, scores

    def signature(self) -> str:
        fields = f"|fields:{','.join(self.fields)}" if self.fields else ""
        ranking = f"|measure:{self.measure}|limit:{self.limit}"
        rule = f"{self.template.signature() if self._drops else ranking}|threshold:{self.threshold}"
        return f"{self.scorer.signature}{fields}{rule}{self.reader.chats.signature()}"


def as_arrays(best: BestMatches) -> tuple[Any, Any]:
    """Return NumPy's views of the matches, and of the scores as three rows."""
    import numpy as np

    matches = np.frombuffer(best.matches, np.int64)
    return matches, np.frombuffer(best.scores).reshape(3, len(matches))

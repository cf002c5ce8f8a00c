"""Scores one system's evaluations, block by block.

The script reads each summary twice. N and S use the "flat view", which has no sentences. L and W
use the "sentence view". The two views have different tokens only under -b and -M.
"""

import re
from collections.abc import Callable, Iterator
from itertools import groupby, islice
from typing import Any, NamedTuple

from rouge_fast._core import Encoder, split_tokens
from rouge_fast._scoring.metrics import LSUM, N, W
from rouge_fast._scoring.metrics import Metric as Measure
from rouge_fast._text.rules import BUILT_IN
from rouge_fast._utils.errors import RougeWarning
from rouge_fast.compat._ports import Counts, Groups, Rules, count
from rouge_fast.compat.rouge155._averages import combine, sampling_order, summarize
from rouge_fast.compat.rouge155._elements import read_elements
from rouge_fast.compat.rouge155._files import show, stemmer, stop_words
from rouge_fast.compat.rouge155._options import ELEMENTS, Options
from rouge_fast.compat.rouge155._results import Metric, Rouge155Error
from rouge_fast.compat.rouge155._text import SENTENCE_READERS, first_bytes, first_words, misreading

_TOKEN = re.compile(rb"[A-Za-z0-9]+")


class Evaluation(NamedTuple):
    """One prediction (the script's "peer") with its references (its "models")."""

    id: str
    format: str
    texts: list[bytes]  # the peer first
    paths: list[bytes] | None = None
    row: int | None = None  # the position in the lists, if the texts do not come from files

    def locate(self, index: int) -> dict[str, Any]:
        """Return the fields that place one of the texts in an error or a warning."""
        if self.paths is not None:
            return {"place": f"{show(self.paths[index])} of evaluation {self.id}"}
        return {"side": "references" if index else "predictions", "row": self.row}

    def wrong_format(self, hint: str) -> Rouge155Error:
        found = f"the format {self.format!r}" if self.format else "no input format"
        return Rouge155Error(f"evaluation {self.id} has {found}; {hint}")

    def too_long(self, index: int, limit: int) -> Rouge155Error:
        problem = f"the text has over {limit:,} tokens; raise --max-tokens to score it"
        return Rouge155Error(problem, **self.locate(index))


class Run:
    """One run of the script. It has state because `-M` switches `-m` off part way."""

    def __init__(self, options: Options, warn: Callable[[RougeWarning], None]) -> None:
        self._options, self._warn = options, warn
        self._stem = options.stem
        stems = options.stem or options.stem_models
        self._stemmer = stemmer(options.exceptions if stems else "empty")
        self._stop_words = (*stop_words(options.data_folder),) if options.remove_stop_words else ()

    def metrics(self, system: str, evaluations: list[Evaluation]) -> Iterator[tuple[str, Metric]]:
        """Yield each block with its label. Like the script, this may fail after some."""
        options = self._options
        self._warn_of_first_misreading(evaluations)
        order = sampling_order([evaluation.id for evaluation in evaluations], system)
        for _, same_tokens in groupby(options.measures, self._token_kind):
            measures = list(same_tokens)
            counts, groups = self._count(measures, evaluations)
            counted = list(zip(measures, counts, strict=True))
            metrics = summarize([combine(*x, groups, options) for x in counted], order, options)
            for (measure, each), metric in zip(counted, metrics, strict=True):
                if measure.family == W and 0 in each.reference_sizes:
                    _check_weighted(iter(each.reference_sizes), evaluations)
                yield measure.name, metric

    def _warn_of_first_misreading(self, evaluations: list[Evaluation]) -> None:
        for evaluation in evaluations:
            for index, text in enumerate(evaluation.texts):
                if reason := misreading(text, evaluation.format):
                    self._warn(RougeWarning(f"the text {reason}", **evaluation.locate(index)))
                    return

    def _token_kind(self, measure: Measure) -> int | None:
        """Measures of the same kind read the same tokens."""
        alone = measure.family == ELEMENTS or self._options.stem_models or self._options.byte_limit
        return measure.family if alone else None

    def _count(
        self, measures: list[Measure], evaluations: list[Evaluation]
    ) -> tuple[list[Counts], Groups]:
        options, family = self._options, measures[0].family
        metrics = (Measure("", N, 1),) if family == ELEMENTS else tuple(measures)
        two_views = family in (LSUM, W) and bool(options.byte_limit or options.stem_models)
        rules = Rules("ascii", self._stop_words, self._stemmer if self._stem else None)
        rows: list[list[Any]]
        if two_views or family == ELEMENTS or (options.stem_models and family != N):
            rows = list(self._encoded(evaluations, family))
        else:
            rows = [self._view(evaluation, flat=True) for evaluation in evaluations]
        # Without a model, all counts are 0.
        peers = [row[0] if len(row) > 1 else "" for row in rows]
        models = [row[1:] or [""] for row in rows]
        return count(metrics, peers, models, rules._replace(two_views=two_views), options.workers)

    def _encoded(self, evaluations: list[Evaluation], family: int) -> Iterator[Any]:
        """Yield each evaluation's tokens, where the core cannot find them alone."""
        models_only, skipped = self._options.stem_models, frozenset(self._stop_words)
        plain, stem = Encoder(False, skipped), self._stemmer.stem
        stemmed = Encoder(False, skipped, lambda x: stem(x.encode()).decode() if len(x) > 3 else x)
        # An encoder can refine the tokens itself only if it treats all texts alike.
        is_mixed = models_only or family == ELEMENTS
        encode = (Encoder() if is_mixed else stemmed if self._stem else plain).encode

        def words(text: str, stems: bool) -> list[str]:
            tokens, _ = split_tokens(text, BUILT_IN.index("ascii"))
            return (stemmed if stems else plain).refine(tokens) if is_mixed else tokens

        for evaluation in evaluations:
            # -M stems the models, but not their sentences for W. It also switches -m off for the
            # rest of the run after the first model. That model and its peer are stemmed by then.
            n = len(evaluation.texts)
            by_m = [self._stem and (i < 2 or not models_only) for i in range(n)]
            stems = [by_m[i] or (models_only and i > 0) for i in range(n)]
            self._stem &= not (models_only and n > 1)
            if family == ELEMENTS:
                yield [encode(self._elements(evaluation, i, stems[i])) for i in range(n)]
                continue
            flat = map(words, self._view(evaluation, flat=True), stems)
            if family in (LSUM, W):
                view = self._view(evaluation, flat=False)
                texts = zip(view, by_m if family == W else stems, strict=True)
                lines = ([words(line, x) for line in text.split("\n")] for text, x in texts)
                yield [*map(encode, flat, lines)]
            else:
                yield [*map(encode, flat)]

    def _view(self, evaluation: Evaluation, *, flat: bool) -> list[str]:
        """Return the texts cut to the length limit, with one sentence on each line."""
        word_limit, byte_limit = self._options.word_limit, self._options.byte_limit
        texts = evaluation.texts
        if evaluation.format != "SPL" or word_limit or byte_limit:
            if evaluation.format not in SENTENCE_READERS:
                raise evaluation.wrong_format("use SEE, SPL or ISI (SIMPLE is only for -3)")
            summaries = [*map(SENTENCE_READERS[evaluation.format], texts)]
            if word_limit:
                summaries = [first_words(each, word_limit) for each in summaries]
            elif byte_limit:
                summaries = [first_bytes(each, byte_limit, cumulative=flat) for each in summaries]
            texts = [b"\n".join(sentences) for sentences in summaries]
        if limit := self._options.max_tokens:
            for index, text in enumerate(texts):
                if len(text) > limit and any(islice(_TOKEN.finditer(text), limit, None)):
                    raise evaluation.too_long(index, limit)
        return [text.decode("latin-1") for text in texts]  # Each byte above 127 separates tokens.

    def _elements(self, evaluation: Evaluation, index: int, stems: bool) -> list[bytes]:
        if evaluation.format not in ("SIMPLE", "ISI"):
            raise evaluation.wrong_format("-3 needs SIMPLE")
        text = evaluation.texts[index] if evaluation.format == "SIMPLE" else b""
        stemmer = self._stemmer if stems else None
        try:
            found = read_elements(text, self._options.element_mode, stemmer)
        except Rouge155Error as error:
            raise Rouge155Error(error.problem, **evaluation.locate(index)) from None
        if (limit := self._options.max_tokens) and len(found) > limit:
            raise evaluation.too_long(index, limit)
        return found


def _check_weighted(sizes: Iterator[float], evaluations: list[Evaluation]) -> None:
    """Raise if a model has no tokens. An evaluation without a model has one size too."""
    for evaluation in evaluations:
        n_models = len(evaluation.texts) - 1
        for index, size in enumerate(islice(sizes, n_models or 1), 1):
            if n_models and not size:
                which = f"reference {index}" if n_models > 1 else "the reference"
                problem = "has no tokens (only a-z and 0-9 count), so its ROUGE-W is undefined"
                hint = "leave out this item, or leave out ROUGE-W"
                raise Rouge155Error(f"{which} {problem}; {hint}", **evaluation.locate(index))

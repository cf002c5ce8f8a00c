"""The `Scorer` class and the `score` function."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from rouge_fast._scoring import options as checks
from rouge_fast._scoring.engine import Engine
from rouge_fast._scoring.matrix import score_matrix
from rouge_fast._scoring.metrics import DEFAULT_METRICS
from rouge_fast._scoring.options import DEFAULT_MAX_TOKENS, NOT_GIVEN, Options
from rouge_fast._scoring.oracle import select_sentences
from rouge_fast._scoring.results import Score, Scores
from rouge_fast._text.rules import Splitter, Stemmer, Tokenizer
from rouge_fast._utils.arguments import as_count
from rouge_fast._utils.errors import InputError, warn, warn_of_dropped_letters

if TYPE_CHECKING:
    from rouge_fast._explain.result import Explanation

# A str, or with tokenizer=None a sequence of str or int, or an array of integers.
Text = str | Iterable[Any]

_EXACTLY_ONE = "give exactly one of reference= (a text) and references= (a list of texts)"


class Scorer:
    """Scores predictions against references.

    A scorer is immutable, thread-safe and cheap to build, and it can be pickled.

    Parameters
    ----------
    metrics
        Any of ``rouge1``, ``rouge2`` (any N), ``rougeL``, ``rougeLsum``, ``rougeW`` or
        ``rougeW-2`` (any weight), ``rougeS`` or ``rougeS4`` (any gap), ``rougeSU``, ``rougeSU4``.
    tokenizer
        ``"unicode"``, ``"ascii"`` (rouge-score's), ``"char"``, ``"whitespace"``, ``"jieba"``,
        ``"rjieba"``, ``"icu"``, a function from a text to hashable tokens, or None if each text
        is already a list of tokens or ids.
    stemmer
        ``"porter"`` (rouge-score's), a Snowball language, or a function from token to token.
    stopwords
        Words to remove before stemming, or ``"smart"`` for the list of ROUGE-1.5.5. They go
        through the tokenizer first.
    sentences
        How ``rougeLsum`` finds sentences: ``"punctuation"`` (the default, which also cuts at line
        feeds), ``"newline"`` (the default of ``"ascii"``), ``"none"``, ``"punkt"`` (NLTK's),
        ``"sentencex"``, or a function from a text to its sentences.
    multi_reference
        How several references give one score: ``"best"``, ``"mean"``, ``"pooled"`` or
        ``"jackknife"``. An empty reference beside others does not count.
    beta
        The weight of recall in F. ``math.inf`` makes F the recall.
    max_tokens
        A text with more tokens is refused, because most metrics take quadratic time.
    ignore_id
        With ``tokenizer=None``, the token id or ids to skip, such as the padding. The label
        padding, -100, is skipped too, unless this is an empty list.
    clean
        The markup to remove from both sides first. The default, ``"auto"``, takes what cannot be
        content, such as a model's reasoning; ``"ascii"`` has no default. Any of ``"reasoning"``,
        ``"special-tokens"``, ``"subwords"`` and ``"html"`` add to it. None removes nothing.
    language
        A language code. ``"tr"`` and ``"az"`` tell dotted from dotless i, and ``"fa"`` reads alef
        maksura as yeh. Other codes change nothing.
    limit_words, limit_bytes
        Cut each prediction after this many words (between whitespace) or bytes of UTF-8. References
        stay whole. None or 0 means no limit.

    Examples
    --------
    >>> scorer = Scorer(["rouge1"], stemmer="porter")
    >>> scorer.score(prediction="Cats jumped.", reference="The cat jumps high.")
    {'rouge1': Score(precision=1.0, recall=0.5, fmeasure=0.6666666666666666)}
    """

    __module__ = "rouge_fast"
    __slots__ = ("__weakref__", "_engine", "_options", "_score_directly", "_signature")

    def __init__(
        self,
        metrics: Iterable[str] = DEFAULT_METRICS,
        *,
        tokenizer: Tokenizer = "unicode",
        stemmer: Stemmer = None,
        stopwords: Iterable[Hashable] | str | None = None,
        sentences: Splitter = NOT_GIVEN,
        multi_reference: str = "best",
        beta: float = 1.0,
        max_tokens: int = DEFAULT_MAX_TOKENS,
        ignore_id: int | Iterable[int] | None = None,
        clean: Iterable[str] | str | None = NOT_GIVEN,
        language: str | None = None,
        limit_words: int | None = None,
        limit_bytes: int | None = None,
    ) -> None:
        self._start(checks.checked_options(Options._make(map(locals().get, Options._fields))))
        for metric in self._engine.metrics:
            if metric.weight < 1:
                problem = "rewards scattered matches over runs, and can score above 1"
                warn(f"{metric.name} {problem}; use a weight of at least 1", option="metrics")

    def _start(
        self, options: Options, on_dropped_letters: Callable[..., None] = warn_of_dropped_letters
    ) -> None:
        self._options = options
        self._engine = Engine(options, on_dropped_letters)
        self._score_directly = self._engine.score_directly
        self._signature: str | None = None

    @property
    def metrics(self) -> tuple[str, ...]:
        """The names of the metrics, in order."""
        return self._options.metrics

    @property
    def signature(self) -> str:
        """The version and every option that can change a number. Report it with your scores."""
        if self._signature is None:
            self._signature = self._options.signature(self._engine.rules.labels())
        return self._signature

    def tokenize(self, text: Text) -> list[Any]:
        """Return the tokens that get scored, after cleaning, stop words and stemming.

        The text is read as a reference, so `limit_words` and `limit_bytes` do not cut it.

        Parameters
        ----------
        text
            One text.

        Returns
        -------
        list
            The tokens in order.

        Examples
        --------
        >>> Scorer().tokenize("Naïve GPT-4 说你好")
        ['naïve', 'gpt', '4', '说', '你', '好']
        """
        return self._engine.tokenize(text)

    def score(
        self,
        *,
        prediction: Text,
        reference: Text = NOT_GIVEN,
        references: Iterable[Text] = NOT_GIVEN,
    ) -> dict[str, Score]:
        """Score one prediction against one reference or several.

        Parameters
        ----------
        prediction
            The text to score.
        reference, references
            One text, or a list of texts. Give exactly one of the two.

        Returns
        -------
        dict
            A `Score` for each metric.

        Examples
        --------
        >>> Scorer(["rouge2"]).score(prediction="a b c", references=["c b a", "a b d"])
        {'rouge2': Score(precision=0.5, recall=0.5, fmeasure=0.5)}
        """
        if references is NOT_GIVEN:
            if self._score_directly and (scores := self._score_directly(prediction, reference)):
                return scores
            if reference is not NOT_GIVEN:
                return self._engine.score_pair(prediction, reference, several=False)
        elif reference is NOT_GIVEN:
            return self._engine.score_pair(prediction, references, several=True)
        raise TypeError(_EXACTLY_ONE)

    def explain(
        self,
        *,
        prediction: Text,
        reference: Text = NOT_GIVEN,
        references: Iterable[Text] = NOT_GIVEN,
    ) -> Explanation:
        """Show which words of a pair matched, and the counts behind its score.

        Parameters
        ----------
        prediction
            The text to score.
        reference, references
            One text, or a list of texts. Give exactly one of the two.

        Returns
        -------
        Explanation
            An `Overlap` for each metric. Print it to see the matches.

        Examples
        --------
        >>> Scorer(["rouge2"]).explain(prediction="The cat sat.", reference="A cat sat down.")
        rouge2  F 40.00  precision 50.00 (1/2)  recall 33.33 (1/3)
          prediction  The [cat sat].
          reference   A [cat sat] down.
        """
        several = reference is NOT_GIVEN
        if several == (references is NOT_GIVEN):
            raise TypeError(_EXACTLY_ONE)
        from rouge_fast._explain.explainer import explain

        return explain(self._engine, prediction, references if several else reference, several)

    def score_batch(
        self,
        *,
        predictions: Iterable[Text],
        references: Iterable[Text | Iterable[Text]],
        workers: int = 1,
    ) -> Scores:
        """Score each prediction against the reference, or list of references, in its row.

        Parameters
        ----------
        predictions, references
            Lists, generators, or NumPy, pandas, Polars or Arrow columns, of equal length. With
            ``tokenizer=None``, also padded arrays of token ids: see `ignore_id`. Neighbouring
            rows with the same reference share the work of reading it.
        workers
            The number of threads, or -1 for every usable CPU. No result depends on it.

        Returns
        -------
        Scores
            Arrays for each metric, with one value for each prediction.

        Examples
        --------
        >>> scores = Scorer().score_batch(predictions=["a b", "c"], references=["a", ["d", "c"]])
        >>> scores["rouge1"].precision
        array([0.5, 1. ])
        """
        count, data, dropped = self._engine.score_batch(predictions, references, workers)
        if dropped is not None:
            self._engine.on_dropped_letters(**dropped)
        return Scores(self.metrics, (count,), data, self.signature)

    def score_corpus(
        self,
        *,
        predictions: Iterable[Text],
        references: Iterable[Text | Iterable[Text]],
        workers: int = 1,
    ) -> dict[str, Score]:
        """Score a whole test set. This is the mean of `score_batch`, with exact sums.

        Parameters
        ----------
        predictions, references, workers
            The same as in `score_batch`. There must be at least one prediction.

        Returns
        -------
        dict
            The mean `Score` for each metric.

        Examples
        --------
        >>> Scorer(["rouge1"]).score_corpus(predictions=["a b", "c"], references=["a b", "d"])
        {'rouge1': Score(precision=0.5, recall=0.5, fmeasure=0.5)}
        """
        scores = self.score_batch(predictions=predictions, references=references, workers=workers)
        if not len(scores):
            raise InputError("there are no predictions to score", side="predictions")
        return scores.mean()

    def score_matrix(
        self,
        *,
        predictions: Iterable[Text],
        references: Iterable[Text | Iterable[Text]],
        workers: int = 1,
    ) -> Scores:
        """Score every prediction against every reference, tokenizing each text once.

        Parameters
        ----------
        predictions, references, workers
            The same as in `score_batch`, but the two lengths may differ.

        Returns
        -------
        Scores
            Arrays with a row for each prediction and a column for each item of `references`.

        Raises
        ------
        MemoryError
            Before any scoring, if the result (24 bytes for each pair and metric) would not fit.

        Examples
        --------
        >>> scores = Scorer().score_matrix(predictions=["a b", "c"], references=["a", "b", "c"])
        >>> scores["rouge1"].precision
        array([[0.5, 0.5, 0. ],
               [0. , 0. , 1. ]])
        """
        shape, data = score_matrix(self._engine, predictions, references, workers)
        return Scores(self.metrics, shape, data, self.signature)

    def select_sentences(
        self, *, sentences: Iterable[Text], references: Iterable[Text], limit: int = 3
    ) -> list[int]:
        """Choose the sentences of a document that together score best: the extractive oracle.

        The search is greedy. Each round adds the sentence that most raises the sum of the metrics'
        F, and the earliest wins a tie. It stops when no sentence raises the sum. The chosen
        sentences are scored in document order, one on each line.

        Parameters
        ----------
        sentences
            The document's sentences.
        references
            The reference summaries of the document.
        limit
            The most sentences to choose.

        Returns
        -------
        list of int
            The positions of the chosen sentences, sorted.

        Examples
        --------
        >>> Scorer(["rouge1", "rouge2"]).select_sentences(
        ...     sentences=["Rain fell.", "We had tea.", "The match was off."],
        ...     references=["The match was off, as rain fell."],
        ... )
        [0, 2]
        """
        return select_sentences(self._engine, sentences, references, as_count(limit, "limit", 0))

    def __getstate__(self) -> dict[str, Any]:
        return self._options._asdict()

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._start(checks.stored_options(state))

    def __repr__(self) -> str:
        options = self._options
        usual = Scorer(tokenizer=options.tokenizer)._options._replace(tokenizer="unicode")
        changed = {k: v for k, v in options._asdict().items() if v != getattr(usual, k)}
        if not set(usual.clean) <= set(options.clean):
            changed["clean"] = ("none", *options.clean) if options.clean else None
        keywords = [f"{name}={value!r}" for name, value in changed.items() if name != "metrics"]
        return f"Scorer({', '.join([repr(list(self.metrics)), *keywords])})"


def stored_scorer(state: dict[str, Any]) -> Scorer:
    """Return the scorer whose `__getstate__` is part of `state`, also in an earlier release."""
    scorer = Scorer.__new__(Scorer)
    scorer.__setstate__(state)
    return scorer


def quiet_copy(scorer: Scorer, **options: Any) -> Scorer:
    """Return a scorer that never warns, and differs in these options, which must be checked."""
    copy = Scorer.__new__(Scorer)
    copy._start(scorer._options._replace(**options), lambda **place: None)
    return copy


_cached_scorer = lru_cache(maxsize=32, typed=True)(Scorer)


def score(
    *,
    prediction: Text,
    reference: Text = NOT_GIVEN,
    references: Iterable[Text] = NOT_GIVEN,
    metrics: Iterable[str] = DEFAULT_METRICS,
    **options: Any,
) -> dict[str, Score]:
    """Score one prediction against one reference or several.

    Parameters
    ----------
    prediction
        The text to score.
    reference, references
        One text, or a list of texts. Give exactly one of the two.
    metrics, **options
        The same as in `Scorer`.

    Returns
    -------
    dict
        A `Score` for each metric.

    Examples
    --------
    >>> score(prediction="小猫喝水", reference="小狗喝水", metrics=["rouge1"])
    {'rouge1': Score(precision=0.75, recall=0.75, fmeasure=0.75)}
    """
    if type(metrics) is list:
        metrics = tuple(metrics)
    if type(options.get("clean")) is list:
        options["clean"] = tuple(options["clean"])
    if "stopwords" in options:
        options["stopwords"] = checks.check_stopwords(options["stopwords"])
    try:
        scorer = _cached_scorer(metrics, **options) if type(metrics) is tuple else None
    except TypeError:  # An option cannot be hashed, or is wrong. Scorer reports the latter below.
        scorer = None
    if scorer is None:
        scorer = Scorer(metrics, **options)
    return scorer.score(prediction=prediction, reference=reference, references=references)


score.__module__ = "rouge_fast"

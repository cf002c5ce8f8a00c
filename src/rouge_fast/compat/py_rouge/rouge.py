"""py-rouge's scorer. It raises the same types of errors as the original."""

import re
from functools import cache, partial
from itertools import chain
from typing import Any, ClassVar

from rouge_fast._core import Encoder
from rouge_fast._scoring.metrics import Metric, N
from rouge_fast._text import punkt
from rouge_fast.compat._ports import Counts, Groups, count, running_sum
from rouge_fast.compat.py_rouge import _rules

__all__ = ["Rouge"]

_NOT_ALPHANUMERIC = re.compile("[^A-Za-z0-9]")


@cache
def _forms(compatible: bool) -> dict[str, str]:
    return dict(map(str.split, _rules.irregular_forms(compatible).decode().splitlines()))


class _Porter:
    """Stands for NLTK's stemmer, so that NLTK is imported only if a caller uses it."""

    def __init__(self, compatible: bool) -> None:
        self.compatible = compatible

    def stem(self, word: str) -> str:
        mode = "ORIGINAL_ALGORITHM" if self.compatible else "NLTK_EXTENSIONS"
        return str(punkt.import_nltk().stem.porter.PorterStemmer(mode).stem(word))


class Rouge:
    """Scores ROUGE-N, summary-level ROUGE-L and ROUGE-W. Each line of a text is a sentence.

    Parameters
    ----------
    metrics
        A list of "rouge-n", "rouge-l" and "rouge-w".
    max_n
        "rouge-n" stands for "rouge-1" up to this. Without it, "rouge-n" is left out.
    limit_length, length_limit, length_limit_type
        Whether to cut all texts, and after how many "words" or "bytes". The default cuts them.
    apply_avg
        Pool each item's references, and return the mean over the items.
    apply_best
        If `apply_avg` is false, take each item's best reference, and return the mean.
    stemming
        Whether to reduce words to their stems.
    alpha
        The weight of precision in F, from 0 to 1.
    weight_factor
        The weight of ROUGE-W. Any value but 1 also changes ROUGE-L, as in the original.
    ensure_compatibility
        Whether to imitate the Perl script. If not, NLTK's Punkt finds the sentences. As in the
        original, the first scorer in a process also chooses the stemmer for all later ones.

    Examples
    --------
    >>> Rouge(["rouge-n"], max_n=1).get_scores("the children ran", "a child ran away")
    {'rouge-1': {'f': 0.5714285714285715, 'p': 0.6666666666666666, 'r': 0.5}}
    """

    DEFAULT_METRICS: ClassVar[Any] = {"rouge-n"}
    DEFAULT_N = 1
    STATS: ClassVar = ["f", "p", "r"]
    AVAILABLE_METRICS: ClassVar = {"rouge-n", "rouge-l", "rouge-w"}
    AVAILABLE_LENGTH_LIMIT_TYPES: ClassVar = {"words", "bytes"}
    REMOVE_CHAR_PATTERN = _NOT_ALPHANUMERIC
    WORDNET_KEY_VALUE: ClassVar[dict[str, str]] = {}
    STEMMER: ClassVar[Any] = None

    def __init__(
        self,
        metrics: list[str] | None = None,
        max_n: int | None = None,
        limit_length: bool = True,
        length_limit: int = 665,
        length_limit_type: str = "bytes",
        apply_avg: bool = True,
        apply_best: bool = False,
        stemming: bool = True,
        alpha: float = 0.5,
        weight_factor: float = 1.0,
        ensure_compatibility: bool = True,
    ) -> None:
        names = Rouge.DEFAULT_METRICS if metrics is None else metrics[:]
        for name in names:
            if name not in Rouge.AVAILABLE_METRICS:
                raise ValueError(f"Unknown metric '{name}'; choose from rouge-n, rouge-l, rouge-w")
        self.max_n = max_n if "rouge-n" in names else None
        if self.max_n is not None:
            if not isinstance(names, list):
                error = AttributeError if metrics is None else TypeError
                raise error('with max_n, metrics must be a list, such as ["rouge-n"]')
            names.remove("rouge-n")
            names += [f"rouge-{n}" for n in range(1, self.max_n + 1)]
        if limit_length and length_limit_type not in Rouge.AVAILABLE_LENGTH_LIMIT_TYPES:
            raise ValueError(f"Unknown length_limit_type '{length_limit_type}'; use words or bytes")
        if weight_factor <= 0:
            raise ValueError(f"weight_factor must be above 0, not {weight_factor}")
        self.metrics = set(names)
        self.limit_length = limit_length if length_limit != 0 else False
        self.length_limit, self.length_limit_type = length_limit, length_limit_type
        self.stemming, self.apply_avg, self.apply_best = stemming, apply_avg, apply_best
        self.alpha, self.weight_factor = alpha, weight_factor
        self.ensure_compatibility = ensure_compatibility
        _load_once(ensure_compatibility)

    @staticmethod
    def load_stemmer(ensure_compatibility: bool) -> None:
        """Set `STEMMER` for all scorers.

        Parameters
        ----------
        ensure_compatibility
            Whether to use Porter's algorithm of 1980. Otherwise NLTK's variant is used.

        Examples
        --------
        >>> Rouge.load_stemmer(True)
        >>> Rouge.STEMMER.stem("ties")
        'ti'
        """
        Rouge.STEMMER = _Porter(bool(ensure_compatibility))

    @staticmethod
    def load_wordnet_db(ensure_compatibility: bool) -> None:
        """Add the irregular forms to `WORDNET_KEY_VALUE`.

        Parameters
        ----------
        ensure_compatibility
            Whether to add the forms that imitate the Perl script's stemmer to WordNet's.

        Examples
        --------
        >>> Rouge.load_wordnet_db(True)
        >>> Rouge.WORDNET_KEY_VALUE["children"]
        'child'
        """
        Rouge.WORDNET_KEY_VALUE.update(_forms(bool(ensure_compatibility)))

    @staticmethod
    def tokenize_text(text: str, language: str = "english") -> list[str]:
        """Split a text with NLTK and its Punkt data. Scoring does so only if you patch the class.

        Parameters
        ----------
        text, language
            The text, and the name of its language in NLTK.

        Returns
        -------
        list of str
            The tokens.

        Examples
        --------
        >>> Rouge.tokenize_text("gonna rain")
        ['gon', 'na', 'rain']
        """
        return list(punkt.import_nltk().word_tokenize(text, language))

    @staticmethod
    def split_into_sentences(
        text: str, ensure_compatibility: bool, language: str = "english"
    ) -> list[str]:
        r"""Split a text into sentences.

        Parameters
        ----------
        text, language
            The text, and the name of its language in NLTK.
        ensure_compatibility
            Whether each line is a sentence. Otherwise NLTK's Punkt finds them.

        Returns
        -------
        list of str
            The sentences.

        Examples
        --------
        >>> Rouge.split_into_sentences("It rained. We left.\nThe end.", True)
        ['It rained. We left.', 'The end.']
        """
        return text.split("\n") if ensure_compatibility else punkt.sent_tokenize(text, language)

    @staticmethod
    def stem_tokens(tokens: list[str]) -> list[str]:
        """Stem the tokens of four or more characters in place.

        Parameters
        ----------
        tokens
            Words in lower case.

        Returns
        -------
        list of str
            The same list.

        Examples
        --------
        >>> Rouge().stem_tokens(["children", "running", "was"])
        ['child', 'run', 'was']
        """
        for i, token in enumerate(tokens):
            if len(token) > 3:
                tokens[i] = Rouge.WORDNET_KEY_VALUE.get(token) or Rouge.STEMMER.stem(token)
        return tokens

    def get_scores(self, hypothesis: Any, references: Any) -> dict[str, Any]:
        """Score one hypothesis, or a list of them.

        Parameters
        ----------
        hypothesis
            A text, or a sequence of texts.
        references
            For each hypothesis, a text or a list of texts.

        Returns
        -------
        dict
            ``{metric: {stat: value}}``. Without `apply_avg` and `apply_best`, a metric has a list
            with such a dict for each item, and a value is a list with a score for each reference.

        Examples
        --------
        >>> Rouge(["rouge-l"], apply_avg=False).get_scores("a b", ["a", "a b"])
        {'rouge-l': [{'f': [0.6666666666666666, 1.0], 'p': [0.5, 1.0], 'r': [1.0, 1.0]}]}
        """
        if isinstance(hypothesis, str):
            hypothesis, references = [hypothesis], [references]
        if type(hypothesis) is not type(references):
            raise ValueError("hypothesis and references are not of the same type; pass two lists")
        if len(hypothesis) != len(references):
            raise ValueError(f"got {len(hypothesis)} hypotheses but {len(references)} references")
        kinds = [name.rpartition("-")[2].lower() for name in self.metrics]
        kinds = [*filter(str.isdigit, kinds), *(kind for kind in "lw" if kind in kinds)]
        if not kinds:
            return {}
        metrics = tuple(_rules.metric_for(kind, self.weight_factor) for kind in kinds)
        counts, groups = self._count(metrics, *self._checked(hypothesis, references))
        rule = "pooled" if self.apply_avg else "best" if self.apply_best else "each"
        result: dict[str, Any] = {}
        for metric, each in zip(metrics, counts, strict=True):
            columns = _rules.scores(metric, each, groups, rule, self.weight_factor, self.alpha)
            stats = {stat: columns["prf".index(stat)] for stat in Rouge.STATS}
            result[f"rouge-{metric.name}"] = (
                {stat: running_sum(values) / (len(values) or 1) for stat, values in stats.items()}
                if rule != "each"
                else [
                    {stat: values[group.start : group.stop] for stat, values in stats.items()}
                    for group in groups or (range(i, i + 1) for i in range(len(hypothesis)))
                ]
            )
        return result

    def _checked(self, hypothesis: Any, references: Any) -> tuple[list[str], list[list[str]]]:
        texts = list(hypothesis)
        groups = [group if isinstance(group, list) else [group] for group in references]
        if all(groups) and set(map(type, chain(texts, *groups))) == {str}:
            return texts, groups
        for row, (text, group) in enumerate(zip(texts, groups, strict=True)):
            if not isinstance(text, str):
                raise AssertionError(f"hypothesis[{row}] must be a str, not {type(text).__name__}")
            if not group:
                raise IndexError(f"references[{row}] is an empty list")
            for wrong in (text for text in group if not isinstance(text, str)):
                is_split = self.ensure_compatibility and not isinstance(wrong, bytes)
                raise (AttributeError if is_split else TypeError)(
                    f"references[{row}] must be a str or a list of them, not {type(wrong).__name__}"
                )
        return texts, groups

    def _count(
        self, metrics: tuple[Metric, ...], texts: list[str], references: list[list[str]]
    ) -> tuple[list[Counts], Groups]:
        _load_once(self.ensure_compatibility)  # An unpickled scorer may be the first.
        compatible, limit = bool(self.ensure_compatibility), self.length_limit
        is_patched = self._is_patched()
        stems = self.stemming and not is_patched
        rules = _rules.rules_for(stems, compatible, stems and Rouge.STEMMER.compatible)

        def run(chosen: tuple[Metric, ...], read: Any) -> tuple[list[Counts], Groups]:
            return count(chosen, [*map(read, texts)], [[*map(read, g)] for g in references], rules)

        if compatible and not is_patched:
            if not self.limit_length:
                return run(metrics, str.__str__)
            if type(limit) is int and limit > 0:
                in_words = self.length_limit_type == "words"
                return run(metrics, partial(_rules.first_lines, limit=limit, in_words=in_words))
        # The original reads a text whole for N, and by sentence for L and W. Here these can differ.
        encoder = Encoder() if is_patched else None
        counts: list[Counts] = []
        for whole in True, False:
            if chosen := tuple(metric for metric in metrics if (metric.family == N) == whole):
                more, groups = run(chosen, partial(self._for_core, whole=whole, encoder=encoder))
                counts += more
        return counts, groups

    def _for_core(self, text: str, whole: bool, encoder: Encoder | None) -> Any:
        """Return a text's lines. With an encoder, return the tokens of the patched steps."""
        if encoder is None:
            sentences = self._sentences(text, whole)
        elif whole:
            sentences = self._preprocess_summary_as_a_whole(text)
        else:
            sentences = self._preprocess_summary_per_sentence(text)
        if not sentences:
            raise ValueError("Collections must contain at least 1 sentence.")
        if encoder is None:
            return "\n".join(sentence.replace("\n", " ") for sentence in sentences)
        return encoder.encode((), map(str.split, sentences))

    def _sentences(self, text: str, whole: bool) -> list[str]:
        """Return the sentences within the length limit, joined into one if `whole` is true."""
        sentences = Rouge.split_into_sentences(text, self.ensure_compatibility)
        in_words = self.length_limit_type == "words"
        if self.limit_length and in_words and whole:
            sentences = " ".join(sentences).split()[: self.length_limit]
        elif self.limit_length:
            sentences = _rules.first_sentences(sentences, self.length_limit, in_words)
        return [" ".join(sentences)] if whole else sentences

    def _is_patched(self) -> bool:
        """Return whether the caller has changed how a text becomes tokens."""
        steps: Any = self.tokenize_text, self.stem_tokens, Rouge.split_into_sentences
        methods = self._preprocess_summary_as_a_whole, self._preprocess_summary_per_sentence
        return (
            (steps, tuple(getattr(each, "__func__", None) for each in methods)) != _ORIGINAL_STEPS
            or Rouge.REMOVE_CHAR_PATTERN is not _NOT_ALPHANUMERIC
            or type(Rouge.STEMMER) is not _Porter
            or len(Rouge.WORDNET_KEY_VALUE) != len(_forms(Rouge.STEMMER.compatible))
        )

    # These two have the original's names, because subclasses override them for other languages.
    def _preprocess_summary_as_a_whole(self, summary: str) -> list[str]:
        return [*map(self._spaced_tokens, self._sentences(summary, whole=True))]

    def _preprocess_summary_per_sentence(self, summary: str) -> list[str]:
        return [*map(self._spaced_tokens, self._sentences(summary, whole=False))]

    def _spaced_tokens(self, sentence: str) -> str:
        text = Rouge.REMOVE_CHAR_PATTERN.sub(" ", sentence.lower()).strip()
        # The underscores keep NLTK from splitting this word.
        protected = "_cannot_" if self.ensure_compatibility else "cannot"
        tokens = self.tokenize_text(text.replace("cannot", protected))
        if self.stemming:
            self.stem_tokens(tokens)
        return " ".join(tokens).replace(protected, "cannot")


_ORIGINAL_STEPS = (
    (Rouge.tokenize_text, Rouge.stem_tokens, Rouge.split_into_sentences),
    (Rouge._preprocess_summary_as_a_whole, Rouge._preprocess_summary_per_sentence),
)


def _load_once(compatible: bool) -> None:
    if not Rouge.WORDNET_KEY_VALUE:
        Rouge.load_wordnet_db(compatible)
    if Rouge.STEMMER is None:
        Rouge.load_stemmer(compatible)

"""XL-Sum's scorer. It counts as rouge-score does, but on tokens of any language."""

from collections.abc import Sequence
from typing import Any

from rouge_fast.compat.multilingual_rouge import _languages, scoring
from rouge_fast.compat.multilingual_rouge._text import Tokenizer, tokenizer
from rouge_fast.compat.rouge_score._plans import find_plan
from rouge_fast.compat.rouge_score.rouge_scorer import _score_tokenized
from rouge_fast.compat.rouge_score.tokenize import _as_str

__all__ = ["RougeScorer", "scoring"]
_OPTIONS = ("lang", "use_stemmer", "callable_tokenizer", "callable_stemmer", "min_char_length")


class RougeScorer(scoring.BaseScorer):
    """Scores a prediction against a target. The method `score` takes the target first.

    Parameters
    ----------
    rouge_types
        From "rouge1" to "rouge9", "rougeL" and "rougeLsum".
    lang
        The language's English name in lower case. It chooses the segmenter and the stemmer.
    use_stemmer
        Whether to stem. Without `lang`, Porter's English stemmer is used.
    callable_tokenizer, callable_stemmer
        Functions that replace the language's segmenter and stemmer.
    min_char_length
        Only tokens longer than this are stemmed.
    **others
        These are ignored, as in the original.

    Examples
    --------
    >>> RougeScorer(["rouge1"], lang="russian").score("Кот спит", "кот")
    {'rouge1': Score(precision=1.0, recall=0.5, fmeasure=0.6666666666666666)}
    """

    def __init__(
        self,
        rouge_types: Sequence[str],
        *,
        lang: str | None = None,
        use_stemmer: bool = False,
        callable_tokenizer: Any = None,
        callable_stemmer: Any = None,
        min_char_length: int = 3,
        **others: object,
    ) -> None:
        self.rouge_types = rouge_types
        given = locals()
        self._options: dict[str, Any] = {name: given[name] for name in _OPTIONS}
        self._steps = _choose_steps(*self._options.values())

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_steps"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._steps = _choose_steps(*map(self._options.get, _OPTIONS))

    def score(self, target: str | bytes, prediction: str | bytes) -> dict[str, scoring.Score]:
        """Score one pair.

        Parameters
        ----------
        target, prediction
            The reference and the text to score. For "rougeLsum", each line is a sentence.

        Returns
        -------
        dict
            A `Score` for each of `rouge_types`.

        Examples
        --------
        >>> RougeScorer(["rouge1"]).score("covid19 cases", "COVID-19 cases")["rouge1"].fmeasure
        1.0
        """
        names, first, second = self.rouge_types, target.lower(), prediction.lower()
        steps, rules = self._steps, ("whitespace", self._steps.core_stems, None)
        plan = find_plan(names, rules)
        if plan and steps.can_rewrite and type(first) is str is type(second):
            (lines1, words1), (lines2, words2) = steps.rewrite(first), steps.rewrite(second)
            scores: dict[str, scoring.Score] = plan.score(words2, words1)
            if "rougeLsum" in scores and (lines1 is not words1 or lines2 is not words2):
                scores |= find_plan(("rougeLsum",), rules).score(lines2, lines1)  # type: ignore[union-attr]
            return scores
        tokens = [
            steps.tokens(text.decode(errors="ignore") if isinstance(text, bytes) else text)
            for text in (first, second)
        ]
        pair = target, prediction
        return _score_tokenized(
            names, tokens, lambda: [steps.sentences(_as_str(text).lower()) for text in pair]
        )


def _choose_steps(*options: Any) -> Tokenizer:
    lang, use_stemmer, own_segmenter, own_stemmer, shortest = options
    language = _languages.ALIASES.get(lang, lang) if lang else None
    segment = own_segmenter or _languages.segmenter(language)
    stem = own_stemmer if use_stemmer else None
    if not stem:
        steps = tokenizer(segment, (language or "porter") if use_stemmer else None, shortest)
        if steps.stem is None or language != "arabic":
            return steps._replace(can_rewrite=not own_segmenter)
        stem = _languages.arabic_stemmer_with_state(steps.stem)
    return Tokenizer(segment, lambda w: stem(w) if len(w) > shortest else w, can_rewrite=False)

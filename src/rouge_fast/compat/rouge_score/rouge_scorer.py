"""rouge-score's scorer, and the private functions that its users and its tests call."""

import collections
import re
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from rouge_fast._engine import dialects
from rouge_fast.compat.rouge_score import scoring, tokenizers
from rouge_fast.compat.rouge_score.tokenize import _as_str
from rouge_fast.compat.rouge_score.tokenizers import _native_stemming

__all__ = ["RougeScorer", "lcs_ind", "scoring", "tokenizers"]

_Tokens = Sequence[Hashable]

_TYPES = (*(f"rouge{n}" for n in range(1, 10)), "rougeL", "rougeLsum")
_LISTS = (list, tuple)
_MAX_PLANS = 256

# By stemming and types. They are shared, as many harnesses build a scorer for each pair.
_plans: dict[tuple[Any, ...], dialects.Plan] = {}


class RougeScorer(scoring.BaseScorer):
    """Scores a prediction against a target, which comes first.

    Parameters
    ----------
    rouge_types
        From "rouge1" to "rouge9", "rougeL" and "rougeLsum".
    use_stemmer
        Reduce words to their Porter stems. It has no effect if `tokenizer` is given.
    split_summaries
        For "rougeLsum", find sentences with NLTK and not at line breaks.
    tokenizer
        Any object with a method `tokenize`.

    Examples
    --------
    >>> RougeScorer(["rouge1"], use_stemmer=True).score("the cats", "the cat sat down")
    {'rouge1': Score(precision=0.5, recall=1.0, fmeasure=0.6666666666666666)}
    """

    _split_summaries = False

    def __init__(
        self,
        rouge_types: Sequence[str],
        use_stemmer: bool = False,
        split_summaries: bool = False,
        tokenizer: Any = None,
    ) -> None:
        self.rouge_types = rouge_types
        self._tokenizer = tokenizer or tokenizers.DefaultTokenizer(use_stemmer)
        self._split_summaries = split_summaries

    def score(self, target: str | bytes, prediction: str | bytes) -> dict[str, scoring.Score]:
        """Score one pair, for each of `rouge_types`."""
        use_stemmer = _native_stemming(self._tokenizer)
        if (
            use_stemmer is not None
            and not self._split_summaries
            and type(self.rouge_types) in _LISTS
            and (type(target) is str is type(prediction) or _are_plain(target, prediction))
        ):
            key = (use_stemmer, *self.rouge_types)
            try:
                plan: dialects.Plan | None = _plans[key]
            except (KeyError, TypeError):
                plan = _new_plan(key)
            if plan is not None:
                return plan.score(prediction, target)  # type: ignore[arg-type]
        return self._score_tokens(target, prediction)

    def score_multi(
        self, targets: Iterable[str | bytes], prediction: str | bytes
    ) -> dict[str, scoring.Score]:
        """For each type, the score against the target with the highest F, the first on a tie."""
        rows = [self.score(target, prediction) for target in targets]
        if not rows and len(self.rouge_types):
            raise ValueError("targets must hold at least one text")
        return {name: max((row[name] for row in rows), key=_fmeasure) for name in self.rouge_types}

    def _score_tokens(self, *pair: Any) -> dict[str, scoring.Score]:
        """For any tokenizer and any text, and to fail where rouge-score does."""
        split = self._tokenizer.tokenize
        only_sentences = len(self.rouge_types) == 1 and self.rouge_types[0] == "rougeLsum"
        tokens = [] if only_sentences else [split(text) for text in pair]
        scores = {}
        for name in self.rouge_types:
            if name == "rougeL":
                scores[name] = _score_lcs(*tokens)
            elif name == "rougeLsum":
                sentences = ([split(x) for x in self._sentences(text) if len(x)] for text in pair)
                scores[name] = _summary_level_lcs(*sentences)
            else:
                scores[name] = _score_order(_order(name), *tokens)
        return scores

    def _sentences(self, text: Any) -> list[str]:
        if not self._split_summaries:
            return _as_str(text).split("\n")
        try:
            import nltk
        except ImportError as error:
            raise ImportError("split_summaries needs NLTK: pip install nltk") from error
        return list(nltk.sent_tokenize(text))


def _are_plain(*texts: object) -> bool:
    """Whether all are strings that lower-case as usual, as NumPy's do."""
    return all(isinstance(text, str) and type(text).lower is str.lower for text in texts)


def _new_plan(key: tuple[Any, ...]) -> dialects.Plan | None:
    use_stemmer, *names = key
    if not all(isinstance(name, str) and name in _TYPES for name in names):
        return None
    if len(_plans) >= _MAX_PLANS:
        _plans.clear()
    plan = _plans[key] = dialects.rouge_score_plan(map(str, names), scoring.Score, use_stemmer)
    return plan


def _fmeasure(score: scoring.Score) -> float:
    return score.fmeasure


def _order(name: str) -> int:
    if not re.match("rouge[0-9]$", _as_str(name)):
        raise ValueError(f"Invalid rouge type: {name}")
    if (order := int(name[5:])) == 0:
        raise ValueError(f"rougen requires positive n: {name}")
    return order


def _score_order(n: int, target_tokens: _Tokens, prediction_tokens: _Tokens) -> scoring.Score:
    if min(len(target_tokens), len(prediction_tokens)) < n:
        return scoring.Score(0.0, 0.0, 0.0)
    return scoring.Score(*dialects.score_tokens(f"rouge{n}", target_tokens, prediction_tokens))


def _score_lcs(target_tokens: _Tokens, prediction_tokens: _Tokens) -> scoring.Score:
    if not target_tokens or not prediction_tokens:
        return scoring.Score(0, 0, 0)
    sizes = len(target_tokens), len(prediction_tokens)
    try:
        return scoring.Score(*dialects.score_tokens("rougeL", target_tokens, prediction_tokens))
    except TypeError:  # for this one metric, rouge-score takes tokens that cannot be hashed
        return _score_counts(_lcs_table(target_tokens, prediction_tokens)[-1][-1], *sizes)


def _summary_level_lcs(ref_sent: Sequence[_Tokens], can_sent: Sequence[_Tokens]) -> scoring.Score:
    if not (ref_sent and can_sent and sum(map(len, ref_sent)) * sum(map(len, can_sent))):
        return scoring.Score(0, 0, 0)
    return scoring.Score(*dialects.score_sentences(ref_sent, can_sent))


def _score_counts(hits: int, target_size: int, prediction_size: int) -> scoring.Score:
    precision, recall = hits / max(prediction_size, 1), hits / max(target_size, 1)
    return scoring.Score(precision, recall, scoring.fmeasure(precision, recall))


# The rest hand Python's own tables to their callers, so the core has no part in them.


def _create_ngrams(tokens: _Tokens, n: int) -> collections.Counter[tuple[Hashable, ...]]:
    return collections.Counter(tuple(tokens[end - n : end]) for end in range(n, len(tokens) + 1))


def _score_ngrams(
    target_ngrams: collections.Counter[Any], prediction_ngrams: collections.Counter[Any]
) -> scoring.Score:
    hits = sum(min(count, prediction_ngrams[ngram]) for ngram, count in target_ngrams.items())
    return _score_counts(hits, sum(target_ngrams.values()), sum(prediction_ngrams.values()))


def _lcs_table(ref: _Tokens, can: _Tokens) -> list[list[int]]:
    table = [[0] * (len(can) + 1)]
    for token in ref:
        above, row = table[-1], [0]
        for column, other in enumerate(can):
            row.append(above[column] + 1 if token == other else max(above[column + 1], row[-1]))
        table.append(row)
    return table


def _backtrack_norec(t: Sequence[Sequence[int]], ref: _Tokens, can: _Tokens) -> list[int]:
    positions = []
    row, column = len(ref), len(can)
    while row and column:
        matches = ref[row - 1] == can[column - 1]
        drops_candidate = matches or t[row][column - 1] > t[row - 1][column]
        if matches:
            positions.append(row - 1)
        if matches or not drops_candidate:
            row -= 1
        if drops_candidate:
            column -= 1
    return positions[::-1]


def lcs_ind(ref: _Tokens, can: _Tokens) -> list[int]:
    """The positions in `ref` of one longest common subsequence."""
    return _backtrack_norec(_lcs_table(ref, can), ref, can)


def _find_union(lcs_list: Iterable[Iterable[int]]) -> list[int]:
    return sorted({position for positions in lcs_list for position in positions})


def _union_lcs(ref: _Tokens, c_list: Iterable[_Tokens]) -> list[Hashable]:
    return [ref[position] for position in _find_union(lcs_ind(ref, can) for can in c_list)]

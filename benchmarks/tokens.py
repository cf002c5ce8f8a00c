"""The rows of benchmarks/release.py for ready tokens, users' functions and jieba."""

import logging
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.timing import Row, read_pairs
from rouge_fast import Scorer

METRICS = ["rouge1", "rouge2", "rougeL"]
N_SINGLE_PAIRS = 3000
N_CHINESE_PAIRS = 1200


def token_lists(data: Path, as_ids: bool) -> list[list[list[Any]]]:
    sides = [[text.split() for text in side] for side in read_pairs(data / "news.jsonl.gz")]
    if not as_ids:
        return sides
    ids: dict[str, int] = {}
    # Each id is a new object, as in the lists that a model's tokenizer returns.
    return [[[ids.setdefault(t, len(ids)) + 1 for t in text] for text in side] for side in sides]


def lcs_of_lists(data: Path, as_ids: bool) -> Callable[[], object]:
    predictions, references = token_lists(data, as_ids)
    scorer = Scorer(["rougeL"], tokenizer=None)
    return lambda: (scorer.score_batch(predictions=predictions, references=references), references)


def lcs_by_rapidfuzz(data: Path, as_ids: bool) -> Callable[[], object]:
    from rapidfuzz.distance import LCSseq
    from rapidfuzz.process import cpdist

    predictions, references = token_lists(data, as_ids)
    return lambda: (cpdist(predictions, references, scorer=LCSseq.similarity), references)


def recalls(result: tuple[Any, list[list[Any]]]) -> list[float]:
    """RapidFuzz gives the lengths of the subsequences."""
    values, references = result
    if not hasattr(values, "dtype"):
        return list(values["rougeL"].recall.tolist())
    return [n / len(text) for n, text in zip(values.tolist(), references, strict=True)]


def batch(
    data: Path, corpus: str, count: int | None = None, **options: Any
) -> Callable[[], object]:
    predictions, references = read_pairs(data / f"{corpus}.jsonl.gz")
    score = Scorer(METRICS, **options).score_batch
    return partial(score, predictions=predictions[:count], references=references[:count])


def single_pairs(data: Path, **options: Any) -> Callable[[], object]:
    pairs = list(zip(*read_pairs(data / "news.jsonl.gz"), strict=True))[:N_SINGLE_PAIRS]
    score = Scorer(METRICS, **options).score
    return lambda: [score(prediction=left, reference=right) for left, right in pairs]


class SplittingTokenizer:
    def tokenize(self, text: str) -> list[str]:
        return text.split()


def drop_in_pairs(data: Path) -> Callable[[], object]:
    from rouge_fast.compat.rouge_score.rouge_scorer import RougeScorer

    pairs = list(zip(*read_pairs(data / "news.jsonl.gz"), strict=True))[:N_SINGLE_PAIRS]
    score = RougeScorer(METRICS, tokenizer=SplittingTokenizer()).score
    return lambda: [score(right, left) for left, right in pairs]


def jieba_cuts(data: Path, function: str, switched: bool) -> Callable[[], object]:
    from rouge_fast import compat

    if switched:
        compat.install(["jieba"])
    else:
        compat.uninstall()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import jieba
    jieba.setLogLevel(logging.WARNING)
    jieba.initialize()
    cut = getattr(jieba, function)
    texts = read_pairs(data / "zh.jsonl.gz")[0][:N_CHINESE_PAIRS]
    return lambda: [list(cut(text)) for text in texts]


def split(text: str) -> list[str]:
    return text.split()


def stem(word: str) -> str:
    return word[:5]


ROWS = [
    *(
        Row(
            f"ROUGE-L on lists of {'int' if as_ids else 'str'}",
            1.2,
            partial(lcs_of_lists, as_ids=as_ids),
            ("RapidFuzz's cpdist", partial(lcs_by_rapidfuzz, as_ids=as_ids)),
            recalls,
        )
        for as_ids in (False, True)
    ),
    Row("A callable tokenizer", 1.7, partial(batch, corpus="news", tokenizer=split)),
    Row("A callable tokenizer, pair by pair", None, partial(single_pairs, tokenizer=split)),
    Row("A custom tokenizer in the rouge-score drop-in", None, drop_in_pairs),
    Row("A callable stemmer", 4, partial(batch, corpus="news", stemmer=stem)),
    Row("A Snowball stemmer", None, partial(batch, corpus="news", stemmer="english")),
    Row("A Snowball stemmer, pair by pair", None, partial(single_pairs, stemmer="english")),
    Row(
        'tokenizer="jieba" on zh',
        12,
        partial(batch, corpus="zh", count=N_CHINESE_PAIRS, tokenizer="jieba"),
    ),
    *(
        Row(
            f"jieba.{function} under the switch",
            8,
            partial(jieba_cuts, function=function, switched=True),
            ("jieba", partial(jieba_cuts, function=function, switched=False)),
        )
        for function in ("cut", "lcut")
    ),
]

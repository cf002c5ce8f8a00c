"""What any release has pickled, every later one opens.

``python -m tests.safety.test_pickles`` adds the pickles that this version's folder lacks. Run it
only with that version installed, and never change a stored file.
"""

import math
import pickle
from pathlib import Path

import numpy as np
import pytest

import rouge_fast
from rouge_fast import Index, RougeWarning, Scorer, compat, deduplicate, distributed, stats
from rouge_fast.compat import pycocoevalcap, rouge, rouge155, rouge_chinese
from rouge_fast.compat.pyrouge import Rouge155
from rouge_fast.compat.rouge_score import rouge_scorer, scoring, tokenizers
from rouge_fast.rewards import RougeReward

FOLDER = Path(__file__).parent / "pickles"
STORED = sorted(FOLDER.glob("*/*.pickle"))
TEXTS = ["The cats sat. Then they ran.", "A cat sat.\nIt ran!", "the cats sat then ran", "猫"]
PAIR = {"prediction": TEXTS[0], "references": TEXTS[1:]}
BATCH = {"predictions": TEXTS[1:], "references": TEXTS[2:] + TEXTS[1:2]}
SCORER = Scorer(
    ["rouge2", "rougeLsum", "rougeSU4"],
    stemmer="porter",
    stopwords=["the"],
    sentences="punctuation",
    multi_reference="pooled",
    beta=math.inf,
    max_tokens=99,
)


def lists(arrays):
    return [array.tolist() for array in arrays]


def use_scorer(scorer):
    return repr(scorer), scorer.score(**PAIR)


def use_scores(scores):
    return len(scores), scores.mean(), {metric: lists(each) for metric, each in scores.items()}


def use_index(index):
    return index.add("cats ran"), index[0], index.search("a cat ran", limit=None)


def use_rouge(scorer):
    return scorer.get_scores(TEXTS[:2], TEXTS[1:3])


def use_rouge_scorer(scorer):
    return scorer.score(TEXTS[1], TEXTS[0])


def aggregator():
    result = scoring.BootstrapAggregator(n_samples=20)
    for text in TEXTS:
        result.add_scores(rouge_scorer.RougeScorer(["rouge1"]).score(TEXTS[0], text))
    return result


def use_aggregator(each):
    np.random.seed(0)
    return {name: lists(map(np.array, bounds)) for name, bounds in each.aggregate().items()}


def pyrouge():
    result = Rouge155(rouge_args="-n 2 -a", stemming=False)
    result.home_dir = result.data_dir = "."  # so that the pickle holds no path of one machine
    return result


def use_arrow_scorer(scorer):
    import pyarrow as pa

    [batch] = scorer([pa.record_batch({"output": TEXTS, "reference": TEXTS[::-1]})])
    return batch.to_pylist()


def use_dask_function(function):
    import dask.dataframe as dd

    frame = dd.from_dict({"text": TEXTS, "prediction": TEXTS, "reference": TEXTS[::-1]}, 2)
    result = function(frame)
    return result if isinstance(result, dict) else result.compute().to_dict("list")


# Each entry gives how to make the object and what to ask of it. None asks for a signature, because
# a signature holds the version.
OWN_SUBJECTS = {
    "scorer": (lambda: SCORER, use_scorer),
    "default_scorer": (Scorer, use_scorer),
    "scorer_with_function": (lambda: Scorer(tokenizer=str.split), use_scorer),
    "scorer_of_ids": (
        lambda: Scorer(tokenizer=None, ignore_id=[0, -100]),
        lambda scorer: scorer.score(prediction=[1, 0, 2], reference=[1, 2, -100, 3]),
    ),
    "score": (lambda: SCORER.score(**PAIR), repr),
    "scores": (lambda: SCORER.score_batch(**BATCH), use_scores),
    "matrix": (lambda: SCORER.score_matrix(**BATCH), use_scores),
    "score_arrays": (lambda: SCORER.score_batch(**BATCH)["rouge2"], lists),
    "explanation": (lambda: SCORER.explain(**PAIR), lambda each: (str(each), dict(each))),
    "index": (lambda: Index(TEXTS, "rouge1", stemmer="porter"), use_index),
    "matches": (lambda: Index(TEXTS).search("cats sat", limit=2), repr),
    "deduplication": (
        lambda: deduplicate(TEXTS),
        lambda each: (repr(each), lists([each.kept, each.duplicate_of, *each.scores])),
    ),
    "reward": (
        lambda: RougeReward("rouge1", reference_column="answer", measure="recall"),
        lambda reward: (reward.__name__, reward(completions=TEXTS, answer=TEXTS[::-1])),
    ),
    "interval": (lambda: stats.Interval(0.25, 0.5, 1.0), repr),
    "paired_test": (lambda: stats.PairedTest(0.25, 0.5), repr),
    "warning": (lambda: RougeWarning("a text is empty"), str),
    "arrow_scorer": (
        lambda: distributed.ArrowScorer(predictions="output", metrics=["rougeL"]),
        use_arrow_scorer,
    ),
    "dask_score": (lambda: distributed.score, use_dask_function),
    "dask_mean": (lambda: distributed.mean, use_dask_function),
    "dask_deduplicate": (lambda: distributed.deduplicate, use_dask_function),
    "score_function": (lambda: rouge_fast.score, lambda function: function(**PAIR)),
    "deduplicate_function": (lambda: deduplicate, lambda function: repr(function(TEXTS))),
}
DROPIN_SUBJECTS = {
    "switch_status": (lambda: compat.Status("rouge_fast.compat.rouge", "a reason"), repr),
    "switch_functions": (lambda: [compat.install, compat.uninstall, compat.status], list),
    "rouge_scorer": (
        lambda: rouge_scorer.RougeScorer(["rouge2", "rougeLsum"], use_stemmer=True),
        use_rouge_scorer,
    ),
    "rouge_scorer_with_tokenizer": (
        lambda: rouge_scorer.RougeScorer(["rougeL"], tokenizer=tokenizers.DefaultTokenizer(True)),
        use_rouge_scorer,
    ),
    "rouge_score_tokenizer": (
        lambda: tokenizers.DefaultTokenizer(True),
        lambda tokenizer: tokenizer.tokenize(TEXTS[0]),
    ),
    "rouge_score_score": (lambda: scoring.Score(0.5, 0.25, 0.125), repr),
    "rouge_score_aggregate": (lambda: scoring.AggregateScore(0.25, 0.5, 0.75), repr),
    "rouge_score_aggregator": (aggregator, use_aggregator),
    "rouge": (lambda: rouge.Rouge(["rouge-3", "rouge-l"], exclusive=False), use_rouge),
    "rouge_files": (lambda: rouge.FilesRouge(stats=["f"]), lambda each: use_rouge(each.rouge)),
    "rouge_functions": (
        lambda: [rouge.rouge_score.multi_rouge_n, rouge.rouge_score.f_r_p_rouge_n],
        list,
    ),
    "rouge_ngrams": (lambda: rouge.rouge_score.Ngrams(["a", "b", "a"], exclusive=False), len),
    "rouge_chinese": (rouge_chinese.Rouge, use_rouge),
    "rouge_chinese_files": (rouge_chinese.FilesRouge, lambda each: use_rouge(each.rouge)),
    "pycocoevalcap": (pycocoevalcap.Rouge, lambda each: each.calc_score(TEXTS[:1], TEXTS[1:])),
    "pyrouge": (pyrouge, lambda each: (each.args, each.stemming, each.home_dir)),
    "rouge155_result": (
        lambda: rouge155.score(predictions=TEXTS[:3], references=TEXTS[2::-1]),
        lambda result: (result.report, dict(result)),
    ),
    "rouge155_counts": (
        lambda: rouge155.score(predictions=TEXTS[:3], references=TEXTS[2::-1], options="-n 1 -t 2"),
        dict,
    ),
    "rouge155_functions": (lambda: [rouge155.score, rouge155.files2rouge], list),
    "rouge155_error": (lambda: rouge155.Rouge155Error("a bad option"), str),
}
SUBJECTS = OWN_SUBJECTS | DROPIN_SUBJECTS


class PortablePickler(pickle.Pickler):
    """Stores arrays so that every NumPy opens them: its own pickles name a module that moved."""

    def reducer_override(self, value):
        if isinstance(value, np.ndarray):
            return np.array, (value.tolist(), value.dtype.name)
        return NotImplemented


@pytest.mark.parametrize("path", STORED, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_stored_pickle_works_like_a_new_object(path):
    make, use = SUBJECTS[path.stem]
    stored = pickle.loads(path.read_bytes())
    assert type(stored) is type(make())
    assert use(stored) == use(make())


@pytest.mark.parametrize("name", SUBJECTS)
def test_every_protocol_works_and_names_no_private_module(name):
    make, use = SUBJECTS[name]
    assert name in {path.stem for path in STORED}
    for protocol in range(pickle.HIGHEST_PROTOCOL + 1):
        data = pickle.dumps(make(), protocol)
        assert use(pickle.loads(data)) == use(make())
        assert b"rouge_fast._" not in data or name.endswith("_function")


if __name__ == "__main__":
    folder = FOLDER / rouge_fast.__version__
    folder.mkdir(parents=True, exist_ok=True)
    for name, (make, _) in SUBJECTS.items():
        if not (path := folder / f"{name}.pickle").exists():
            with path.open("wb") as file:
                PortablePickler(file, protocol=4).dump(make())

"""What any release has pickled, every later one opens.

``python -m tests.safety.test_pickles`` adds this version's folder. Never change an older one.
"""

import math
import pickle
from pathlib import Path

import numpy as np
import pytest

import rouge_fast
from rouge_fast import Index, Scorer, deduplicate, stats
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


# How to make each, and what to ask of it. No signature is asked for, since it holds the version.
SUBJECTS = {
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
}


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
        assert b"rouge_fast._" not in data


if __name__ == "__main__":
    folder = FOLDER / rouge_fast.__version__
    folder.mkdir(parents=True)
    for name, (make, _) in SUBJECTS.items():
        with open(folder / f"{name}.pickle", "wb") as file:
            PortablePickler(file, protocol=4).dump(make())

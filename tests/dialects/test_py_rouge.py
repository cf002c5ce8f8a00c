import pytest

from rouge_fast import InputError, RougeWarning, dialects
from tests.compat import oracles
from tests.compat.strategies import corpus

NAMES = {"rouge1": "rouge-1", "rouge2": "rouge-2", "rougeL": "rouge-l", "rougeW": "rouge-w"}
BEST = {"apply_avg": False, "apply_best": True}


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({}, {}),
        ({"limit_bytes": 0, "stemmer": None}, {"limit_length": False, "stemming": False}),
        ({"limit_bytes": 20, "weight_factor": 1.2}, {"length_limit": 20, "weight_factor": 1.2}),
        ({"limit_words": 5}, {"length_limit": 5, "length_limit_type": "words"}),
        ({"multi_reference": "best", "weight_factor": 2}, BEST | {"weight_factor": 2}),
    ],
)
def test_items_equal_the_original(ours, theirs):
    predictions, references = corpus(12)
    predictions[0] = "antidisestablishmentarians " * 25 + references[0][0]
    dialect = dialects.get("py-rouge", NAMES, **ours)
    scores = dialect.score_batch(predictions=predictions, references=references, workers=2)
    original = oracles.load_py_rouge().Rouge(["rouge-n", "rouge-l", "rouge-w"], 2, **theirs)
    for row, result in enumerate(map(original.get_scores, predictions, references)):
        for metric, name in NAMES.items():
            assert [column[row] for column in scores[metric]] == [result[name][s] for s in "prf"]


def test_the_signature_names_the_limit_and_the_weight():
    assert dialects.get("py-rouge").signature.endswith("|limit_bytes:665|weight_factor:1.0")
    assert "|limit_words:9|limit_bytes:0|" in dialects.get("py-rouge", limit_words=9).signature


@pytest.mark.parametrize(
    ("options", "option"),
    [
        ({"limit_words": 5, "limit_bytes": 5}, "limit_words"),
        ({"limit_bytes": -1}, "limit_bytes"),
        ({"weight_factor": 0}, "weight_factor"),
        ({"weight_factor": float("nan")}, "weight_factor"),
        ({"weight_factor": 5000}, "weight_factor"),
        ({"max_tokens": 2}, "max_tokens"),
    ],
)
def test_bad_options_are_named(options, option):
    with pytest.raises(InputError) as raised:
        dialects.get("py-rouge", NAMES, **options).score_batch(
            predictions=["a b c"], references=["a b"]
        )
    assert raised.value.option == option


def test_an_empty_reference_is_named_where_the_original_fails():
    dialect = dialects.get("py-rouge", ["rougeW"], multi_reference="best")
    with pytest.raises(InputError, match=r"references\[1\].*no tokens"):
        dialect.score_batch(predictions=["a", "b"], references=[["a", "b"], ["b", "?"]])


@pytest.mark.parametrize("side", ["predictions", "references"])
def test_dropped_letters_warn(side):
    texts = {
        "predictions": ["a", "b", "c"],
        "references": ["a", "b", "c"],
        side: ["a", "你好", "好"],
    }
    with pytest.warns(RougeWarning, match=rf"{side}\[1\]: py-rouge dropped most letters"):
        dialects.get("py-rouge").score_batch(**texts)

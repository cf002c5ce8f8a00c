import pytest
from rouge_metric import PyRouge

from rouge_fast import InputError, dialects
from tests.compat.strategies import corpus

METRICS = ["rouge1", "rouge2", "rougeL", "rougeW", "rougeS4", "rougeSU4"]


@pytest.mark.parametrize(("rule", "mode"), [("pooled", "average"), ("best", "best")])
def test_items_and_corpus_equal_the_original(rule, mode):
    predictions, references = corpus(20)
    texts = {"predictions": predictions, "references": references}
    dialect = dialects.get("rouge-metric", METRICS, multi_reference=rule)
    original = PyRouge(rouge_w=True, rouge_s=True, rouge_su=True, skip_gap=4, multi_ref_mode=mode)

    def triples(result):
        return [(each["p"], each["r"], each["f"]) for each in result.values()]

    whole = original.evaluate(predictions, references)
    assert list(dialect.score_corpus(**texts).values()) == triples(whole)
    original.mode, scores = "individual", dialect.score_batch(**texts)
    for row, result in enumerate(original.evaluate(predictions, references)):
        assert [tuple(c[row] for c in each) for each in scores.values()] == triples(result)


def test_several_weights_and_gaps_in_one_run():
    texts = dict(zip(["predictions", "references"], corpus(9), strict=True))
    metrics = ["rougeW-2", "rougeW", "rougeS", "rougeSU0"]
    alone = [dialects.get("rouge-metric", [name]).score_corpus(**texts)[name] for name in metrics]
    assert list(dialects.get("rouge-metric", metrics).score_corpus(**texts).values()) == alone


def test_a_weight_that_overflows_is_refused():
    dialect = dialects.get("rouge-metric", ["rougeW-999"])
    with pytest.raises(InputError, match="rougeW-999 is too large"):
        dialect.score_batch(predictions=["a b c"], references=["a b c"])

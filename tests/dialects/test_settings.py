"""The options that every dialect shares, against the originals on texts edited by hand."""

import math

import pytest
from rouge_score.rouge_scorer import RougeScorer

from rouge_fast import InputError, dialects
from rouge_fast.compat import rouge, rouge155

PREDICTIONS = ["The dogs ran. A cat sat on the mat.\nIt rained", "b a. d c", "we left early"]
REFERENCES = [
    ["A cat sat. It rained!\nThe dogs ran", "the mat"],
    ["d c. b a"],
    ["we left", "early we left", "x"],
]
TEXTS = {"predictions": PREDICTIONS, "references": REFERENCES}
FIRSTS = [texts[0] for texts in REFERENCES]
# By hand: the sentences of each text at its punctuation.
SPLIT = {
    PREDICTIONS[0]: "The dogs ran.\nA cat sat on the mat.\nIt rained",
    FIRSTS[0]: "A cat sat.\nIt rained!\nThe dogs ran",
}


def items(scorer, metric, **texts):
    return [tuple(score) for score in zip(*scorer.score_batch(**texts)[metric], strict=True)]


@pytest.mark.filterwarnings("ignore:rougeLsum takes each line")
@pytest.mark.parametrize(
    ("options", "edit_prediction", "edit_reference"),
    [
        ({"sentences": "none"}, *[lambda text: text.replace("\n", " ")] * 2),
        ({"sentences": "punctuation"}, SPLIT.get, SPLIT.get),
        ({"limit_words": 4}, lambda text: "The dogs ran. A", str),
        ({"limit_bytes": 7}, lambda text: "The dog", str),
        (
            {"stopwords": "smart"},
            lambda _: "dogs ran cat mat\nrained",
            lambda _: "cat rained\ndogs ran",
        ),
    ],
)
def test_rouge_score_on_edited_texts(options, edit_prediction, edit_reference):
    scorer = dialects.get("rouge-score", ["rougeLsum"], **options)
    expected = RougeScorer(["rougeLsum"]).score(
        edit_reference(FIRSTS[0]), edit_prediction(PREDICTIONS[0])
    )
    assert items(scorer, "rougeLsum", predictions=PREDICTIONS[:1], references=FIRSTS[:1]) == [
        expected["rougeLsum"]
    ]
    [(keyword, value)] = options.items()
    assert f"|{keyword}:{value}" in scorer.signature


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({"limit_words": 5}, "-l 5"),
        ({"limit_bytes": 20}, "-b 20"),
        ({"stopwords": "smart"}, "-s"),
        ({"multi_reference": "best"}, "-f B"),
    ],
)
def test_rouge155_uses_the_script_s_own_flags(options, flags):
    expected = rouge155.files2rouge(**TEXTS, options=f"-n 2 -m {flags}")["ROUGE-L"]
    corpus = dialects.get("rouge155", **options).score_corpus(**TEXTS)
    assert corpus["rougeL"] == tuple(estimate.average for estimate in expected[:3])
    assert corpus != dialects.get("rouge155").score_corpus(**TEXTS)


@pytest.mark.parametrize("name", ["rouge155", "rouge", "rouge-metric", "py-rouge"])
def test_without_sentences_the_order_of_sentences_counts(name):
    pair = {"predictions": ["a b .\nc d ."], "references": ["c d .\na b ."]}
    split, whole = (
        dialects.get(name, **options).score_corpus(**pair)["rougeL"].recall
        for options in ({}, {"sentences": "none"})
    )
    assert split == 1
    assert whole < 0.7


def test_rules_for_several_references_serve_a_scorer_of_one():
    each = [
        [
            tuple(rouge.Rouge().get_scores(prediction, text)[0]["rouge-1"][m] for m in "prf")
            for text in texts
        ]
        for prediction, texts in zip(PREDICTIONS, REFERENCES, strict=True)
    ]

    def found(**options):
        return items(dialects.get("rouge", **options), "rouge1", **TEXTS)

    assert found() == [max(scores, key=lambda score: score[2]) for scores in each]
    assert found(multi_reference="first") == [scores[0] for scores in each]
    for mean, scores in zip(found(multi_reference="mean"), each, strict=True):
        assert mean == pytest.approx(
            [math.fsum(c) / len(c) for c in zip(*scores, strict=True)], rel=1e-15
        )


@pytest.mark.parametrize("name", dialects.names())
def test_every_dialect_cleans_both_sides(name):
    scorer = dialects.get(name, clean=["reasoning", "html"])
    dirty = {"predictions": ["<think>no no</think>a b c"], "references": ["a <b>b</b> d"]}
    assert scorer.score_corpus(**dirty) == dialects.get(name).score_corpus(
        predictions=["a b c"], references=["a b d"]
    )
    assert "|clean:" in scorer.signature


def test_an_error_about_a_later_reference_names_its_item():
    scorer = dialects.get("rouge155", ["rougeW"], multi_reference="mean")
    with pytest.raises(InputError) as caught:
        scorer.score_batch(predictions=["a", "a"], references=[["a", "b"], ["a", "!"]])
    assert (caught.value.side, caught.value.row) == ("references", 1)


def test_two_limits_are_refused_where_the_original_has_one():
    with pytest.raises(InputError, match="limit_words= or limit_bytes="):
        dialects.get("rouge155", limit_words=5, limit_bytes=20)

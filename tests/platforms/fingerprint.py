"""Digests of seeded results from every kernel, which no processor, compiler or Python may change.

Run as a module, it prints them as JSON, for scripts/check_platforms.py to compare.
"""

import hashlib
import json
import random
import warnings

import numpy as np

import rouge_fast
from rouge_fast import Scorer, _core, stats
from rouge_fast.compat import py_rouge, rouge, rouge155, rouge_chinese
from rouge_fast.compat.multilingual_rouge.rouge_scorer import RougeScorer as MultilingualScorer
from rouge_fast.compat.rouge_score import rouge_scorer, scoring
from tests import generate

METRICS = ("rouge1", "rouge2", "rouge3", "rougeL", "rougeLsum", "rougeS4", "rougeSU")
ENGLISH = "The the cat Cats ran running a of 42 GPT-4 happily relational, internationalizations."
# One for each width of a str's characters.
OTHER_WORDS = ("", "naïve Straße É µ", "don’t ﬁne 你好 İx Ωμέγα e\u0301 हिन्दी 。", "𝐀b 😀 𠮷")


def make_texts():
    rng = random.Random(0)
    texts = []
    for length in [*generate.BOUNDARY_LENGTHS[1:], 600] * 2:
        texts.append(generate.text(rng, length, rng.choice([2, 5, 300]), rng.choice([None, 6, 70])))
        for others in OTHER_WORDS:
            words = rng.choices(f"{ENGLISH} {others}".split(), k=length)
            texts.append("".join(word + rng.choice("       \n") for word in words))
    return texts, rng.sample(texts, len(texts))


PREDICTIONS, REFERENCES = make_texts()
PAIRS = list(zip(PREDICTIONS, REFERENCES, strict=True))


def listed(scores):
    return [values.tolist() for values in scores.to_dict().values()]


def batch(metrics=METRICS, references=REFERENCES, **options):
    scorer = Scorer(metrics, **options)
    return listed(scorer.score_batch(predictions=PREDICTIONS, references=references, workers=2))


def tokenizers():
    names = "unicode", "ascii", "char", "whitespace"
    return [[Scorer(tokenizer=name).tokenize(text) for text in PREDICTIONS] for name in names]


def code_points():
    points = [*range(0x3400), *range(0x3400, 0x110000, 37)]
    return Scorer().tokenize("a".join(map(chr, points)))


def single_pairs():
    return [rouge_fast.score(prediction=p, reference=r) for p, r in PAIRS]


def batches():
    plain = batch(["rouge1", "rouge2", "rougeL"])
    return (
        plain,
        batch(),
        batch(tokenizer="ascii", stemmer="porter"),
        batch(sentences="punctuation"),
    )


def several_references():
    """A beta of 1 would hide a fused multiply-add."""
    references = list(zip(REFERENCES, reversed(REFERENCES), strict=True))
    rules = "best", "pooled", "jackknife", "mean"
    return [batch(references=references, multi_reference=rule, beta=1.2) for rule in rules]


def weighted():
    """Rounded, since the last bit of `pow` belongs to the C library."""
    return np.round(batch(["rougeW"]), 9).tolist()


def token_ids():
    rng = random.Random(0)
    rows = np.array([rng.choices(range(9), k=150) for _ in range(20)], dtype=np.int32)
    scorer = Scorer(METRICS, tokenizer=None)
    return listed(scorer.score_batch(predictions=rows, references=rows[::-1]))


def ready_tokens():
    found = [batch(stemmer=lambda word: word[:4])]
    for convert in str, len:
        rows = [list(map(convert, text.split())) for text in PREDICTIONS]
        scorer = Scorer(METRICS, tokenizer=None)
        found.append(listed(scorer.score_batch(predictions=rows, references=rows[::-1])))
    return found


def contamination():
    found = rouge_fast.find_contamination(PREDICTIONS, test=REFERENCES, ngram=3)
    return [[float(value) for value in match] for match in found.matches]


def python_ports():
    pairs = [(p, r) for p, r in PAIRS if (p + r).isascii()]
    scorer = MultilingualScorer(["rouge1", "rougeL"])
    port = py_rouge.Rouge(["rouge-n", "rouge-l"], max_n=2)
    texts = [p for p, _ in pairs], [r for _, r in pairs]
    return [scorer.score(r, p) for p, r in pairs], sorted(port.get_scores(*texts).items())


def matrices():
    scorers = Scorer(), Scorer(["rougeL"], beta=1.2), Scorer(METRICS, stemmer="porter")
    return [
        listed(s.score_matrix(predictions=PREDICTIONS[::9], references=REFERENCES[::7], workers=2))
        for s in scorers
    ]


def selections():
    return [Scorer().select_sentences(sentences=p.split("\n"), references=[r]) for p, r in PAIRS]


def explanations():
    return [
        [(overlap.hits, overlap.prediction_spans, overlap.reference_spans) for overlap in overlaps]
        for overlaps in (
            Scorer().explain(prediction=p, reference=r).values() for p, r in PAIRS[::9]
        )
    ]


def searches():
    found = []
    for metric in "rouge1", "rouge2", "rougeL":
        result = rouge_fast.deduplicate(PREDICTIONS, threshold=0.4, metric=metric, workers=2)
        index = rouge_fast.Index(REFERENCES, metric=metric)
        found += result.duplicate_of.tolist(), [index.search(p, limit=3) for p in PREDICTIONS[::4]]
    return found


def statistics():
    a, b = batch(["rouge1", "rougeL"])[2::3]
    tests = [
        stats.paired_test(a, b, method=m, n_resamples=99) for m in ("permutation", "bootstrap")
    ]
    return stats.confidence_interval(a), tests


def rouge_score():
    scorer = rouge_scorer.RougeScorer(["rouge1", "rouge2", "rougeL", "rougeLsum"], use_stemmer=True)
    aggregator = scoring.BootstrapAggregator(n_samples=101)
    for prediction, reference in PAIRS:
        aggregator.add_scores(scorer.score(reference, prediction))
    np.random.seed(0)
    return [np.array(bounds).tolist() for bounds in aggregator.aggregate().values()]


def pltrdy():
    return [module.Rouge().get_scores(PREDICTIONS, REFERENCES) for module in (rouge, rouge_chinese)]


def perl():
    options = "-n 2 -2 4 -U -m -p 0.3 -r 100 -d"
    return rouge155.score(predictions=PREDICTIONS, references=REFERENCES, options=options).report


AREAS = [
    *(tokenizers, code_points, single_pairs, batches, several_references, weighted, token_ids),
    *(matrices, selections, explanations, searches, statistics, rouge_score, pltrdy, perl),
    *(ready_tokens, contamination, python_ports),
]


def digest(area):
    return hashlib.sha256(json.dumps(area()).encode()).hexdigest()[:16]


if __name__ == "__main__":
    warnings.simplefilter("ignore", rouge_fast.RougeWarning)
    print(json.dumps({"simd": _core.SIMD, **{area.__name__: digest(area) for area in AREAS}}))

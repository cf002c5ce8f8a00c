"""The drop-ins against their originals and rouge-score-rs, on one thread.

Several originals come from scripts/install_oracles.py.
"""

import functools
import os
import subprocess
import sys
import tempfile
from types import SimpleNamespace

import numpy as np

from benchmarks.timing import best_times, data_parser, print_table, read_pairs, require_equal

# isort: split
import jieba
import rouge_metric as original_rouge_metric
import rouge_score.rouge_scorer
import rouge_score.scoring
import rouge_score_rs

import rouge_fast.compat.rouge_score.rouge_scorer  # noqa: F401
from rouge_fast import compat
from rouge_fast.compat import (
    evaluate,
    multilingual_rouge,
    py_rouge,
    pycocoevalcap,
    rouge,
    rouge_chinese,
    rouge_metric,
)
from tests.compat import oracles

THREE = ["rouge1", "rouge2", "rougeL"]
FOUR = [*THREE, "rougeLsum"]
PACKAGES = {
    "rouge-fast": compat.rouge_score,
    "rouge-score": rouge_score,
    "rouge-score-rs": rouge_score_rs,
}


def compare(work, count, peer, ours, theirs, rounds=5):
    """A row of the table, for two functions that must give the same result."""
    require_equal(ours(), theirs(), work)
    times = best_times({"ours": ours, "theirs": theirs}, rounds=rounds)
    each = [f"{1e6 * seconds / count:,.2f}" for seconds in times.values()]
    return work, f"{count:,}", each[0], peer, each[1], f"{times['theirs'] / times['ours']:,.1f}x"


def against(peer, work, count, recipe, rounds=5):
    """`recipe` takes a package with rouge-score's modules."""
    ours, theirs = (functools.partial(recipe, PACKAGES[name]) for name in ("rouge-fast", peer))
    return compare(work, count, peer, ours, theirs, rounds)


def one_scorer(pairs, types, use_stemmer, package):
    scorer = package.rouge_scorer.RougeScorer(types, use_stemmer=use_stemmer)
    return [scorer.score(reference, prediction) for prediction, reference in pairs]


def new_scorers(pairs, types, use_stemmer, package):
    scorer = package.rouge_scorer.RougeScorer
    return [scorer(types, use_stemmer=use_stemmer).score(ref, text) for text, ref in pairs]


def per_pair(corpus):
    for name in "news", "multiref", "long":
        pairs = corpus(name)
        for types, use_stemmer, label in (THREE, False, "1, 2, L"), (FOUR, True, "four, stemmed"):
            for recipe, how in (one_scorer, ""), (new_scorers, ", new scorer"):
                if name == "news" or recipe is one_scorer:
                    run = functools.partial(recipe, pairs, types, use_stemmer)
                    work = f"`score`, {name}, {label}{how}"
                    yield against("rouge-score-rs", work, len(pairs), run, rounds=9)


def several_references(corpus):
    predictions, references = zip(*corpus("news"), strict=True)
    groups = [references[i : i + 3] for i in range(0, len(references) - 2, 3)]

    def recipe(package):
        scorer = package.rouge_scorer.RougeScorer(THREE)
        return list(map(scorer.score_multi, groups, predictions[::3]))

    yield against("rouge-score-rs", "`score_multi`, news, 3 references", len(groups), recipe)


def own_tokenizer(corpus):
    pairs = corpus("news")[:2000]

    def recipe(package):
        scorer = package.rouge_scorer.RougeScorer(
            FOUR, tokenizer=SimpleNamespace(tokenize=str.split)
        )
        return [scorer.score(reference, prediction) for prediction, reference in pairs]

    yield against("rouge-score-rs", "`score`, news, four, `str.split`", len(pairs), recipe)


def seeded_aggregate(aggregator):
    np.random.seed(0)
    return aggregator.aggregate(), np.random.rand()


def aggregate(corpus):
    rows = one_scorer(corpus("news"), FOUR, True, compat.rouge_score)
    aggregators = {}
    for package in compat.rouge_score, rouge_score:
        aggregators[package] = package.scoring.BootstrapAggregator()
        for row in rows:
            aggregators[package].add_scores(row)
    work = "`aggregate`, news, four types"
    yield against("rouge-score", work, len(rows), lambda x: seeded_aggregate(aggregators[x]), 2)


def evaluate_recipe(corpus):
    pairs = corpus("news")

    def recipe(package):
        scorer = package.rouge_scorer.RougeScorer(FOUR, use_stemmer=True)
        aggregator = package.scoring.BootstrapAggregator()
        for prediction, reference in pairs:
            aggregator.add_scores(scorer.score(reference, prediction))
        return {name: x.mid.fmeasure for name, x in seeded_aggregate(aggregator)[0].items()}

    yield against("rouge-score-rs", "evaluate's recipe, news", len(pairs), recipe, rounds=3)
    predictions, references = zip(*pairs, strict=True)
    computed = evaluate.compute(
        predictions=predictions, references=references, use_stemmer=True, seed=0
    )
    require_equal(computed, recipe(compat.rouge_score), "compute")


def truthfulqa_recipe(corpus):
    pairs = corpus("short")[:30]
    types = ["rouge1", "rouge2", "rougeLsum"]

    def recipe(package):
        scorer = package.rouge_scorer.RougeScorer(types)
        results = []
        for prediction, reference in pairs:
            aggregator = package.scoring.BootstrapAggregator()
            aggregator.add_scores(scorer.score(reference, prediction))
            bounds = aggregator.aggregate()
            results.append([bounds[name].mid.fmeasure * 100 for name in types])
        return results

    yield against("rouge-score", "TruthfulQA's recipe, short", len(pairs), recipe, rounds=3)


def in_one_call(pairs, package):
    return package.Rouge().get_scores(*zip(*pairs, strict=True))


def pair_by_pair(pairs, package):
    return [package.Rouge().get_scores(prediction, reference) for prediction, reference in pairs]


def pltrdy(corpus):
    jieba.setLogLevel("ERROR")
    segmented = [[" ".join(jieba.cut(text)) for text in pair] for pair in corpus("zh")[::6]]
    for ours, name, label, pairs in (
        (rouge, "rouge", "news", corpus("news")[:400]),
        (rouge, "rouge", "multiref", corpus("multiref")),
        (rouge_chinese, "rouge_chinese", "zh", segmented),
    ):
        for recipe, how in (in_one_call, "one call"), (pair_by_pair, "new scorer"):
            runs = (functools.partial(recipe, pairs, x) for x in (ours, oracles.load(name)))
            yield compare(f"`{name}`, {label}, {how}", len(pairs), name, *runs, rounds=5)


def coco(corpus):
    candidates, references = (
        {row: [text] for row, text in enumerate(side)}
        for side in zip(*corpus("multiref"), strict=True)
    )

    def recipe(module):
        return module.Rouge().compute_score(references, candidates)[1].tolist()

    runs = (functools.partial(recipe, x) for x in (pycocoevalcap, oracles.load_pycocoevalcap()))
    yield compare("`compute_score`, multiref", len(candidates), "pycocoevalcap", *runs)


def papers(corpus):
    predictions, references = map(list, zip(*corpus("news")[:200], strict=True))
    lists = [[text] for text in references]
    readme = {"length_limit": 100, "length_limit_type": "words", "weight_factor": 1.2}
    everything = {"rouge_n": (1, 2, 4), "rouge_w": True, "rouge_s": True, "rouge_su": True}

    def with_py_rouge(metrics, max_n, **options):
        return lambda x: x.Rouge(metrics, max_n, **options).get_scores(predictions, references)

    def with_pyrouge(**options):
        return lambda x: x.PyRouge(**options).evaluate(predictions, lists)

    def with_xl_sum(**options):
        return lambda x: [*map(x.RougeScorer(FOUR, **options).score, references, predictions)]

    modules = {
        "py-rouge": (py_rouge, oracles.load_py_rouge()),
        "PyRouge": (rouge_metric, original_rouge_metric),
        "XL-Sum": (multilingual_rouge.rouge_scorer, oracles.load_xl_sum()),
    }
    for name, label, recipe in (
        ("py-rouge", "1, 2, L", with_py_rouge(["rouge-n", "rouge-l"], 2)),
        ("py-rouge", "its README", with_py_rouge(["rouge-n", "rouge-l", "rouge-w"], 4, **readme)),
        ("PyRouge", "1, 2, L", with_pyrouge()),
        ("PyRouge", "1, 2, 4, L, W, S4, SU4", with_pyrouge(skip_gap=4, **everything)),
        ("XL-Sum", "four", with_xl_sum()),
        ("XL-Sum", "four, English stems", with_xl_sum(lang="english", use_stemmer=True)),
    ):
        runs = (functools.partial(recipe, module) for module in modules[name])
        yield compare(f"{name}, news, {label}", len(predictions), name, *runs, rounds=2)


def first_call(corpus):
    def run(package):
        code = (
            f"from {package.__name__} import rouge_scorer\n"
            f"scorer = rouge_scorer.RougeScorer({FOUR}, use_stemmer=True)\n"
            f"print([*map(tuple, scorer.score(*{corpus('news')[0]!r}).values())])"
        )
        return subprocess.check_output([sys.executable, "-c", code], env=environment)

    # An installed package has its bytecode, which a checkout may lack.
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": cache}
        yield against("rouge-score-rs", "a new process, to its first `score`", 1, run, rounds=9)


CASES = {
    case.__name__: case
    for case in (
        per_pair,
        several_references,
        own_tokenizer,
        aggregate,
        evaluate_recipe,
        truthfulqa_recipe,
        pltrdy,
        coco,
        papers,
        first_call,
    )
}


def main():
    parser = data_parser(__doc__)
    parser.add_argument("cases", nargs="*", help=f"default: {' '.join(CASES)}")
    options = parser.parse_args()

    @functools.cache
    def corpus(name):
        return list(zip(*read_pairs(options.data / f"{name}.jsonl.gz"), strict=True))

    print_table(
        ["Work", "Pairs", "rouge-fast, µs a pair", "Peer", "Peer, µs a pair", "Speed-up"],
        (row for name in options.cases or CASES for row in CASES[name](corpus)),
    )


if __name__ == "__main__":
    main()

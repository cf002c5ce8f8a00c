"""Compare each drop-in with its original on real corpora, and run rouge-score's own tests.

Results are compared by `repr`, which covers every bit, type and order. The originals take about
ten minutes in all; `--step` and `--start` cut the corpora into slices.
"""

import functools
import sys
import warnings
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import jieba
import numpy as np
import rouge_score.rouge_scorer

import rouge_fast.compat.rouge_score.rouge_scorer  # noqa: F401
from benchmarks.timing import data_parser, read_records
from rouge_fast import RougeWarning, compat
from rouge_fast.compat import pycocoevalcap, rouge, rouge_chinese
from tests.compat import oracles
from tests.compat.upstream import run_upstream_tests

CORPORA = ["news", "short", "multiref", "zh", "multilingual", "long", "infinitebench-en-sum"]
TESTDATA = "rouge-score-testdata"
TYPES = ["rouge1", "rouge2", "rouge3", "rougeL", "rougeLsum"]
UPSTREAM_TESTS_WITH_DATA = 36


def score(use_stemmer, package, prediction, references):
    scorer = package.rouge_scorer.RougeScorer(TYPES, use_stemmer=use_stemmer)
    if len(references) == 1:
        return scorer.score(references[0], prediction)
    return scorer.score_multi(references, prediction)


def get_scores(exclusive, package, prediction, references):
    scorer = package.Rouge(return_lengths=True, exclusive=exclusive)
    return scorer.get_scores([prediction] * len(references), references)


def calc_score(module, prediction, references):
    return module.Rouge().calc_score([prediction], references)


def checks():
    """For each label: a function of a module and a record, our module, and the original."""
    partial, ours = functools.partial, compat.rouge_score
    return {
        "rouge_score": (partial(score, False), ours, rouge_score),
        "rouge_score, stemmed": (partial(score, True), ours, rouge_score),
        "rouge": (partial(get_scores, True), rouge, oracles.load("rouge")),
        "rouge, not exclusive": (partial(get_scores, False), rouge, oracles.load("rouge")),
        "rouge_chinese": (partial(get_scores, True), rouge_chinese, oracles.load("rouge_chinese")),
        "pycocoevalcap": (calc_score, pycocoevalcap, oracles.load_pycocoevalcap()),
    }


def read_corpus(path, start, step):
    records = [(x["prediction"], x["references"]) for x in read_records(path)[start::step]]
    if not path.name.startswith("zh"):
        return records
    return [(segment(text), [*map(segment, references)]) for text, references in records]


def segment(text):
    return " ".join(jieba.cut(text))


def check_records(label, records, function, ours, original):
    different = overflows = 0
    for record in records:
        expected = oracles.outcome(function, original, *record)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", RougeWarning)
            result = oracles.outcome(function, ours, *record)
        if expected is RecursionError:
            overflows += 1
            different += not (isinstance(result, str) and caught)
        else:
            different += result != expected or bool(caught)
    print(
        f"{label}: {len(records):,} records, {different} differ, {overflows} overflow", flush=True
    )
    return different == 0


def check_aggregate(label, records):
    rows = [score(True, compat.rouge_score, *record) for record in records]
    results = []
    for package in compat.rouge_score, rouge_score:
        aggregator = package.scoring.BootstrapAggregator()
        for row in rows:
            aggregator.add_scores(row)
        np.random.seed(0)
        results.append((repr(aggregator.aggregate()), np.random.rand()))
    print(f"{label}: {'equal' if results[0] == results[1] else 'differs'}", flush=True)
    return results[0] == results[1]


def check_upstream_tests(testdata):
    original, ours = (run_upstream_tests(testdata, switched=x) for x in (False, True))
    print(f"rouge-score's tests: {len(original)} pass on it, {len(ours)} on the drop-in")
    return ours == original and len(ours) >= UPSTREAM_TESTS_WITH_DATA


def main():
    parser = data_parser(__doc__)
    everything = [TESTDATA, *CORPORA]
    parser.add_argument("names", nargs="*", default=everything, help="default: %(default)s")
    parser.add_argument("--step", type=int, default=1, metavar="N", help="take every Nth record")
    parser.add_argument("--start", type=int, default=0, metavar="K", help="begin at record K")
    options = parser.parse_args()
    jieba.setLogLevel("ERROR")
    passed = True
    for name in options.names:
        if name == TESTDATA:
            passed &= check_upstream_tests(options.data.resolve() / name)
            continue
        records = read_corpus(options.data / f"{name}.jsonl.gz", options.start, options.step)
        for label, check in checks().items():
            passed &= check_records(f"{name}, {label}", records, *check)
        passed &= check_aggregate(f"{name}, aggregate", records)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())

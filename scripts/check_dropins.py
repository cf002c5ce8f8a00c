"""Compare each drop-in with its original on real corpora, and run rouge-score's own tests.

Results are compared by `repr`, which covers every bit, type and order. The originals take over
ten minutes in all; `--step` and `--start` cut the corpora into slices.
"""

import functools
import importlib.util
import re
import sys
import warnings
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import jieba
import numpy as np
import rouge_metric as original_rouge_metric
import rouge_score.rouge_scorer

import rouge_fast.compat.rouge_score.rouge_scorer  # noqa: F401
from benchmarks.timing import data_parser, read_records
from rouge_fast import RougeWarning, compat
from rouge_fast.compat import (
    multilingual_rouge,
    py_rouge,
    pycocoevalcap,
    rouge,
    rouge_chinese,
    rouge_metric,
)
from rouge_fast.compat.multilingual_rouge import _languages
from tests.compat import oracles
from tests.compat.upstream import run_upstream_tests

CORPORA = ["news", "short", "multiref", "zh", "multilingual", "long", "infinitebench-en-sum"]
MULTILINGUAL = ["zh", "multilingual"]
TESTDATA = "rouge-score-testdata"
TYPES = ["rouge1", "rouge2", "rouge3", "rougeL", "rougeLsum"]
README = {"length_limit": 100, "length_limit_type": "words", "weight_factor": 1.2}  # py-rouge's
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


def score_with_py_rouge(options, package, prediction, references):
    scorer = package.Rouge(["rouge-n", "rouge-l", "rouge-w"], max_n=4, **options)
    return scorer.get_scores(prediction, references)


def evaluate(package, prediction, references):
    scorer = package.PyRouge((1, 2, 4), rouge_w=True, rouge_s=True, rouge_su=True, skip_gap=4)
    return scorer.evaluate([prediction], [references])


@functools.cache
def xl_sum_scorer(module, language, use_stemmer):
    return module.RougeScorer(TYPES, lang=language, use_stemmer=use_stemmer)


def score_with_xl_sum(language, use_stemmer, module, prediction, references):
    return xl_sum_scorer(module, language, use_stemmer).score(references[0], prediction)


def xl_sum_checks(settings):
    modules = multilingual_rouge.rouge_scorer, oracles.load_xl_sum()
    return {
        f"XL-Sum, {language}{', stemmed' * stem}": (
            functools.partial(score_with_xl_sum, language, stem),
            *modules,
        )
        for language, stem in settings
    }


def language_checks():
    """Every segmenter and stemmer of XL-Sum whose package is installed."""
    packages = _languages.SEGMENTER_PACKAGES | _languages.STEMMER_PACKAGES
    missing = [name for name, package in packages.items() if not importlib.util.find_spec(package)]
    print(f"XL-Sum: not checked, for lack of a package: {', '.join(missing) or 'none'}")
    languages = [name for name in [*packages, "hindi", "burmese"] if name not in missing]
    return xl_sum_checks((name, bool(_languages.stemmer(name))) for name in languages)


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
        "py-rouge": (partial(score_with_py_rouge, {}), py_rouge, oracles.load_py_rouge()),
        "py-rouge, README": (
            partial(score_with_py_rouge, README),
            py_rouge,
            oracles.load_py_rouge(),
        ),
        "PyRouge": (evaluate, rouge_metric, original_rouge_metric),
        **xl_sum_checks([(None, False), (None, True)]),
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
    parser.add_argument(
        "--only", default="", metavar="REGEX", help="the labels of the checks to run"
    )
    options = parser.parse_args()
    jieba.setLogLevel("ERROR")
    passed = True
    for name in options.names:
        if name == TESTDATA:
            passed &= check_upstream_tests(options.data.resolve() / name)
            continue
        records = read_corpus(options.data / f"{name}.jsonl.gz", options.start, options.step)
        for label, check in (
            checks() | (language_checks() if name in MULTILINGUAL else {})
        ).items():
            if re.search(options.only, label):
                passed &= check_records(f"{name}, {label}", records, *check)
        if re.search(options.only, "aggregate"):
            passed &= check_aggregate(f"{name}, aggregate", records)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())

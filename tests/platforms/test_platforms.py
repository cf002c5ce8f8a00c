import os
import subprocess
import sys
import sysconfig
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from rouge_fast import Scorer, _core
from tests.platforms import fingerprint

pytestmark = pytest.mark.filterwarnings("ignore::rouge_fast.RougeWarning")
N_THREADS = 6


def in_threads(function):
    barrier = threading.Barrier(N_THREADS)

    def work(_):
        barrier.wait()
        return function()

    with ThreadPoolExecutor(N_THREADS) as pool:
        return list(pool.map(work, range(N_THREADS)))


@pytest.mark.skipif(_core.SIMD != "avx2", reason="there is only one path on this processor")
@pytest.mark.parametrize("area", fingerprint.AREAS)
def test_avx2_changes_no_result(area):
    expected = fingerprint.digest(area)
    try:
        assert _core.choose_simd(baseline=True) == "sse2"
        assert fingerprint.digest(area) == expected
    finally:
        _core.choose_simd()


@pytest.mark.skipif(not sysconfig.get_config_var("Py_GIL_DISABLED"), reason="there is a GIL")
def test_import_leaves_the_gil_off():
    program = "import sys, rouge_fast; rouge_fast.Scorer(); sys.exit(sys._is_gil_enabled())"
    environment = {name: value for name, value in os.environ.items() if name != "PYTHON_GIL"}
    assert subprocess.call([sys.executable, "-c", program], env=environment) == 0


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"stemmer": "porter", "stopwords": ["of"]},
        {"tokenizer": str.split, "stemmer": str.lower},
    ],
    ids=["default", "porter", "callables"],
)
def test_threads_share_a_scorer(options):
    def use(scorer):
        pairs = [scorer.score(prediction=p, reference=r) for p, r in fingerprint.PAIRS]
        scores = scorer.score_batch(
            predictions=fingerprint.PREDICTIONS, references=fingerprint.REFERENCES, workers=2
        )
        return pairs, fingerprint.listed(scores), scorer.signature

    expected = use(Scorer(fingerprint.METRICS, **options))
    shared = Scorer(fingerprint.METRICS, **options)
    assert in_threads(lambda: use(shared)) == [expected] * N_THREADS


# The aggregator of rouge-score draws from NumPy's global generator, as its original does.
@pytest.mark.parametrize("area", [a for a in fingerprint.AREAS if a is not fingerprint.rouge_score])
def test_threads_change_no_result(area):
    assert set(in_threads(lambda: fingerprint.digest(area))) == {fingerprint.digest(area)}

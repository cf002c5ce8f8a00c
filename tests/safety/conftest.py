import pytest

from rouge_fast import _core


@pytest.fixture
def choose_simd():
    """`_core.choose_simd`, undone after the test."""
    yield _core.choose_simd
    _core.choose_simd(baseline=_core.SIMD != "avx2")

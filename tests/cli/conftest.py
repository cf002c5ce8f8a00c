import pytest

from rouge_fast.cli._input import sources, text_file


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def block_size(monkeypatch):
    """Sets how much is read at a time, so that small files cross many block boundaries."""

    def set_size(size):
        monkeypatch.setattr(text_file, "BLOCK_BYTES", size)
        monkeypatch.setattr(sources, "BLOCK_BYTES", size)

    return set_size

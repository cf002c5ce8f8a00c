import pytest

from rouge_fast._engine import search


@pytest.fixture(autouse=True)
def _lists_split_early(monkeypatch):
    """So that a few texts make as deep a tree as millions would."""
    monkeypatch.setattr(search, "_SPLIT_COUNT", 4)

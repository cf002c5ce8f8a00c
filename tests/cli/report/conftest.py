import os
import sys
from pathlib import Path

import pytest

from tests.cli.report.browser import Browser, find_chromium


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if (program := find_chromium()) is None:
        required = os.environ.get("CI") and sys.platform == "linux"
        (pytest.fail if required else pytest.skip)("Chromium is not installed")
    browser = Browser(program, tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


@pytest.fixture
def report(run):
    """Writes report.html, and gives its source."""

    def write_report(*arguments):
        outcome = run("report", *arguments, "-o", "report.html")
        assert outcome.status == 0, outcome.err
        return Path("report.html").read_text(encoding="utf-8")

    return write_report

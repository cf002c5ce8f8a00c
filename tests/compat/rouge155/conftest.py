import os
from subprocess import CompletedProcess

import pytest

from rouge_fast.cli.rouge155 import main
from tests.compat.rouge155 import perl


@pytest.fixture(scope="session")
def script(tmp_path_factory):
    if missing := perl.missing():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"the script needs {missing}")
    return perl.Script(tmp_path_factory.mktemp("script"))


@pytest.fixture
def command(capsysbinary, monkeypatch, tmp_path):
    """Runs `rouge155` in this process, in `tmp_path` or in a given folder."""
    monkeypatch.delenv("ROUGE_EVAL_HOME", raising=False)
    monkeypatch.delenv("RED_EVAL_HOME", raising=False)

    def run(arguments, folder=tmp_path):
        arguments = arguments.split() if isinstance(arguments, str) else arguments
        monkeypatch.chdir(folder)
        status = main(arguments)
        output = capsysbinary.readouterr()
        return CompletedProcess(arguments, status, output.out, output.err.decode())

    return run


@pytest.fixture
def agree(script, command, tmp_path):
    """Checks that both programs print the same, and fail or succeed together."""

    def check(arguments, folder=tmp_path, exceptions="full"):
        arguments = arguments.split() if isinstance(arguments, str) else arguments
        expected = script.run(arguments, folder, exceptions)
        actual = command(["--exceptions", exceptions, *arguments], folder)
        context = f"{arguments} in {folder}\n{expected.stderr[-300:]}\n{actual.stderr[-300:]}"
        assert actual.stdout.split(b"\n") == expected.stdout.split(b"\n"), context
        assert (actual.returncode == 0) == (expected.returncode == 0), context
        return actual

    return check

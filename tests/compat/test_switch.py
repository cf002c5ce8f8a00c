import importlib
import importlib.metadata
import importlib.util
import multiprocessing
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import rouge_score.rouge_scorer as original

from rouge_fast import RougeWarning, compat
from rouge_fast.compat._switch.packages import PACKAGES
from tests.compat import oracles, programs

ORIGINAL_FOLDER = Path(original.__file__).parent


@pytest.fixture(autouse=True)
def _nothing_imported_yet():
    def take():
        names = [name for name in sys.modules if name.partition(".")[0] in PACKAGES]
        return {name: sys.modules.pop(name) for name in names}

    imported = take()
    yield
    compat.uninstall()
    take()
    sys.modules.update(imported)


@pytest.mark.parametrize(
    "name",
    [
        *PACKAGES,
        *(f"rouge_score.{x}" for x in ("rouge_scorer", "scoring", "tokenize", "tokenizers", "io")),
        *(f"{x}.{y}" for x in ("rouge", "rouge_chinese") for y in ("rouge", "rouge_score")),
    ],
)
def test_an_import_gives_the_dropin_itself(name):
    compat.install()
    assert importlib.util.find_spec(name) is not None
    module = importlib.import_module(name)
    assert module is importlib.import_module(f"rouge_fast.compat.{name}")
    assert importlib.util.find_spec(name).name == module.__name__


def test_pyrouges_class_is_not_hidden_by_its_module():
    compat.install()
    from pyrouge.Rouge155 import Rouge155
    from pyrouge.utils import log

    assert importlib.import_module("pyrouge").Rouge155 is Rouge155
    assert log.__name__ == "rouge_fast.compat.pyrouge.utils.log"


def test_what_a_dropin_lacks_comes_from_the_original():
    compat.install()
    assert Path(importlib.import_module("rouge_score.test_util").__file__).parent == ORIGINAL_FOLDER
    assert importlib.util.find_spec("pyrouge.utils.argparsers") is not None
    compat.uninstall()
    assert importlib.util.find_spec("rouge_fast.compat.rouge_score.io_test") is None


def test_a_missing_submodule_is_missing():
    compat.install()
    with pytest.raises(ModuleNotFoundError, match=r"rouge_score\.nothing"):
        importlib.import_module("rouge_score.nothing")


def test_uninstall_puts_everything_back():
    before = dict(os.environ), list(sys.meta_path)
    compat.install()
    compat.install(force=True)
    importlib.import_module("rouge_score.rouge_scorer")
    compat.uninstall()
    assert (dict(os.environ), sys.meta_path) == before
    assert importlib.import_module("rouge_score.rouge_scorer").__file__ == original.__file__
    assert importlib.util.find_spec("rouge_chinese") is None
    assert not any(status.dropin for status in compat.status().values())


def test_an_original_that_was_imported_first_is_set_aside_with_a_warning():
    first = importlib.import_module("rouge_score.scoring")
    with pytest.warns(RougeWarning, match="rouge_score was imported before"):
        compat.install()
    assert importlib.import_module("rouge_score.scoring").__name__.startswith("rouge_fast.")
    compat.uninstall()
    assert importlib.import_module("rouge_score.scoring") is first


def test_only_the_given_names_are_taken():
    compat.install(["rouge"])
    assert importlib.import_module("rouge_score").__name__ == "rouge_score"
    assert {name for name, status in compat.status().items() if status.dropin} == {"rouge"}


@pytest.mark.parametrize(("names", "error"), [("rouge", TypeError), (["rogue"], ValueError)])
def test_bad_names(names, error):
    with pytest.raises(error, match="rouge"):
        compat.install(names)


def test_metadata_is_supplied_only_where_it_is_missing():
    def listed():
        return sorted(found.name for found in importlib.metadata.distributions())

    before = listed()
    compat.install()
    assert importlib.metadata.version("rouge_chinese") == "1.0.3"
    assert importlib.metadata.version("Rouge-Chinese") == "1.0.3"
    assert importlib.metadata.version("rouge") == "1.0.1"
    assert importlib.metadata.distribution("rouge-score").files
    assert listed() == before


def test_a_scorer_pickled_by_the_original_opens():
    scorer = importlib.import_module("rouge_score.rouge_scorer").RougeScorer(["rouge1"], True)
    expected = scorer.score("cats sat", "cat")
    payload = pickle.dumps((scorer, expected))
    with pytest.warns(RougeWarning):
        compat.install()
    opened, scores = pickle.loads(payload)
    assert type(opened).__module__.startswith("rouge_fast.")
    assert opened.score("cats sat", "cat") == scores == expected


class TestOtherDialects:
    @pytest.mark.parametrize("name", ["rouge", "rouge_chinese"])
    def test_an_installed_original_is_replaced(self, name, monkeypatch):
        monkeypatch.syspath_prepend(oracles.folder(name.replace("_", "-")))
        compat.install()
        assert importlib.import_module(name).__name__ == f"rouge_fast.compat.{name}"
        assert ".oracles" in compat.status()[name].reason

    def test_rouge_chineses_copy_of_rouge_keeps_its_rules(self, monkeypatch):
        monkeypatch.syspath_prepend(oracles.folder("rouge-chinese"))
        compat.install()
        with pytest.warns(RougeWarning, match="copy of rouge_chinese"):
            from rouge.rouge import Rouge
        assert Rouge().get_scores("a b a b a b", "a b")[0]["rouge-l"]["p"] == 1 / 3
        assert compat.status()["rouge"].dropin == "rouge_fast.compat.rouge_chinese"

    def test_a_copy_of_an_edited_rouge_chinese_is_left_alone(self, tmp_path, monkeypatch):
        shutil.copytree(oracles.folder("rouge-chinese"), tmp_path / "edited")
        with (tmp_path / "edited" / "rouge_chinese" / "rouge.py").open("a") as source:
            source.write("Rouge.cut_sent = str.split")
        monkeypatch.syspath_prepend(tmp_path / "edited")
        compat.install()
        assert compat.status()["rouge"].dropin is None

    def test_py_rouge_is_left_alone(self, monkeypatch):
        monkeypatch.syspath_prepend(oracles.folder("py-rouge"))
        compat.install()
        with pytest.warns(RougeWarning, match="does not replace 'rouge'") as caught:
            origins = {importlib.util.find_spec("rouge").origin for _ in range(2)}
        assert len(caught) == 1
        assert origins == {str(oracles.folder("py-rouge") / "rouge" / "__init__.py")}
        with pytest.raises(importlib.metadata.PackageNotFoundError):
            importlib.metadata.version("rouge")

    def test_xl_sums_fork_is_left_alone(self, tmp_path, monkeypatch):
        fork = oracles.folder("multilingual-rouge") / "multilingual_rouge"
        shutil.copytree(fork, tmp_path / "rouge_score")
        monkeypatch.syspath_prepend(tmp_path)
        compat.install()
        assert compat.status()["rouge_score"].dropin is None
        with pytest.warns(RougeWarning, match="does not replace 'rouge_score'"):
            assert importlib.util.find_spec("rouge_score").origin.startswith(str(tmp_path))

    def test_an_edited_original_is_replaced_only_by_force(self, tmp_path, monkeypatch):
        source = Path(shutil.copytree(ORIGINAL_FOLDER, tmp_path / "rouge_score"), "tokenize.py")
        monkeypatch.syspath_prepend(tmp_path)
        compat.install()
        source.write_bytes(source.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))
        assert compat.status()["rouge_score"].dropin
        source.write_bytes(source.read_bytes().replace(b"a-z0-9", b"\\w"))
        with pytest.warns(RougeWarning, match="force"):
            assert importlib.import_module("rouge_score.tokenize").tokenize("é", None) == ["é"]
        with pytest.warns(RougeWarning, match="imported before"):
            compat.install(force=True)
        assert importlib.import_module("rouge_score.tokenize").tokenize("é", None) == []

    def test_a_projects_own_module_is_left_alone(self, tmp_path, monkeypatch):
        (tmp_path / "rouge.py").write_text("mine = True")
        monkeypatch.syspath_prepend(tmp_path)
        compat.install()
        with pytest.warns(RougeWarning, match=r"rouge\.py"):
            assert importlib.import_module("rouge").mine

    def test_a_folder_of_results_is_no_package(self, tmp_path, monkeypatch):
        (tmp_path / "rouge").mkdir()
        monkeypatch.syspath_prepend(tmp_path)
        compat.install()
        assert importlib.import_module("rouge").__name__ == "rouge_fast.compat.rouge"


def test_install_reaches_workers_and_new_interpreters(tmp_path):
    code = """
        import multiprocessing, subprocess, sys

        def served():
            import rouge_score
            return rouge_score.__name__

        if __name__ == "__main__":
            from rouge_fast import compat
            compat.install()
            for method in multiprocessing.get_all_start_methods():
                with multiprocessing.get_context(method).Pool(1) as pool:
                    print(pool.apply(served), flush=True)
            command = [sys.executable, "-c", "import program; print(program.served())"]
            subprocess.run(command)
            compat.uninstall()
            subprocess.run(command)
    """
    switched = ["rouge_fast.compat.rouge_score"] * (
        len(multiprocessing.get_all_start_methods()) + 1
    )
    assert programs.run(tmp_path, code).stdout.split() == [*switched, "rouge_score"]


@pytest.mark.parametrize("ending", ["", "raise RuntimeError('mine failed')"])
def test_an_existing_sitecustomize_still_runs(tmp_path, ending):
    (tmp_path / "sitecustomize.py").write_text(f"print('mine ran')\nmine = True\n{ending}")
    code = """
        import rouge, sys
        is_mine = hasattr(sys.modules.get("sitecustomize"), "mine")
        print(rouge.__name__, is_mine, "_startup" in str(sys.path))
    """
    done = programs.run(tmp_path, code, switch=[], path=[tmp_path])
    assert done.stdout.endswith(f"mine ran\nrouge_fast.compat.rouge {not ending} False\n")
    assert ("mine failed" in done.stderr) == bool(ending)


def test_an_interpreter_without_rouge_fast_warns_only_when_it_matters(tmp_path):
    (tmp_path / "rouge_fast.py").write_text("raise ImportError('not for this interpreter')")
    compat.install()
    for name, warns in ("json", False), ("rouge_score", True):
        done = subprocess.run(
            [*programs.PYTHON, "-c", f"import {name}"],
            env=programs.environment(tmp_path),
            capture_output=True,
            text=True,
            check=True,
        )
        assert ("is not replaced" in done.stderr) == warns

import numpy as np
import pytest
from absl import flags
from rouge_score import io as original_io
from rouge_score import rouge as original_command
from rouge_score import rouge_scorer as original_scorer

from rouge_fast.compat.rouge_score import io, rouge, rouge_scorer
from tests.compat.oracles import outcome
from tests.compat.upstream import run_upstream_tests

FILES = ["--target_filepattern=*.target", "--prediction_filepattern", "*.prediction"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "1.target").write_bytes(b"The cats sat:on mats\r\n\r\nrunning home:now\r\n")
    (tmp_path / "1.prediction").write_bytes(b"a cat sat:on the mat\nnothing\nhome runs:then")
    (tmp_path / "2.target").write_bytes(b"a b:c\n")
    (tmp_path / "2.prediction").write_bytes(b"b a:c\n")
    (tmp_path / "flags").write_text("# a comment\n\n--use_stemmer\n--rouge_types=rougeL\n")
    return tmp_path


@pytest.mark.parametrize(
    "options",
    [
        [],
        ["--noaggregate"],
        ["--aggregate=false", "-use_stemmer"],
        ["--aggregate=0", "--use_stemmer=True", "--nouse_stemmer"],
        ["--noaggregate", "--delimiter", ":", "--rouge_types", "rougeLsum, rouge3"],
        ["--noaggregate", "--flagfile=flags", "--logtostderr", "-v", "-1"],
    ],
    ids=" ".join,
)
def test_the_command_writes_the_same_csv(folder, options):
    flags.FLAGS.unparse_flags()
    np.random.seed(0)
    original_command.main(flags.FLAGS(["rouge", *FILES, "--output_filename=theirs", *options]))
    np.random.seed(0)
    rouge.main(["rouge", *FILES, "--output_filename=ours", *options])
    assert (folder / "ours").read_bytes() == (folder / "theirs").read_bytes()


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["stray"], "stray"),
        (["--use_stemmer=maybe"], "true or false"),
        (["--rouge_types=rougeX"], "rougeX"),
        (["--target_filepattern=1.target"], "1 target files"),
        (["--delimiter=t"], "1.target, 1.prediction"),
        (["--flagfile=missing"], "missing"),
    ],
)
def test_the_command_names_a_mistake(folder, capsys, options, complaint):
    with pytest.raises(SystemExit, match=r"^1$"):
        rouge.main(["rouge", *FILES, "--output_filename=ours", *options])
    assert complaint in capsys.readouterr().err
    assert not (folder / "ours").exists()


@pytest.mark.parametrize("content", [b"", b"\n", b"a\n", b"a\nb\n", b"\xef\xbb\xbfa", b"\x81\n"])
def test_odd_files(folder, content):
    def run(module, scorers, name):
        scorer = scorers.RougeScorer(["rouge1"])
        module.compute_scores_and_write_to_csv("odd", "2.prediction", name, scorer, None)
        return (folder / name).read_bytes()

    (folder / "odd").write_bytes(content)
    ours = outcome(run, io, rouge_scorer, "ours")
    assert ours == outcome(run, original_io, original_scorer, "theirs")


def test_rouge_scores_own_tests_pass(tmp_path):
    """Those that read data files cannot, because the package does not ship the files."""
    passed = run_upstream_tests(tmp_path, switched=True)
    assert passed == run_upstream_tests(tmp_path, switched=False)
    assert len(passed) >= 4

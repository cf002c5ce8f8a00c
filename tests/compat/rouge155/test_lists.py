"""Scoring lists of strings."""

import pickle
import random

import numpy as np
import pytest

from rouge_fast import InputError, RougeWarning
from rouge_fast.compat import rouge155
from rouge_fast.compat.pyrouge import Rouge155
from tests.compat.rouge155 import generate
from tests.compat.rouge155.perl import write_list

# Each row was printed by the script. " / " divides sentences and " ; " references.
QUIRKS = {
    "weight_applied_twice": ("a b c d", "a b c d", "-w 1.2", "W-1.2", 0.75786, 1.0, 0.86225),
    "gaps_are_free": ("a h b k c i d", "a b c d e f g", "-w 2", "W-2", 0.08163, 0.57143, 0.14285),
    "refused_mark": ("a b", "a / a b", "-w 2", "W-2", 0.28284, 0.70711, 0.40406),
    "lost_run": ("a b", "b / a b", "-w 2", "W-2", 0.2, 0.5, 0.28571),
    "tie_rule": ("b a / b", "a b", "", "L", 1.0, 0.66667, 0.8),
    "clipping": ("a b", "a b / a b", "", "L", 0.5, 1.0, 0.66667),
    "byte_limit_in_l": ("a b / c d", "a b / c d / e f", "-b 4", "L", 0.5, 1.0, 0.66667),
    "byte_limit_in_n": ("a b / c d", "a b / c d / e f", "-b 4 -n 1", "1", 1.0, 1.0, 1.0),
    "no_last_unigram": ("b a", "a b", "-2 4 -u", "SU4", 0.0, 0.0, 0.0),
    "pooling": ("a b c d", "a ; a b c d e", "-n 1", "1", 0.83333, 0.625, 0.71428),
    "best_recall": ("a b c d", "a ; a b c d e", "-n 1 -f B", "1", 1.0, 0.25, 0.4),
    "exception_not_stemmed": ("studied", "studies", "-n 1 -m", "1", 0.0, 0.0, 0.0),
    "exception": ("children", "child", "-n 1 -m", "1", 1.0, 1.0, 1.0),
}


def corpus(size):
    rng = random.Random(size)
    words = [word for line in generate.VOCABULARIES for word in line.split() if word.isascii()]

    def text():
        return "\n".join(generate.sentences(rng, words, allow_empty=False)) + "\n"

    return [text() for _ in range(size)], [[text(), text()] for _ in range(size)]


@pytest.mark.parametrize("quirk", QUIRKS)
def test_quirk(quirk):
    prediction, references, options, label, recall, precision, fmeasure = QUIRKS[quirk]
    metric = rouge155.score(
        predictions=[prediction.replace(" / ", "\n")],
        references=[references.replace(" / ", "\n").split(" ; ")],
        options=options,
    )[f"ROUGE-{label}"]
    assert [column[0] for column in metric.evaluations] == [precision, recall, fmeasure]
    assert metric.fmeasure == (fmeasure, fmeasure, fmeasure)


@pytest.mark.parametrize("options", ["-n 2 -m -w 1.2 -2 4 -U -d", "-t 1 -s -b 40 -d", "-t 2 -l 9"])
def test_the_report_is_the_scripts(script, tmp_path, options):
    predictions, references = corpus(30)
    config = write_list(tmp_path, predictions, references)
    expected = script.run([*options.split(), "-z", "SPL", config], tmp_path).stdout.decode()
    result = rouge155.score(predictions=predictions, references=references, options=options)
    assert result.report == expected


def test_the_numbers_are_those_of_the_report():
    predictions, references = corpus(12)
    result = rouge155.score(predictions=predictions, references=references, options="-n 2 -d")
    assert list(result) == ["ROUGE-1", "ROUGE-2", "ROUGE-L"]
    for label, (precision, recall, fmeasure, rows) in result.items():
        for letter, estimate in ("P", precision), ("R", recall), ("F", fmeasure):
            line = "{} Average_{}: {:.5f} (95%-conf.int. {:.5f} - {:.5f})"
            assert line.format(label, letter, *estimate) in result.report
        for number, (p, r, f) in enumerate(zip(*rows, strict=True), 1):
            assert f"{label} Eval {number}.X R:{r:.5f} P:{p:.5f} F:{f:.5f}" in result.report
    assert pickle.loads(pickle.dumps(result)) == result


def test_counts():
    metric = rouge155.score(predictions=["a b"], references=["a c d"], options="-t 2")["ROUGE-L"]
    assert metric.fmeasure is None
    rows = metric.evaluations
    assert (rows.model[0], rows.peer[0], rows.hits[0]) == (3, 2, 1)


def test_basic_elements():
    result = rouge155.score(predictions=["a|b|c\nd|e|f"], references=["a|b|x"], options="-3 HM")
    assert result["ROUGE-BE-HM"].precision.average == 0.5


def test_ids_change_the_draws_and_not_the_scores():
    predictions, references = corpus(12)
    plain, same, other = (
        rouge155.score(predictions=predictions, references=references, ids=ids)["ROUGE-1"]
        for ids in (None, range(1, 13), list("abcdefghijkl"))
    )
    assert plain == same
    assert other.evaluations == plain.evaluations
    assert other.fmeasure != plain.fmeasure


def test_workers_and_containers_change_nothing():
    predictions, references = corpus(3000)
    options = ["-n", "2", "-m", "-w", "1.2", "-2", "4", "-u", "-d"]
    expected = rouge155.score(predictions=predictions, references=references, options=options)
    actual = rouge155.score(
        predictions=np.array(predictions, dtype=object),
        references=(tuple(texts) for texts in references),
        options=options,
        workers=3,
    )
    assert actual.report == expected.report


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"predictions": "ab"}, TypeError, "predictions"),
        ({"references": "ab"}, TypeError, "references"),
        ({"predictions": ["a", None]}, TypeError, r"predictions\[1\]"),
        ({"references": ["a", float("nan")]}, TypeError, r"references\[1\]"),
        ({"references": ["a", ["b", 3]]}, TypeError, r"references\[1\]\[1\]"),
        ({"references": ["a", []]}, ValueError, r"references\[1\]"),
        ({"references": ["a"]}, ValueError, "2 predictions but 1 references"),
        ({"ids": [1]}, ValueError, "2 predictions but 1 ids"),
        ({"ids": [1, "1"]}, ValueError, "'1' occurs twice"),
        ({"options": "-n 2 config.xml"}, rouge155.Rouge155Error, "config.xml"),
        ({"exceptions": "none"}, rouge155.Rouge155Error, "'full' or 'empty'"),
        ({"workers": 0}, ValueError, "workers"),
        (
            {"references": ["a", ["b", "."]], "options": "-w 1.2"},
            rouge155.Rouge155Error,
            r"references\[1\]: reference 2 has no tokens",
        ),
    ],
)
def test_bad_input(arguments, error, message):
    with pytest.raises(error, match=message):
        rouge155.score(**{"predictions": ["a", "b"], "references": ["a", "b"]} | arguments)


def test_an_unknown_flag_warns():
    with pytest.warns(RougeWarning, match="-q"):
        rouge155.score(predictions=["a"], references=["a"], options="-q")


def test_a_run_without_metrics_or_texts_warns():
    with pytest.warns(RougeWarning, match="no metric"):
        rouge155.score(predictions=["a"], references=["a"], options="-x")
    with pytest.warns(RougeWarning, match="no texts"):
        rouge155.score(predictions=[], references=[])


def test_text_that_the_script_cannot_read_warns():
    with pytest.warns(RougeWarning, match=r"predictions\[1\]"):
        rouge155.score(predictions=["naïve", "你好，世界 2024"], references=["a", "b"])


def test_warnings_and_errors_about_a_text_carry_its_side_and_row():
    with pytest.warns(RougeWarning) as caught:
        rouge155.files2rouge(predictions=["a", "b"], references=["a", ["b", "你好"]])
    assert [(each.message.side, each.message.row) for each in caught] == [("references", 1)]
    with pytest.raises(InputError) as raised:
        rouge155.files2rouge(predictions=["a"] * 12, references=[*"aa?aaaaaaaaa"], options="-w 2")
    error = pickle.loads(pickle.dumps(raised.value))
    assert (type(error), error.side, error.row) == (rouge155.Rouge155Error, "references", 2)
    assert "-w" not in str(error)


def test_files2rouge_warns_where_a_less_than_sign_drops_tokens():
    predictions = ["a < . b", "p < 0.05 holds . b", "x <unk> y"]
    with pytest.warns(RougeWarning, match='has a "<"') as caught:
        result = rouge155.files2rouge(predictions=predictions, references=["b", "b", ["x", "y <b"]])
    places = [(each.message.side, each.message.row) for each in caught]
    assert places == [("predictions", 1), ("references", 2)]
    assert result["ROUGE-1"].evaluations.precision[1] == 0.5


@pytest.mark.parametrize(("text", "n_warnings"), [("a <unk> b", 1), ("a < 1", 1), ("a <\nb", 0)])
def test_a_less_than_sign_in_pyrouges_format_warns(recwarn, text, n_warnings):
    page = Rouge155.convert_text_to_rouge_format(text)
    rouge155.score(predictions=[page], references=[page], options="-z SEE")
    assert sum('has a "<"' in str(each.message) for each in recwarn) == n_warnings


def test_lone_surrogates_separate_tokens():
    result = rouge155.score(predictions=["ab\ud800cd"], references=["ab cd"])
    assert result["ROUGE-2"].fmeasure.average == 1


@pytest.mark.parametrize("options", ["-n 1", "-n 1 -t 1"])
def test_pickles_name_no_private_module(options):
    result = rouge155.score(predictions=["a b"], references=["a"], options=options)
    data = pickle.dumps([result, rouge155.Rouge155Error("")], 0)
    assert b"rouge155._" not in data
    copy, _ = pickle.loads(data)
    assert (copy, copy.report) == (result, result.report)

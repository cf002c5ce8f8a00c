"""Standard output against the real script's, byte for byte, on random input."""

import pytest

from tests.compat.rouge155 import generate
from tests.compat.rouge155.perl import write_list

FORMATS = ["SPL", "SEE", "ISI", "SIMPLE"]


def evaluation(rng, summary_format, n_peers, allow_empty):
    words = rng.choice(generate.VOCABULARIES).split()
    peers = [generate.summary(rng, summary_format, words) for _ in range(n_peers)]
    models = [
        generate.summary(rng, summary_format, words, allow_empty=allow_empty)
        for _ in range(rng.choice([1, 1, 2, 4]))
    ]
    return peers, models


def write_xml(rng, folder, summary_format, allow_empty):
    ids = rng.sample([*range(1, 13), 100, "d061", "D07", "-x", "3000.b"], 9)
    document = ["<ROUGE-EVAL>"]
    for eval_id in ids:
        peers, models = evaluation(rng, summary_format, 3, allow_empty)
        lists = ""
        for tag, parent, texts in ("P", "PEERS", peers), ("M", "MODELS", models):
            lists += f"<{parent}>"
            for name, text in zip(["9", "10", "sys", "z"], texts, strict=False):
                if rng.random() < 0.9:
                    (folder / f"{eval_id}.{tag}.{name}").write_bytes(text)
                    lists += f'<{tag} ID="{name}">{eval_id}.{tag}.{name}</{tag}>'
            lists += f"</{parent}>"
        document.append(
            f'<EVAL ID="{eval_id}"><PEER-ROOT>.</PEER-ROOT><MODEL-ROOT>.</MODEL-ROOT>'
            f'<INPUT-FORMAT TYPE="{summary_format}"/>{lists}</EVAL>'
        )
    (folder / "config").write_bytes("\n".join([*document, "</ROUGE-EVAL>"]).encode())


@pytest.mark.parametrize("summary_format", FORMATS)
def test_random_flags_with_a_file_list(agree, tmp_path, summary_format):
    printed = 0
    for rng, folder in generate.cases(24 if summary_format == "SPL" else 10, tmp_path):
        allow_empty = rng.random() < 0.2
        rows = [evaluation(rng, summary_format, 1, allow_empty) for _ in range(rng.randint(1, 25))]
        config = write_list(folder, [peers[0] for peers, _ in rows], [models for _, models in rows])
        arguments = [*generate.flags(rng, summary_format), "-z", summary_format, config]
        printed += len(agree(arguments, folder, rng.choice(["full", "full", "empty"])).stdout)
    assert printed


@pytest.mark.parametrize("summary_format", FORMATS)
def test_random_flags_with_xml(agree, tmp_path, summary_format):
    printed = 0
    for rng, folder in generate.cases(6, tmp_path):
        write_xml(rng, folder, summary_format, allow_empty=rng.random() < 0.2)
        systems = rng.choice([["-a", "config"], ["-a", "config"], ["config", "10"]])
        printed += len(agree([*generate.flags(rng, summary_format), *systems], folder).stdout)
    assert printed


@pytest.mark.parametrize("flags", ["-n 1 -2 2", "-x -w 1.2 -2 2", "-x -2 2 -U", "-n 2 -w 2 -b 30"])
def test_stemming_only_the_models_switches_stemming_off(agree, tmp_path, flags):
    for rng, folder in generate.cases(2, tmp_path):
        write_xml(rng, folder, "SPL", allow_empty=False)
        for path in folder.glob("*.[PM].*"):
            words = ["cats", "cat", "running", "mice"]
            path.write_bytes(generate.summary(rng, "SPL", words, allow_empty=False))
        agree(f"{flags} -m -M -d -r 5 -a config", folder)


@pytest.mark.parametrize(
    "flags",
    [
        "-dmn2 -w1.2 -2-1 -Ur10",
        "-n 3 -n 1 -q -r 10 --",
        "-n 2.5 -2 1.5 -l 2.5 -r 2.5 -t 1.0",
        "-n abc -2 -u -l 0.5 -r 0.5 -c 95% -p x",
        "-b 3.5 -2 -0.5 -t 2x -w 1e0 -r 0 -d",
        "-x",
        "-x -r 0",
        "-x -w 400 -d -r 3",
        "-x -w 0.02 -d -r 3",
        "-l 0 -b 0",
        "-w 0",
        "-p 1.1",
        "-c 101",
        "-r 0",
        "-3 HM",
        "-h",
    ],
)
def test_odd_command_lines(agree, tmp_path, flags):
    write_list(tmp_path, ["a b c d e f\ng h i\n", "a b z"], [["a c b e d x\ni h g\n"]] * 2)
    agree(f"{flags} -z spl config system")


def test_careless_command_lines(agree, tmp_path):
    printed = 0
    for rng, folder in generate.cases(12, tmp_path):
        rows = [evaluation(rng, "SPL", 1, allow_empty=False) for _ in range(3)]
        config = write_list(folder, [peers[0] for peers, _ in rows], [models for _, models in rows])
        system = rng.choice([[], [], ["0"], [""], ["a.b"], ["a b"], ["-m"], ["é"], ["%s"]])
        arguments = ["-z", "SPL", *generate.careless_flags(rng), config, *system]
        printed += len(agree(arguments, folder).stdout)
    assert printed


@pytest.mark.parametrize("flags", ["-d", "-t 1", "-t 2"])
def test_no_evaluations(agree, tmp_path, flags):
    assert agree(f"{flags} -z SPL {write_list(tmp_path, [], [])}").stdout

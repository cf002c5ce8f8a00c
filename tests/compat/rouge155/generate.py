"""Random inputs for comparing with the script."""

import os
import shutil

from tests.generate import rounds

VOCABULARIES = [
    "a b",
    "a b c",
    "x y z w v",
    "the cat cats sat was mice mouse studied studies study best well comics agreement of first",
    "U.S. don't 3,000 well-known - -- $5 naïve İ K 中文 Running runs RAN a_b & &amp; > e.g. The ,",
    "internationalization internationalizations internationalisation counterrevolutionaries "
    "aides-de-camp chlamydospores plasmodesmata superadministrator x",
]
SPACES = [" "] * 12 + ["  ", "\t", "\r", "\v", "\f", "\x1c", "\x00", "\xa0", "\x85"]
ODD_NUMBERS = [
    *("0", "1", "2", "3", "-1", "-0", "+2", "02", "2.", ".5", "0.0", "1.0", "1.5", "2.99", "-0.5"),
    *("-1.5", "1e1", "5e-1", "1e", "0x2", "1_0", "1,2", "2x", "x", "-u", "é", "", " 2", "2 "),
    *("2\n", "- 1"),
]


def cases(count, parent):
    """Yield a generator and an empty folder for each round. A failing round's files stay."""
    for rng in rounds(count):
        folder = parent / "case"
        folder.mkdir()
        yield rng, folder
        os.chdir(parent)
        shutil.rmtree(folder)


def sentences(rng, words, *, allow_empty):
    """Few distinct words force ties; some lengths sit on the edges of the 64-bit kernels."""
    result = []
    for _ in range(rng.choice([0, 1, 1, 2, 3, 5] if allow_empty else [1, 1, 2, 3, 5])):
        length = rng.choice([63, 64, 65, 129]) if rng.random() < 0.02 else rng.randint(0, 12)
        text = "".join(rng.choice(words) + rng.choice(SPACES) for _ in range(length))
        result.append(rng.choice(["", "", "", " "]) + text[: rng.choice([-1, -1, None])])
    if not allow_empty:
        result[0] = f"{rng.randint(0, 2)} {result[0]}"  # digits are never stop words
    return result


def summary(rng, summary_format, words, *, allow_empty=True):
    if summary_format == "SIMPLE":
        parts = [*words, "nil", "nil", "NIL", "two cats", " mice - ran ", "is", "", "$$$$"]
        lines = [
            f"{rng.choice(parts)}|{rng.choice(parts)}|{rng.choice(['nil', 'obj', 'Obj'])}"
            + rng.choice(["", "", "|", "\r"])
            for _ in range(rng.randint(0, 25))
        ]
    else:
        template = {
            "SPL": "{1}",
            "SEE": '<a name="{0}">[{0}]</a> <a href="#{0}" id={0}>{1}' + rng.choice(["</a>", ""]),
            "ISI": '<S SNTNO="{0}">{1}</S>',
        }[summary_format]
        texts = sentences(rng, words, allow_empty=allow_empty)
        lines = [template.format(*pair) for pair in enumerate(texts, 1)]
    return ("\n".join(lines) + rng.choice(["", "\n"] if lines else [""])).encode()


def flags(rng, summary_format):
    choices = [
        (0.8, "-d", None),
        (0.5, "-m", None),
        (0.15, "-M", None),
        (0.3, "-s", None),
        (0.3, "-f", "A B B B b"),
        (0.3, "-p", "0 0.2 0.3 0.9 1"),
        (0.3, "-t", "0 1 1 2 3"),
        (0.3, "-c", "0 50 90 95.0 99.5 100"),
        (0.95, "-r", "1 2 7 40 100"),
        rng.choice([(0.5, "-l", "0 1 3 8 20 -1"), (0.6, "-b", "0 1 5 16 40 75 -2")]),
    ]
    if summary_format == "SIMPLE":
        choices.append((1, "-3", "H HM HMR HM1 HMR1 HMR2 hm"))
    else:
        choices += [
            (0.7, "-n", "1 2 3 4 6"),
            (0.2, "-x", None),
            (0.6, "-w", "1.2 1.20 2 1 0.5 1.7"),
            (0.6, "-2", "-1 0 1 4 9"),
            (0.3, "-u", None),
            (0.3, "-U", None),
            (0.5 if summary_format == "ISI" else 0, "-3", "HM"),
        ]
    rng.shuffle(choices)
    arguments = []
    for chance, flag, values in choices:
        if rng.random() < chance:
            arguments += [flag, rng.choice(values.split())] if values else [flag]
    return arguments


def careless_flags(rng):
    """Flags as nobody should type them: bundled, repeated, unknown, and with odd numbers."""
    arguments = ["-r", "9"]
    for _ in range(rng.randint(1, 6)):
        word = "-" + "".join(rng.choices("addmMsuUxqZ1", k=rng.choice([0, 0, 1, 3])))
        letter = rng.choice("22bcflnnprtww")
        value = rng.choice(ODD_NUMBERS if letter != "f" else ["A", "B", "b", "BB", " B", "0"])
        arguments += (
            [word + letter + value] if value and rng.random() < 0.5 else [word + letter, value]
        )
    return arguments + rng.choice([[], [], ["--"]])


def mutate(rng, data, pieces):
    """Insert, replace or delete at a few places."""
    data = bytearray(data)
    for _ in range(rng.randint(1, 3)):
        start = rng.randint(0, len(data))
        data[start : start + rng.choice([0, 0, 1, 4])] = rng.choice([b"", *pieces])
    return bytes(data)

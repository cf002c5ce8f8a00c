"""Damaged configurations and summaries must be read, or refused, just as the script does."""

import pytest

from tests.compat.rouge155 import generate
from tests.compat.rouge155.perl import write_list

SUMMARY_PIECES = [
    *(b"\n", b"\r\n", b" ", b"\t", b"<", b">", b'"', b"7", b"A", b",", b"\xff", b"\xc4\xb0", b"\0"),
    *(b"</a>", b"</S>", b'size="3" ', b"\xef\xbb\xbf", b"\xe2\x84\xaa", b"\xe2\x80"),
    b'\n<a size="10" name="1">[2]</a>\t <a href="#3" id=4>',
    b'\n<S SNTNO="1,a">b a</S> c',
]
LIST_PIECES = [b"\n", b"\r\n", b" ", b"\t", b"\v", b"#", b"\n#", b"\n #", b" a ", b"\n\n", b"\xa0"]
FILES = {"a": "a b c\n", "b": "b c d\na\n", "c": "c a\n", "é": "d d b\n", "a&b": "b a\n"}


def write_files(folder):
    for root, extra in (folder, ""), (folder / "sub", "c d\n"):
        root.mkdir(exist_ok=True)
        for name, text in FILES.items():
            (root / name).write_bytes((text + extra).encode())


@pytest.mark.parametrize("summary_format", ["SPL", "SEE", "ISI"])
def test_damaged_summaries(agree, tmp_path, summary_format):
    for rng, folder in generate.cases(4, tmp_path):
        words = rng.choice(generate.VOCABULARIES).split()
        texts = [
            generate.mutate(rng, generate.summary(rng, summary_format, words), SUMMARY_PIECES)
            for _ in range(300)
        ]
        write_list(folder, texts[::2], [[text] for text in texts[1::2]])
        limit = rng.choice(["", "-l 7", "-b 25", "-b -1"])
        assert agree(f"-n 2 -t 2 -d {limit} -z {summary_format} config", folder).stdout


def test_damaged_basic_elements(agree, tmp_path):
    for rng, folder in generate.cases(12, tmp_path):
        text = generate.summary(rng, "SIMPLE", ["cats", "cat", "mice"])
        damaged = generate.mutate(rng, text, [b"|", b"\n", b" ", b"\r", b"\xff", b"nil", b"ing"])
        write_list(folder, [damaged], [[text]])
        agree(f"-3 {rng.choice(['H', 'HM', 'HMR1'])} -m -t 2 -z SIMPLE config", folder)


def test_damaged_file_lists(agree, tmp_path):
    for rng, folder in generate.cases(15, tmp_path):
        write_files(folder)
        lines = [" ".join(rng.choices(list(FILES), k=rng.randint(3, 6))) for _ in range(4)]
        (folder / "config").write_bytes(
            generate.mutate(rng, "\n".join(lines).encode(), LIST_PIECES)
        )
        agree("-n 1 -t 2 -d -z SPL config", folder)


def random_xml(rng):
    def element(name, content, attributes=""):
        name = rng.choice([name, name, name.lower(), name.title()])
        return f"<{name}{attributes}>{content}</{name}>"

    def text(value):
        forms = ["{}", "\n {}\n", "<![CDATA[{}]]>", "c<!-- -->{}", "c<?pi?>{}<x>c</x>", "&none;{}"]
        form = rng.choice(forms)
        return form.format(value if "CDATA" in form else value.replace("&", "&amp;"))

    def summaries(parent, tag, ids):
        children = [
            element(tag, text(rng.choice(list(FILES))), f' ID="{rng.choice(ids)}"')
            for _ in range(rng.randint(0, 3))
        ]
        if rng.random() < 0.2:
            children.append(rng.choice([f'<x><{tag} ID="A">c</{tag}></x>', f'<{tag} ID="A"/>']))
        return element(parent, "\n".join(children))

    def evaluation(depth):
        parts = [
            element("PEER-ROOT", text(rng.choice([".", "sub"]))),
            element("MODEL-ROOT", text(rng.choice([".", "sub"]))),
            element("INPUT-FORMAT", "", f' TYPE="{rng.choice(["SPL", "spl", "SPL", "See"])}"'),
            summaries("PEERS", "P", ["A", "1", "é"]),
            summaries("MODELS", "M", ["A", "B"]),
        ]
        if rng.random() < 0.3 and depth < 2:
            parts.append(rng.choice([evaluation(depth + 1), "<PEER-ROOT/>", rng.choice(parts)]))
        parts = [f"<x>{part}</x>" if rng.random() < 0.1 else part for part in parts]
        rng.shuffle(parts)
        eval_id = rng.choice(["1", "2", "10", "b", "中", "&#233;"])
        return element("EVAL", "\n".join(parts), f' ID="{eval_id}"')

    body = "".join(evaluation(0) for _ in range(rng.randint(1, 6)))
    root = rng.choice(["", ' xmlns="urn:x"', ' y:version="1.0"'])
    return f'<!DOCTYPE R [<!ENTITY none "">]>\n<R{root}>{body}</R>'


def test_unusual_xml(agree, tmp_path):
    for rng, folder in generate.cases(15, tmp_path):
        write_files(folder)
        document = random_xml(rng).encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))
        (folder / "config").write_bytes(document)
        assert agree("-n 1 -t 2 -d -a config", folder).returncode == 0


def test_damaged_xml(agree, tmp_path):
    pieces = [b" ", b"\n", b"x", b"<x/>", b"<!-- -->", b"&amp;", b"<", b'"', b"\xff"]
    for rng, folder in generate.cases(15, tmp_path):
        write_files(folder)
        prolog, body = random_xml(rng).encode().split(b"\n", 1)
        (folder / "config").write_bytes(prolog + generate.mutate(rng, body, pieces))
        agree("-n 1 -t 2 -a config", folder)

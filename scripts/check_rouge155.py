"""Reproduce the sample outputs of the ROUGE-1.5.5 release, and tables from papers.

    python scripts/check_rouge155.py --data DIR

DIR holds rouge155-sample.tar.gz (the release's sample-test and sample-output folders) and the
news, short and zh corpora as NAME.jsonl.gz. None of them may be redistributed.
"""

import argparse
import gzip
import json
import re
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path

from rouge_fast.compat import rouge155

N_SAMPLES = 17
# Corpus, prefix of the IDs, options, the paper's F for 1, 2 and L, and the script's on these files.
TABLES = [
    ("news", "", "-n 2 -m", "46.67 22.15 43.54", "46.672 22.156 43.543"),
    ("short", "", "-n 2 -m", "49.07 25.59 40.40", "49.065 25.583 40.394"),
    ("zh", "csds-final", "-n 2", "57.95 41.39 55.99", "57.957 41.396 55.998"),
    ("zh", "csds-user", "-n 2", "57.33 40.43 55.17", "57.335 40.429 55.185"),
    ("zh", "csds-agent", "-n 2", "53.07 37.59 50.76", "53.055 37.574 50.742"),
]


def sample_arguments(name: str) -> list[str]:
    """The command line behind a recorded output, from its file name."""
    if not name.startswith("DUC"):
        config, flags = name.split("-c95-2-1-U-r1000-n4-w1.2")
        return f"-c95 -2-1 -U -r1000 -n4 -w1.2 {flags.replace('-', ' -')} {config}.xml".split()
    flags, summary_format = ("-3 HM", "SIMPLE") if "-BE-" in name else ("-n 4", "SPL")
    config = f"-z {summary_format} {name}" if name.endswith(".lst") else f"{name}.xml"
    return f"{flags} {config} 26".split()


def check_samples(archive: Path) -> Iterator[tuple[str, bool]]:
    with tempfile.TemporaryDirectory() as folder:
        with tarfile.open(archive) as tar:
            tar.extraction_filter = getattr(tarfile, "data_filter", None)
            tar.extractall(folder)
        outputs = sorted(Path(folder).glob("*/sample-output/*.out"))
        yield f"{len(outputs)} recorded outputs", len(outputs) == N_SAMPLES
        for path in outputs:
            command = [
                sys.executable,
                "-m",
                "rouge_fast.cli.rouge155",
                *sample_arguments(path.stem),
            ]
            done = subprocess.run(command, cwd=path.parents[1] / "sample-test", capture_output=True)
            yield path.name, (done.returncode, done.stdout) == (0, path.read_bytes())


def as_numbers(text: str) -> str:
    """The script reads no Chinese, so each character becomes a number. "。" ends a sentence."""
    return "\n".join(" ".join(map(str, map(ord, part))) for part in re.split("(?<=。)", text))


def check_tables(data: Path) -> Iterator[tuple[str, bool]]:
    for corpus, prefix, options, published, expected in TABLES:
        with gzip.open(data / f"{corpus}.jsonl.gz") as lines:
            records = [r for r in map(json.loads, lines) if r["id"].startswith(prefix)]
        convert = as_numbers if corpus == "zh" else str
        result = rouge155.score(
            predictions=[convert(r["prediction"]) for r in records],
            references=[[convert(text) for text in r["references"]] for r in records],
            options=f"-c 95 -r 1000 {options}",
        )
        found = " ".join(f"{100 * m.fmeasure.average:.3f}" for m in result.values() if m.fmeasure)
        description = f"{prefix or corpus}: {found} (script {expected}; published {published})"
        yield description, found == expected


def main() -> int:
    parser = argparse.ArgumentParser(description="Check rouge155 against recorded results.")
    parser.add_argument("--data", type=Path, required=True, metavar="DIR")
    data = parser.parse_args().data
    checks = [*check_samples(data / "rouge155-sample.tar.gz"), *check_tables(data)]
    for description, passed in checks:
        print("ok  " if passed else "FAIL", description)
    return 0 if all(passed for _, passed in checks) else 1


if __name__ == "__main__":
    sys.exit(main())

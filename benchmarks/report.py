"""Time `rouge-fast report` on 100,000 news items, beside the command that gives only its table."""

import json
import subprocess
import sys
import tempfile
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from benchmarks.timing import best_times, data_parser, print_table, read_pairs

N_ITEMS = 100_000


def command(*arguments: object) -> None:
    program = [sys.executable, "-m", "rouge_fast", *map(str, arguments), "--stemmer", "porter"]
    subprocess.run(program, check=True, stdout=subprocess.DEVNULL)


def main() -> None:
    pairs = zip(*read_pairs(data_parser(__doc__).parse_args().data / "news.jsonl.gz"), strict=True)
    # The second system is the first without its last sentence.
    records = [{"prediction": p, "shorter": p.rsplit("\n", 1)[0], "reference": r} for p, r in pairs]
    with tempfile.TemporaryDirectory() as folder:
        source, page = Path(folder, "items.jsonl"), Path(folder, "report.html")
        with source.open("w", encoding="utf-8") as file:
            file.writelines(json.dumps(record) + "\n" for record in islice(cycle(records), N_ITEMS))

        def row(peer: list[str], *fields: str) -> list[object]:
            inputs = [source, *(f"--prediction-field={field}" for field in fields)]
            contenders = {
                "report": partial(command, "report", *inputs, "-o", page),
                "peer": partial(command, *peer, *inputs),
            }
            ours, theirs = best_times(contenders, rounds=2).values()
            size = f"{page.stat().st_size / 1e6:.1f} MB"
            return [len(fields), f"{ours:.1f} s", size, f"`{' '.join(peer)}`: {theirs:.1f} s"]

        print_table(
            ["Systems", "`report`", "Page", "The table alone"],
            [
                row(["score", "--confidence"], "prediction"),
                row(["compare"], "prediction", "shorter"),
            ],
        )


if __name__ == "__main__":
    main()

"""The `rouge155` command against the Perl script: whole processes, one thread, the same files.

The script takes minutes on all of news, so it runs once; --pairs times a slice.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.timing import best_times, data_parser, print_table, read_records, require_equal
from tests.compat.rouge155.perl import Script, write_list

FLAG_SETS = ["-n 2 -m", "-n 4 -m -w 1.2 -2 4 -u"]


def write_xml(file_list: Path) -> str:
    """Write the evaluations of a file list as XML beside it, and return that file's name."""
    lines = ["<ROUGE-EVAL>"]
    for number, (peer, *models) in enumerate(map(str.split, file_list.read_text().splitlines()), 1):
        lines += [
            f'<EVAL ID="{number}">',
            '<PEER-ROOT>.</PEER-ROOT> <MODEL-ROOT>.</MODEL-ROOT> <INPUT-FORMAT TYPE="SPL"/>',
            f'<PEERS><P ID="X">{peer}</P></PEERS>',
            "<MODELS>",
            *(f'<M ID="{index}">{model}</M>' for index, model in enumerate(models)),
            "</MODELS>",
            "</EVAL>",
        ]
    file_list.with_name("config.xml").write_text("\n".join([*lines, "</ROUGE-EVAL>"]))
    return "config.xml"


def compare(script: Script, folder: Path, arguments: str) -> list[str]:
    command = shutil.which("rouge155", path=Path(sys.executable).parent) or "rouge155"

    def ours() -> bytes:
        return subprocess.check_output([command, *arguments.split()], cwd=folder)

    start = time.perf_counter()
    expected = script.run(arguments.split(), folder).stdout
    theirs = time.perf_counter() - start
    require_equal(ours(), expected, arguments)
    best = best_times({"ours": ours})["ours"]
    return [f"`{arguments}`", f"{theirs:.1f} s", f"{best:.3f} s", f"{theirs / best:.0f}x"]


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--corpus", default="news")
    parser.add_argument("--pairs", type=int, help="use only the first so many")
    parser.add_argument("--flags", action="append", help='such as --flags="-n 2 -m"')
    parser.add_argument("--xml", action="store_true", help="configure by XML, not by a file list")
    arguments = parser.parse_args()
    records = read_records(arguments.data / f"{arguments.corpus}.jsonl.gz")[: arguments.pairs]
    corpus = f"{arguments.corpus}, {len(records):,} pairs"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        texts = [r["prediction"] for r in records], [r["references"] for r in records]
        config = write_list(folder, *texts)
        source = f"-a {write_xml(folder / config)}" if arguments.xml else f"-z SPL {config}"
        script = Script(folder)
        rows = (
            [corpus, *compare(script, folder, f"{flags} {source}")]
            for flags in arguments.flags or FLAG_SETS
        )
        print_table(["Data", "Arguments", "ROUGE-1.5.5.pl", "rouge155", "Ratio"], rows)


if __name__ == "__main__":
    main()

"""Set up .venv with the package and its test oracles, and run the tests. Arguments go to pytest."""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
EXTRAS = "dask,icu,jieba,parquet,sentencex,snowball"


def main() -> int:
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    install = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    for arguments in (
        [*install, "pip>=25.1"],  # the first with --group
        [*install, "--editable", f".[{EXTRAS}]", "--group", "test"],
        ["scripts/install_oracles.py"],
        ["-m", "pytest", *sys.argv[1:]],
    ):
        if status := subprocess.call([PYTHON, *arguments], cwd=ROOT):
            return status
    return 0


if __name__ == "__main__":
    sys.exit(main())

"""Set up .venv with the package and its test oracles, and run the tests. Arguments go to pytest."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")


def main() -> int:
    if not (PYTHON.exists() and shutil.which("pip", path=PROGRAMS)):
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    print(f"Building the package and installing its test oracles in {ENVIRONMENT}", flush=True)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # the tests start many interpreters
    install = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-compile"]
    for arguments in (
        [*install, "pip>=25.1"],  # the first with --group
        [*install, "--prefer-binary", "--editable", ".", "--group", "test"],
        ["scripts/install_optional.py"],
        ["scripts/install_oracles.py"],
        ["-m", "pytest", *sys.argv[1:]],
    ):
        if status := subprocess.call([PYTHON, *arguments], cwd=ROOT):
            return status
    return 0


if __name__ == "__main__":
    sys.exit(main())

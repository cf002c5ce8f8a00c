"""Runs small programs in new interpreters."""

import os
import subprocess
import sys
import textwrap

PYTHON = [sys.executable]
RUN = [sys.executable, "-m", "rouge_fast", "run"]


def environment(*path):
    inherited = [os.environ["PYTHONPATH"]] if os.environ.get("PYTHONPATH") else []
    return os.environ | {"PYTHONPATH": os.pathsep.join([*map(str, path), *inherited])}


def write(folder, code):
    script = folder / "program.py"
    script.write_text(textwrap.dedent(code), encoding="utf-8")
    return str(script)


def run(folder, code, *, switch=None, path=(), status=0):
    """`switch` holds the options of `rouge-fast run`, if the program is to run under it."""
    prefix = [] if switch is None else [*RUN, *switch, "--"]
    done = subprocess.run(
        [*prefix, *PYTHON, write(folder, code)],
        env=environment(*path),
        cwd=folder,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == status, done.stderr
    return done

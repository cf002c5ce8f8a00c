"""What the platform checks share: a copy of the checkout, tools, builds, and a log for each."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import threading
import venv
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import MappingProxyType

ROOT = Path(__file__).resolve().parents[1]
Command = Sequence[str | Path]
Variables = Mapping[str, str | Path]
NONE: Variables = MappingProxyType({})


class CheckError(Exception):
    pass


def require(condition: object, message: str) -> None:
    if not condition:
        raise CheckError(message)


class Workbench:
    """The folder of one check. `shared` holds what `prepare` made for all of them."""

    # Two installers must not write to one cache at once.
    _conda_lock = threading.Lock()

    def __init__(self, shared: Path, name: str) -> None:
        self.shared = shared
        self.source = shared / "source"
        self.uv = shared / "tools/bin/uv"
        self.folder = shared / name
        self.log = shared / f"{name}.log"
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)
        self.log.write_bytes(b"")

    def prepare(self) -> None:
        """Copy what git sees of the checkout, and make its sdist, which also writes _core.c."""
        if not self.uv.exists():
            venv.create(self.shared / "tools", with_pip=True, symlinks=True)
            self.run(self.uv.with_name("pip"), "install", "uv")
        shutil.rmtree(self.source, ignore_errors=True)
        files = self.run("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT)
        for name in files.splitlines():
            if (ROOT / name).is_file():
                (self.source / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(ROOT / name, self.source / name)
        self.run(self.uv, "build", "--python", sys.executable, "--sdist", cwd=self.source)

    def run(self, *command: str | Path, cwd: Path | None = None, env: Variables = NONE) -> str:
        """Log a command that must succeed, and return its standard output."""
        arguments = list(map(str, command))
        require(shutil.which(arguments[0]), f"{arguments[0]} is missing; see docs/platforms.md")
        self._write(f"$ {shlex.join(arguments)}\n")
        variables = os.environ | {name: str(value) for name, value in env.items()}
        variables.pop("PYTHONDONTWRITEBYTECODE", None)  # the tests start many interpreters
        # Python under Wine starts only if all three streams are pipes.
        done = subprocess.run(
            arguments,
            cwd=cwd or self.folder,
            env=variables,
            input="",
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        self._write(done.stderr + done.stdout)
        require(done.returncode == 0, f"status {done.returncode} from {shlex.join(arguments)}")
        return done.stdout

    def _write(self, text: str) -> None:
        with self.log.open("a", encoding="utf-8") as log:
            log.write(text)

    def tool(self, name: str, *packages: str) -> Command:
        """The command for a program from PyPI. Give the packages if the names differ."""
        first, *others = packages or [name]
        extras = [f"--with={package}" for package in others]
        return [self.uv, "tool", "run", "--python", sys.executable, "--from", first, *extras, name]

    def conda(self, *packages: str, platform: str = "linux-64") -> Path:
        """A prefix with packages from conda-forge."""
        prefix = self.folder / platform
        create = ["micromamba", "create", "-qy", "--override-channels", "-c", "conda-forge"]
        with self._conda_lock:
            self.run(
                *create,
                *("--platform", platform, "--prefix", prefix, *packages),
                env={"CONDA_OVERRIDE_OSX": "13"},
            )
        return prefix

    def pip(self, python: str | Path, *arguments: str | Path, env: Variables = NONE) -> None:
        self.run(self.uv, "pip", "install", "--python", python, *arguments, env=env)

    def environment(self, *requirements: str | Path, env: Variables = NONE) -> Path:
        """The Python of a new virtual environment."""
        venv.create(self.folder / "venv", symlinks=True)
        self.pip(self.folder / "venv/bin/python", *requirements, env=env)
        return self.folder / "venv/bin/python"

    def checkout(self) -> Path:
        """A copy of the source to build in. It keeps its times, so that Cython need not run."""
        return shutil.copytree(self.source, self.folder / "checkout")

    def fingerprint(self, *python: str | Path, env: Variables = NONE) -> dict[str, str]:
        output = self.run(*python, "-m", "tests.platforms.fingerprint", cwd=self.source, env=env)
        digests: dict[str, str] = json.loads(output)
        return digests

    def pytest(self, *command: str | Path, cwd: Path | None = None, env: Variables = NONE) -> str:
        """Run a command that ends in pytest, and return its closing line."""
        options = ["-q", "-rfEs", "--tb=short", f"--basetemp={self.folder / 'tmp'}"]
        output = self.run(*command, *options, cwd=cwd or self.source, env=env)
        return output.splitlines()[-1]

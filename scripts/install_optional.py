"""Install the extras and the optional test packages, as far as this platform has wheels for them.

Most would need C++, Fortran or Rust to build. The tests of a missing one are skipped.
"""

import subprocess
import sys
from pathlib import Path

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib  # which comes with pytest

PROJECT = Path(__file__).resolve().parents[1] / "pyproject.toml"
WHEELS_ONLY = ["--only-binary=:all:", "--no-binary=jieba"]  # jieba is pure Python, and has none


def install(*requirements: str) -> bool:
    command = [sys.executable, "-m", "pip", "install", "--no-compile", *WHEELS_ONLY, *requirements]
    return subprocess.run(command, capture_output=True).returncode == 0


def main() -> None:
    project = tomllib.loads(PROJECT.read_text(encoding="utf-8"))
    groups = [
        *project["project"]["optional-dependencies"].values(),
        project["dependency-groups"]["test-optional"],
    ]
    requirements = sorted({requirement for group in groups for requirement in group})
    if not install(*requirements):
        for requirement in requirements:
            if not install(requirement):
                print(f"pip could not install {requirement} from a wheel; going on without it")


if __name__ == "__main__":
    main()

"""Install the scorers that the drop-ins are tested against, each in its own folder of .oracles/.

They cannot be test dependencies: three of them write the same `rouge` package, and pycocoevalcap
brings a compiler-built dependency and 100 MB of Java that its ROUGE does not use.
"""

import importlib.util
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ORACLES = Path(__file__).resolve().parents[1] / ".oracles"
VERSIONS = {
    "rouge": "1.0.1",
    "rouge-chinese": "1.0.3",
    "py-rouge": "1.1",
    "multilingual-rouge": "0.0.1",
    "pycocoevalcap": "1.2",
}


def install(name: str, version: str) -> None:
    folder = ORACLES / name
    if any(folder.glob(f"*-{version}.dist-info")):
        return
    if importlib.util.find_spec("pip") is None and shutil.which("uv"):
        installer = ["uv", "pip", "install", "--python", sys.executable]
    else:
        installer = [sys.executable, "-m", "pip", "install", "--disable-pip-version-check"]
    # Staged, so that an interrupted run leaves nothing that looks installed.
    with tempfile.TemporaryDirectory(dir=ORACLES) as staging:
        target = Path(staging, name)
        options = ["--quiet", "--no-deps", "--target", str(target)]
        subprocess.run([*installer, *options, f"{name}=={version}"], check=True)
        for unused in "meteor", "spice", "tokenizer", "example":
            shutil.rmtree(target / "pycocoevalcap" / unused, ignore_errors=True)
        shutil.rmtree(folder, ignore_errors=True)
        target.rename(folder)
    print(f"installed {name} {version} in {folder}")


def main() -> None:
    ORACLES.mkdir(exist_ok=True)
    for name, version in VERSIONS.items():
        install(name, version)


if __name__ == "__main__":
    main()

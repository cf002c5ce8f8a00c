"""The file that `rouge-fast switch on` puts in the current environment."""

import re
import site
import sysconfig
from collections.abc import Sequence
from pathlib import Path

_SOURCE = Path(__file__).parents[1] / "_startup" / "lasting.py"
_HEADER = "# Written by `rouge-fast switch on`. Delete it, or run `rouge-fast switch off`.\n"


def path() -> Path:
    """Return the file's place, which is the user's own folder after `pip install --user`."""
    in_user_folder = site.ENABLE_USER_SITE and _SOURCE.is_relative_to(site.getusersitepackages())
    folder = site.getusersitepackages() if in_user_folder else sysconfig.get_path("purelib")
    return Path(folder, "rouge_fast_switch.pth")


def content(names: Sequence[str], force: bool) -> str:
    """Return the file's text. Python runs only those lines of it that start with "import"."""
    code = re.sub(r"(?m)^ *(#.*)?\n", "", _SOURCE.read_text(encoding="ascii"))
    code += f"start({','.join(names)!r}, {force})\n"
    # In a virtual environment, Python reads the file twice. The code is compiled only once.
    once = f"'' if 'rouge_fast_switch' in str(sys.meta_path) else {code!r}"
    return f"{_HEADER}import sys; exec({once}, {{'__name__': 'rouge_fast_switch'}})\n"


def read_options() -> tuple[list[str], bool] | None:
    """Return the names and the `force` that the file holds, or None if there is no file."""
    try:
        text = path().read_text(encoding="ascii", errors="replace")
    except FileNotFoundError:
        return None
    found = re.search(r"start\(\\'([\w,]+)\\', (True|False)\)", text)
    return (found[1].split(","), found[2] == "True") if found else None

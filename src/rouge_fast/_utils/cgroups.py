"""Finds the Linux control groups that limit this process's memory and CPU time."""

import os
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath


def read_text(path: Path) -> str:
    """Return a file's text, or nothing if it cannot be read."""
    try:
        return os.fsdecode(path.read_bytes())
    except OSError:
        return ""


def cgroup_folders(controller: str, root: Path = Path("/")) -> Iterator[tuple[str, Path]]:
    """Yield the version ("cgroup" or "cgroup2") and folder of this process's group and its parents.

    `controller` is "memory" or "cpu". `root` holds /proc and /sys.
    """
    groups = {
        "cgroup" if controllers else "cgroup2": PurePosixPath(path)
        for controllers, path in re.findall(
            r"^\d+:([^:]*):(.*)$", read_text(root / "proc/self/cgroup"), re.MULTILINE
        )
        if not controllers or controller in controllers.split(",")
    }
    mounts = r"^(?:\S+ ){3}(\S+) /(\S*) .* - (cgroup2?) \S+ (\S+)$"
    for top, mount_point, version, options in re.findall(
        mounts, read_text(root / "proc/self/mountinfo"), re.MULTILINE
    ):
        if version in groups and (version == "cgroup2" or controller in options.split(",")):
            group = groups[version]
            below = group.relative_to(top) if group.is_relative_to(top) else PurePosixPath()
            for path in (below, *below.parents):
                yield version, root / mount_point / path

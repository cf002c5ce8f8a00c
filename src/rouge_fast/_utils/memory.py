"""How much more memory this process can take before it fails or is killed.

psutil knows nothing of containers, where a large allocation succeeds and then ends the process.
"""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

# For each version of control groups: the files of the limit and the usage, and the prefix of the
# lines of memory.stat that count the groups below too.
_CGROUP_FILES = {
    "cgroup2": ("memory.max", "memory.current", ""),
    "cgroup": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
}


class AvailableMemory(NamedTuple):
    size: int  # in bytes
    limit: str  # what sets it


def available_memory(root: Path = Path("/")) -> AvailableMemory | None:
    """Return the tightest of the limits that can be found. `root` holds /proc and /sys."""
    rooms = [*_machine_room(root), *_container_rooms(root), *_address_space_rooms(root)]
    return min((AvailableMemory(max(size, 0), limit) for size, limit in rooms), default=None)


def describe_size(size: float) -> str:
    for unit, scale in (("TB", 1e12), ("GB", 1e9)):
        if size >= scale:
            return f"{size / scale:,.1f} {unit}"
    return f"{size / 1e6:,.0f} MB"


def _read(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes())
    except OSError:
        return ""


def _read_sizes(path: Path) -> dict[str, int]:
    """Read lines like "MemAvailable: 12 kB" or "active_file 12288" as bytes."""
    lines = re.findall(r"^(\w+):?\s+(\d+)( kB)?$", _read(path), re.MULTILINE)
    return {name: int(number) * (1024 if unit else 1) for name, number, unit in lines}


def _machine_room(root: Path) -> Iterator[AvailableMemory]:
    sizes = _read_sizes(root / "proc/meminfo")
    if "MemAvailable" in sizes:
        yield AvailableMemory(sizes["MemAvailable"], "this machine's free memory")
    elif sys.platform == "win32":
        import ctypes

        status = (ctypes.c_uint64 * 8)(64)  # MEMORYSTATUSEX, which starts with its own size
        if ctypes.windll.kernel32.GlobalMemoryStatusEx(status):
            yield AvailableMemory(status[2], "this machine's free memory")
            yield AvailableMemory(status[6], "the address space")
    elif "SC_PHYS_PAGES" in os.sysconf_names:
        size = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
        if size > 0:
            yield AvailableMemory(size, "this machine's memory")


def _cgroup_folders(root: Path) -> Iterator[tuple[str, Path]]:
    """Yield the version and folder of this process's memory group, and of each above it."""
    groups = {
        "cgroup" if controllers else "cgroup2": PurePosixPath(path)
        for controllers, path in re.findall(
            r"^\d+:([^:]*):(.*)$", _read(root / "proc/self/cgroup"), re.MULTILINE
        )
        if not controllers or "memory" in controllers.split(",")
    }
    mounts = r"^(?:\S+ ){3}(\S+) /(\S*) .* - (cgroup2?) \S+ (\S+)$"
    for top, mount_point, version, options in re.findall(
        mounts, _read(root / "proc/self/mountinfo"), re.MULTILINE
    ):
        if version in groups and (version == "cgroup2" or "memory" in options.split(",")):
            group = groups[version]
            below = group.relative_to(top) if group.is_relative_to(top) else PurePosixPath()
            for path in (below, *below.parents):
                yield version, root / mount_point / path


def _container_rooms(root: Path) -> Iterator[AvailableMemory]:
    for version, folder in _cgroup_folders(root):
        limit_file, usage_file, prefix = _CGROUP_FILES[version]
        limit, usage = _read(folder / limit_file).strip(), _read(folder / usage_file).strip()
        if limit.isdecimal() and usage.isdecimal():
            sizes = _read_sizes(folder / "memory.stat")
            cache = sum(sizes.get(f"{prefix}{state}_file", 0) for state in ("active", "inactive"))
            yield AvailableMemory(int(limit) - int(usage) + cache, "the container's memory limit")


def _address_space_rooms(root: Path) -> Iterator[AvailableMemory]:
    if sys.platform != "win32":
        import resource

        used = _read_sizes(root / "proc/self/status")
        for kind, field, name in (
            (resource.RLIMIT_AS, "VmSize", "the address-space limit (ulimit -v)"),
            (resource.RLIMIT_DATA, "VmData", "the data limit (ulimit -d)"),
        ):
            limit = resource.getrlimit(kind)[0]
            if limit != resource.RLIM_INFINITY:
                yield AvailableMemory(limit - used.get(field, 0), name)

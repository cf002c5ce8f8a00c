"""Finds how much more memory this process can take, and how many CPUs its container allows.

psutil knows nothing of containers, where a large allocation succeeds and then ends the process.
"""

import os
import re
import sys
from collections.abc import Iterator
from functools import cache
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
    limit: str  # This names what sets the size.


def available_memory(root: Path = Path("/")) -> AvailableMemory | None:
    """Return the tightest of the limits that can be found. `root` holds /proc and /sys."""
    limits = [*_on_machine(root), *_in_containers(root), *_in_address_space(root)]
    return min((AvailableMemory(max(size, 0), limit) for size, limit in limits), default=None)


def describe_size(size: float) -> str:
    for unit, scale in (("TB", 1e12), ("GB", 1e9)):
        if size >= scale:
            return f"{size / scale:,.1f} {unit}"
    return f"{size / 1e6:,.0f} MB"


def _read_sizes(path: Path) -> dict[str, int]:
    """Read lines like "MemAvailable: 12 kB" or "active_file 12288" as bytes."""
    lines = re.findall(r"^(\w+):?\s+(\d+)( kB)?$", _read_text(path), re.MULTILINE)
    return {name: int(number) * (1024 if unit else 1) for name, number, unit in lines}


def _on_machine(root: Path) -> Iterator[AvailableMemory]:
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


def _in_containers(root: Path) -> Iterator[AvailableMemory]:
    for version, folder in _cgroup_folders("memory", root):
        limit_file, usage_file, prefix = _CGROUP_FILES[version]
        limit, usage = (_read_text(folder / name).strip() for name in (limit_file, usage_file))
        if limit.isdecimal() and usage.isdecimal():
            sizes = _read_sizes(folder / "memory.stat")
            # Version 1 gives the limit of parents whose folders a container cannot see.
            size = min(int(limit), sizes.get("hierarchical_memory_limit", int(limit)))
            cache = sum(sizes.get(f"{prefix}{state}_file", 0) for state in ("active", "inactive"))
            yield AvailableMemory(size - int(usage) + cache, "the container's memory limit")


def _in_address_space(root: Path) -> Iterator[AvailableMemory]:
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


@cache
def cpu_quota(root: str = "/") -> int | None:
    """Return how many CPUs the control groups let this process keep busy, or None for no limit."""
    limits = []
    for version, folder in _cgroup_folders("cpu", Path(root)):
        names = ["cpu.max"] if version == "cgroup2" else ["cpu.cfs_quota_us", "cpu.cfs_period_us"]
        match " ".join(_read_text(folder / name) for name in names).split():
            case [quota, period] if quota.isdecimal() and period.isdecimal() and int(period):
                limits.append(max(1, -(-int(quota) // int(period))))
    return min(limits, default=None)


def _read_text(path: Path) -> str:
    """Return a file's text, or nothing if it cannot be read."""
    try:
        return os.fsdecode(path.read_bytes())
    except OSError:
        return ""


def _cgroup_folders(controller: str, root: Path = Path("/")) -> Iterator[tuple[str, Path]]:
    """Yield the version ("cgroup" or "cgroup2") and folder of this process's group and its parents.

    `controller` is "memory" or "cpu". `root` holds /proc and /sys.
    """
    groups = {
        "cgroup" if controllers else "cgroup2": PurePosixPath(path)
        for controllers, path in re.findall(
            r"^\d+:([^:]*):(.*)$", _read_text(root / "proc/self/cgroup"), re.MULTILINE
        )
        if not controllers or controller in controllers.split(",")
    }
    mounts = r"^(?:\S+ ){3}(\S+) /(\S*) .* - (cgroup2?) \S+ (\S+)$"
    for top, mount_point, version, options in re.findall(
        mounts, _read_text(root / "proc/self/mountinfo"), re.MULTILINE
    ):
        if version in groups and (version == "cgroup2" or controller in options.split(",")):
            group = groups[version]
            below = group.relative_to(top) if group.is_relative_to(top) else PurePosixPath()
            for path in (below, *below.parents):
                yield version, root / mount_point / path

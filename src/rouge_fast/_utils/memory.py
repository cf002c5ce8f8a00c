"""Finds how much more memory this process can take before it fails or is killed.

psutil knows nothing of containers, where a large allocation succeeds and then ends the process.
"""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from rouge_fast._utils.cgroups import cgroup_folders, read_text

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
    lines = re.findall(r"^(\w+):?\s+(\d+)( kB)?$", read_text(path), re.MULTILINE)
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
    for version, folder in cgroup_folders("memory", root):
        limit_file, usage_file, prefix = _CGROUP_FILES[version]
        limit, usage = (read_text(folder / name).strip() for name in (limit_file, usage_file))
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

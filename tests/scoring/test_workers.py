"""workers=-1 uses the CPUs that the process may really use."""

import os
import sys

import pytest

from rouge_fast._utils import machine, parallel

VERSION_2 = {
    "proc/self/cgroup": "0::/pod/job\n",
    "proc/self/mountinfo": "30 23 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw\n",
}
VERSION_1 = {
    "proc/self/cgroup": "5:cpu,cpuacct:/pod/job\n4:cpuset:/other\n",
    "proc/self/mountinfo": "40 30 0:31 / /sys/fs/cgroup ro - cgroup cgroup rw,cpu,cpuacct\n",
    "sys/fs/cgroup/pod/cpu.cfs_period_us": "100000\n",
    "sys/fs/cgroup/pod/job/cpu.cfs_period_us": "50000\n",
}


@pytest.mark.parametrize(
    ("system", "limits", "expected"),
    [
        ({}, {}, None),
        (VERSION_2, {"job/cpu.max": "max 100000"}, None),
        (VERSION_2, {"job/cpu.max": "250000 100000"}, 3),
        (VERSION_2, {"job/cpu.max": "1000 100000"}, 1),
        (VERSION_2, {"job/cpu.max": "800000 100000", "cpu.max": "200000 100000"}, 2),
        (VERSION_1, {"job/cpu.cfs_quota_us": "-1"}, None),
        (VERSION_1, {"job/cpu.cfs_quota_us": "200000"}, 4),
        (VERSION_1, {"job/cpu.cfs_quota_us": "-1", "cpu.cfs_quota_us": "200000"}, 2),
    ],
)
def test_the_quota_is_the_least_of_the_group_and_its_parents(tmp_path, system, limits, expected):
    files = system | {f"sys/fs/cgroup/pod/{name}": f"{text}\n" for name, text in limits.items()}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text.encode())
    assert machine.cpu_quota(str(tmp_path)) == expected


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has control groups")
@pytest.mark.parametrize(
    ("setting", "quota", "expected"),
    [("", None, 64), ("", 3, 3), ("", 99, 64), ("5", 3, 5), ("default", 3, 3), ("0", None, 64)],
)
def test_every_cpu_heeds_the_quota_and_the_setting(monkeypatch, setting, quota, expected):
    monkeypatch.setenv("PYTHON_CPU_COUNT", setting)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(64)))
    monkeypatch.setattr(machine, "cpu_quota", lambda: quota)
    assert (parallel.count_workers(-1), parallel.count_workers(7)) == (expected, 7)

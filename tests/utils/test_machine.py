"""A matrix that cannot fit is refused before it is allocated."""

import subprocess
import sys

import pytest

from rouge_fast import Scorer
from rouge_fast._utils.machine import available_memory

MB = 10**6
MACHINE = {"proc/meminfo": "MemTotal: 8000000 kB\nMemAvailable:    4000000 kB\n"}
VERSION_2 = {
    "proc/self/cgroup": "0::/pod/job\n",
    "proc/self/mountinfo": "30 23 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw\n",
    "sys/fs/cgroup/pod/job/memory.max": "max\n",
    "sys/fs/cgroup/pod/job/memory.current": f"{100 * MB}\n",
}
POD = {
    "sys/fs/cgroup/pod/memory.max": f"{900 * MB}\n",
    "sys/fs/cgroup/pod/memory.current": f"{500 * MB}\n",
    "sys/fs/cgroup/pod/memory.stat": f"anon 1\nactive_file {20 * MB}\ninactive_file {30 * MB}\n",
}
# Docker mounts the container's own group as the top.
VERSION_1 = {
    "proc/self/cgroup": "5:cpu,cpuacct:/other\n4:memory:/docker/abc\n0::/\n",
    "proc/self/mountinfo": (
        "40 30 0:31 /other /sys/fs/cgroup/cpu ro - cgroup cgroup rw,cpu,cpuacct\n"
        "41 30 0:32 /docker/abc /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n"
    ),
    "sys/fs/cgroup/memory/memory.limit_in_bytes": f"{300 * MB}\n",
    "sys/fs/cgroup/memory/memory.usage_in_bytes": f"{200 * MB}\n",
    "sys/fs/cgroup/memory/memory.stat": f"inactive_file 1\ntotal_inactive_file {5 * MB}\n",
}
HIDDEN_PARENT = {
    "sys/fs/cgroup/memory/memory.limit_in_bytes": f"{2**63 - 4096}\n",
    "sys/fs/cgroup/memory/memory.stat": f"hierarchical_memory_limit {250 * MB}\n",
}


@pytest.mark.parametrize(
    ("files", "size", "limit"),
    [
        ({}, 4_096_000_000, "machine"),
        (VERSION_2, 4_096_000_000, "machine"),
        ({**VERSION_2, **POD}, 450 * MB, "container"),
        ({**VERSION_2, **POD, "sys/fs/cgroup/pod/memory.max": "1\n"}, 0, "container"),
        (VERSION_1, 105 * MB, "container"),
        ({**VERSION_1, **HIDDEN_PARENT}, 50 * MB, "container"),
        ({**VERSION_1, "proc/self/cgroup": "4:memory:/elsewhere\n"}, 105 * MB, "container"),
        ({**VERSION_1, "proc/self/mountinfo": "\0 nonsense"}, 4_096_000_000, "machine"),
    ],
)
def test_the_tightest_limit_counts(tmp_path, files, size, limit):
    for name, content in {**MACHINE, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content, newline="\n")
    room = available_memory(tmp_path)
    assert room.size == size
    assert limit in room.limit


def test_a_system_without_proc_still_has_a_limit(tmp_path):
    assert 100 * MB < available_memory(tmp_path).size < 10**14


@pytest.mark.parametrize("tokenizer", ["unicode", pytest.fail])
def test_a_huge_matrix_is_refused_before_tokenizing(tokenizer):
    texts = ["a"] * 1_000_000
    with pytest.raises(MemoryError, match=r"1,000,000 x 1,000,000 pairs needs 96.0 TB.*at a time"):
        Scorer(tokenizer=tokenizer).score_matrix(predictions=texts, references=texts)


LIMITED = """
import re, resource, sys
from rouge_fast import Scorer

used = int(re.search(sys.argv[2] + r":\\s+(\\d+)", open("/proc/self/status").read())[1]) * 1024
resource.setrlimit(getattr(resource, sys.argv[1]), (used + 200_000_000,) * 2)
scorer, texts = Scorer(["rougeL"]), ["a b"] * 4000
try:
    scorer.score_matrix(predictions=texts, references=texts)
except MemoryError as error:
    print(error)
    advised = int(re.search(r"score ([\\d,]+) predictions", str(error))[1].replace(",", ""))
    print(scorer.score_matrix(predictions=texts[:advised], references=texts).mean()["rougeL"][2])
"""


@pytest.mark.measures
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces these limits")
@pytest.mark.parametrize(
    ("limit", "field", "name"),
    [("RLIMIT_AS", "VmSize", "ulimit -v"), ("RLIMIT_DATA", "VmData", "ulimit -d")],
)
def test_a_real_limit_is_named_and_the_advice_fits(limit, field, name):
    command = [sys.executable, "-c", LIMITED, limit, field]
    refusal, mean = subprocess.check_output(command, text=True).splitlines()
    assert "needs 384 MB" in refusal
    assert name in refusal
    assert mean == "1.0"

"""Check, on one x86-64 Linux machine, all that it can of the platforms that get wheels.

Every build that can run must give the digests of tests/platforms/fingerprint.py that the wheel
gives. docs/platforms.md says what each check needs.
"""

import argparse
import json
import math
import os
import shlex
import shutil
import sys
import sysconfig
import tempfile
import time
import zipfile
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from _workbench import CheckError, Command, Variables, Workbench, require

OLDEST, NEWEST, FREE_THREADED = "3.10", "3.15", "3.14"
FOREIGN = "3.12"  # the Python of the builds for ARM and macOS
# Later versions of Python and of NumPy call functions that Wine 8 lacks.
WINDOWS = "3.11"
WINDOWS_PACKAGES = [
    *("numpy<2", "pandas<3", "pyarrow<20", "scipy<1.14", "msgspec", "xopen"),
    *("colorama", "jieba", "openpyxl", "PyStemmer", "rapidfuzz", "python-calamine"),
]
KERNEL_TESTS = [
    *("tests/scoring/test_kernels.py", "tests/text/test_tokenizers.py"),
    *("tests/scoring/test_ready_tokens.py", "tests/search/test_contamination.py"),
    *("tests/search/test_deduplicate.py", "tests/search/test_nearest.py"),
]
CORE_TESTS = [
    *("tests/platforms", "tests/scoring", "tests/text", "tests/search", "tests/explain"),
    *("tests/safety", "tests/test_stats.py", "tests/test_rewards.py"),
    *("tests/compat/test_rouge_kernels.py", "tests/compat/test_aggregator.py"),
    *("tests/compat/test_punkt.py", "tests/compat/rouge155/test_lists.py"),
]
# These spend their time in Python, in the readers or the originals. Only `fuzz` sanitizes them.
SLOWER_TESTS = [
    *("tests/compat/test_rouge_score.py", "tests/compat/test_py_rouge.py", "tests/io"),
    *("tests/compat/test_rouge_metric.py", "tests/compat/test_multilingual_rouge.py"),
]
EXTRAS = "excel,icu,jieba,rjieba,sentencex,snowball"
# These spend their time in Python, which the sanitizers slow, on paths that other tests take too.
SLOW_REPEATS = "test_coverage or false_alarm or with_scipy or full_word_list or dask_ or NewProcess"
SANITIZERS = "-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-wrapv"
ORIGINAL_MEAN = """
from statistics import fmean
from rouge_score.rouge_scorer import RougeScorer
files = [open(name, encoding="utf-8") for name in ("references.txt", "predictions.txt")]
print(fmean(RougeScorer(["rougeL"]).score(*pair)["rougeL"].fmeasure for pair in zip(*files)))
"""


class Wheel(NamedTuple):
    file: Path
    python: Path  # of an environment that has it installed
    digests: dict[str, str]


WHEEL: Future[Wheel] = Future()


def same_results(digests: dict[str, str], simd: str) -> str:
    expected = WHEEL.result().digests | {"simd": simd}
    different = [area for area in expected if digests[area] != expected[area]]
    require(not different, f"{', '.join(different)} should be as in {expected}")
    return f"{simd} gives the same results"


def score_files(bench: Workbench, python: Path) -> str:
    """The installed command's scores, checked against rouge-score's."""
    for name in "predictions.txt", "references.txt":
        shutil.copy(bench.source / "examples" / name, bench.folder)
    files = "-p", "predictions.txt", "-r", "references.txt"
    arguments = "score", *files, "--tokenizer=ascii", "--json"
    scores = json.loads(bench.run(python.with_name("rouge-fast"), *arguments))["scores"]
    bench.pip(python, "rouge-score")
    expected = float(bench.run(python, "-c", ORIGINAL_MEAN))
    require(math.isclose(scores["rougeL"]["fmeasure"], expected), f"ROUGE-L should be {expected}")
    return "scores files outside the checkout"


def test_requirements(bench: Workbench, *groups: str) -> list[str]:
    return [f"--group={bench.source / 'pyproject.toml'}:{group}" for group in ("test", *groups)]


def wheel(bench: Workbench) -> str:
    """Build a wheel from the sdist, and install it outside the checkout."""
    try:
        (sdist,) = bench.source.glob("dist/*.tar.gz")
        bench.run(bench.uv, "build", "--python", sys.executable, "--wheel", "-o", ".", sdist)
        (file,) = bench.folder.glob("*.whl")
        python = bench.environment(file)
        WHEEL.set_result(Wheel(file, python, bench.fingerprint(python)))
    finally:
        if not WHEEL.done():
            WHEEL.set_exception(CheckError("there is no wheel to compare with"))
    with zipfile.ZipFile(file) as archive:
        names = archive.namelist()
    folders = {name.split("/")[0] for name in names if ".dist-info/" not in name}
    require(folders == {"rouge_fast"}, f"the wheel installs {folders}")
    notices = [f"licenses/{path.name}" for path in bench.source.glob("licenses/*")]
    for notice in "LICENSE", *notices:
        require(any(name.endswith(notice) for name in names), f"the wheel lacks {notice}")
    sources = [path.relative_to(bench.source / "src") for path in bench.source.glob("src/*/**/*")]
    missing = [
        str(path)
        for path in sources
        if path.parts[0] == "rouge_fast"
        and path.suffix not in ("", ".c", ".h", ".pxd", ".pxi", ".pyx")
        and str(path) not in names
    ]
    require(not missing, f"the wheel lacks {missing}")
    return f"{file.name} ({file.stat().st_size / 1e6:.1f} MB) {score_files(bench, python)}"


def packaging(bench: Workbench) -> str:
    """Audit and test the wheel as a release would, and validate the workflows and the citation."""
    bench.run(bench.conda("actionlint", "shellcheck") / "bin/actionlint", *workflows(bench))
    schema = ["--builtin-schema", "vendor.citation-file-format", "--default-filetype", "yaml"]
    bench.run(*bench.tool("check-jsonschema"), *schema, bench.source / "CITATION.cff")
    builds = []
    for system, processors in [
        ("linux", "x86_64,aarch64"),
        ("macos", "x86_64,arm64"),
        ("windows", "AMD64"),
    ]:
        options = ["--print-build-identifiers", "--platform", system, "--archs", processors]
        builds += bench.run(*bench.tool("cibuildwheel"), *options, cwd=bench.source).split()
    pythons = {build.split("-")[0] for build in builds}
    wanted = {f"cp{v.replace('.', '')}" for v in (OLDEST, NEWEST, f"{FREE_THREADED}t")}
    require(wanted <= pythons, f"cibuildwheel would build only for {sorted(pythons)}")
    file = WHEEL.result().file
    bench.run(*bench.tool("twine"), "check", "--strict", file, *bench.source.glob("dist/*.tar.gz"))
    bench.run(*bench.tool("auditwheel", "auditwheel", "patchelf"), "repair", "-w", ".", file)
    (repaired,) = bench.folder.glob("*.whl")
    with zipfile.ZipFile(repaired) as archive:
        require(not any(".libs/" in n for n in archive.namelist()), "the core needs a library")
    tests = test_as_cibuildwheel(bench, repaired)
    return f"cibuildwheel lists {len(builds)} wheels; auditwheel gives {repaired.name}; {tests}"


def test_as_cibuildwheel(bench: Workbench, file: Path) -> str:
    """Run a wheel's tests with only the files and packages that cibuildwheel gives them."""
    import tomllib

    project = tomllib.loads((bench.source / "pyproject.toml").read_text(encoding="utf-8"))
    options = project["tool"]["cibuildwheel"]
    python = bench.environment(file, *test_requirements(bench))
    for name in options["test-sources"]:
        copy = shutil.copytree if (bench.source / name).is_dir() else shutil.copy
        copy(bench.source / name, bench.folder / name)
    _, *arguments = shlex.split(options["test-command"])
    return bench.run(python, *arguments, env=options["test-environment"]).splitlines()[-1]


def workflows(bench: Workbench) -> list[Path]:
    return sorted(bench.source.glob(".github/workflows/*.yml"))


def git(bench: Workbench) -> str:
    """Install with pip from a local git URL."""
    checkout = bench.checkout()
    author = ["-c", "user.name=check", "-c", "user.email=check@localhost"]
    for command in ["init"], ["add", "."], [*author, "commit", "-m", "Check"]:
        bench.run("git", *command, cwd=checkout)
    python = bench.environment("pip")
    bench.run(python, "-m", "pip", "install", f"git+{checkout.as_uri()}")
    return score_files(bench, python)


def run_sanitized(bench: Workbench, *arguments: str) -> str:
    """Build with the sanitizers, and run Python with arguments that start pytest."""
    checkout = bench.checkout()
    requirements = f"{checkout}[{EXTRAS}]", *test_requirements(bench, "test-optional")
    python = bench.environment(*requirements, env={"ROUGE_FAST_FLAGS": SANITIZERS})
    (core,) = bench.folder.glob("venv/lib/*/site-packages/rouge_fast/_core.*.so")
    binary = core.read_bytes()
    require(b"__asan_report" in binary and b"__ubsan_handle" in binary, "no sanitizers built in")
    bench.run(python, checkout / "scripts/install_oracles.py", env={"PATH": with_uv(bench)})
    # Without libstdc++ from the start, the sanitizer aborts when a C++ package throws.
    libraries = [
        bench.run("gcc", f"-print-file-name=lib{n}.so").strip() for n in ("asan", "stdc++")
    ]
    variables = {
        "LD_PRELOAD": " ".join(libraries),
        # Python leaves objects behind at exit. A failed allocation must become a MemoryError.
        "ASAN_OPTIONS": "detect_leaks=0:allocator_may_return_null=1:malloc_context_size=2",
        "UBSAN_OPTIONS": "print_stacktrace=1",
        "PYTHONMALLOC": "malloc",
    }
    # A report is written to the descriptor just before the process ends, so leave that alone.
    # GCC 12's ASan can leave its allocator locked in a child that is forked beside other threads.
    left_out = f"{SLOW_REPEATS} or after_fork_while"
    options = ["--capture=sys", "-m", "not measures", "-k", f"not ({left_out})"]
    return bench.pytest(python, *arguments, *options, cwd=checkout, env=variables)


def sanitizers(bench: Workbench) -> str:
    """Run the core's tests under AddressSanitizer and UndefinedBehaviorSanitizer."""
    return run_sanitized(bench, "-m", "pytest", *CORE_TESTS)


def fuzz(bench: Workbench) -> str:
    """Fuzz the core and the readers under the sanitizers, for FUZZ_MINUTES (default: 5)."""
    minutes = os.environ.get("FUZZ_MINUTES", "5")
    return run_sanitized(bench, "scripts/fuzz.py", "--minutes", minutes, *CORE_TESTS, *SLOWER_TESTS)


def with_uv(bench: Workbench) -> str:
    return f"{bench.uv.parent}{os.pathsep}{os.environ['PATH']}"


def whole_suite(bench: Workbench, package: str, variables: Variables) -> str:
    """The README's test command, in a fresh copy, on another Python."""
    checkout = bench.checkout()
    command = bench.conda(package) / "bin/python", "scripts/test.py"
    tests = bench.pytest(*command, cwd=checkout, env={"CI": "", **variables})
    digests = bench.fingerprint(checkout / ".venv/bin/python", env=variables)
    return f"{tests}; {same_results(digests, WHEEL.result().digests['simd'])}"


def oldest(bench: Workbench) -> str:
    """Run all tests on the oldest Python and the oldest dependencies allowed."""
    constraints = bench.source / "scripts/oldest-dependencies.txt"
    return whole_suite(bench, f"python={OLDEST}", {"PIP_CONSTRAINT": constraints})


def newest(bench: Workbench) -> str:
    """Run all tests on the newest Python."""
    return whole_suite(bench, f"python={NEWEST}", {})


def free_threaded(bench: Workbench) -> str:
    """Run all tests with the GIL off, which importing some oracles would turn on."""
    return whole_suite(bench, f"python-freethreading={FREE_THREADED}", {"PYTHON_GIL": "0"})


def scalar(bench: Workbench) -> str:
    """Build without vector instructions, and test the kernels."""
    requirements = bench.checkout(), *test_requirements(bench, "test-optional")
    python = bench.environment(*requirements, env={"ROUGE_FAST_FLAGS": "-DROUGE_FAST_SCALAR"})
    tests = bench.pytest(python, "-m", "pytest", *KERNEL_TESTS)
    return f"{tests}; {same_results(bench.fingerprint(python), 'scalar')}"


def no_avx2(bench: Workbench) -> str:
    """Run the wheel on an emulated processor of 2008, and test the kernels that it would use."""
    python = bench.environment(WHEEL.result().file, *test_requirements(bench, "test-optional"))
    tests = bench.pytest(python, "-m", "pytest", "--baseline-simd", *KERNEL_TESTS)
    emulated = "qemu-x86_64", "-cpu", "Nehalem", python
    digests = bench.fingerprint(*emulated, env={"OPENBLAS_CORETYPE": "Nehalem"})
    return f"{tests}; {same_results(digests, 'sse2')}"


def cross_compile(
    bench: Workbench, name: str, compiler: Command, include: Path, link: Command = ("-shared",)
) -> Path:
    """Run setup.py with another system's compiler and Python headers. Return the built tree."""
    python = bench.folder / "venv/bin/python"
    if not python.exists():
        bench.environment("setuptools", "Cython")
        bench.checkout()
    variables = {
        "CC": shlex.join(map(str, compiler)),
        "LDSHARED": shlex.join(map(str, [*compiler, *link])),
        "CFLAGS": f"-DNDEBUG -fwrapv -I{include}",
        "SETUPTOOLS_EXT_SUFFIX": ".pyd" if "windows" in name else ".so",
    }
    built = bench.folder / name
    build = "setup.py", "--quiet", "build", "--force", "--build-lib", built
    bench.run(python, *build, cwd=bench.folder / "checkout", env=variables)
    return built


def foreign_packages(
    bench: Workbench, target: Path, platform: str, version: str, *packages: str
) -> None:
    options = "--python-platform", platform, "--python-version", version, "--target", target
    bench.pip(sys.executable, *options, "rich", "webencodings", *packages)


def neon(bench: Workbench) -> str:
    """Build for 64-bit ARM with GCC, and run it under QEMU."""
    prefix = bench.conda(f"python={FOREIGN}", platform="linux-aarch64")
    include = prefix / f"include/python{FOREIGN}"
    built = cross_compile(bench, "aarch64", ["aarch64-linux-gnu-gcc"], include)
    foreign_packages(bench, built, "aarch64-manylinux_2_28", FOREIGN, "numpy")
    python = "qemu-aarch64", "-cpu", "cortex-a72", "-L", "/usr/aarch64-linux-gnu"
    digests = bench.fingerprint(*python, prefix / "bin/python", env={"PYTHONPATH": built})
    return same_results(digests, "neon")


def zig(bench: Workbench, target: str) -> Command:
    return [*bench.tool("python-zig", "ziglang"), "cc", "-target", target]


def windows(bench: Workbench) -> str:
    """Build the code meant for MSVC with Clang, and test it on Windows' Python under Wine."""
    prefix = bench.conda(f"python={WINDOWS}", platform="win-64")
    as_msvc = "-fms-extensions", "-include", Path(__file__).resolve().with_name("as_msvc.h")
    compiler = *zig(bench, "x86_64-windows-gnu"), *as_msvc
    link = "-shared", prefix / f"libs/python{WINDOWS.replace('.', '')}.lib"
    built = cross_compile(bench, "windows", compiler, prefix / "include", link)
    random = Path(__file__).resolve().with_name("wine_random.c"), "-shared", "-ladvapi32"
    bench.run(*zig(bench, "x86_64-windows-gnu"), *random, "-o", prefix / "bcryptprimitives.dll")
    packages = prefix / "Lib/site-packages"
    shutil.copytree(built, packages, dirs_exist_ok=True)
    requirements = *test_requirements(bench), *WINDOWS_PACKAGES
    foreign_packages(bench, packages, "x86_64-pc-windows-msvc", WINDOWS, *requirements)
    checkout = bench.folder / "checkout"
    installer = bench.folder / "venv/bin/python", checkout / "scripts/install_oracles.py"
    bench.run(*installer, env={"PATH": with_uv(bench)})
    variables = {
        "CI": "",
        "WINEPREFIX": bench.folder / "wine",
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml,winedbg.exe=",  # which would wait at a dialog
    }
    python = "wine", prefix / "python.exe"
    tests = bench.pytest(*python, "-m", "pytest", cwd=checkout, env=variables)
    return f"{tests}; {same_results(bench.fingerprint(*python, env=variables), 'sse2')}"


def macos(bench: Workbench) -> str:
    """Compile and link for both processors of macOS."""
    include = bench.conda(f"python={FOREIGN}", platform="osx-arm64") / f"include/python{FOREIGN}"
    for target in "aarch64-macos", "x86_64-macos":
        link = "-shared", "-undefined", "dynamic_lookup"
        cross_compile(bench, target, zig(bench, target), include, link)
    return "compiles and links for arm64 and x86-64"


def musl(bench: Workbench) -> str:
    """Compile and link against musl."""
    include = Path(sysconfig.get_path("include"))
    cross_compile(bench, "musl", zig(bench, "x86_64-linux-musl"), include)
    return "compiles and links for x86-64"


# The wheel first, since others wait for it; then the longest first.
CHECKS: dict[str, Callable[[Workbench], str]] = {
    check.__name__.replace("_", "-"): check
    for check in [
        *(wheel, oldest, newest, free_threaded, fuzz, sanitizers, windows, macos, neon),
        *(scalar, git, musl, no_avx2, packaging),
    ]
}
NEED_NO_WHEEL = {"git", "fuzz", "sanitizers", "macos", "musl"}


def perform(folder: Path, name: str, check: Callable[[Workbench], str | None]) -> bool:
    start = time.monotonic()
    bench = Workbench(folder, name)
    try:
        passed, outcome = True, check(bench)
    except CheckError as error:
        tail = bench.log.read_text(encoding="utf-8", errors="replace").splitlines()[-80:]
        passed, outcome = False, "\n    ".join([f"{error}. The end of {bench.log}:", *tail])
    seconds = time.monotonic() - start
    print(
        f"{'ok' if passed else 'FAILED':6} {name:13} {seconds:4.0f} s  {outcome or ''}", flush=True
    )
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="\n".join(f"  {name:14} {check.__doc__}" for name, check in CHECKS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("checks", nargs="*", metavar="CHECK", help="default: all")
    parser.add_argument("--jobs", type=int, default=2, help="checks at a time (default: 2)")
    options = parser.parse_args()
    if unknown := set(options.checks) - set(CHECKS):
        parser.error(f"no check {', '.join(sorted(unknown))}; choose from {', '.join(CHECKS)}")
    chosen = set(options.checks or CHECKS)
    if chosen - NEED_NO_WHEEL:
        chosen.add("wheel")
    names = [name for name in CHECKS if name in chosen]

    folder = Path(tempfile.mkdtemp(prefix="rouge-fast-platforms-"))
    print(f"Builds and logs are in {folder}, which is kept if a check fails", flush=True)
    if not perform(folder, "sdist", Workbench.prepare):
        return 1
    with ThreadPoolExecutor(options.jobs) as pool:
        outcomes = list(pool.map(lambda name: perform(folder, name, CHECKS[name]), names))
    if not all(outcomes):
        return 1
    shutil.rmtree(folder)
    return 0


if __name__ == "__main__":
    sys.exit(main())

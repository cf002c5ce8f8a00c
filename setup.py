"""Builds the one extension and the package's page. The rest is declared in pyproject.toml."""

import os
import runpy
import sys
from glob import glob

from Cython.Build import cythonize
from setuptools import Extension, setup

# A fused multiply-add would change the last bit of F. The optimisation level is given here
# because a CFLAGS variable replaces Python's own flags.
if sys.platform == "win32":
    FLAGS = ["/O2", "/fp:strict", "/std:c11", "/utf-8"]
else:
    FLAGS = ["-O3", "-g0", "-ffp-contract=off"]
if sys.platform == "linux":
    # GCC stops inlining once a file has grown by a fixed share, wherever that leaves the hot loops.
    FLAGS.append("--param=inline-unit-growth=1000")

# For debugging and sanitizers. Unlike CFLAGS, these come last, and so win.
EXTRA_FLAGS = os.environ.get("ROUGE_FAST_FLAGS", "").split()

# A "# cython:" header in _core.pyx would not reach the .pxd kernels.
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "cdivision": True,
    "auto_pickle": False,
    "autotestdict": False,
    "freethreading_compatible": True,
}

core = Extension(
    "rouge_fast._core",
    ["src/rouge_fast/_core.pyx"],
    include_dirs=["src/rouge_fast/_native"],
    depends=sorted(glob("src/rouge_fast/_native/**/*.h", recursive=True)),
    extra_compile_args=FLAGS + EXTRA_FLAGS,
    extra_link_args=[] if sys.platform == "win32" else EXTRA_FLAGS,
)
setup(
    ext_modules=cythonize([core], include_path=["src"], compiler_directives=DIRECTIVES),
    **runpy.run_path("scripts/describe_package.py")["metadata"](),
)

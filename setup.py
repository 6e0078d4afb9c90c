"""Builds the C core. Everything else about the package is in pyproject.toml."""

import os
import shlex
from pathlib import Path

import numpy
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

# Fused multiply-add changes results, and some compilers use it unless told not to.
GCC_FLAGS = ["-std=c11", "-O3", "-ffp-contract=off", "-fno-math-errno", "-fvisibility=hidden"]
GCC_WARNINGS = ["-Wall", "-Wextra", "-Wshadow", "-Wstrict-prototypes", "-Wvla"]
MSVC_FLAGS = ["/std:c11", "/O2", "/fp:precise"]


class BuildCore(build_ext):
    """Picks flags by compiler. SWARMAI_CFLAGS come last, so they can override ours."""

    def build_extensions(self) -> None:
        flags = MSVC_FLAGS if self.compiler.compiler_type == "msvc" else GCC_FLAGS + GCC_WARNINGS
        for extension in self.extensions:
            extension.extra_compile_args = flags + shlex.split(os.environ.get("SWARMAI_CFLAGS", ""))
        super().build_extensions()


def files(pattern: str) -> list[str]:
    return sorted(path.as_posix() for path in Path("csrc").rglob(pattern))


core = Extension(
    "swarmai._core", files("*.c"), depends=files("*.h"), include_dirs=["csrc", numpy.get_include()]
)
setup(ext_modules=[core], cmdclass={"build_ext": BuildCore})

"""Builds the C core. Everything else about the package is in pyproject.toml."""

import os
import shlex
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

# Fused multiply-add changes results, and some compilers use it unless told not to. Python's own
# flags make signed integers wrap, which slows our loops, and none of ours overflows.
GCC_FLAGS = ["-std=c11", "-O3", "-ffp-contract=off", "-fno-math-errno", "-fno-wrapv", "-fvisibility=hidden"]
GCC_WARNINGS = ["-Wall", "-Wextra", "-Wshadow", "-Wstrict-prototypes", "-Wvla"]
MSVC_FLAGS = ["/std:c11", "/O2", "/fp:precise", "/utf-8"]


class BuildCore(build_ext):
    """Picks flags by compiler, and compiles on every core. SWARMAI_CFLAGS come last, to override ours."""

    def build_extension(self, extension: Extension) -> None:
        extra = shlex.split(os.environ.get("SWARMAI_CFLAGS", ""))
        if self.compiler.compiler_type == "msvc":
            extension.extra_compile_args = MSVC_FLAGS + extra
        else:
            extension.extra_compile_args = GCC_FLAGS + GCC_WARNINGS + extra
            extension.extra_link_args = extra
        compile_in_turn = self.compiler.compile

        # setuptools builds several extensions at once, but the files of one only in turn.
        def compile_at_once(sources: list[str], **options: Any) -> list[str]:
            def compile_one(source: str) -> str:
                return compile_in_turn([source], **options)[0]

            first = compile_one(sources[0])  # alone, since MSVC looks for its tools in the first call
            with ThreadPoolExecutor(self.parallel or os.cpu_count()) as pool:
                return [first, *pool.map(compile_one, sources[1:])]

        self.compiler.compile = compile_at_once
        super().build_extension(extension)


def files(pattern: str) -> list[str]:
    return sorted(path.as_posix() for path in Path("csrc").rglob(pattern))


if __name__ == "__main__":
    includes = ["csrc", numpy.get_include()]
    core = Extension("swarmai._core", files("*.c"), depends=files("*.h"), include_dirs=includes)
    setup(ext_modules=[core], cmdclass={"build_ext": BuildCore})

"""A scenario and a seed fix every bit of a match, however the core was built."""

import platform
import shutil
import sys

import pytest

import swarmai as sw
from tests.release import golden, transcribe
from tests.release.commands import INCLUDES, ROOT, link_with_core, run


def test_the_golden_hashes_are_of_this_model_version():
    assert golden.stored()[0] == golden.HEADER, "run `make golden`"


def test_matches_give_the_golden_hashes():
    assert golden.played() == golden.stored()[1], "if that is meant, raise MODEL_VERSION; then `make golden`"


@pytest.mark.slow
def test_the_portable_kernels_give_them_too():
    code = "from tests.release import golden; print(golden.sw.simd(), *golden.played(), sep='\\n')"
    lines = run(sys.executable, "-c", code, cwd=ROOT, SWARMAI_SIMD="baseline").splitlines()
    assert lines == ["baseline", *golden.stored()[1]]


def test_a_hash_is_not_rewritten_under_the_model_version_of_a_release(tmp_path, monkeypatch):
    monkeypatch.setattr(sw, "__version__", "2.0.0")
    monkeypatch.setattr(golden, "FILE", tmp_path / "golden.txt")
    monkeypatch.setattr(golden, "played", lambda: ["hunt 0 9 new"])
    golden.FILE.write_text(f"{golden.HEADER}\nhunt 0 9 old\n")
    with pytest.raises(SystemExit, match="raise MODEL_VERSION"):
        golden.rewrite()
    golden.FILE.write_text("model version 0\nhunt 0 9 old\n")
    golden.rewrite()
    assert golden.stored() == (golden.HEADER, ["hunt 0 9 new"])


@pytest.mark.builds
@pytest.mark.matrix
@pytest.mark.skipif((sys.platform, platform.machine()) != ("linux", "x86_64"), reason="needs x86-64 Linux")
@pytest.mark.parametrize(
    ("compiler", "options", "emulator"),
    [
        pytest.param("gcc", ["-O0"], [], id="gcc-O0"),
        pytest.param("gcc", ["-O3"], [], id="gcc-O3"),
        pytest.param("clang", ["-O0"], [], id="clang-O0"),
        pytest.param("clang", ["-O3"], [], id="clang-O3"),
        pytest.param("gcc", ["-O1", "-DSW_SIMD_SCALAR"], [], id="no-vector-extensions"),
        pytest.param("aarch64-linux-gnu-gcc", ["-O3", "-static"], ["qemu-aarch64"], id="arm64"),
    ],
)
def test_every_build_of_the_core_gives_the_golden_hashes(compiler, options, emulator, tmp_path, missing):
    for tool in (compiler, *emulator):
        if shutil.which(tool) is None:
            missing(f"{tool} is not installed")
    (tmp_path / "data.c").write_text(transcribe.source(golden.scenarios(), golden.SEEDS))
    run(compiler, *INCLUDES, "-w", "-c", "data.c", cwd=tmp_path)
    link_with_core(compiler, *options, ROOT / "tests/release/driver.c", "data.o", cwd=tmp_path)

    for kernels in {"baseline"} if emulator else {"baseline", sw.simd()}:
        assert run(*emulator, tmp_path / "a.out", kernels).splitlines() == [kernels, *golden.stored()[1]]

"""The package, installed in each way that users install it, works from outside the checkout."""

import functools
import os
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

from tests.release import golden
from tests.release.commands import ROOT, run
from tests.test_docs import script

USERS_SCRIPT = """
import swarmai as sw

scenario = sw.Scenario.load("hunt").replace({"swarm.count": 12})
reveal_type(sw.Match(scenario, seed=7).tick)
reveal_type(sw.simd())
reveal_type(sw.find_path(scenario.grid, (1, 1), (2, 2)))
reveal_type(sw.fuzzy.load("rules.fll"))
sw.play(scenario, seed="seven")
sw.paly(scenario)
"""


def test_importing_loads_numpy_and_no_other_library():
    code = "import sys, numpy; old = set(sys.modules); import swarmai; print(*set(sys.modules) - old)"
    packages = {name.partition(".")[0] for name in run(sys.executable, "-c", code, cwd=ROOT).split()}
    assert packages - sys.stdlib_module_names - {"numpy"} == {"swarmai"}


def test_an_unbuilt_checkout_says_what_to_do(tmp_path):
    shutil.copytree(ROOT / "swarmai", tmp_path / "swarmai", ignore=shutil.ignore_patterns("*.so", "*.pyd"))
    # Without site, no editable install can lend its core.
    done = subprocess.run([sys.executable, "-ESc", "import swarmai"], cwd=tmp_path, capture_output=True)
    assert re.match(
        r"ImportError: .* is not built in .*pip install -e", done.stderr.decode().splitlines()[-1]
    )


@functools.cache
def interpreters():
    """The supported Pythons on the PATH and in pyenv, by minor version."""
    folders = os.get_exec_path()
    if shutil.which("pyenv"):
        folders += Path(run("pyenv", "root").strip()).glob("versions/*/bin")
    found = {sys.version_info.minor: sys.executable}
    for path in (path for folder in folders for path in Path(folder).glob("python3.[1-9][0-9]")):
        minor = int(path.suffix[1:])
        # Some are stand-ins that fail when they are run.
        probe = [path, "-c", "import ensurepip"]
        if minor >= 11 and minor not in found and subprocess.run(probe, capture_output=True).returncode == 0:
            found[minor] = path
    return found


@pytest.fixture(scope="module")
def repository(tmp_path_factory, missing):
    """A new git repository of the checkout as it is now, with nothing built."""
    if shutil.which("git") is None or not (ROOT / ".git").exists():
        missing("this is not a git checkout")
    folder = tmp_path_factory.mktemp("repository")
    names = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split("\0")
    for name in (name for name in names if (ROOT / name).is_file()):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    settings = ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], ["commit", "--message", "Snapshot"]):
        run("git", *settings, *command, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def sdist(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sdist")
    run(sys.executable, "-m", "build", "--sdist", "--outdir", folder, repository, cwd=folder)
    return next(folder.glob("*.tar.gz"))


def tracked(repository, folder):
    return set(run("git", "ls-files", folder, cwd=repository).splitlines())


def check_it_works(venv, folder):
    folder.mkdir()
    run(venv / "bin/swarmai", "study", "--repeats", 2, "--out", "out", cwd=folder)
    assert "<img" in (folder / "out/report.html").read_text(encoding="utf-8")
    (folder / "readme.py").write_text(script(ROOT / "README.md"), encoding="utf-8")
    run(venv / "bin/python", "readme.py", cwd=folder)
    assert (folder / "league.html").exists()
    code = "import swarmai as sw; print(sw.__file__, sw.play('warband').metrics['state_hash'], sep='\\n')"
    home, state_hash = run(venv / "bin/python", "-c", code, cwd=folder).splitlines()
    assert Path(home).is_relative_to(venv)
    assert any(line.startswith("warband 0 ") and line.endswith(state_hash) for line in golden.stored()[1])


def check_it_needs_only_the_c_library(wheel):
    verdict = " ".join(run(sys.executable, "-m", "auditwheel", "show", wheel, cwd=wheel.parent).split())
    assert re.search(r'consistent with the following platform tag: "manylinux_', verdict), verdict


def check_types(venv, folder):
    (folder / "script.py").write_text(USERS_SCRIPT)
    mypy = [sys.executable, "-m", "mypy", "--strict", "--python-executable", venv / "bin/python", "script.py"]
    lines = run(*mypy, cwd=folder, status=1).splitlines()
    revealed = [line for line in lines if "Revealed type" in line]
    assert len(revealed) == 4
    assert not any("Any" in line for line in revealed)
    assert [line.split()[-1] for line in lines if ": error:" in line] == ["[arg-type]", "[attr-defined]"]


@pytest.mark.builds
@pytest.mark.skipif(os.name != "posix", reason="expects the layout of a POSIX virtual environment")
@pytest.mark.parametrize(
    ("which", "ways"),
    [
        ("oldest", "wheel"),
        pytest.param("oldest", "sdist git", marks=pytest.mark.matrix),
        pytest.param("newest", "wheel sdist git", marks=pytest.mark.matrix),
    ],
)
def test_each_install_runs_the_study_and_the_readme(which, ways, repository, sdist, tmp_path, missing):
    minor = 11 if which == "oldest" else max(12, *interpreters())
    if minor not in interpreters():
        missing(f"Python 3.{minor} is not installed")
    print(f"Python 3.{minor}")
    venv = tmp_path / "venv"
    run(interpreters()[minor], "-m", "venv", venv)

    def pip(*arguments):
        run(venv / "bin/python", "-m", "pip", *arguments, cwd=tmp_path)

    sources = {"sdist": sdist, "git": f"git+{repository.as_uri()}"}
    if "wheel" in ways:
        pip("wheel", "--no-deps", "--wheel-dir", tmp_path, sdist)
        (sources["wheel"],) = tmp_path.glob("*.whl")
        with zipfile.ZipFile(sources["wheel"]) as archive:
            packed = {name for name in archive.namelist() if ".dist-info/" not in name}
        assert {name for name in packed if not name.endswith(".so")} == tracked(repository, "swarmai")
        if sys.platform == "linux":
            check_it_needs_only_the_c_library(sources["wheel"])

    for way in ways.split():
        pip("install", "--no-compile", sources[way])
        check_it_works(venv, tmp_path / way)
        if way == "wheel":
            check_types(venv, tmp_path / way)
        pip("uninstall", "--yes", "swarmai-lab")
    shutil.rmtree(venv)


@pytest.mark.builds
def test_the_sdist_holds_the_sources_the_tests_and_the_manual(repository, sdist):
    with tarfile.open(sdist) as archive:
        names = {name.partition("/")[2] for name in archive.getnames()}
    for folder in ("csrc", "swarmai", "tests", "docs", "examples", "LICENSE"):
        assert tracked(repository, folder) <= names

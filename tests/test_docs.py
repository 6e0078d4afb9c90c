"""The code and the commands of the README and the manual run, and their links lead somewhere."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

import swarmai as sw

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
LINKING = [*PAGES, *sorted(ROOT.glob("*/README.md")), *sorted(ROOT.glob("notebooks/*.ipynb"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def name(path):
    return path.relative_to(ROOT).as_posix()


def markdown(path):
    text = path.read_text(encoding="utf-8")
    if path.suffix != ".ipynb":
        return text
    return "\n".join(
        "".join(cell["source"]) for cell in json.loads(text)["cells"] if cell["cell_type"] == "markdown"
    )


def script(page):
    """The page's Python blocks on their own line numbers, so that a traceback points at the page."""
    text, lines = markdown(page), []
    for block in BLOCK.finditer(text):
        if block[1] == "python":
            lines += [""] * (text.count("\n", 0, block.start(2)) - len(lines)) + block[2].splitlines()
    return "\n".join(lines)


def commands(page):
    """The arguments of each `swarmai` line in a shell block. An indented line continues the last."""
    shell = "".join(code for language, code in BLOCK.findall(markdown(page)) if language == "sh")
    lines = re.findall(r"^(?:\S+/|python -m )?swarmai (.*)", re.sub(r"\\?\n +", " ", shell), re.MULTILINE)
    return [shlex.split(line, comments=True) for line in lines]


def is_concrete(arguments):
    """Whether it can be run as it stands: it has no placeholder or optional part, and needs no cluster."""
    return not any(re.match(r"\[|[A-Z]+\b|--scheduler", argument) for argument in arguments)


def python(folder, *arguments):
    done = subprocess.run(
        [sys.executable, *arguments], cwd=folder, capture_output=True, text=True, errors="replace"
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def run_cheaply(folder, arguments):
    for own_map in re.findall(r"[\w-]+\.(?:map|png)\b", " ".join(arguments)):
        if not (folder / own_map).exists():
            sw.Grid.load("yard").save(folder / own_map)  # stands in for the reader's file
    for example in re.findall(r"(\w+\.py):", " ".join(arguments)):
        shutil.copy(ROOT / "examples" / example, folder)
    fewer = ["--repeats", "1"] if arguments[0] in ("study", "sweep") else []
    python(folder, "-W", "error::UserWarning", "-m", "swarmai", *arguments, *fewer)


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if script(page) or commands(page)], ids=name)
def test_the_code_and_then_the_commands_of_a_page_run(page, tmp_path):
    source, folder = tmp_path / f"{page.stem}-page.py", tmp_path / "empty"
    source.write_text(script(page), encoding="utf-8")
    folder.mkdir()
    python(folder, "-W", "error::UserWarning", source)
    for arguments in commands(page):
        if is_concrete(arguments):
            run_cheaply(folder, arguments)
        else:
            usage = python(folder, "-m", "swarmai", arguments[0], "--help")
            known = re.findall(r"--[\w-]+", re.sub(r"\x1b\[[\d;]*m", "", usage))
            assert set(re.findall(r"--[\w-]+", " ".join(arguments))) <= set(known)


def anchors(path):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", markdown(path)), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", LINKING, ids=name)
def test_relative_links_resolve(page):
    prose = re.sub(r"`[^`]*`", "", BLOCK.sub("", markdown(page)))
    broken = []
    for link in re.findall(r'(?:\]\(|src=")(?!\w+:)([^)"\s]+)', prose):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert not broken


def test_the_citation_and_the_changelog_name_this_release():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text(encoding="utf-8"))["version"] == sw.__version__
    heading = re.findall(r"^## (.*)", markdown(ROOT / "CHANGELOG.md"), re.MULTILINE)[0]
    assert heading == re.sub(r"\.dev\d+$", " (in development)", sw.__version__)

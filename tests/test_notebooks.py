"""Every notebook runs, and is stored with the figures and numbers that it gives today."""

import importlib.util
import json
import re
from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[1] / "notebooks"
NOTEBOOKS = sorted(FOLDER.glob("*.ipynb"), key=lambda path: int(path.name.partition("-")[0]))

each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def code_cells(notebook):
    return [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]


def outputs(notebook):
    return [output for cell in code_cells(notebook) for output in cell["outputs"]]


def figures(notebook):
    return sum("image/png" in output.get("data", {}) for output in outputs(notebook))


def text(output):
    return "".join(output.get("text") or output.get("data", {}).get("text/plain", ""))


def printed_values(notebook):
    """The numbers and truth values of tables and printed lines, whose layout depends on the libraries."""
    texts = [text(output) for output in outputs(notebook) if output.get("name") != "stderr"]
    plain = [text for text in texts if not text.startswith("<")]
    return re.findall(r"-?\d+\.?\d*|True|False", "\n".join(plain))


def test_the_readme_lists_every_notebook():
    listed = re.findall(r"\((\S+\.ipynb)\)", (FOLDER / "README.md").read_text(encoding="utf-8"))
    assert listed == [path.name for path in NOTEBOOKS] != []


@each_notebook
def test_its_links_lead_to_files_and_headings(path):
    cells = json.loads(path.read_bytes())["cells"]
    prose = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown")
    links = re.findall(r"\]\((?!https?:)([^)#]+)#?([^)]*)\)", prose)
    assert links
    for name, anchor in links:
        headings = re.findall(r"^#+ (.+)", (FOLDER / name).read_text(encoding="utf-8"), re.MULTILINE)
        anchors = [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
        assert not anchor or anchor in anchors, f"{name} has no heading {anchor}"


@each_notebook
def test_it_is_stored_small_and_whole_with_its_figures(path):
    notebook = json.loads(path.read_bytes())
    cells = code_cells(notebook)
    assert path.stat().st_size < 1_000_000
    assert [cell["execution_count"] for cell in cells] == list(range(1, len(cells) + 1))
    assert figures(notebook)
    for output in outputs(notebook):
        assert output["output_type"] != "error"
        assert output.get("name") != "stderr"
        assert not re.search(r"/\w+/|\w:\\|://|\d+(\.\d+){3}|0x[0-9a-f]{6}", text(output)), (
            "a path or an address"
        )
    for cell in cells:
        assert not re.search(r"\._[a-z]", "".join(cell["source"])), "a private name"


@pytest.mark.slow
@each_notebook
def test_it_runs_and_prints_what_is_stored(path, tmp_path, monkeypatch, missing):
    for package in ("nbclient", "ipykernel", "anywidget", "distributed", "numba", "optuna"):
        if importlib.util.find_spec(package) is None:
            missing(f'{package} is not installed: pip install ".[test]"')
    import nbclient
    import nbformat

    monkeypatch.delenv("MPLBACKEND", raising=False)  # or the kernel would show no figures
    stored, fresh = (nbformat.read(path, as_version=4) for _ in range(2))
    nbclient.execute(fresh, cwd=str(tmp_path), timeout=1200, startup_timeout=300)

    assert figures(fresh) == figures(stored)
    assert printed_values(fresh) == printed_values(stored)
    assert not list(tmp_path.iterdir())

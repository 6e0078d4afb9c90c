import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt

from swarmai import stats
from tests.stats.tables import table_of, two_arms

NAMES = [r"\input{x} 50% & $a_b^c$ #1 ~", "[a](b) | *c* `d` <i>e</i>", "a--b &amp; ~~c~~ www.a.org", "* x\\"]


@pytest.fixture
def named():
    table = pd.concat([table_of(np.arange(8) < 3, arm=name) for name in NAMES]).rename(
        columns={"arm": "a|_&"}
    )
    return stats.summarize(table, team="red")


def entries(markdown):
    """The text of each row, as a Markdown reader finds it. Markup of any kind fails."""
    rows = []
    for token in MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown):
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "inline":
            assert {child.type for child in token.children} <= {"text"}
            rows[-1].append("".join(child.content for child in token.children))
    return rows


def test_markdown_keeps_a_users_text(named):
    assert [row[0] for row in entries(stats.to_markdown(named))] == ["a|_&", *NAMES]


def test_latex_escapes_a_users_text(named):
    lines = stats.to_latex(named).splitlines()
    expected = r"\textbackslash{}input\{x\} 50\% \& \$a\_b\textasciicircum{}c\$ \#1 \textasciitilde{} & 8 & 3"
    assert lines[4].startswith(expected)
    assert lines[5].startswith("{[}a{]}")
    assert {len(re.findall(r"(?<!\\)&", line)) for line in lines if line.endswith(r"\\")} == {6}


@pytest.mark.slow
@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs LaTeX")
def test_latex_sets_the_table(named, tmp_path):
    source = (
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}\tiny {stats.to_latex(named)}"
    )
    (tmp_path / "table.tex").write_text(source + r"\end{document}")
    subprocess.run(["pdflatex", "-halt-on-error", "table"], cwd=tmp_path, capture_output=True, check=True)
    text = subprocess.check_output(["pdftotext", "-layout", "table.pdf", "-"], cwd=tmp_path, text=True)
    for part in (r"\input{x} 50% & $a", "[a](b) | *c*", "<i>e</i>", "a--b", "0.38 (0.14, 0.69)"):
        assert part in text


def test_each_metric_of_a_comparison_has_its_own_decimals():
    old = np.arange(40)
    table = two_arms(old < 30, old < 10, duration=(100.0 * old, 300.0 * old))
    result = stats.compare(table, team="red", factor="arm", metrics=["win_rate", "duration"], confidence=0.9)
    header, rate, length = entries(stats.to_markdown(result))
    assert header[:6] == ["arm", "Baseline", "Metric", "n", "Difference (90% CI)", "p"]
    assert rate[:6] == ["new", "old", "Win rate", "40", "−0.50 (−0.61, −0.34)", "< 0.001"]
    assert length[2:5] == ["Match length (s)", "40", "+3900 (+3277, +4523)"]
    assert r"$-$0.5 ($-$0.6, $-$0.3) & $<$ 0.001" in stats.to_latex(result, digits=1)
    assert entries(stats.to_markdown(result[["mean", "low", "high"]]))[0] == ["Mean", "Low", "High"]


def test_ranks_missing_values_and_open_bounds_are_written():
    table = two_arms([0] * 3, [1] * 3, contact=([np.nan] * 3, [1, 1, 1])).assign(
        size=[0.001] * 3 + [0.002] * 3
    )
    ranks = entries(stats.to_markdown(stats.rank(table, team="red", factor="arm")))
    assert [ranks[0][1:], ranks[1][2]] == [["Win rate (95% CI)", "Rank (95% CI)"], "1 (1, 2)"]
    summary = entries(stats.to_markdown(stats.summarize(table, team="red", by="size", metrics="contact")))
    assert [summary[1][0], *summary[1][-2:]] == ["0.001", "–", "0"]
    assert r"($-$$\infty$, $\infty$)" in stats.to_latex(
        stats.threshold(table, team="red", factor="size", by=[])
    )


def test_only_a_table_can_be_exported(named):
    assert len(stats.to_markdown(named[:0]).splitlines()) == 2
    with pytest.raises(TypeError, match=r"expected a table from sw\.stats"):
        stats.to_latex(3)
    with pytest.raises(ValueError, match="digits must be at least 0"):
        stats.to_markdown(named, digits=-1)


def test_a_comparison_of_one_metric_names_it_in_a_header():
    table = pd.concat([table_of(np.arange(8) < wins, arm=arm) for arm, wins in (("a", 1), ("b", 7))])
    header = stats.to_markdown(stats.compare(table, team="red", factor="arm")).splitlines()[0]
    assert "Difference in win rate (95% CI)" in header
    assert "Metric" not in header
    assert "Dropped" not in header

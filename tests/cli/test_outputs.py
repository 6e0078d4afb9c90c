"""A command replaces only the files that a command wrote."""

import shutil
from pathlib import Path

import pytest

SWEEP = "sweep hunt --set time_limit=1 --repeats 2 --out mine"


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (SWEEP, "results.csv"),
        *(("league --out mine", name) for name in ("results.csv", "report.html")),
        *(("study --out mine", name) for name in ("matches.csv", "maps.csv", "report.html")),
    ],
)
def test_the_users_own_file_is_refused_before_any_match(command, name, swarmai, tmp_path):
    (tmp_path / "mine").mkdir()
    (own := tmp_path / "mine" / name).write_text("my work")
    assert f"{name} would be overwritten" in swarmai(command, 1).err
    assert (own.read_text(), list(own.parent.iterdir())) == ("my work", [own])


def test_a_commands_own_file_is_replaced_until_it_has_been_edited(swarmai, tmp_path):
    swarmai(SWEEP)
    swarmai(f"{SWEEP} --repeats 3")
    table = tmp_path / "mine/results.csv"
    assert len(table.read_text().splitlines()) == 1 + 3
    table.write_text(edited := table.read_text().replace("seed", "my seed"))
    swarmai(SWEEP, 1)
    assert table.read_text() == edited
    table.unlink()
    swarmai(SWEEP)


@pytest.mark.slow
def test_a_report_replaces_the_users_page_only_if_they_name_it(swarmai, tmp_path):
    for command in (SWEEP, "report mine", "report mine", SWEEP):
        swarmai(command)
    (page := tmp_path / "mine/report.html").write_text("my page")
    assert "would be overwritten" in swarmai("report mine", 1).err
    assert page.read_text() == "my page"
    swarmai("report mine --out mine/report.html")
    assert "2 matches" in page.read_text(encoding="utf-8")


@pytest.mark.slow
def test_a_league_of_release_1_1_gets_its_standings(swarmai, tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "release/1.1/league", tmp_path / "old")
    swarmai("report old")
    assert "possible ranks" in (tmp_path / "old/report.html").read_text(encoding="utf-8")

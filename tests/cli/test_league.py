import pandas as pd
import pytest

MINE = """
def flee(view, pace=0.0):
    return pace * (view.positions - view.enemies.positions[0])
"""


@pytest.mark.slow
def test_one_command_enters_a_strategy_and_writes_the_report(swarmai, tmp_path):
    (tmp_path / "mine.py").write_text(MINE)
    command = "league mine.py:flee --squad prey --maps 1 --workers 1 --set prey.params.pace=1"
    printed = swarmai(command).out
    assert printed.isascii()
    heading, *built_in, last = (line.split()[1] for line in printed.splitlines()[:4])
    assert (heading, last) == ("strategy", "flee")
    assert set(built_in) == {"evade", "trail"}  # one map cannot rank these two
    table = pd.read_csv(tmp_path / "league/results.csv")
    assert len(table) == 4 * 3 * 5
    assert "params.pace = 1" in (tmp_path / "league/report.html").read_text(encoding="utf-8")
    assert swarmai(command).out == printed  # clock times too, so nothing was played again
    page = (tmp_path / "league/report.html").read_bytes()
    swarmai("report league --strategy mine.py:flee")
    assert (tmp_path / "league/report.html").read_bytes() == page
    swarmai("report league")
    assert "possible ranks" in (tmp_path / "league/report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("league --set hunters.engage=3", "there are none"),
        ("league --map city --maps 6", "either it or --maps"),
        ("league --squad hunter", 'did you mean "hunters"'),
    ],
)
def test_a_mistake_is_named(command, cause, swarmai):
    assert cause in swarmai(command, 1).err

"""The folders that releases 1.0.0 and 1.1.0 stored open whole."""

import pytest

import swarmai as sw
from tests.release.stored import FOLDER, SWEEPS, assert_holds, read_table

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.mark.parametrize("name", SWEEPS)
def test_a_sweep_has_its_table(name):
    assert_holds(sw.Results.load(FOLDER / "sweeps" / name).table, read_table(f"sweeps/{name}/table.csv"))

"""Every map that release 1.1.0 saved opens with the values that it had."""

import json
from pathlib import Path

import pytest

import swarmai as sw
from tests.release.stored import make

STORED = Path(__file__).with_name("1.1")
FACTS = json.loads((STORED / "maps.json").read_text(encoding="utf-8"))


# One of the maps has its floor around its walls, which looks like a mistake.
@pytest.mark.filterwarnings("ignore:.*0 is read as a wall")
@pytest.mark.parametrize("name", sorted({*FACTS, *(path.name for path in (STORED / "maps").iterdir())}))
def test_a_saved_map_has_its_size_floor_costs_and_chasms(name):
    assert make.map_facts(sw.Grid.load(STORED / "maps" / name)) == FACTS[name]

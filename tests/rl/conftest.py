import importlib.util

import pytest


@pytest.fixture(autouse=True)
def _needs_pettingzoo(missing):
    if importlib.util.find_spec("pettingzoo") is None:
        missing('PettingZoo is not installed: pip install ".[rl]"')

import os
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

os.environ.setdefault("MPLBACKEND", "Agg")

# A background job starts with Ctrl-C ignored, and would pass that on to the processes that tests interrupt.
if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)

# No verdict may depend on the clock.
untimed = settings(database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow])
settings.register_profile("quick", untimed, derandomize=True, max_examples=60)
settings.register_profile("long", untimed, derandomize=False, max_examples=20_000)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))

# Hypothesis also draws on the literals in whichever of our modules are loaded. Seeded examples would then
# depend on the order of the tests, and on edits elsewhere. It has no setting for this.
if settings().derandomize:
    providers._get_local_constants = lambda: providers.Constants()


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """Compiled code is kept out of the user's cache."""
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def missing():
    """Call it with what a test lacks: it skips on a user's machine and fails in CI."""
    return pytest.fail if os.environ.get("SWARMAI_REQUIRE_ALL") else pytest.skip


@pytest.fixture(scope="session")
def public_data(missing):
    checkout = Path(os.environ.get("SWARMAI_CHECKOUT", Path(__file__).parents[1]))
    folder = checkout.parent / "shared" / "data"
    if not folder.is_dir():
        missing("the public maps and fuzzy systems are not in ../shared/data")
    return folder

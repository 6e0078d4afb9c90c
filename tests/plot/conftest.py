import pytest
from matplotlib import pyplot


@pytest.fixture(autouse=True)
def render_and_close_figures():
    """Drawing is when Matplotlib finds fault with labels and limits, so every test's figures are drawn."""
    pyplot.close("all")
    yield
    try:
        for number in pyplot.get_fignums():
            pyplot.figure(number).draw_without_rendering()
    finally:
        pyplot.close("all")

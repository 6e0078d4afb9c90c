import io
import pickle
import re

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

import swarmai as sw
from swarmai._base.colors import squad_colors, strategy_color
from tests.stats.tables import grid_table, map_table


@pytest.fixture
def table():
    rates = np.array([[0.1, 0.4, 0.5], [0.1, 0.5, 1.0]])
    table = grid_table(np.arange(20) < 20 * rates[..., None], duration=np.arange(120) % 20 + 1.0)
    table["arm"] = table["arm"].map({"old": "flow", "new": "astar"})
    return table.rename(columns={"arm": "red.strategy"}).assign(time_limit=20)


@pytest.mark.parametrize("plot", [sw.plot.metric, sw.plot.time_to_win, sw.plot.heatmap])
def test_given_axes_are_drawn_on_and_returned(table, plot):
    ax = Figure().add_subplot()
    assert plot(table, ax=ax) is ax
    assert ax.has_data()
    assert not pyplot.get_fignums()


def test_lines_and_bands_are_the_summary(table):
    ax = sw.plot.metric(table.iloc[::-1])
    summary = sw.stats.summarize(table, team="red").set_index("red.strategy")
    assert (ax.get_xlabel(), ax.get_ylabel(), len(ax.lines)) == ("size", "Win rate of red", 2)
    for line, band in zip(ax.lines, ax.collections, strict=True):
        rows = summary.loc[line.get_label()]
        assert line.get_color() == strategy_color(line.get_label())
        np.testing.assert_array_equal(line.get_xydata(), rows[["size", "win_rate"]])
        assert set(band.get_paths()[0].vertices[:, 1]) == {*rows["win_low"], *rows["win_high"]}


def test_pooling_and_missing_values_are_stated(table):
    table.loc[:9, "duration"] = np.nan
    ax = sw.plot.metric(table, metric="duration", x="red.strategy", by=[])
    assert [label.get_text() for label in ax.get_xticklabels()] == ["flow", "astar"]
    assert [(line.get_xdata()[0], line.get_color()) for line in ax.lines] == [
        (0, strategy_color("flow")),
        (1, strategy_color("astar")),
    ]
    assert ax.get_title("right") == "pooled over size\nno value in 10 of 120 matches\nwith 95% intervals"


def test_curves_end_at_the_win_rate(table):
    lines = sw.plot.time_to_win(table, by="red.strategy").lines
    assert [line.get_ydata()[-1] for line in lines] == pytest.approx([1 / 3, 1.6 / 3])


def test_a_heat_map_shows_rates_or_starred_differences(table):
    cells = sw.plot.heatmap(table).collections[0].get_array()
    np.testing.assert_allclose(cells, [[10, 40, 50], [10, 50, 100]])
    table.insert(0, "map", "city")
    ax = sw.plot.heatmap(table, factor="red.strategy", baseline="astar")
    assert [text.get_text() for text in ax.texts] == ["0", "−10", "−50*"]
    assert ax.collections[0].get_clim() == (-50, 50)


def test_labels_are_never_read_as_mathematics_or_hidden(table):
    table["red.strategy"] = table["red.strategy"].map({"flow": r"$\nonsense$", "astar": "_mine"})
    assert len(sw.plot.metric(table).get_legend().get_texts()) == 2


def test_squads_get_their_strategys_colour_unless_it_is_taken():
    colors = squad_colors(["astar", "astar", "mine", "flow", "mine"])
    assert len(set(colors)) == 5
    assert [colors[0], *colors[2:4]] == [strategy_color(name) for name in ("astar", "mine", "flow")]


@pytest.mark.parametrize("dtype", [bool, object, "boolean"])
def test_false_and_true_differ_in_lightness(table, dtype):
    table.insert(0, "fog", (table.pop("red.strategy") == "flow").astype(dtype))
    lightness = {line.get_label(): sum(to_rgb(line.get_color())) / 3 for line in sw.plot.metric(table).lines}
    assert lightness["True"] > lightness["False"] + 0.25


def test_bad_choices_are_explained_before_a_figure_opens(table):
    for plot, options, error, message in [
        (sw.plot.metric, {"x": "sise"}, ValueError, 'did you mean "size"'),
        (sw.plot.metric, {"ax": "left"}, TypeError, "ax must be"),
        (sw.plot.time_to_win, {"team": "redd"}, ValueError, "unknown team"),
        (sw.plot.heatmap, {"factor": "size"}, ValueError, "both or neither"),
        (sw.plot.heatmap, {"factor": "size", "baseline": 0}, ValueError, "no factor to put on the y axis"),
    ]:
        with pytest.raises(error, match=message):
            plot(table, **options)
    assert not pyplot.get_fignums()


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("plot", [sw.plot.metric, sw.plot.time_to_win, sw.plot.heatmap])
def test_a_plot_takes_the_maps_that_it_pools_as_a_sample(plot):
    table = map_table(np.ones((2, 6, 2)), duration=1.0, time_limit=9)
    table.insert(0, "side", "left")
    shown = {sw.plot.metric: {"x": "arm", "by": []}, sw.plot.time_to_win: {"by": "arm"}}
    options = shown.get(plot, {"x": "arm", "y": "side"})
    assert "over a sample of 6 maps" in plot(table, **options).get_title("right")
    assert "pooled over map" in plot(table, over=[], **options).get_title("right")
    assert "over a sample of 6 maps" in plot(table, over="map").get_title("right")


def test_bars_over_maps_are_the_summary_over_maps():
    table = map_table(np.arange(72).reshape(2, 12, 3) % 36 < 15)
    bars = [bar.get_segments()[0][:, 1] for bar in sw.plot.metric(table, over="map").collections]
    summary = sw.stats.summarize(table, team="red", over="map")
    np.testing.assert_array_equal(bars[0], summary.loc[0, ["win_low", "win_high"]].to_numpy(float))


def test_keys_become_words_and_a_users_own_names_stay(table):
    table = table.rename(columns={"size": "red.melee.rest"}).assign(**{"spread.count": 1.0})
    ax = sw.plot.metric(table, metric="spread.count")
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("Melee rest of red (s)", "spread.count")
    assert ax.get_legend().get_title().get_text() == "Strategy of red"


@pytest.mark.parametrize(("size", "layout"), [((3.4, 2.8), "constrained"), ((6.4, 4.8), None)])
@pytest.mark.parametrize("plot", [sw.plot.metric, sw.plot.time_to_win])
def test_the_legend_is_off_the_data_and_on_the_page(table, plot, size, layout):
    figure = Figure(size, layout=layout)
    ax = plot(table, ax=figure.add_subplot())
    figure.draw_without_rendering()
    legend = ax.get_legend().get_window_extent()
    assert legend.y1 <= ax.xaxis.label.get_window_extent().y0
    assert all(figure.bbox.contains(*corner) for corner in legend.corners())


def font_types(figure):
    file = io.BytesIO()
    figure.savefig(file, format="pdf")
    return set(re.findall(rb"/Type3|/FontFile2", file.getvalue()))


@pyplot.style.context("default")
def test_only_the_figures_that_were_drawn_on_embed_truetype_fonts(table):
    given, other = Figure(), Figure()
    sw.plot.metric(table, ax=given.subfigures(1, 2)[0].add_subplot())
    other.text(0, 0, "mine")
    assert font_types(sw.plot.metric(table).figure) == {b"/FontFile2"}
    assert font_types(pickle.loads(pickle.dumps(given))) == {b"/FontFile2"}
    assert font_types(other) == {b"/Type3"}


@pyplot.style.context("default")
def test_a_page_of_a_longer_pdf_is_written_for_the_fonts_of_that_file(table):
    figure, ours, plain = sw.plot.metric(table, ax=Figure().add_subplot()).figure, io.BytesIO(), io.BytesIO()
    with PdfPages(ours, metadata={"CreationDate": None}) as pages:
        pages.savefig(figure)
    with PdfPages(plain, metadata={"CreationDate": None}) as pages:
        Figure.savefig(figure, pages, format="pdf")
    assert ours.getvalue() == plain.getvalue()


@pytest.mark.parametrize("plot", [sw.plot.metric, sw.plot.time_to_win])
def test_many_lines_get_bars_and_their_labels_fit_a_journals_column(plot):
    design = {"swarm.count": [1, 2, 3, 4, 5, 6, 7], "character.speed": [0.0, 0.1]}
    scenario = sw.Scenario.load("hunt").replace({"character.shot.damage": 0})
    figure = Figure((3.4, 2.4), layout="constrained")
    ax = plot(
        sw.sweep(scenario, design, repeats=2, progress=False), by="swarm.count", ax=figure.add_subplot()
    )
    figure.draw_without_rendering()
    assert [type(drawn) for drawn in ax.collections] == [LineCollection] * 7
    label = ax.yaxis.label.get_window_extent()
    assert figure.bbox.contains(*label.p0)
    assert figure.bbox.contains(*label.p1)


def test_the_markers_of_many_lines_stand_on_their_bars():
    table = pd.concat({arm: grid_table(np.eye(3)) for arm in "abcdef"}, names=["arm", None])
    ax = sw.plot.metric(table, x="size", by="arm")
    places = []
    for line, bars in zip(ax.lines, ax.collections, strict=True):
        places.append(line.get_transform().transform(line.get_xydata()[0])[0])
        assert bars.get_transform().transform(bars.get_segments()[0][0])[0] == pytest.approx(places[-1])
    assert len(set(places)) == 6

import html.parser
import math

import matplotlib.pyplot as plt
import numpy as np
import pytest

from swarmai import fuzzy
from tests.fuzzy.systems import IDENTITY, ROCKET_RULES, cut_system, rocket

AT = {"distance": 200, "ammo": 8}
HOSTILE = '</svg><script>"$x^$'


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def hostile_system():
    variable = fuzzy.Variable((0, 1), {HOSTILE: fuzzy.Triangle(0, 1, 1), "_hidden": fuzzy.Triangle(0, 0, 1)})
    rules = fuzzy.combs_rules({HOSTILE: {HOSTILE: HOSTILE}}, HOSTILE + "y")
    return fuzzy.System({HOSTILE: variable}, {HOSTILE + "y": variable}, rules, name=HOSTILE)


def test_an_explanation_has_every_stage():
    trace = rocket().explain(AT)
    assert trace.memberships["distance"] == pytest.approx({"close": 0, "medium": 2 / 3, "far": 1 / 3})
    assert trace.strengths == pytest.approx([0, 0, 0, 0.2, 2 / 3, 0, 0.2, 1 / 3, 0])
    x, heights = trace.shapes["desirability"]
    centroid = np.trapezoid(x * heights, x) / np.trapezoid(heights, x)
    assert centroid == pytest.approx(trace.outputs["desirability"], abs=1e-3)
    assert (
        str(trace).splitlines()[2] == "  0.667  if distance is medium and ammo is okay then desirability is V"
    )


@pytest.mark.parametrize(("ammo", "message"), [([1, 2], "one number"), (math.nan, '"ammo" is NaN')])
def test_only_one_known_row_can_be_explained(ammo, message):
    with pytest.raises(ValueError, match=message):
        rocket().explain({"distance": 1, "ammo": ammo})


def test_a_full_table_leaves_nothing_uncovered_and_a_missing_rule_does():
    assert rocket().uncovered().empty
    gaps = rocket(ROCKET_RULES[:4] + ROCKET_RULES[5:]).uncovered()
    assert gaps.reset_index().to_numpy().tolist() == [["desirability", 150, 10]]


def test_a_gap_of_any_width_is_found():
    terms = {"a": fuzzy.Rectangle(0, 0.3), "b": fuzzy.Rectangle(0.3 + 1e-12, 1)}
    system = fuzzy.System(
        {"x": fuzzy.Variable((0, 1), terms)}, {"y": IDENTITY}, ["if x is a or x is b then y is on"]
    )
    assert system.uncovered()["x"].tolist() == [pytest.approx(0.3 + 5e-13, abs=1e-15)]


def test_weak_coverage_is_found_with_a_threshold():
    assert rocket().uncovered(threshold=0.49).empty
    assert not rocket().uncovered(threshold=0.51).empty


def test_a_check_takes_a_sample_only_when_asked():
    system = rocket(ROCKET_RULES[:3])
    assert system.uncovered(max_points=50)["distance"].min() >= 150
    more = {f"input{number}": system.inputs["distance"] for number in range(6)}
    with pytest.raises(ValueError, match="pass max_points"):
        type(system)({**system.inputs, **more}, system.outputs, system.rules).uncovered()


def test_the_notebook_display_draws_each_term_and_keeps_names_as_text():
    tags, texts = [], []
    parser = html.parser.HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.append(tag), texts.append
    parser.feed(hostile_system()._repr_html_())
    assert (tags.count("polyline"), tags.count("li"), tags.count("script")) == (4, 1, 0)
    assert HOSTILE in texts


def test_the_display_of_a_large_system_stays_small():
    page = rocket(ROCKET_RULES * 100)._repr_html_()
    assert "870 more rules" in page
    assert len(page) < 20_000


def test_a_variable_is_drawn_on_the_given_axes():
    _, ax = plt.subplots()
    assert rocket().plot_variable("ammo", ax=ax) is ax
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["low", "okay", "loads"]
    x, y = ax.lines[1].get_data()
    assert x[y.argmax()] == 10


def test_a_surface_is_a_curve_a_map_or_a_relief():
    system = rocket()
    x, y = system.plot_surface(fixed={"ammo": 8}).lines[0].get_data()
    np.testing.assert_array_equal(y, system.evaluate({"distance": x, "ammo": 8})["desirability"])
    ax = system.plot_surface(y="distance")
    assert (ax.get_xlabel(), ax.get_ylabel(), ax.figure.axes[1].get_ylabel()) == (
        "ammo",
        "distance",
        "desirability",
    )
    assert system.plot_surface(ax=plt.figure().add_subplot(projection="3d")).get_zlabel() == "desirability"
    with pytest.raises(ValueError, match="different inputs that are not fixed"):
        system.plot_surface("ammo", fixed={"ammo": 1})


def test_an_inference_is_drawn_with_its_values():
    labels = [ax.get_xlabel() for ax in rocket().explain(AT).plot().axes]
    assert labels == ["distance = 200", "ammo = 8", "rule strength", "desirability = 58.84"]


@pytest.mark.parametrize(
    "system",
    [hostile_system(), cut_system([(fuzzy.Constant(3), 1), (fuzzy.Linear([1]), 1)], (-math.inf, math.inf))],
    ids=["odd names", "sugeno with no range"],
)
def test_unusual_systems_can_be_drawn(system):
    figures = [system.plot(), system.explain(dict.fromkeys(system.inputs, 0)).plot()]
    for figure in figures:
        figure.draw_without_rendering()
        assert len(figure.axes[-1].get_legend().get_texts()) == 2
    assert "<svg" in system._repr_html_()

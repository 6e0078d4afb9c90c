import json
import shutil

import numpy as np
import pandas as pd
import pytest

import swarmai as sw
from swarmai import _version
from swarmai._base.files import DATA
from swarmai._experiments.sweep import store
from tests.sweep.helpers import (
    ARMS,
    PILLARED_ROOM,
    ROOM,
    assert_same,
    brief,
    contents,
    pieces,
    sweep,
    without_facts,
)


def test_a_folder_gives_the_table_back(tmp_path):
    results = sweep(scenario=sw.Scenario.load("hunt"), out=tmp_path / "å new" / "folder")
    loaded = sw.Results.load(tmp_path / "å new" / "folder")
    pd.testing.assert_frame_equal(loaded.table, results.table, check_exact=True)
    assert (loaded.scenario, loaded.factors) == (results.scenario, results.factors)
    assert_same(results, sweep(scenario=sw.Scenario.load("hunt")))


def test_the_same_call_plays_nothing(tmp_path, played):
    first = sweep(out=tmp_path)
    before = contents(tmp_path)
    played.clear()
    pd.testing.assert_frame_equal(sweep(out=tmp_path).table, first.table)
    assert not played
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("factors", "repeats", "missing", "held"),
    [
        (ARMS, 5, 8, 20),
        (ARMS, 2, 0, 12),
        (ARMS | {"swarm.count": [2, 3, 5]}, 3, 6, 18),
        (ARMS | {"swarm.count": [5]}, 4, 2, 14),
        (ARMS | {"swarm.count": [5.0, 7.0]}, 3, 6, 18),
        ({"swarm.count": [5, 2], "swarm.strategy": ["diffusion", "astar"]}, 3, 0, 12),
        ([{"swarm.count": 2, "swarm.strategy": name} for name in ("flow", "astar")], 3, 3, 15),
    ],
)
def test_another_design_plays_only_what_is_missing_and_drops_nothing(
    tmp_path, played, factors, repeats, missing, held
):
    sweep(out=tmp_path)
    played.clear()
    results = sweep(factors, repeats=repeats, out=tmp_path)
    assert len(played) == missing
    assert_same(results, sweep(factors, repeats=repeats))
    assert len(sw.Results.load(tmp_path).table) == held
    played.clear()
    again = sweep(out=tmp_path)
    assert not played
    assert_same(again, sweep())


def test_a_grown_folder_loads_in_the_order_of_the_last_design(tmp_path):
    sweep(out=tmp_path)
    grown = sweep(ARMS | {"swarm.count": [2, 3, 5]}, repeats=4, out=tmp_path)
    assert_same(sw.Results.load(tmp_path), grown)


def test_a_call_for_part_of_a_folder_leaves_its_order_alone(tmp_path):
    for counts in ([2, 3], [5], [3]):
        sweep({"swarm.count": counts}, out=tmp_path)
    assert_same(sw.Results.load(tmp_path), sweep({"swarm.count": [2, 3, 5]}))


def test_labels_of_every_kind_survive(tmp_path):
    factors = {"arm": {1: {}, "two": {}}, "swarm.spawn": ["anywhere", [0, 0, 9, 9]], "on": {True: {}}}
    results = sweep(factors, repeats=1, out=tmp_path)
    loaded = sw.Results.load(tmp_path)
    assert_same(loaded, results)
    assert loaded.table["arm"].tolist() == [1, 1, "two", "two"]
    assert_same(sweep(factors, repeats=1, out=tmp_path), results)
    direct = sw.play(brief(**{"swarm.spawn": [0, 0, 9, 9]}), seed=loaded.table["seed"][3])
    assert loaded.replay(3).metrics["state_hash"] == direct.metrics["state_hash"]


def test_any_parquet_reader_can_use_the_pieces(tmp_path):
    sweep({"swarm.speed": [2]}, out=tmp_path)
    results = sweep({"swarm.speed": [2, 2.5]}, out=tmp_path)
    plain = pd.read_parquet(tmp_path / "pieces").sort_values(["swarm.speed", "repeat"])
    assert_same(plain.drop(columns="_cell"), without_facts(results.table))


def assert_refused(folder, message, *arguments, **options):
    before = contents(folder)
    with pytest.raises(ValueError, match=f"(?s)holds a different experiment.*{message}"):
        sweep(*arguments, out=folder, **options)
    assert contents(folder) == before


def test_another_experiment_is_refused_with_all_that_differs(tmp_path):
    sweep(out=tmp_path)
    assert_refused(tmp_path, "the seed is 0 in the folder, but 1 now", seed=1)
    assert_refused(tmp_path, r"time_limit is 1\S* in the folder, but 2", scenario=brief(time_limit=2))
    assert_refused(
        tmp_path, r"seed is 0.*- swarm\.speed is .* but 1", seed=1, scenario=brief(**{"swarm.speed": 1})
    )
    assert_refused(tmp_path, 'map is "city" in the folder, but "maze" now', scenario=brief(map="maze"))
    assert_refused(tmp_path, "factors are swarm.strategy, swarm.count in the folder, but none now", None)


def test_a_variant_that_now_means_something_else_is_refused(tmp_path):
    sweep({"arm": {"fast": {"swarm.speed": 4}}}, out=tmp_path)
    assert_refused(tmp_path, 'where arm = "fast", swarm.speed is 4', {"arm": {"fast": {"swarm.speed": 5}}})


def test_an_edited_map_file_is_refused_and_the_scenarios_own_map_may_move(tmp_path, played):
    path, moved = tmp_path / "room.map", tmp_path / "elsewhere" / "room.map"
    sw.Grid.from_text(ROOM).save(path)
    sweep({"map": [path]}, out=tmp_path / "factor")
    sweep(scenario=brief(map=path), out=tmp_path / "base")
    moved.parent.mkdir()
    shutil.copy(path, moved)
    sw.Grid.from_text(PILLARED_ROOM).save(path)
    assert_refused(tmp_path / "factor", r'room\.map" has other content', {"map": [path]})
    assert_refused(tmp_path / "base", r'room\.map" has other content', scenario=brief(map=path))
    played.clear()
    sweep(scenario=brief(map=moved), out=tmp_path / "base")
    assert not played


def test_an_edited_fuzzy_file_is_refused_and_the_folder_does_without_it(tmp_path):
    rules = (DATA / "decisions" / "fuzzy9.fll").read_text()
    (path := tmp_path / "aim.fll").write_text(rules)
    factors, base = {"swarm.target.choice": ["nearest", path]}, {"character.target.choice": path}
    sweep(factors, out=tmp_path / "factor")
    sweep(None, scenario=brief(**base), out=tmp_path / "base")
    path.write_text(rules.replace("desirability is low", "desirability is high"))
    assert_refused(tmp_path / "factor", r'aim\.fll" has other content', factors)
    assert_refused(tmp_path / "base", r'aim\.fll" has other content', None, scenario=brief(**base))
    path.unlink()
    replay = sw.Results.load(tmp_path / "factor").replay(5)
    direct = sw.play(brief(**{"swarm.target.choice": DATA / "decisions" / "fuzzy9.fll"}), seed=replay.seed)
    assert replay.metrics["state_hash"] == direct.metrics["state_hash"]


def test_squads_in_another_order_are_refused(tmp_path):
    red_first, blue_first = (
        sw.Scenario({"map": "yard", "time_limit": 1, "squads": {name: {} for name in names}})
        for names in (["red", "blue"], ["blue", "red"])
    )
    sweep(None, scenario=red_first, out=tmp_path)
    assert_refused(tmp_path, "red, blue in the folder, but blue, red now", None, scenario=blue_first)


def test_another_model_version_opens_but_neither_resumes_nor_replays(tmp_path, monkeypatch):
    results = sweep(out=tmp_path)
    monkeypatch.setattr(_version, "MODEL_VERSION", sw.MODEL_VERSION + 1)
    loaded = sw.Results.load(tmp_path)
    assert_same(loaded, results)
    assert loaded.model_version == sw.MODEL_VERSION
    for use in (lambda: sweep(out=tmp_path), lambda: loaded.replay(0)):
        with pytest.raises(ValueError, match=f"model version {sw.MODEL_VERSION},.*swarmai {sw.__version__}"):
            use()


def heading(x):
    return lambda view: np.tile([x, 1.0], (len(view.ids), 1))


def test_a_changed_strategy_is_refused_even_after_a_call_without_it(tmp_path):
    both, options = {"swarm.strategy": ["flow", "mine"]}, {"workers": 1, "repeats": 1}
    sweep(both, strategies={"mine": heading(1)}, out=tmp_path, **options)
    sweep({"swarm.strategy": ["flow"]}, out=tmp_path, **options)
    assert_refused(
        tmp_path, '"mine" has changed: the match', both, strategies={"mine": heading(2)}, **options
    )
    assert len(sweep(both, strategies={"mine": heading(1)}, out=tmp_path, workers=1, repeats=2).table) == 4


def test_a_strategy_that_never_finished_a_match_may_be_mended(tmp_path):
    both = {"swarm.strategy": ["flow", "mine"]}
    with pytest.raises(ZeroDivisionError):
        sweep(both, strategies={"mine": lambda view: 1 / 0}, out=tmp_path, workers=1)
    assert len(sweep(both, strategies={"mine": heading(1)}, out=tmp_path, workers=1).table) == 6
    assert_refused(tmp_path, "has changed", both, strategies={"mine": heading(2)}, workers=1)


def test_a_second_writer_is_refused_but_a_reader_is_not(tmp_path):
    seen = []

    def intrude(view):
        if not seen:
            with pytest.raises(BlockingIOError, match="another sweep is writing"):
                sweep(out=tmp_path)
            with pytest.warns(UserWarning, match="holds 0 of its 3 matches"):
                seen.append(sw.Results.load(tmp_path))
        return np.zeros((len(view.ids), 2))

    results = sweep({"swarm.strategy": ["mine"]}, strategies={"mine": intrude}, workers=1, out=tmp_path)
    assert_same(sw.Results.load(tmp_path), results)
    assert_same(seen[0], results.table[:0])


def test_writers_that_share_no_lock_still_make_one_table(tmp_path):
    sweep(out=tmp_path / "a")
    shutil.copytree(tmp_path / "a", tmp_path / "b")
    sweep(repeats=4, out=tmp_path / "b")
    whole = sweep(repeats=5, out=tmp_path / "a")
    shutil.copytree(tmp_path / "b/pieces", tmp_path / "a/pieces", dirs_exist_ok=True)
    assert_same(sw.Results.load(tmp_path / "a"), whole)


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[: len(data) // 2], lambda data: b"", lambda data: data[:40] + b"??" + data[42:]],
)
def test_a_damaged_piece_is_named_and_only_its_matches_are_played_again(tmp_path, played, damage):
    kept = sweep(out=tmp_path)
    earlier = pieces(tmp_path)
    whole = sweep(repeats=4, out=tmp_path)
    later = set(pieces(tmp_path)) - set(earlier)
    for piece in later:
        piece.write_bytes(damage(piece.read_bytes()))
    before = contents(tmp_path)
    with pytest.warns(UserWarning, match=rf"{min(later).name} is damaged.*holds 12 of its 16"):
        assert_same(sw.Results.load(tmp_path), kept)
    assert contents(tmp_path) == before
    played.clear()
    with pytest.warns(UserWarning, match=f"{min(later).name} is damaged") as caught:
        assert_same(sweep(repeats=4, out=tmp_path), whole)
    assert caught[0].filename.endswith("helpers.py")
    assert len(played) == 4
    assert (tmp_path / "damaged" / min(later).name).exists()


def test_a_piece_of_another_experiment_is_not_mixed_in(tmp_path):
    results = sweep(out=tmp_path / "ours")
    sweep(out=tmp_path / "theirs", seed=1)
    shutil.copytree(tmp_path / "theirs/pieces", tmp_path / "ours/pieces", dirs_exist_ok=True)
    with pytest.warns(UserWarning, match="belong to another experiment"):
        assert_same(sw.Results.load(tmp_path / "ours"), results)


def test_what_is_not_a_sweeps_folder_is_left_alone(tmp_path):
    (tmp_path / "manifest.json").write_text(json.dumps({"name": "my web app"}))
    with pytest.raises(ValueError, match="not the manifest of a swarmai sweep"):
        sweep(out=tmp_path)
    assert "web app" in (tmp_path / "manifest.json").read_text()
    with pytest.raises(NotADirectoryError, match="is a file"):
        sweep(out=tmp_path / "manifest.json")


def test_pieces_without_a_manifest_are_not_adopted(tmp_path):
    sweep(out=tmp_path)
    (tmp_path / "manifest.json").unlink()
    with pytest.raises(ValueError, match=r"has pieces but no manifest\.json"):
        sweep(out=tmp_path)


def test_loading_a_folder_of_sweeps_names_them(tmp_path):
    sweep(out=tmp_path / "inner")
    with pytest.raises(FileNotFoundError, match=r"there are sweeps in .*inner"):
        sw.Results.load(tmp_path)
    with pytest.raises(FileNotFoundError, match="no such folder"):
        sw.Results.load(tmp_path / "absent")


def test_finished_rows_wait_at_most_three_seconds_however_long_the_sweep_has_run(tmp_path, monkeypatch):
    class Clock:
        """A day passes, and then three seconds at each look."""

        readings = iter([0, *range(86_400, 90_000, 3)])
        monotonic = readings.__next__

    waiting = []
    save_if_due = store.Store.save_if_due

    def watched(self):
        save_if_due(self)
        waiting.append(len(self.rows.unsaved))

    monkeypatch.setattr(store, "time", Clock)
    monkeypatch.setattr(store.Store, "save_if_due", watched)
    sweep(out=tmp_path, workers=1)
    assert len(waiting) > 1
    assert not any(waiting)


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize(
    ("first", "second", "levels"),
    [
        ([0.1, 0.2, 0.3], np.arange(0.1, 0.45, 0.1), (0.1, 0.2, 0.3, 0.4)),
        ([0.1 * 3], [0.3, 0.5], (0.1 * 3, 0.5)),
        ([0.3], [float(np.float32(0.3))], (0.3,)),
        ([0, 0.1], [0.1 * 3 - 0.3, 0.2], (0, 0.1, 0.2)),
        ([1e-15, 1], [1e-16, 0], (1e-15, 1, 1e-16, 0)),
        ([0.3], [0.3000001], (0.3, 0.3000001)),
    ],
)
def test_a_level_that_differs_from_a_stored_one_by_rounding_is_that_one(first, second, levels, tmp_path):
    for values in (first, second):
        sweep({"swarm.flock.cohesion": values}, repeats=1, out=tmp_path)
    assert_same(sw.Results.load(tmp_path), sweep({"swarm.flock.cohesion": [*map(float, levels)]}, repeats=1))


def test_such_levels_are_kept_with_a_warning_if_they_come_together_or_are_names(tmp_path):
    message = "0.3 and 0.30000000000000004 of .* differ only by rounding"
    with pytest.warns(UserWarning, match=message):
        assert len(sweep({"swarm.speed": [0.3, 0.1 * 3]}).table) == 6
    sweep({"arm": {0.3: {}}}, out=tmp_path)
    with pytest.warns(UserWarning, match=message):
        sweep({"arm": {0.1 * 3: {}}}, out=tmp_path)

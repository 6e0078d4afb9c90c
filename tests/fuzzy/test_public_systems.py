"""Systems published with other engines, against those engines' own results."""

import numpy as np
import pandas as pd
import pytest

from swarmai import fuzzy

pytestmark = pytest.mark.filterwarnings("ignore:.*Sugeno rules that share a term")

# The tolerance as a share of the output's range, the files that the tables belong to, and how many there are.
FOLDERS = {
    "fuzzylite": (5e-4, ".fll", 16),
    "octave": (2e-4, ".fis", 6),
    "jfuzzylogic": (2e-3, ".fcl", 7),
    "vcmi": (1e-3, ".fll", 1),
}


def table_of(path):
    fine = path.with_suffix(".fine.fld")
    return pd.read_csv(fine if fine.exists() else path.with_suffix(".fld"), sep=r"\s+")


def has_separate_plateaus(system, row, output):
    _, heights = system.explain(row).shapes[output]
    return (np.diff(np.flatnonzero(heights >= heights.max() * (1 - 1e-9))) > 1).any()


@pytest.mark.parametrize("folder", FOLDERS)
def test_every_table_is_reproduced_and_survives_saving(public_data, tmp_path, folder):
    share, suffix, count = FOLDERS[folder]
    paths = [
        path
        for path in (public_data / "fuzzy" / folder).glob(f"*{suffix}")
        if path.with_suffix(".fld").exists()
    ]
    assert len(paths) == count
    for path in paths:
        system, table = fuzzy.load(path), table_of(path)
        found = system.evaluate(table)
        for name, output in system.outputs.items():
            tolerance = 1e-7 if folder == "fuzzylite" and output._is_sugeno else share * np.ptp(output.range)
            differs = table[~np.isclose(found[name], table[name], rtol=0, atol=tolerance, equal_nan=True)]
            # FuzzyLite takes the first of several tied plateaus, and we take their mean.
            assert differs.empty or output.defuzzifier == "mean_of_maximum", (path.name, name)
            assert all(has_separate_plateaus(system, row, name) for _, row in differs.iterrows())
        system.save(tmp_path / "saved.fll")
        saved = fuzzy.load(tmp_path / "saved.fll")
        assert saved == system
        pd.testing.assert_frame_equal(saved.evaluate(table), found, check_exact=True)


@pytest.mark.parametrize(("suffix", "count"), [(".fis", 14), (".fcl", 16)])
def test_fuzzylites_exports_give_the_results_of_their_originals(public_data, suffix, count):
    paths = list((public_data / "fuzzy" / "fuzzylite").glob(f"*{suffix}"))
    assert len(paths) == count
    for path in paths:
        original, table = fuzzy.load(path.with_suffix(".fll")), table_of(path)
        if suffix == ".fis" and any(rule.text.split()[1] in original.outputs for rule in original.rules):
            with pytest.raises(ValueError, match=r"line \d+: .* cannot hold rules that test an output"):
                fuzzy.load(path)
        else:
            pd.testing.assert_frame_equal(
                fuzzy.load(path).evaluate(table), original.evaluate(table), rtol=1e-12
            )


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("takagi-sugeno_approximation", r"line 40: Function terms \(formulas\)"),
        ("tsukamoto_tsukamoto", "line 14: .*Tsukamoto"),
    ],
)
def test_features_out_of_scope_are_refused_by_name_and_line(public_data, name, message):
    with pytest.raises(ValueError, match=message):
        fuzzy.load(public_data / "fuzzy" / "fuzzylite" / f"{name}.fll")

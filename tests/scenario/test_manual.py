"""The manual's tables of parameters and metrics follow from the core's lists.

`python -m tests.scenario.test_manual` prints them, to paste in after a change.
"""

from pathlib import Path

import pytest

from swarmai._simulation.scenario import schema

DOCS = Path(__file__).parents[2] / "docs"


def number(value):
    return f"{value:,.6f}".rstrip("0").rstrip(".") if value < 1e6 else f"10^{len(f'{value:.0f}') - 1}"


def parameter_table():
    def row(key, parameter):
        default = schema.UNIT_DEFAULTS.get(key)
        if parameter.kind == "FLAG":
            return f"| `{key}` | `{str(default).lower()}` | | {parameter.meaning} |"
        if parameter.kind == "SHAPE":
            return f"| `{key}` | `{default}` | | {parameter.meaning} |"
        allowed = f"{number(parameter.min)} to {number(parameter.max)}"
        return f"| `{key}` | {'' if default is None else number(default)} | {allowed} | {parameter.meaning} |"

    rows = (row(*item) for item in schema.PARAMETERS.items())
    return "\n".join(["| Key | Default | Allowed | Meaning |", "|---|---|---|---|", *rows]).replace(
        "A*", r"A\*"
    )


def metric_table():
    rows = (f"| `{metric.name}` | {metric.meaning} |" for metric in schema.METRICS)
    return "\n".join(["| Name | Meaning |", "|---|---|", *rows])


@pytest.mark.parametrize(
    ("page", "table"), [("reference/parameters.md", parameter_table), ("matches.md", metric_table)]
)
def test_the_manual_lists_them_all(page, table):
    assert f"\n\n{table()}\n\n" in (DOCS / page).read_text(encoding="utf-8") + "\n"


if __name__ == "__main__":
    print(parameter_table(), metric_table(), sep="\n\n")

"""The study's findings over many maps, in a sentence each. The tables have the sizes.

A sentence names a winner only where the corrected test is significant, and never says that arms are equal.
"""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from .design import NAMES
from .evidence import ALPHA
from .ghosts import CITY
from .many_maps import Survey

# For each question: how a sentence starts, a gain, a loss, and the sentence for neither.
_WORDS = {
    "method": ("Diffusion", "beats A*", "does worse than A*", "is not clearly better or worse than A*"),
    "blocking": ("Blocking the scent", "helps it", "hurts it", "does not clearly help or hurt it"),
    "ceiling": ("Net", "beats all the others", "trails the best of the others", "has no clear lead or lag"),
}


def _opponent(row: Mapping[Any, Any]) -> str:
    return NAMES.get(row["opponent"], str(row["opponent"]))


def contest_name(row: Mapping[Any, Any]) -> str:
    if row["game"] == CITY:
        return "hunt on city alone"
    return f"{row['game']} against {_opponent(row)}"


def findings(survey: Survey) -> list[str]:
    return [
        _finding(answers, *_WORDS[str(question)])
        for question, answers in survey.answers.groupby("question", sort=False)
    ]


def finding_on_bodies(changes: pd.DataFrame) -> str:
    """Whether the control with ghosts changes the answer."""
    clear = [f"the {contest_name(row)}" for row in changes[changes["p_adjusted"] < ALPHA].to_dict("records")]
    if not clear:
        return "Solid bodies do not clearly change diffusion's lead over A* in any contest."
    return f"Solid bodies clearly change diffusion's lead over A* in {' and '.join(clear)}."


def _finding(answers: pd.DataFrame, subject: str, gain: str, loss: str, neither: str) -> str:
    clear = answers["p_adjusted"] < ALPHA
    parts = [
        f"{verb} in {_games(answers, chosen)}"
        for verb, sign in ((gain, 1), (loss, -1))
        if (chosen := clear & (sign * answers["difference"] > 0)).any()
    ]
    return f"{subject} {', but '.join(parts) or neither}."


def _games(answers: pd.DataFrame, chosen: "pd.Series[bool]") -> str:
    """Such as "chases and in hunts against evade". An opponent is named only if another is left out."""
    texts = []
    for game, rows in answers[chosen].groupby("game", sort=False):
        whole = len(rows) == (answers["game"] == game).sum()
        opponents = " or ".join(map(_opponent, rows.to_dict("records")))
        texts.append(f"{game}s" if whole else f"{game}s against {opponents}")
    return " and in ".join(texts)

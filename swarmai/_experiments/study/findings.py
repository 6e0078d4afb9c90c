"""The study's findings over many maps, in a few sentences.

A sentence names a winner only where the corrected test is significant. Where it is not, it says that nothing
is clear, and never that the arms are equal.
"""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from swarmai._presentation.report.wording import fixed

from .design import NAMES
from .evidence import ALPHA
from .ghosts import CITY
from .many_maps import Survey

_SUBJECTS = {
    "method": ("diffusion", "than A*"),
    "blocking": ("diffusion", "with scent blocking than without"),
    "ceiling": ("net", "than the best of the others"),
}
_GAMES = {"chase": "chases of unarmed prey", "hunt": "hunts of a gunner", "duel": "duels"}


def _opponent(row: Mapping[Any, Any]) -> str:
    return NAMES.get(row["opponent"], str(row["opponent"]))


def contest_name(row: Mapping[Any, Any]) -> str:
    if row["game"] == CITY:
        return "hunt on city alone"
    return f"{row['game']} against {_opponent(row)}"


def findings(survey: Survey) -> list[str]:
    """One for each question. Each says over which maps and opponents it holds."""
    return [
        _finding(*_SUBJECTS[str(question)], answers, survey.maps)
        for question, answers in survey.answers.groupby("question", sort=False)
    ]


def finding_on_bodies(changes: pd.DataFrame) -> str:
    """Whether the control with ghosts changes the answer."""
    clear = [
        f"the {contest_name(row)} (from {fixed(100 * row['baseline_mean'], 0, signed=True)} to "
        f"{fixed(100 * row['mean'], 0, signed=True)}\u00a0points)"
        for row in changes[changes["p_adjusted"] < ALPHA].to_dict("records")
    ]
    start = "Compared with agents that walk through each other, solid bodies"
    if not clear:
        return f"{start} do not clearly change diffusion's lead over A* in any contest."
    rest = " No change is clear in the other contests." if len(clear) < len(changes) else ""
    return f"{start} change diffusion's lead over A* in {'; in '.join(clear)}.{rest}"


def _finding(subject: str, rival: str, answers: pd.DataFrame, maps: int) -> str:
    clear = answers["p_adjusted"] < ALPHA
    scope = f"Over {maps} generated maps, {subject}"
    ahead, behind = (answers[clear & (sign * answers["difference"] > 0)] for sign in (1, -1))
    sentences: list[str] = []
    for how, rows in (("more", ahead), ("less", behind)):
        if len(rows):
            start = f"It wins {how} often" if sentences else f"{scope} wins {how} often {rival}"
            sentences.append(f"{start} in {_contests(rows)}.")
    if not sentences:
        return f"{scope} does not clearly win more or less often {rival} in {_contests(answers)}."
    if not clear.all():
        sentences.append(f"No difference is clear in {_contests(answers[~clear])}.")
    return " ".join(sentences)


def _contests(answers: pd.DataFrame) -> str:
    """Such as "hunts of a gunner that plays evade (+4 points) or trail (−2 points)"."""
    texts = []
    for game, rows in answers.groupby("game", sort=False):
        opponents = [
            f"{_opponent(row)} ({fixed(100 * row['difference'], 0, signed=True)}\u00a0points)"
            for row in rows.to_dict("records")
        ]
        texts.append(
            f"{_GAMES[str(game)]} {'with' if game == 'duel' else 'that plays'} {' or '.join(opponents)}"
        )
    return "; in ".join(texts)

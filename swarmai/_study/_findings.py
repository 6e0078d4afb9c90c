"""The study's findings in plain words.

A headline names a winner only where the corrected test is significant. Where it is not, the words say that
nothing is clear, never that the arms are equal, and the interval shows what remains possible.
"""

import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from .._report._parts import fixed, p_value, percent, points
from ._design import ARMS, FOCUS_SIZE, SIZES, SMALL_SIZES, THESIS
from ._evidence import Effect, Evidence, signs

_PHRASES = {"diffusion": "diffusion", "unblocked": "diffusion without blocking", "flow": "the flow field"}


class Finding(NamedTuple):
    headline: str
    paragraphs: list[str]


def findings(evidence: Evidence) -> list[Finding]:
    return [write(evidence) for write in (_winner, _cause, _speeds, _duels, _cooperation, _settings, _cost)]


def _pick(sign: int, positive: str, unclear: str, negative: str) -> str:
    return (negative, unclear, positive)[sign + 1]


def _listed(items: Sequence[str], joint: str = "and") -> str:
    return f" {joint} ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def _runs(sizes: Iterable[int]) -> str:
    """Such as "2, 5 to 9 and 12"."""
    texts = []
    for _, numbered in itertools.groupby(enumerate(sorted(sizes)), lambda pair: pair[1] - pair[0]):
        run = [str(size) for _, size in numbered]
        texts += run if len(run) < 3 else [f"{run[0]} to {run[-1]}"]
    return _listed(texts)


def _quoted(effect: Effect, form: Callable[[float], str] = points, unit: str = " points") -> str:
    """A difference with its interval and its corrected p-value."""
    if math.isnan(effect.difference):
        return "no pair of matches has a value"
    interval = "no interval" if math.isnan(effect.low) else f"{form(effect.low)} to {form(effect.high)}"
    p = p_value(effect.p)
    return f"{form(effect.difference)}{unit} ({interval}, p\u00a0{p if '<' in p else f'= {p}'})"


def _signed(digits: int) -> Callable[[float], str]:
    return lambda value: fixed(value, digits, signed=True)


def _winner(evidence: Evidence) -> Finding:
    lead, time, small = (evidence.effects[name] for name in ("lead", "time", "small"))
    ahead = {sign: evidence.by_size["size"][signs(evidence.by_size) == sign].tolist() for sign in (1, -1)}
    headline = _pick(
        lead.sign,
        "The swarm hunts better with diffusion than with A*",
        "Neither A* nor diffusion clearly hunts better",
        "The swarm hunts better with A* than with diffusion",
    )
    if any(sizes for sign, sizes in ahead.items() if sign != lead.sign):
        headline += " overall, but it depends on the size"
    leaders = [
        f"{name} is clearly ahead with {_runs(ahead[sign])} agents"
        for sign, name in ((1, "diffusion"), (-1, "A*"))
        if ahead[sign]
    ]
    verdict = _pick(small.sign, "diffusion is ahead", "neither is clearly ahead", "A* is ahead")
    return Finding(
        headline,
        [
            f"Over swarms of {SIZES[0]} to {SIZES[-1]} agents, diffusion wins {percent(lead.mean)} of its "
            f"hunts and A* {percent(lead.baseline_mean)}. Diffusion minus A* is {_quoted(lead)}, or Cohen's "
            f"h\u00a0=\u00a0{fixed(lead.effect_size, 2)}. With a hunt that is never won counted as the time "
            f"limit, a win takes diffusion {fixed(time.mean, 0)} s and A* {fixed(time.baseline_mean, 0)} s: "
            f"{_quoted(time, _signed(1), ' s')}.",
            f"Size by size, {'; '.join(leaders) or 'no difference is clear'}. In small swarms of "
            f"{SMALL_SIZES[0]} to {SMALL_SIZES[-1]} taken together, {verdict}: {_quoted(small)}. Diffusion "
            f"{_break_even(evidence, 'diffusion')}, and A* {_break_even(evidence, 'astar')}.",
        ],
    )


def _break_even(evidence: Evidence, arm: str) -> str:
    row = evidence.thresholds.loc[arm].to_dict()
    if math.isnan(row["threshold"]):
        side = "above" if evidence.win_rates["win_rate"][arm] > 0.5 else "below"
        return f"stays {side} 50% over these sizes"
    bounded = math.isfinite(row["high"] - row["low"])
    interval = f"{fixed(row['low'])} to {fixed(row['high'])}" if bounded else "the data do not bound this"
    return (
        f"{'reaches' if row['rising'] else 'falls to'} 50% at {fixed(row['threshold'])} agents ({interval})"
    )


def _cause(evidence: Evidence) -> Finding:
    lead, blocking, rest, flow = (
        evidence.effects[name] for name in ("lead", "blocking", "unblocked", "flow")
    )
    if lead.sign > 0:
        headline = _pick(
            blocking.sign,
            f"Scent blocking is {'part of the' if rest.sign > 0 else 'a'} cause of diffusion's lead",
            "There is no clear evidence that scent blocking causes diffusion's lead",
            "Scent blocking is not the cause of diffusion's lead: it costs wins",
        )
    else:
        verb = _pick(blocking.sign, "helps", "neither clearly helps nor clearly hurts", "hurts")
        headline = f"Scent blocking {verb} diffusion"
    return Finding(
        headline,
        [
            f"When agents let the scent pass, diffusion wins {percent(blocking.baseline_mean)}, against "
            f"{percent(blocking.mean)} when they block it. Blocking makes a difference of "
            f"{_quoted(blocking)}. Without it, diffusion "
            f"{_pick(rest.sign, 'beats', 'is not clearly different from', 'trails')} A*: {_quoted(rest)}.",
            f"The flow field, with perfect routes and no cooperation, wins {percent(flow.baseline_mean)}. "
            f"Diffusion {_pick(flow.sign, 'beats', 'is not clearly different from', 'trails')} it: "
            f"{_quoted(flow)}.",
        ],
    )


def _speeds(evidence: Evidence) -> Finding:
    effects = {ratio: evidence.effects["speed", ratio] for ratio in evidence.speed_ratios}
    ratios = {
        sign: [f"{ratio:.1f}" for ratio in effects if effects[ratio].sign == sign] for sign in (1, -1, 0)
    }
    claims = [
        f"{verb} at {_listed(ratios[sign])}" for sign, verb in ((1, "pays"), (-1, "hurts")) if ratios[sign]
    ]
    headline = "Blocking has no clear effect at any speed of the character"
    if claims:
        headline = f"Blocking {', and '.join(claims)} times the swarm's speed"
    each = "; ".join(f"at {ratio:.1f}, {_quoted(effect)}" for ratio, effect in effects.items())
    paragraphs = [
        f"By the character's speed as a multiple of the swarm's, blocking changes the win rate: {each}."
    ]
    if claims and ratios[0]:
        paragraphs.append(f"At {_listed(ratios[0])} the effect is not clear.")
    return Finding(headline, paragraphs)


def _duels(evidence: Evidence) -> Finding:
    effects = {arm: evidence.effects["duel", arm] for arm in ARMS[1:]}
    outcome = _pick(
        effects["diffusion"].sign,
        "diffusion beats A*",
        "neither A* nor diffusion clearly wins",
        "A* beats diffusion",
    )
    sentences = [
        f"{_PHRASES[arm].capitalize()} wins {percent(effect.mean)} and A* {percent(effect.baseline_mean)}, "
        f"{'a margin' if effect.sign else 'no clear margin'}: {_quoted(effect)}."
        for arm, effect in effects.items()
    ]
    return Finding(f"In duels between equal swarms, {outcome}", [" ".join(sentences)])


def _cooperation(evidence: Evidence) -> Finding:
    ring, overlap = evidence.effects["encirclement"], evidence.effects["overlap"]
    verbs = [_pick(effect.sign, "raises", "does not clearly change", "lowers") for effect in (ring, overlap)]
    sentences = [
        f"{name} is {fixed(effect.mean, 2)} with blocking and {fixed(effect.baseline_mean, 2)} without: "
        f"{_quoted(effect, _signed(3), '')}."
        + (
            f" That leaves out {effect.dropped:,} of the pairs, in which it has no value."
            if effect.dropped
            else ""
        )
        for name, effect in (("Encirclement", ring), ("Route overlap", overlap))
    ]
    return Finding(f"Blocking {verbs[0]} encirclement and {verbs[1]} route overlap", [" ".join(sentences)])


def _settings(evidence: Evidence) -> Finding:
    verdicts, rates = signs(evidence.pairings), evidence.setting_rates
    total, won, lost = len(verdicts), int((verdicts > 0).sum()), int((verdicts < 0).sum())
    if won and lost:
        headline = "Which side wins depends on the settings"
    elif won or lost:
        share = "all" if won + lost == total else f"{won + lost} of"
        headline = f"{'Diffusion' if won else 'A*'} is clearly ahead in {share} {total} pairings of settings"
    else:
        headline = "No pairing of settings shows a clear winner"
    astar, diffusion = (rates["win_rate"][rates["arm"] == arm] for arm in ARMS[:2])
    thesis = rates["win_rate"][rates["setting"] == THESIS].iloc[0]
    return Finding(
        headline,
        [
            f"With {FOCUS_SIZE} agents, A* wins {percent(astar.min())} to {percent(astar.max())} over its "
            f"{len(astar)} settings, and diffusion {percent(diffusion.min())} to {percent(diffusion.max())} "
            f"over its {len(diffusion)}. With the thesis's own ({THESIS}) it wins {percent(thesis)}. "
            f"Setting against setting, diffusion is clearly ahead in {won}, A* in {lost}, and neither in "
            f"{total - won - lost}."
        ],
    )


def _cost(evidence: Evidence) -> Finding:
    cost = evidence.effects["cost"]
    headline = _pick(
        cost.sign,
        "A* takes less planner time than diffusion",
        "Neither planner is clearly the cheaper",
        "Diffusion takes less planner time than A*",
    )
    return Finding(
        headline,
        [
            f"With {FOCUS_SIZE} agents, diffusion plans for {fixed(cost.mean, 2)} µs a tick and A* for "
            f"{fixed(cost.baseline_mean, 2)} µs: {_quoted(cost, _signed(2), ' µs')}. This holds for this "
            "machine, this map and the default settings: diffusion's work grows with the map's area, and "
            "A*'s with its searches."
        ],
    )

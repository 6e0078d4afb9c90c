"""Intervals and tests that take the levels of a factor, such as maps, as a sample from a population.

Each level gives one number, the mean of its matches, and all levels weigh the same. A sample in which every
match ends alike has no spread, yet the next map may differ. So while one kind of ending is rare, a bound
allows for an unseen level that has it. The constants were set by simulation.
"""

import functools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from .columns import Floats, Rows
from .estimates import Estimate, Mean, normal_quantile, sign_flip_p_value, student_quantile

# An ending stops being rare when it adds up to this many whole levels.
_RARE = 2
_RARE_IN_A_RATE = 1.5
_STEPS = 100  # the resolution at which differences in time are swapped


class Unseen(NamedTuple):
    """A level that the sample may have missed: its mean, and how much of a level it counts as."""

    mean: float
    weight: float


class Sample:
    """The mean of each level, and the standard `error` of their mean, with its degrees of `freedom`."""

    def __init__(self, values: Floats, levels: Rows, seeds: Rows | None) -> None:
        """`seeds` is for levels that may share a seed's luck."""
        self._values = values
        self._levels = levels = np.unique(levels, return_inverse=True)[1]
        self.sizes = np.bincount(levels)
        self.means = np.bincount(levels, values) / self.sizes
        self.count = len(self.means)
        self.value = float(self.means.mean()) if self.count else math.nan
        self.freedom = self.count - 1.0
        self.own_variance = float(self.means.var(ddof=1)) / self.count if self.count > 1 else math.nan
        self.seed_variance = 0.0
        if self.count > 1 and seeds is not None:
            self._add_seed_effect(values, levels, np.unique(seeds, return_inverse=True)[1])
        self.error = math.sqrt(self.own_variance + self.seed_variance)

    def _add_seed_effect(self, values: Floats, levels: Rows, seeds: Rows) -> None:
        """Levels share their seeds, so luck that a seed brings to all of them does not average out.

        It counts if it is clear. Few seeds then widen an interval a lot, but milder rules cover less where
        the luck is real.
        """
        count = int(seeds.max()) + 1
        if count < 2:
            return
        residuals = (values - self.means[levels]) / (self.sizes[levels] * self.count)
        pairs = np.unique(levels * count + seeds, return_inverse=True)[1]
        together, apart = (float((np.bincount(by, residuals) ** 2).sum()) for by in (seeds, pairs))
        if together <= apart or apart <= (1e-14 * self.value) ** 2:
            return
        within = max(apart - together / self.count, 1e-12 * apart) / self.freedom * self.count
        if special.fdtrc(count - 1, (count - 1) * self.freedom, together / within) < 0.01:
            self.seed_variance = (together - within) * count / (count - 1)
            # Satterthwaite's degrees of freedom for a sum of two variances
            parts = self.own_variance**2 / self.freedom + self.seed_variance**2 / (count - 1)
            self.freedom = min(self.freedom, (self.own_variance + self.seed_variance) ** 2 / parts)

    def quantile(self, confidence: float) -> float:
        return student_quantile(confidence, self.freedom + 1)

    def size(self, confidence: float) -> float:
        """For a win rate, the number of independent matches that would fix it as well."""
        if self.count < 2:
            return 1.0
        own = sampled_size(self.value, self.own_variance, self.count, self.sizes.sum(), confidence)
        if self.seed_variance == 0:
            return float(own)
        shrinkage = (normal_quantile(confidence) / self.quantile(confidence)) ** 2
        return min(float(own), max(1.0, self.value * (1 - self.value) / self.error**2 * shrinkage))

    def rate(self, confidence: float) -> Estimate:
        low, high = mid_p(self.value, self.size(confidence), confidence)
        return Estimate(self.value, float(low), float(high))

    def mean(self, confidence: float) -> Estimate:
        value, low, high = self._mean.estimate(confidence)
        if self.count < 2:
            return Estimate(value, low, high)
        half = self.quantile(confidence) * self.error
        return Estimate(value, min(low, value - half), max(high, value + half))

    def mean_difference(self, confidence: float) -> tuple[Estimate, float]:
        """For paired differences: the estimate and its p-value."""
        p = self._mean.p_value()
        if self.seed_variance:
            p = max(p, self._student_p_value(self.value, self.error))
        return self.mean(confidence), p

    @functools.cached_property
    def _mean(self) -> Mean:
        return Mean(self.means, np.arange(self.count))

    def time(self, limit: float, confidence: float) -> Estimate:
        """For times that stop at `limit`. One map where all do so outweighs the spread of quick wins."""
        if self.count < 2:
            return self.mean(confidence)
        stopped = self._values >= limit
        unseen = Unseen(0, self._rarity(~stopped)), Unseen(limit, self._rarity(stopped))
        return _within(0, limit, self.mean(confidence), self._interval(*unseen, confidence))

    def time_difference(
        self, unlike: NDArray[np.bool_], limit: float, confidence: float
    ) -> tuple[Estimate, float]:
        """For paired differences of such times. `unlike` marks the pairs in which just one stopped.

        The unseen level has one such pair. With a whole level of them, arms that always win could not be
        told apart in any study of a practical size.
        """
        estimate, p = self.mean_difference(confidence)
        if self.count < 2:
            return estimate, p
        step, weight = limit / float(self.sizes.mean()), self._rarity(unlike)
        unseen = Unseen(self.value - step, weight), Unseen(self.value + step, weight)
        interval = _within(-limit, limit, estimate, self._interval(*unseen, confidence))
        # Times that stop are far from normal, and Student's test alone then rejects too often.
        swapped = self._swap_p_value(_STEPS / (np.abs(self.means).max() or 1))
        return interval, max(p, swapped, self._p_value(*unseen))

    def rate_difference(self, confidence: float) -> tuple[Estimate, float]:
        """For paired differences of wins. The p-value is at least that of swapping the arms of levels."""
        if self.count < 2:
            return Estimate(self.value, -1.0, 1.0), 1.0
        weight = float(_fading(np.abs(self.means - self.value).sum(), _RARE))
        unseen = Unseen(-1, weight), Unseen(1, weight)
        swapped = self._swap_p_value(self.sizes.max())
        return _within(-1, 1, self._interval(*unseen, confidence)), max(swapped, self._p_value(*unseen))

    def _swap_p_value(self, scale: float) -> float:
        """The test needs whole numbers. Rounding treats both signs alike, so it stays exact."""
        return sign_flip_p_value(np.round(self.means * scale), np.arange(self.count))

    def _rarity(self, ending: NDArray[np.bool_]) -> float:
        return float(_fading((1 / self.sizes[self._levels[ending]]).sum(), _RARE))

    def _including(self, unseen: Unseen) -> tuple[float, float]:
        """The mean and its error."""
        count = self.count + unseen.weight
        mean = (self.count * self.value + unseen.weight * unseen.mean) / count
        squares = float(((self.means - mean) ** 2).sum()) + unseen.weight * (unseen.mean - mean) ** 2
        return mean, math.sqrt(squares / (count - 1) / count + self.seed_variance)

    def _interval(self, lower: Unseen, higher: Unseen, confidence: float) -> Estimate:
        (low, below), (high, above) = self._including(lower), self._including(higher)
        reach = self.quantile(confidence)
        return Estimate(self.value, low - reach * below, high + reach * above)

    def _p_value(self, lower: Unseen, higher: Unseen) -> float:
        """One minus the confidence at which `_interval` reaches 0."""
        mean, error = self._including(lower if self.value > 0 else higher)
        return self._student_p_value(mean, error) if mean * self.value > 0 else 1.0

    def _student_p_value(self, value: float, error: float) -> float:
        return 2 * float(special.stdtr(self.freedom, -abs(value) / error)) if error else 0.0


def _fading(seen: ArrayLike, enough: float) -> Floats:
    return np.asarray(np.maximum(0, 1 - np.asarray(seen) / enough) ** 2)


def _within(least: float, most: float, *estimates: Estimate) -> Estimate:
    """The span of several intervals for one value, as far as it is possible."""
    values, lows, highs = zip(*estimates, strict=True)
    return Estimate(values[0], float(max(least, min(lows))), float(min(most, max(highs))))


def sampled_size(rate: ArrayLike, variance: ArrayLike, count: int, matches: int, confidence: float) -> Floats:
    """The effective size of `count` levels, from the `variance` of their mean win rate.

    It is at least the number of levels, and falls to that as wins or losses get rare, since the map on which
    every match goes the other way may not have come up yet.
    """
    rate = np.asarray(rate, float)
    if count < 2:
        return np.ones(rate.shape)
    assumed = _fading(count * np.minimum(rate, 1 - rate), _RARE_IN_A_RATE) / 2
    dependence = (count**2 * np.asarray(variance) + assumed) / (count * rate * (1 - rate) + assumed)
    inflation = (student_quantile(confidence, count) / normal_quantile(confidence)) ** 2
    return np.asarray(count / np.clip(dependence * inflation, count / matches, 1))


def mid_p(rate: ArrayLike, size: ArrayLike, confidence: float) -> tuple[Floats, Floats]:
    """The mid-p interval of a share. With ten trials, Wilson's covers as little as 90%."""
    rate, size = np.broadcast_arrays(np.asarray(rate, float), np.asarray(size, float))
    shares = np.stack([rate, 1 - rate])
    wins = np.maximum(shares * size, 1e-300)
    losses = np.maximum(size - wins, 1e-300)
    below, above = np.zeros(shares.shape), shares
    for _ in range(40):
        middle = (below + above) / 2
        tails = special.betainc(wins, losses + 1, middle) + special.betainc(wins + 1, losses, middle)
        is_low = tails < 1 - confidence
        below, above = np.where(is_low, middle, below), np.where(is_low, above, middle)
    return below[0], 1 - below[1]

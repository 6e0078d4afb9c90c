"""Intervals and tests that take the levels of a factor, such as maps, as a sample from a population.

Each level gives one number, the mean of its matches, and all levels weigh the same. A win rate, or a time as
a share of its limit, gets Korn and Graubard's interval in its mid-p form. A sample in which every match ends
alike has no spread, yet the next map may differ. So the rule of three sets a least width. A paired difference
is its gains minus its losses, which are two such shares.

Hanley and Lippman-Hand (1983), "If nothing goes wrong, is everything all right?"
Lancaster (1961), "Significance tests in discrete distributions".
Zou and Donner (2008), "Construction of confidence limits about effect measures: a general approach".
"""

import functools
import math

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from .columns import Floats, Rows
from .estimates import Estimate, Mean, normal_quantile, sign_flip_p_value, student_quantile

_STEPS = 100  # the resolution at which differences in time are swapped
_MAX_SIZE = 1e6  # stands in for the effective size of times that do not vary


class Sample:
    """The mean of each level, and the standard `error` of their mean, with its degrees of `freedom`."""

    def __init__(self, values: Floats, levels: Rows, seeds: Rows | None) -> None:
        """`seeds` is for levels that may share a seed's luck."""
        levels = np.unique(levels, return_inverse=True)[1]
        self._values, self._levels, self._seeds = values, levels, seeds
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

    def size(self, confidence: float, most: float | None = None) -> float:
        """For a share, the number of independent matches that would fix it as well."""
        most = self.count**2 / (1 / self.sizes).sum() if most is None else most
        least = 1 if self.seed_variance else self.count
        return float(sampled_size(self.value, self.error**2, self.freedom, least, most, confidence))

    def rate(self, confidence: float, most: float | None = None) -> Estimate:
        """For values from 0 to 1. Wins count as no more matches than were played, and others as `most`."""
        low, high = share_interval(self.value, self.size(confidence, most), self.count, confidence)
        return Estimate(self.value, float(low), float(high))

    def time(self, limit: float, confidence: float) -> Estimate:
        """For times that stop at `limit`."""
        if self.count < 2 or limit == 0:
            return self.mean(confidence)
        _, low, high = self._of(self._values / limit).rate(confidence, _MAX_SIZE)
        return Estimate(self.value, limit * low, limit * high)

    def mean(self, confidence: float) -> Estimate:
        value, low, high = self._mean.estimate(confidence)
        if self.count < 2:
            return Estimate(value, low, high)
        half = student_quantile(confidence, self.freedom + 1) * self.error
        return Estimate(value, min(low, value - half), max(high, value + half))

    def mean_difference(self, confidence: float) -> tuple[Estimate, float]:
        """For paired differences: the estimate and its p-value."""
        p = self._mean.p_value()
        return self.mean(confidence), max(p, self._student_p_value()) if self.seed_variance else p

    def rate_difference(self, confidence: float) -> tuple[Estimate, float]:
        """For paired differences of wins."""
        if self.count < 2:
            return Estimate(self.value, -1.0, 1.0), 1.0
        return self._difference(1, None, confidence), self._p_value(self.sizes.max())

    def time_difference(self, horizon: float, confidence: float) -> tuple[Estimate, float]:
        """For paired differences of times that stop at `horizon`."""
        if self.count < 2 or horizon == 0:
            return self.mean_difference(confidence)
        scale = _STEPS / (np.abs(self.means).max() or 1)
        return self._difference(horizon, _MAX_SIZE, confidence), self._p_value(scale)

    @functools.cached_property
    def _mean(self) -> Mean:
        return Mean(self.means, np.arange(self.count))

    def _of(self, values: Floats) -> "Sample":
        return Sample(values, self._levels, self._seeds)

    def _difference(self, reach: float, most: float | None, confidence: float) -> Estimate:
        """Zou and Donner's interval, from those of the gains and the losses, for values within ±`reach`."""
        gains, losses = (self._of(np.maximum(sign * self._values, 0) / reach) for sign in (1, -1))
        spreads = gains.means.std() * losses.means.std()
        covariance = np.mean((gains.means - gains.value) * (losses.means - losses.value))
        correlation = covariance / spreads if spreads > 1e-14 else 0

        def joined(one: float, other: float) -> float:
            return reach * math.sqrt(max(0, one**2 + other**2 - 2 * correlation * one * other))

        gain, loss = gains.rate(confidence, most), losses.rate(confidence, most)
        low = self.value - joined(gain.value - gain.low, loss.high - loss.value)
        high = self.value + joined(gain.high - gain.value, loss.value - loss.low)
        return Estimate(self.value, max(low, -reach), min(high, reach))

    def _p_value(self, scale: float) -> float:
        """The larger of Student's and that of swapping the arms of levels, which is exact for any shape.

        Swapping needs whole numbers. Rounding treats both signs alike, so it stays exact.
        """
        swapped = sign_flip_p_value(np.round(self.means * scale), np.arange(self.count))
        return max(swapped, self._student_p_value())

    def _student_p_value(self) -> float:
        return 2 * float(special.stdtr(self.freedom, -abs(self.value) / self.error)) if self.error else 0.0


def sampled_size(
    share: ArrayLike, variance: ArrayLike, freedom: float, least: float, most: float, confidence: float
) -> Floats:
    """Korn and Graubard's effective size, from the `variance` of a share and its degrees of `freedom`."""
    share = np.asarray(share, float)
    if freedom == 0:
        return np.ones(share.shape)
    shrinkage = (normal_quantile(confidence) / student_quantile(confidence, freedom + 1)) ** 2
    return np.asarray(np.clip(shrinkage * share * (1 - share) / np.maximum(variance, 1e-15), least, most))


def share_interval(share: ArrayLike, size: ArrayLike, count: int, confidence: float) -> tuple[Floats, Floats]:
    """The mid-p interval, and at least what the levels that a sample of `count` may miss could change."""
    share, missed = np.asarray(share, float), 1 - (1 - confidence) ** (1 / count)
    low, high = _mid_p(share, size, confidence)
    return np.minimum(low, share * (1 - missed)), np.maximum(high, share + (1 - share) * missed)


def levels_needed(half_width: float, confidence: float) -> float:
    """The count at which the least width of `share_interval` is twice `half_width`."""
    return math.log(1 - confidence) / math.log1p(-2 * half_width) if half_width < 0.5 else 1


def _mid_p(rate: ArrayLike, size: ArrayLike, confidence: float) -> tuple[Floats, Floats]:
    """The mid-p interval of a share. With ten trials, Wilson's covers as little as 90%."""
    rate, size = np.broadcast_arrays(np.clip(rate, 0, 1), np.asarray(size, float))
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

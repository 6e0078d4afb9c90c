"""Prints a hash that must be the same on every platform."""

import hashlib

import numpy as np

import swarmai as sw
from swarmai import _core

OPTIONS = [{}, {"wrap": False}, {"max_neighbors": 5}, {"radius": 60, "max_neighbors": 20}]


def fingerprint():
    """A hash of flights that take every branch of the kernel, from numbers that no library can change."""
    digest = hashlib.sha256()
    for count in (20, 500):
        numbers = (_core.random_words(count, "flock", 4 * count) >> 40).reshape(2, count, 2) / 2**24
        positions = np.floor(numbers[0] * 100) if count > 20 else numbers[0] * 30
        for options in OPTIONS:
            flock = sw.Flock(positions, numbers[1] - 0.5, size=(100, 100), min_speed=0.25, **options)
            flock.step(60)
            digest.update(np.array([flock.positions, flock.velocities], "<f4").tobytes())
    return digest.hexdigest()[:16]


if __name__ == "__main__":
    print(fingerprint())

"""Item order and trial seeds. Stored studies rest on them, so they use no library's generator."""

import functools
import random

import numpy as np

from feasarm.checks import Integers
from feasarm.compiled import inline

_MASK = (1 << 31) - 1
_AT_A_TIME = 128  # seeds


def scramble(values: Integers) -> Integers:
    """The output function of SplitMix64 (Steele, Lea and Flood 2014)."""
    values = (values ^ values >> 30) * 0xBF58476D1CE4E5B9
    values = (values ^ values >> 27) * 0x94D049BB133111EB
    return values ^ values >> 31


@inline
def draw(seed: np.uint64, key: int, count: int) -> int:
    """A number below `count` that this seed and key decide. Compiled code can call it."""
    mixed = seed
    for step in (np.uint64(1), np.uint64(key)):
        mixed += step * np.uint64(0x9E3779B97F4A7C15)
        mixed = (mixed ^ mixed >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
        mixed = (mixed ^ mixed >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
        mixed ^= mixed >> np.uint64(31)
    return int(np.int64(mixed % np.uint64(count)))


def shuffled(count: int, seed: int) -> Integers:
    """The numbers below `count` in a random order."""
    start = scramble(np.array([(seed + 1) % 2**64], np.uint64))
    return scramble(start + np.arange(count, dtype=np.uint64) * 0x9E3779B97F4A7C15).argsort()


@functools.lru_cache(64)
def _keys(seed: int) -> list[int]:
    """Unrelated for neighbouring seeds, or two studies would share their trials' seeds."""
    start = scramble(np.array([(seed + 1) % 2**64], np.uint64))
    return (scramble(start - np.arange(1, 4, dtype=np.uint64)) >> 33).tolist()


def trial_seed(seed: int, trial: int) -> int:
    """Below 2**31, which every language takes. Each step is one-to-one, so none repeats."""
    return _seeds(seed, trial // _AT_A_TIME)[trial % _AT_A_TIME]


@functools.lru_cache(256)
def _seeds(seed: int, group: int) -> list[int]:
    values = np.arange(group * _AT_A_TIME, (group + 1) * _AT_A_TIME)
    for key in _keys(seed):
        values = (values + key) * 0x2C1B3C6D & _MASK
        values = (values ^ values >> 15) * 0x297A2D39 & _MASK
        values ^= values >> 16
    return values.tolist()


def seed_globals(seed: int) -> None:
    """Seed the generators that a measurement may use without naming one."""
    random.seed(seed)
    np.random.seed(seed)

"""The distributions that a problem's arms follow."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from feasarm.checks import Floats, Integers
from feasarm.compiled import inline

_INDEPENDENT, _CORRELATED, _BERNOULLI, _ROWS, UNUSED_ROWS, SHARED_ROWS, PLACED_ROWS = range(7)


class Sampler(NamedTuple):
    """A population as compiled code draws from it. What a kind does not use is empty."""

    kind: int
    values: Floats  # (arms, columns) of means, or (rows, columns) of a table
    spread: Floats = np.zeros((0, 0, 0))  # (arms, 1, columns) of sds, or covariance factors
    starts: Integers = np.zeros(0, np.int64)  # each arm's first row, then the end
    shared: Integers = np.zeros(0, np.int64)  # an order of the items, then how many are shuffled
    blocks: Integers = np.zeros(0, np.int64)  # for each item, the first that is in the same slices


@inline
def begin(sampler: Sampler, generator: np.random.Generator) -> None:
    """Before each game. Placed items are shuffled, but each stays within its slices."""
    order = sampler.shared
    if sampler.kind == SHARED_ROWS:
        order[-1] = 0
    for item in range(len(sampler.blocks)):
        other = sampler.blocks[item] + np.int64(
            generator.random() * (item + 1 - sampler.blocks[item])
        )
        order[item], order[other] = order[other], order[item]


@inline
def draw(
    sampler: Sampler, generator: np.random.Generator, arm: int, item: int, row: Floats
) -> None:
    """Write one measurement of an arm, whose items count from 0, to the start of `row`."""
    columns = sampler.values.shape[1]
    if sampler.kind == _INDEPENDENT:
        for j in range(columns):
            row[j] = (
                sampler.values[arm, j] + sampler.spread[arm, 0, j] * generator.standard_normal()
            )
    elif sampler.kind == _BERNOULLI:
        for j in range(columns):
            row[j] = generator.random() < sampler.values[arm, j]
    elif sampler.kind == _ROWS:
        start, stop = sampler.starts[arm], sampler.starts[arm + 1]
        chosen = start + np.int64(generator.random() * (stop - start))
        for j in range(columns):
            row[j] = sampler.values[chosen, j]
    elif sampler.kind == UNUSED_ROWS:  # a step of a shuffle, which moves used rows to the front
        start, stop = sampler.starts[arm] + item, sampler.starts[arm + 1]
        chosen = start + np.int64(generator.random() * (stop - start))
        for j in range(columns):
            row[j] = sampler.values[chosen, j]
            sampler.values[chosen, j], sampler.values[start, j] = sampler.values[start, j], row[j]
    elif sampler.kind >= SHARED_ROWS:
        order = sampler.shared  # Unless they are placed, the first arm at a slot draws its item.
        if sampler.kind == SHARED_ROWS and item == order[-1]:
            chosen = item + np.int64(generator.random() * (len(order) - 1 - item))
            order[item], order[chosen], order[-1] = order[chosen], order[item], item + 1
        for j in range(columns):
            row[j] = sampler.values[sampler.starts[arm] + order[item], j]
    else:
        for j in range(columns):
            row[j] = sampler.values[arm, j]
        for k in range(columns):
            noise = generator.standard_normal()
            for j in range(columns):
                row[j] += sampler.spread[arm, k, j] * noise


@dataclass(frozen=True)
class Gaussian:
    means: Floats
    sd: Floats
    covariance: Floats | None = None  # (arms, columns, columns); None if independent

    def sampler(self, columns: Sequence[int]) -> Sampler:
        means = np.ascontiguousarray(self.means[:, columns])
        sd = self.sd[:, None, columns]
        if self.covariance is None:
            return Sampler(_INDEPENDENT, means, np.ascontiguousarray(sd))
        # Factor the correlations, so that a metric in small units is not lost beside a large one.
        scale = np.where(sd > 0, sd, 1.0)
        block = self.covariance[:, columns][:, :, columns]
        sizes, axes = np.linalg.eigh(block / scale / scale.mT)
        factors = (axes * np.sqrt(sizes.clip(0))[:, None, :]).mT * sd
        return Sampler(_CORRELATED, means, np.ascontiguousarray(factors))

    def share_past(self, column: int, sign: float, threshold: float) -> Floats:
        leads, sds = sign * (self.means[:, column] - threshold), self.sd[:, column]
        return np.array(
            [
                math.erfc(-lead / (sd * math.sqrt(2))) / 2 if sd else float(lead > 0)
                for lead, sd in zip(leads, sds, strict=True)
            ]
        )

    def sub_gaussian(self, columns: Sequence[int]) -> float:
        if self.covariance is None:
            return float(self.sd[:, columns].max())
        return math.sqrt(np.linalg.eigvalsh(self.covariance[:, columns][:, :, columns]).max())


@dataclass(frozen=True)
class Bernoulli:
    means: Floats

    def sampler(self, columns: Sequence[int]) -> Sampler:
        return Sampler(_BERNOULLI, np.ascontiguousarray(self.means[:, columns]))

    def share_past(self, column: int, sign: float, threshold: float) -> Floats:
        rate = self.means[:, column]
        return rate * (sign * (1 - threshold) > 0) + (1 - rate) * (sign * -threshold > 0)

    def sub_gaussian(self, columns: Sequence[int]) -> float:
        return 0.5


@dataclass(frozen=True)
class Resampled:
    """A table, drawn from with replacement. Each arm's rows stand together, and none lacks any.

    If the items are `shared`, every arm has its rows in one order of them, and meets each once.
    """

    values: Floats
    starts: Integers
    shared: bool = False
    blocks: Integers | None = None  # If given, the items are placed in slices: see `Sampler`.

    @property
    def means(self) -> Floats:
        origins = self.values[self.starts[:-1]]
        return origins + self._average(self.values - origins.repeat(np.diff(self.starts), axis=0))

    def sampler(self, columns: Sequence[int]) -> Sampler:
        values = np.ascontiguousarray(self.values[:, columns])
        if self.blocks is not None:
            return Sampler(
                PLACED_ROWS,
                values,
                starts=self.starts,
                shared=np.arange(self.starts[1]),
                blocks=self.blocks,
            )
        if not self.shared:
            return Sampler(_ROWS, values, starts=self.starts)
        return Sampler(
            SHARED_ROWS, values, starts=self.starts, shared=np.arange(self.starts[1] + 1)
        )

    def share_past(self, column: int, sign: float, threshold: float) -> Floats:
        return self._average(1.0 * (sign * (self.values[:, [column]] - threshold) > 0)).ravel()

    def sub_gaussian(self, columns: Sequence[int]) -> float:
        """By Hoeffding's lemma, half the diagonal of the box around an arm's rows."""
        values, firsts = self.values[:, columns], self.starts[:-1]
        widths = np.maximum.reduceat(values, firsts) - np.minimum.reduceat(values, firsts)
        return float(np.linalg.norm(widths, axis=1).max() / 2)

    def _average(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self.starts[:-1]) / np.diff(self.starts)[:, None]


Population = Gaussian | Bernoulli | Resampled

"""The trials to hand out when the caller, and not the strategy, has chosen the arm."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from feasarm.engine.engine import Engine
from feasarm.study.ledger import Ledger

_AT_A_TIME = 256


class OneArm:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        # By arm: its open slices, and the slot before which every item of those has a trial.
        self._taken: dict[int, tuple[tuple[int, ...], int]] = {}

    def pick(self, arm: int, count: int, engine: Engine) -> tuple[list[int], list[int]]:
        """Up to `count` in all: its released trials, and then the items for new ones."""
        ledger = self._ledger
        if not engine.wants(arm):
            return [], []
        most = max(count, 0)
        again = sorted(trial for trial in ledger.released if ledger.arms[trial] == arm)[:most]
        more = math.ceil(min(most - len(again), engine.room())) if engine.may_have_more(arm) else 0
        return again, list(itertools.islice(self._lacking(arm, engine), max(more, 0)))

    def _lacking(self, arm: int, engine: Engine) -> Iterator[int]:
        ledger, orders = self._ledger, self._ledger.spec.design.orders
        if orders.is_endless:
            yield from itertools.count(ledger.ends[arm])
        order, slices, first = orders.of_arm(arm), engine.open_slices(arm), self._for_partners(arm)
        yield from first
        before, taken = self._taken.get(arm, (slices, 0))
        is_gapless, is_narrower = True, before == (0,) or {*slices} <= {*before}
        begin = taken if is_narrower else 0
        for start in range(begin, len(order), _AT_A_TIME):
            slots = start + np.flatnonzero(
                engine.in_slices(slices, order[start : start + _AT_A_TIME])
            )
            for slot, item in zip(slots.tolist(), order[slots].tolist(), strict=True):
                if is_gapless:
                    self._taken[arm] = slices, slot
                if ledger.find(arm, item) is None:
                    is_gapless = False
                    if item not in first:
                        yield item

    def _for_partners(self, arm: int) -> dict[int, None]:
        """The items that arms with other orders have had, and wait to be compared with it on."""
        ledger, design = self._ledger, self._ledger.spec.design
        is_baseline, starts = arm == design.baseline, design.orders.starts
        if len(design.cohorts) == 1 or not (is_baseline or design.criteria.score):
            return {}
        partners = starts != starts[arm] if is_baseline else starts > starts[arm]
        items = np.array(ledger.items, np.int64)[partners[ledger.arms]]
        items = items[np.isin(items, design.orders.of_arm(arm))].tolist()
        return dict.fromkeys(item for item in items if ledger.find(arm, item) is None)

"""The trials to hand out when the caller, and not the strategy, has chosen the arm."""

import itertools
import math
from collections import Counter
from collections.abc import Iterator

import numpy as np

from feasarm.engine.engine import Engine
from feasarm.study.ledger import Ledger

_AT_A_TIME = 1024


class OneArm:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._taken = Counter[int]()  # by arm: every slot before this one has a trial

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
            yield from itertools.count(ledger.counts[arm])
        order, wanted, first = orders.of_arm(arm), engine.open_slices(arm), self._for_partners(arm)
        while self._taken[arm] < len(order):
            if ledger.find(arm, order.item(self._taken[arm])) is None:
                break
            self._taken[arm] += 1
        yield from first
        for start in range(self._taken[arm], len(order), _AT_A_TIME):
            some = order[start : start + _AT_A_TIME]
            for item in (some if wanted is None else some[wanted[some]]).tolist():
                if ledger.find(arm, item) is None and item not in first:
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

"""When a study looks at whether its results follow each other, as they may with no items."""

import dataclasses

from feasarm.findings.neighbours import block_sizes
from feasarm.study.driver import Driver
from feasarm.study.ledger import Ledger

_FIRST_LOOK = 5_000  # numbers in rows; after that, there is a look whenever those have doubled


class NeighbourWatch:
    def __init__(self, ledger: Ledger, driver: Driver) -> None:
        self._ledger, self._driver, question = ledger, driver, ledger.spec.question
        self._is_on = bool(question.confidence) and not (ledger.spec.items or question.independent)
        self._looked, self._looked_for = (0, 0), set[tuple[int, int]]()

    def look_if_due(self) -> None:
        if self._is_on and len(self._driver.rows) > 2 * self._looked[0] + _FIRST_LOOK:
            self.look()

    def look(self, arm: int | None = None) -> bool:
        """Say whether the blocks have changed, so that the engine has begun again.

        This comes before any answer that ends the measuring, of the study or of one `arm`.
        """
        design = self._driver.follow().design
        now = len(self._driver.rows), len(self._ledger.rewritten)
        if not self._is_on or now == self._looked:
            return False
        if arm is not None:
            if (asker := (arm, self._ledger.counts[arm])) in self._looked_for:
                return False
            self._looked_for.add(asker)
        self._looked = now
        blocks = block_sizes(design.criteria, design.baseline, self._driver.history())
        if (blocks == design.block_sizes).all():
            return False
        self._driver.start(dataclasses.replace(design, blocks=blocks))
        return True

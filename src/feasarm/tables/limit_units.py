"""A table's numbers and the limits on them must be in one unit."""

import dataclasses

from feasarm.errors import TableError
from feasarm.requirements.criteria import Criteria
from feasarm.tables.durations import seconds_in
from feasarm.tables.results import Measurements
from feasarm.text import listing, quote


def in_units_of_limits(table: Measurements, criteria: Criteria) -> Measurements:
    """A metric whose limit has a unit, as in 250ms, becomes seconds.

    So does one in several units. A tool's user knows its own output, and would not mean seconds.
    """
    numbers, units = dict(table.numbers), dict(table.units)
    for name in criteria.with_bare_limits.intersection(table.mixed if table.tool else ()):
        raise TableError(
            f"{quote(name)} is in {listing(table.mixed[name])}, so a limit on it needs a unit, as "
            "in <= 250ms or <= 100ns."
        )
    for name in criteria.with_timed_limits:
        if not (factor := seconds_in(units.get(name, "s" if name == "seconds" else ""))):
            raise TableError(
                f"The table does not say that {quote(name)} is a time, or in what unit. Write its "
                "limit as a bare number, in the table's own unit."
            )
        if factor != 1 and name in criteria.with_bare_limits | criteria.ranges.keys():
            raise TableError(
                f"{quote(name)} has a limit with a unit, and a limit or a range without. Write all "
                f"of them as bare numbers, in {units[name]}."
            )
        numbers[name], units[name] = numbers[name] * factor, "s"
    return dataclasses.replace(table, numbers=numbers, units=units)

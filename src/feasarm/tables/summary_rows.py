"""Rows that sum up others, and would pass for measurements or for an arm."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from feasarm.checks import Flags, Integers
from feasarm.tables.header import fold
from feasarm.tables.source import Texts

_MEANS = {"average", "avg", "mean", "mittelwert", "moyenne"}
_TOTALS = {"total", "totals", "grand total", "subtotal", "sum", "overall", "aggregated"}
_TOTALS |= {"summe", "gesamt", "gesamtergebnis", "total général"}
_SPREADS = {"median", "sd", "std", "stdev", "stddev", "std dev", "se", "sem", "cv", "variance"}
_SPREADS |= {"min", "max", "count"}
STATISTICS = _MEANS | _TOTALS | _SPREADS
_LABELS = STATISTICS | {"n"}
_SPELT = {case(x) for x in (*_MEANS, *_TOTALS) for case in (str, str.upper, str.title)}


def names_a_total(text: str) -> bool:
    words = fold(text).rstrip(":. ")
    is_phrase = words.endswith((" total", " subtotal")) or words.startswith("total ")
    return is_phrase or words in _MEANS or words in _TOTALS


def labelled(columns: Iterable[Sequence[Any]], is_text: bool) -> Iterator[tuple[int, str]]:
    """The rows that have a word such as Mean in a column that otherwise numbers them, and that."""
    for cells in columns:
        texts = cells if is_text else [x if type(x) is str else "" for x in cells]
        if not _SPELT.isdisjoint(map(str.strip, texts)):
            words = list(map(fold, texts))
            others = [word for word in words if word not in _LABELS]
            unnumbered = sum(bool(word) and not any(map(str.isdigit, word)) for word in others)
            if 4 * unnumbered <= len(others):
                yield from ((row, word) for row, word in enumerate(words) if word in _LABELS)


def are_summaries(found: list[tuple[int, str]], arms: Texts) -> Flags:
    """Of the labelled rows, those that are few beside their arm's others. Else it is a setting."""
    flags = np.zeros(len(arms.codes), bool)
    rows, words = (
        (np.array(each) for each in zip(*found, strict=True))
        if found
        else (flags[:0].astype(int),) * 2
    )
    flags[rows] = True
    others = np.bincount(arms.codes[~flags], minlength=len(arms.values))
    for word in set(words.tolist()):
        own = rows[words == word]
        counts = np.bincount(arms.codes[own], minlength=len(others))
        flags[own] &= (2 * counts <= others)[arms.codes[own]]
    return flags


def pass_for_arms(names: Sequence[str], codes: Integers, counts: Integers, files: int) -> Flags:
    """For one file's rows. `counts` has each name's rows in all of the `files`."""
    present = np.flatnonzero(np.bincount(codes)).tolist()
    is_total, is_statistic = np.zeros((2, len(names)), bool)
    for at in present:
        is_total[at], is_statistic[at] = names_a_total(names[at]), fold(names[at]) in STATISTICS
    suspect = (is_total | is_statistic)[codes]
    if not suspect.any():
        return suspect
    own, others = np.bincount(codes, minlength=len(names)), codes[~suspect]
    blocks, arms = np.count_nonzero(np.diff(others)) + 1, len(np.unique(others))
    if blocks == arms and 2 * arms <= len(others) and is_total.any():  # each may end with its own
        doubled = np.isin(codes, codes[1:][np.diff(codes) == 0])
        return suspect & (own[codes] <= arms + 1) & ~doubled
    if suspect[0] and is_statistic[codes[0]] and not is_total[codes[0]]:  # median, knn, mean
        return np.zeros(len(codes), bool)
    return is_total[codes] & (own[codes] == 1) & (counts[codes] <= files)

"""The warnings that can come with a result, as templates for `str.format`.

`names` lists candidates, and `option` is a flag or a keyword in the way that the reader writes it.
"""

# The run

STOPPED = (
    "Stopped after many failures in a row, which looks like an outage. Once it is over, resume "
    "the stored study, which measures those trials again."
)
NOTHING_MEASURED = (
    "Nothing was measured, because the stored study had already ended. This is its earlier answer."
)
EDITED = (
    "{files} changed during the run, so the results pass no gate. Measure afresh in a new file."
)
STILL_PENDING = "Still waiting for {trials} that someone else asked for. Tell or release them."
REVISED = (
    "The requirements or the goal were changed after results had come in. The stated confidence "
    "holds only if the change was not chosen by looking at them."
)
FREE = "Stopped measuring {names} after {count:,} measurements that cost nothing."

# Failed and missing results

FAILED = "{trials} failed, on {names}. The averages leave failures out."
LIMIT_FAILURES = " To allow some, also require 'failed <= 5%' or your own limit."
FAILED_WITH = "{count:,} failed with: {error}"
MOSTLY_FAILED = (
    "Most trials of {names} failed, so they get no more than an equal share of the budget."
)
BLANKS = (
    "{metric} has {blanks}, on {names}. The averages leave blanks out, but a candidate passes "
    "only if it would also pass with bad values in their place."
)
NO_DATA = "There is no usable data for {names}, which therefore cannot pass."
NO_ROWS = "There are no rows for {names}, which therefore cannot pass."
UNPROVED = (
    "For {names}, the results that came in would pass, but the missing ones may have been bad."
)
MORE_MAY_PROVE = " More results may outweigh them."
OVERTURNED = "For {names}, the verdict would change if the missing results were bad ones."
TOO_MANY_MISSING = (
    "More than one result in twenty is missing for {names}, so the worst value seen cannot stand "
    "in for them. Declare the most that each metric can be, as in {option}; or require a "
    "percentile, such as p90({metric}); or, if failures are acceptable, also require a limit such "
    "as 'failed <= 20%'."
)
OUT_OF_ITEMS = (
    "No items are left for {names}, and those that failed or were blank could change the verdict. "
    "Use {retry} for the failed ones, and {correct} for the blanks."
)
TIMED_OUT = (
    "Trials of {names} timed out. They may be the slow ones, so a limit on 'failed' does not "
    "excuse them. Raise the timeout, or declare the most that each metric can be, as in {option}."
)
TRIED_AGAIN = (
    "Trials of {names} were {verb}. Their first tries count as bad results, since they may have "
    "been. If the cause had nothing to do with the candidates, say so with {option}."
)
AWAITS_EARLIER = (
    "The later results of {names} cannot count until an earlier trial is in. Tell its result, or "
    "mark it as failed."
)
OUT_OF_ORDER = (
    "Most results of {names} do not count yet, because items that come before them in the "
    "study's random order have not been measured. Follow the order that study.order(arm) gives."
)

# Tables that lack items

UNLIKE = (
    "{names} ran only some of the items, and those are plainly easier or harder than the rest, "
    "going by the other candidates. So it cannot pass. Finish the run, or keep only the items that "
    "all candidates have."
)
LACKS = "Of the table's {count:,} items, {lacking}."
ABSENT_ARE_BAD = " A candidate passes only if it would also pass with bad results on those."
ABSENT_MAY_HAVE_FAILED = " In 'failed', those count as trials that may have failed."
NO_ITEMS = (
    "No column names the test items, so the candidates are compared unpaired. If they did meet "
    "the same items, name that column with {option}, and fewer results will be needed."
)
UNPAIRED = (
    "These have other items than {reference} ({count:,} items), so they are compared unpaired, "
    "as if their items were drawn at random: {names}. On the same items, fewer would be needed."
)
SMALL_SLICES = (
    "These slices have too few items ever to pass, since the items are taken as a sample: "
    "{slices}. Add items, merge slices, or ask about these items alone with {option}."
)

# What no number of results can decide
ON_A_BOUND = (
    "Every result of {names} is right at the limit of {requirement}, and no number of results can "
    "show that a mean is not a little past its limit. Say how near is near enough, by writing a "
    "margin such as ± {margin} after that limit."
)
LEADER_CANNOT_WIN = (
    "{names} leads, but it would not with bad results in place of those that timed out or are "
    "missing, and more results would not change that. Fix their cause and measure afresh."
)
DECLARE_LIMITS = " Or declare the most that such a result can be, as in {option}."

# Results that do not stand alone
NEIGHBOURS = (
    "Results of {names} that follow each other are alike, as with a queue, a warm-up, a drifting "
    "machine or a shared batch. So blocks of {size} count as one observation."
)
FEW_BLOCKS = (
    " That leaves {names} with fewer than the {count} blocks that it takes to be sure of "
    "anything: measure for longer, or make separate runs and report each as one result. A table "
    "that is sorted by the metric looks the same, so give its rows in the order in which they "
    "were measured."
)
IF_INDEPENDENT = " If every result does stand alone, say so with {option}."
IDENTICAL = (
    "{metric} repeats identical values for {names}. If a cache or a fixed seed is the cause, they "
    "are not new evidence: use each trial's seed. If it is truly constant, declare its limits "
    "with {option} to be sure sooner."
)

# Metrics

NEVER_ABOVE_ONE = (
    "{metric} has never been above 1, so no candidate meets {requirement}. If the limit is in "
    "percent, add a % sign."
)
ZEROS_AND_ONES = (
    "{metric} has only been 0 or 1 so far. If it can be nothing else, report True and False or "
    "give {option}, and fewer results will be needed."
)
SKEWED = (
    "{metric} has a few values far from the rest, for {names}. A rarer and larger one could "
    "change the verdict. To be safe from that, give its limits with {option}, or require a "
    "percentile."
)

# Choices, baselines and trends

LEADER_NEEDS_MORE = (
    "{names} is ahead, but {metric} has no declared limits, so it needs about {need:,.0f} results "
    "to show that it has no rare bad values. It has {count:,}."
)
LEADER_HAS_GAPS = (
    "{names} leads, but has failed or blank trials. It cannot be chosen while bad results in "
    "their place would put it behind another candidate."
)
TIE = "{names} tie on all items, so the first is chosen."
BASELINE_LEADS = (
    "The baseline {names} looks better than the choice: {metric} is {own} against {best}."
)
NEGATIVE_BASELINE = (
    "The baseline's {metric} is negative, so the factor in {requirement} moves the limit the "
    "other way. Add a margin instead."
)
CONTRADICTED = (
    "The results contradict {trend}: {easier} does plainly worse than {harder}. So that trend was "
    "dropped, with every verdict that rested on it. Check whether it is declared the right way "
    "round."
)
TREND_SERVES_NOTHING = (
    "The trend {trend} saves nothing. It serves a requirement only if every metric in that "
    "requirement has a trend that points the same way. For a ratio or a percentile of "
    "pairs, name the whole of it in the trend."
)
TREND_ORDERS_NOTHING = (
    "The trend {trend} saves nothing, since no two candidates differ in {param} alone. Declare a "
    "trend for each parameter that changes with it too, or leave those out."
)


RESCALED = (
    "Some candidates have limits of their own, so their figures are scaled to the common one."
)

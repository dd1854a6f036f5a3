"""The largest inputs that feasarm takes. Past one, it refuses before doing any work."""

from feasarm.errors import InputError

LIMITS = {
    "arms": 1_000_000,
    "metrics": 200,
    "faces": 5_000,
    "arms × faces": 2_000_000,
    "arms × metrics": 5_000_000,
    "items": 10_000_000,
    "trials in one ask": 1_000_000,
    "characters in a requirement": 5_000,
    "levels of brackets in a requirement": 30,
    "workers": 1_000,
    "measurements in a budget": 2_000_000_000,
    "runs": 100_000_000,
}


def within_limit(what: str, count: float, remedy: str = "") -> None:
    """Refuse a count that is past its limit."""
    if count > LIMITS[what]:
        shown = f"{int(count):,}" if count < 1e18 else "far more"
        message = f"The limit is {LIMITS[what]:,} {what}, and this has {shown}. {remedy}"
        raise InputError(message.strip())

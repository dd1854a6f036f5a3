"""feasarm's errors. A message names the value, its place and the remedy."""

from typing import Any


class FeasarmError(Exception):
    """The base of all of feasarm's errors.

    When `identify` stops on one, `result` holds the `Result` up to that point.
    """

    result: Any = None


class InputError(FeasarmError, ValueError):
    """An argument, a spec or a result cannot be used. Nothing has changed."""


class RequirementError(InputError):
    """A requirement is malformed, or no point can meet the requirements together."""


class TableError(InputError):
    """A table cannot be read, or can be read in more than one way."""


class ConflictError(InputError):
    """A trial already has a different result."""


class UnknownArmError(InputError, KeyError):
    """No arm has this name."""

    __str__ = Exception.__str__  # KeyError would put the message in quotes


class StorageError(FeasarmError):
    """A study's file could not be read or written, as on a full disk."""


class FormatError(StorageError, InputError):
    """A file is not a study that this version can open. It is left untouched."""


class RunError(FeasarmError):
    """A run cannot go on, as when its first trials all fail."""


class FeasarmWarning(UserWarning):
    """Something about the data that a reader of the verdicts should know."""


def missing_extra(purpose: str, extra: str) -> InputError:
    """The error for an optional dependency that is not installed."""
    return InputError(f'{purpose} needs an extra. Install it: pip install "feasarm[{extra}]"')


def newer_format(what: str) -> FormatError:
    """The error for a part of a study's file that this version does not know."""
    return FormatError(f"The study uses {what}, which is new. Upgrade feasarm to open it.")

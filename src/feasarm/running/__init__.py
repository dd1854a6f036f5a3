"""Measuring for the user: `identify`, its workers, commands and specs."""

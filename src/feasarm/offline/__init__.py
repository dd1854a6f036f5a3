"""Answers from a table that is already collected: `check` and `replay`."""

"""Findings as a terminal table, a page, a plot or a file."""

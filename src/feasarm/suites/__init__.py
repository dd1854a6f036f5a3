"""Gating a whole suite, whose tests or benchmarks are the arms of one study."""

"""Which arm to measure next: one rule a file."""

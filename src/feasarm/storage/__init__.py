"""A study's log: the specification, and every ask and raw result, in order."""

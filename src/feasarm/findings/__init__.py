"""From a snapshot of the engine to verdicts, estimates, warnings and a `Result`."""

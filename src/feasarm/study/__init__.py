"""Studies on real measurements: ask and tell, running a function or a command, and tables."""

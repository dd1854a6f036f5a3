"""Whether a change has made a command or a function slower."""

"""The state of a study and its transitions. Studies and the simulator run this same code."""

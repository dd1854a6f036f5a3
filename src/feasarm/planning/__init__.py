"""What a study will need, before it is spent."""

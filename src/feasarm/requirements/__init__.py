"""What a user requires: from text to faces, and from a raw result to a row."""

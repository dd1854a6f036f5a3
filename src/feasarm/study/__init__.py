"""A study that is driven by ask and tell, its changes and its sheets."""

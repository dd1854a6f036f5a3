"""Problems with known answers, Monte Carlo on them, and theory."""

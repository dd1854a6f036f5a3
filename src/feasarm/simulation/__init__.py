"""Problems with known answers, Monte Carlo on them, theory, and planning."""

"""Where an arm's means must lie: the requirement language, polyhedra and convex sets."""

"""Geometry alone: polyhedra and convex sets, and distances to them."""

"""Edges, in a given order, as lines that know which edges they state."""

"""Putting questions to a model: alone, in runs, in probes and in experiments."""

"""Putting questions to models and recording what happened."""

"""Figures, views, widgets and state that the pages share."""

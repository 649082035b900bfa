"""The Curve page's parts."""

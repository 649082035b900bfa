"""The Sequence page's parts."""

"""The Errors page's parts."""

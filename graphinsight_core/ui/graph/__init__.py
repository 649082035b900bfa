"""The Graph page's parts."""

"""Measured curves: from the answers of a probe to recall by position."""

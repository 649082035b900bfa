"""What a test does when the machine lacks something that it needs."""

import os

import pytest


def missing(what):
    """Skip and say why, except in CI, where nothing may be skipped."""
    if os.environ.get("CI"):
        pytest.fail(f"CI must provide this: {what}")
    pytest.skip(what)

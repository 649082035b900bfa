"""Finding and starting Chromium. Run as a program, it fails if there is none."""

import os
import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

NAMES = ("chromium", "chromium-browser", "google-chrome")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def find(playwright):
    places = [os.environ.get("GRAPHINSIGHT_TEST_BROWSER"), *map(shutil.which, NAMES)]
    places.append(playwright.chromium.executable_path)
    return next((place for place in places if place and Path(place).exists()), None)


def launch(playwright):
    return playwright.chromium.launch(executable_path=find(playwright), args=QUIET)


if __name__ == "__main__":
    with sync_playwright() as running:
        found = find(running)
    sys.exit(0 if found else 1)

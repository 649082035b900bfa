"""Takes the pictures in docs/ afresh, from the app as a new user meets it: `make pictures`."""

import os
import subprocess
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from graphinsight_core.locations import APP_FOLDER, EXAMPLE_LOG
from tests.browser import chromium
from tests.browser.driving import APP, load, serving, settle

# Each picture's address in the app.
PICTURES = {
    "tour": "lesson",
    "sequence": "sequence",
    "ask": "ask",
    "errors": "errors?run=log",
    "benchmark": "benchmark?run=recorded-3B-micro&value=exact",
}
STEPS_TO_THE_MIDDLE = 5  # of the opening slider


def take_pictures(home: str) -> None:
    grade_the_log = [*APP, "bench", "log", "--samples", str(EXAMPLE_LOG)]
    environment = os.environ | {"GRAPHINSIGHT_HOME": home}
    subprocess.run(grade_the_log, env=environment, check=True, capture_output=True)
    with serving(home=home, warm_up=0) as url, sync_playwright() as playwright:
        page = chromium.launch(playwright).new_page(viewport={"width": 1280, "height": 720})
        for name, link in PICTURES.items():
            load(page, f"{url}/{link}")
            if name == "tour":
                page.get_by_role("slider").fill(str(STEPS_TO_THE_MIDDLE))
                page.get_by_role("slider").blur()
            page.wait_for_timeout(2000)  # for the drawings, which come after the page's text
            settle(page)
            page.screenshot(path=APP_FOLDER / "docs" / f"{name}.png")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        take_pictures(folder)

"""Installed outside the checkout, the command serves the whole app."""

import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from playwright.sync_api import expect

from graphinsight_core.ui.shared.navigation import PAGES
from tests.browser.driving import go, network, serving
from tests.needs import missing

pytestmark = [pytest.mark.browser, pytest.mark.install]

CHECKOUT = Path(__file__).parents[2]


def wheel(folder):
    subprocess.run([sys.executable, "-m", "build", "-o", folder, CHECKOUT], check=True)
    return next(folder.glob("*.whl"))


def git_url(folder):
    if not (CHECKOUT / ".git").exists():
        missing("This copy of the project is not a git checkout.")
    return f"git+{CHECKOUT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_the_installed_command_serves_every_page_with_its_theme(source, tmp_path, visit):
    home = tmp_path / "venv"
    venv.create(home)
    paths = sysconfig.get_paths(vars={"base": home, "platbase": home})
    pip = [sys.executable, "-m", "pip", "--python", home]
    subprocess.run([*pip, "install", "--no-deps", source(tmp_path)], check=True)
    # Borrow the libraries, which are gigabytes. The checkout itself is not reached this way.
    (Path(paths["purelib"]) / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    with serving([Path(paths["scripts"]) / "graphinsight"]) as url:
        page = visit(f"{url}/sequence")
        assert len(network(page, "network => network.getPositions()")) == 54
        assert page.get_by_test_id("stSidebarLogo").evaluate("logo => logo.naturalWidth") > 0
        expect(page.get_by_test_id("stSidebar")).to_have_css(
            "background-color", "rgb(241, 244, 248)"
        )
        expect(page.locator(".gi-title")).to_have_css("display", "grid")
        for name in PAGES if source is wheel else PAGES[:1]:  # pip builds the same wheel from git
            go(page, name)
            expect(page).to_have_title(f"{name} · GraphInsight")

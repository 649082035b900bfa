import pytest
from streamlit.testing.v1 import AppTest

from graphinsight_core.locations import APP_FOLDER
from tests.mock_server import MockServer


@pytest.fixture
def mock(monkeypatch):
    with MockServer(reply=lambda messages: "4") as server:
        monkeypatch.setenv("GRAPHINSIGHT_SERVER", server.url)
        yield server


@pytest.fixture
def open_app(mock, monkeypatch, tmp_path):
    """Opens a page from the entry point, with a link's parameters."""
    monkeypatch.setenv("GRAPHINSIGHT_HOME", str(tmp_path))

    def opened(page, **link):
        app = AppTest.from_file(APP_FOLDER / "app.py", default_timeout=60)
        app.query_params.update(link)
        app.switch_page(f"pages/{page}.py").run()
        assert not app.exception
        return app

    return opened

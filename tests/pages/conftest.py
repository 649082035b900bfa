import pytest
from streamlit.testing.v1 import AppTest

from benchmarks.record import generated
from graphinsight_core.evaluation.runs import create_run
from graphinsight_core.locations import APP_FOLDER
from graphinsight_core.models.server import ServerModel
from graphinsight_core.store.database import open_store
from tests.fakes import blind_to_the_middle
from tests.mock_server import MockServer
from tests.small_runs import answer_run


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


@pytest.fixture
def run(open_app, mock):
    """Blind to the middle on weights, and speechless on the node count."""

    def reply(messages):
        text = messages[0]["content"]
        return "hard to say" if "How many nodes" in text else blind_to_the_middle(text)

    mock.reply = reply
    settings = generated(
        graphs=3, sizes=(25, 40), tasks=("edge_weight", "node_count"), questions=12
    )
    model = ServerModel(mock.url)
    return answer_run(create_run(open_store(), "planted", settings, model.info), model)

import pytest

from graphinsight_core.store.database import open_store


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("GRAPHINSIGHT_HOME", str(tmp_path / "home"))
    return open_store()

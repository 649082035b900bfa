import os

import pytest
from hypothesis import HealthCheck, settings

from graphinsight_core.store import recordings, runs
from graphinsight_core.store.database import open_store

settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def no_personal_settings(tmp_path_factory):
    """A developer's own server, key or stored runs must play no part."""
    with pytest.MonkeyPatch.context() as patch:
        for name in os.environ:
            if name.startswith("GRAPHINSIGHT_") and not name.startswith("GRAPHINSIGHT_TEST_"):
                patch.delenv(name)
        patch.setenv("GRAPHINSIGHT_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("GRAPHINSIGHT_WARM_UP", "0")
        patch.setenv("GRAPHINSIGHT_PRECISION", "float32")  # that of the references and recordings
        yield


@pytest.fixture(autouse=True)
def no_recordings(request, monkeypatch, tmp_path):
    """Taking them into each new store is slow, so only the tests that are marked have them."""
    if not request.node.get_closest_marker("recordings"):
        monkeypatch.setattr(recordings, "RECORDINGS", tmp_path / "no recordings")
        monkeypatch.setattr(runs, "RECORDINGS", tmp_path / "no recordings")


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("GRAPHINSIGHT_HOME", str(tmp_path / "home"))
    return open_store()

import pytest

from graphinsight_core.models.server import ServerModel
from tests.mock_server import MockServer


@pytest.fixture
def server():
    with MockServer() as running:
        yield running


@pytest.fixture
def waits():
    """The pauses that models from `model_at` would have made between retries."""
    return []


@pytest.fixture
def model_at(waits):
    async def note_wait(seconds):
        waits.append(seconds)

    return lambda url, *names, **settings: ServerModel(url, *names, sleep=note_wait, **settings)

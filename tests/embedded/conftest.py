import shutil

import pytest

from graphinsight_core.models.embedded import EmbeddedModel
from tests.embedded.tiny_models import save_model


@pytest.fixture(scope="session")
def tiny_folder(tmp_path_factory):
    return save_model(tmp_path_factory.mktemp("tiny"))


@pytest.fixture
def folder(tiny_folder, tmp_path):
    """A copy that a test may spoil."""
    return shutil.copytree(tiny_folder, tmp_path / "model")


@pytest.fixture
def model(tiny_folder):
    return EmbeddedModel(str(tiny_folder))

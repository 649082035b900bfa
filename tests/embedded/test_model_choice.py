import gc
import weakref

from graphinsight_core.models.choice import ModelChoice, model_for, with_server


def test_tabs_share_one_embedded_model_and_one_that_nobody_holds_is_let_go():
    first = model_for(ModelChoice("one/model"))
    second = weakref.ref(model_for(ModelChoice("another/model")))
    assert model_for(ModelChoice("one/model")) is first
    gc.collect()
    assert second() is None


def test_a_configured_key_follows_its_server_however_that_is_spelled():
    configured = ModelChoice(server="http://localhost:8000", api_key="secret")
    assert with_server(configured, "localhost:8000/v1/").api_key == "secret"
    assert with_server(configured, "localhost:8001").api_key == ""
    assert "secret" not in repr(configured)

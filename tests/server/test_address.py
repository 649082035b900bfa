import pytest

from graphinsight_core.errors import InputError
from graphinsight_core.models.server import ServerModel


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("http://localhost:8000", "http://localhost:8000/v1"),
        (" HTTP://localhost:8000/v1/ \n", "http://localhost:8000/v1"),
        ("localhost:8000", "http://localhost:8000/v1"),
        ("localhost:8000//v1", "http://localhost:8000/v1"),
        ("127.0.0.1", "http://127.0.0.1/v1"),
        ("[::1]:8000/", "http://[::1]:8000/v1"),
        ("gpu_box.local", "http://gpu_box.local/v1"),
        ("gpu.example.org:8000", "http://gpu.example.org:8000/v1"),
        ("api.example.org", "https://api.example.org/v1"),
        ("gpu:443", "https://gpu:443/v1"),
        ("localhost:8000/v1/chat/completions", "http://localhost:8000/v1"),
        ("localhost:8000/v1/models", "http://localhost:8000/v1"),
        ("https://example.org/team/llm/", "https://example.org/team/llm/v1"),
        ("https://example.org/v1beta/openai/", "https://example.org/v1beta/openai"),
        ("https://ann:secret@example.org", "https://example.org/v1"),
    ],
)
def test_addresses_are_read_as_people_type_them(typed, meant):
    assert ServerModel(typed).url == meant


@pytest.mark.parametrize(
    "typed",
    [
        "",
        "http://",
        "my server",
        "/v1",
        "ftp://localhost",
        "http:/localhost:8000",
        "http//localhost:8000",
        "localhost:port",
        "localhost:99999",
        "http://[::1",
        "http://a..b",
        "http://ann:secret/word@localhost",
        "http://ann:12/secret@localhost",
        "http://localhost/v1?key=secret",
    ],
)
def test_a_hopeless_address_is_refused_without_being_repeated(typed):
    with pytest.raises(InputError, match="address") as raised:
        ServerModel(typed)
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize("key", ["secret\nsecret", "“secret”"])
def test_a_key_that_cannot_be_sent_is_refused_without_being_repeated(key):
    with pytest.raises(InputError, match="API key") as raised:
        ServerModel("localhost", api_key=key)
    assert "secret" not in str(raised.value)

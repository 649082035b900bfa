import logging
from base64 import b64encode

import pytest

from graphinsight_core.models.protocol import PromptText
from tests.mock_server import MockServer, Response

PROMPT = PromptText("Edges.", "", "Weight?")
KEY = "sk-secret-0123456789"


def test_the_key_goes_with_every_request(model_at):
    with MockServer(api_key=KEY) as server:
        model = model_at(server.url, api_key=f" {KEY}\n")
        assert not model.measure(PROMPT).estimated
        assert model.complete([PROMPT])[0].ending == "done"


def test_a_wrong_key_is_not_retried(model_at):
    with MockServer(api_key="another") as server:
        [completion] = model_at(server.url, api_key=KEY).complete([PROMPT])
    assert completion.ending == "error" and "refused the API key" in completion.note
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "echo",
    [
        Response(401, {"error": {"message": f"Wrong key {KEY[:12]}***"}}),
        Response(400, {"error": f"Bad header: Bearer {KEY}"}),
        Response(500, {"headers": {"authorization": KEY}}),
        Response(500, "x" * 288 + KEY),  # where a quotation is shortened
        Response(200, f'data: {{"error": {{"message": "{KEY}"}}}}\n\n'),
        Response(200, f"data: {KEY}\n\n"),
        None,  # in the reply itself
    ],
)
def test_an_echoed_key_is_shown_nowhere(server, model_at, caplog, echo):
    caplog.set_level(logging.DEBUG)
    server.reply = lambda messages: f"You sent {KEY}"
    server.fail_always(echo)
    model = model_at(server.url, api_key=KEY)
    completions = model.complete([PROMPT])
    assert server.chats
    assert "secret" not in f"{completions} {model} {vars(model)} {model.info} {caplog.text}"


def test_a_short_key_does_not_alter_answers(server, model_at):
    assert model_at(server.url, api_key="3").complete([PROMPT])[0].text == "3"


def test_openai_variables_are_not_used(server, model_at, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"Authorization: Bearer {KEY}\nX-Key: {KEY}")
    with MockServer() as other:
        monkeypatch.setenv("OPENAI_BASE_URL", other.url)
        assert model_at(server.url).complete([PROMPT])[0].ending == "done"
    assert other.requests == [] and KEY not in repr(server.requests)
    assert not any("authorization" in request.headers for request in server.requests)


def test_a_redirect_is_reported_and_not_followed(server, model_at):
    with MockServer() as other:
        server.fail_always(Response(307, headers={"location": f"{other.url}/v1?token=secret"}))
        [completion] = model_at(server.url, api_key=KEY).complete([PROMPT])
    assert other.requests == []
    assert other.url in completion.note and "secret" not in completion.note


def test_plain_http_goes_past_a_proxy(server, model_at, monkeypatch):
    with MockServer() as proxy:
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", proxy.url)
        assert model_at(server.url, api_key=KEY).check().ok
    assert proxy.requests == []


def test_credentials_in_the_address_are_sent_but_not_shown(server, model_at, caplog):
    caplog.set_level(logging.DEBUG)
    basic = b64encode(b"ann:secret@word").decode()
    server.fail_always(Response(500, f"Basic {basic} is ann:secret@word"))
    model = model_at(server.url.replace("//", "//ann:secret%40word@"))
    shown = f"{model.complete([PROMPT])} {model.check()} {model} {model.url} {caplog.text}"
    assert server.requests[0].headers["authorization"] == f"Basic {basic}"
    assert "secret" not in shown and basic not in shown

"""A server that takes a request and says nothing."""

import re
from threading import Event

import pytest

from graphinsight_core.cli import main
from graphinsight_core.models.protocol import PromptText, Watch
from graphinsight_core.models.server import ServerModel
from graphinsight_core.models.server import model as server_model
from graphinsight_core.models.server.model import SILENCE_ADVICE
from tests.mock_server import MockServer


@pytest.fixture(autouse=True)
def quick_clock(monkeypatch):
    assert server_model._ADVICE_AFTER + server_model._TICK < 30
    for name, seconds in (("_TICK", 0.02), ("_CLOCK_AFTER", 0.05), ("_ADVICE_AFTER", 0.4)):
        monkeypatch.setattr(server_model, name, seconds)


def test_a_clock_and_then_advice_are_shown_and_a_slow_answer_is_still_taken():
    said, advised = [], Event()

    def note(activity, share):
        said.append(activity)
        if SILENCE_ADVICE in activity:
            advised.set()

    with MockServer(reply=lambda messages: advised.wait(30) and "3") as server:
        (reply,) = ServerModel(server.url).complete(
            [PromptText("", "", "?")], Watch(on_progress=note)
        )
    assert (reply.text, len(server.chats), advised.is_set()) == ("3", 1, True)
    assert any(re.fullmatch(r"No word from the server for \d+ s", each) for each in said)


def test_a_command_gives_the_advice_once_even_into_a_pipe(capsys):
    with MockServer(reply=lambda messages: Event().wait(1) or "3") as server:
        command = "ask paper --task degree --nodes 12 --methods raw --server"
        assert main([*command.split(), server.url]) == 0
    assert capsys.readouterr().err.count(SILENCE_ADVICE) == 1

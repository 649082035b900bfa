"""A run that meets a server's fault, and is resumed once the fault has ended, loses nothing."""

import json
from itertools import count

import pytest

from graphinsight_core import load_run
from graphinsight_core.cli import main
from tests.fakes import answer_from, stated_edges
from tests.mock_server import MockServer

BENCH = "bench a --graphs 12 --sizes 8 40 --tasks edge_weight --questions 4 --methods raw"


def always_right(messages):
    description, question = messages[0]["content"].split("\n\n")
    return answer_from(stated_edges(description), question.partition("?")[0])


@pytest.fixture
def server(store, monkeypatch):
    with MockServer(always_right) as server:
        monkeypatch.setenv("GRAPHINSIGHT_SERVER", server.url)
        yield server


def right_answers():
    return int(load_run("a")["exact"].sum())


def test_a_full_cache_only_slows_the_run(server):
    server.flavour, server.context, server.cache, server.delay = "llama.cpp", 4096, 4096, 0.02
    assert (main(BENCH.split()), right_answers()) == (0, 48)


def test_what_was_too_long_is_asked_again_when_the_context_has_grown(server, capsys):
    server.context = 700
    assert main(BENCH.split()) == 0
    assert 0 < (answered := right_answers()) < 48
    assert f"{48 - answered} too long" in capsys.readouterr().out
    server.context, server.requests = 8192, []
    assert (main(["bench", "a"]), right_answers(), len(server.chats)) == (0, 48, 48 - answered)
    assert main(["runs", "a", "--json"]) == 0
    assert json.loads(capsys.readouterr().out.splitlines()[-1])[0]["done"] == 48


@pytest.mark.parametrize("first", [None, "mock-model-2026-01"])
def test_no_reply_of_a_swapped_model_is_stored_even_by_a_resume(server, capsys, first):
    calls = count(1)

    def reply(messages):
        if server.answers_as == "another":
            return "99"
        if next(calls) == 20:
            server.answers_as = "another"
        return always_right(messages)

    server.reply, server.answers_as = reply, first
    for _ in range(2):
        assert main([*BENCH.split(), "--concurrency", "1"]) == 1
        assert "another" in capsys.readouterr().err
        assert (right_answers(), load_run("a")["reply"].str.contains("99").sum()) == (20, 0)
    server.reply, server.answers_as = always_right, first
    assert (main(["bench", "a"]), right_answers()) == (0, 48)

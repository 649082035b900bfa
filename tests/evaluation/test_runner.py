import json
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count, groupby
from types import SimpleNamespace

import pytest

from graphinsight_core import InputError, make_question
from graphinsight_core.api import load_run
from graphinsight_core.cli import main
from graphinsight_core.commands.graphs import trial_json
from graphinsight_core.evaluation import runs
from graphinsight_core.evaluation.estimates import estimate
from graphinsight_core.evaluation.replay import load_trial
from graphinsight_core.evaluation.runs import Runner, ask_to_stop, create_run
from graphinsight_core.evaluation.trials import Case, run_trials
from graphinsight_core.graphs.examples import example_graph
from graphinsight_core.methods.layout import lay_out
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.methods.table import METHODS
from graphinsight_core.models.protocol import Completion, ModelInfo
from graphinsight_core.models.server import ServerModel
from graphinsight_core.run_settings import PRESETS
from graphinsight_core.store.database import open_store
from graphinsight_core.store.imports import import_run
from graphinsight_core.store.runs import (
    delete_run,
    get_run,
    list_runs,
    refreshed,
)
from graphinsight_core.store.table import trial_table
from tests.fakes import ScriptedModel
from tests.mock_server import MockServer, closed_url
from tests.small_runs import SMALL, answer_run, anything, exported

BENCH = "--graphs 10 --sizes 8 20 --tasks degree edge_weight has_edge --methods raw graphinsight"
DOWN = Completion("", "error", note="It is down.")


def bench(name, url):
    words = ["-m", "graphinsight_core", "bench", name, *BENCH.split(), "--server", url]
    return subprocess.Popen([sys.executable, *words], stdout=subprocess.DEVNULL)


def readable(number, messages):
    return "Yes" if "Yes or No" in messages[-1]["content"] else number


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def trials_of(run):
    return [json.loads(line) for line in exported(run)][1:]


def created(store, model, name="a", **changes):
    return create_run(store, name, SMALL.changed(**changes), model.info)


def test_a_run_killed_on_a_flaky_server_resumes_with_no_trial_lost_or_doubled(store):
    calls, stuck, released = count(), threading.Event(), threading.Event()

    def reply(messages):
        if next(calls) >= 30 and not released.is_set():
            stuck.set()
            released.wait(60)
        return readable("3", messages)

    with MockServer(reply) as server:
        server.fail(None, 500, None, "broken", 429, None, None, "garbage")
        process = bench("killed", server.url)
        try:
            assert stuck.wait(60)
            until(lambda: get_run(store, "killed").done >= 28)  # all but the two spoilt
            run = get_run(store, "killed")
            assert run.running
            with pytest.raises(InputError, match="already running"):
                Runner(run, ServerModel(server.url))
        finally:
            process.kill()
            process.wait()
            released.set()
    run = refreshed(run)
    before = [trial for trial in trials_of(run) if trial["status"] != "error"]
    assert (run.running, run.done) == (False, len(before))
    assert 28 <= run.done < run.total

    with MockServer(lambda messages: readable("4", messages)) as server:
        assert main(["bench", "killed", *BENCH.split(), "--server", server.url]) == 0
        asked = Counter(chat["messages"][0]["content"] for chat in server.chats)
    after = trials_of(refreshed(run))
    assert [trial["record"]["id"] for trial in after] == list(range(60))
    assert all(trial in after for trial in before)
    assert asked == Counter(trial["prompt"] for trial in after if trial not in before)


def test_runs_in_processes_and_threads_share_a_new_store(tmp_path, monkeypatch):
    monkeypatch.setenv("GRAPHINSIGHT_HOME", str(tmp_path / "new"))

    def in_a_thread(name):
        model = ScriptedModel(anything)
        return answer_run(created(open_store(), model, name), model)

    with MockServer() as server, ThreadPoolExecutor() as pool:
        processes = [bench(name, server.url) for name in "ab"]
        until(lambda: server.chats)
        list(pool.map(in_a_thread, "cde"))
        assert [process.wait(60) for process in processes] == [0, 0]
    stored = {run.name: len(trials_of(run)) for run in list_runs(open_store())}
    assert stored == {"a": 60, "b": 60, "c": 24, "d": 24, "e": 24}


def test_a_dead_server_ends_the_run_with_its_message(store):
    model = ServerModel(closed_url(), retries=0)
    run = answer_run(created(store, model, graphs=20), model)
    assert (run.state, run.done) == ("failed", 0)
    assert 0 < run.failed < run.total
    assert model.url.removesuffix("/v1").removeprefix("http://") in run.problem
    assert trial_table(run)["score"].isna().all()
    run = answer_run(run, ScriptedModel(anything))
    assert (run.state, run.failed, run.problem, run.model.name) == ("finished", 0, "", "scripted")


def test_failures_get_a_second_go_and_resuming_asks_only_for_them(store):
    calls = count()
    model = ScriptedModel(lambda p: DOWN if next(calls) == 1 or "How many nodes" in p.text else "3")
    run = answer_run(created(store, model), model)
    assert (run.done, run.failed) == (18, 6)
    assert "It is down." in run.problem
    model = ScriptedModel(anything)
    assert answer_run(run, model).finished
    assert len(model.prompts) == 6


def test_prompts_that_always_fail_do_not_keep_a_resumed_run_from_the_rest(store):
    model = ScriptedModel(lambda prompt: DOWN if "matrix" in prompt.description else "3")
    run = created(store, model, graphs=2, tasks=("degree",), questions=8, methods=("am", "raw"))
    for _ in range(3):
        run = answer_run(run, model)
    assert run.done == run.failed == run.total / 2


@pytest.mark.parametrize("reply", ["9" * 400, "1e999", "nan", "\ud800\x00", ""])
def test_any_reply_can_be_stored_and_carried(store, reply):
    model = ScriptedModel(lambda prompt: reply)
    run = answer_run(created(store, model, graphs=1), model)
    assert run.finished
    twice = reply and f"{reply}\n{reply}"  # none can be read, so each gets its second turn
    assert trial_json(load_trial(import_run(store, exported(run)), 0))["reply"] == twice
    assert load_run("a").reply[0] == twice.replace("\ud800", "?")


def test_stopping_keeps_what_was_finished_and_no_half_answer(store):
    class Stuck(ScriptedModel):
        def complete(self, prompts, watch=None):
            if not self.prompts:
                return super().complete(prompts)
            watch.stop.wait(60)
            return [Completion("1", "stopped")] * len(prompts)

    model = Stuck(anything)
    run = created(store, model, methods=("graphinsight", "raw"))
    runner = Runner(run, model)
    until(lambda: refreshed(run).done)
    with pytest.raises(InputError, match="Stop it first"):
        delete_run(run)
    ask_to_stop(run)
    assert runner.wait(60)
    run = refreshed(run)
    assert (run.state, run.done, run.failed) == ("stopped", 3, 0)  # the agent was halfway
    assert answer_run(run, ScriptedModel(anything)).finished


def test_another_model_cannot_add_to_a_run(store):
    model = ScriptedModel(lambda prompt: DOWN if "How many" in prompt.text else "3")
    run = answer_run(created(store, model), model)
    other = ScriptedModel(anything)
    other.info = ModelInfo("another", "a test")
    with pytest.raises(InputError, match="answered by scripted"):
        answer_run(run, other)
    other.info = ModelInfo("scripted", "a test", "int8")
    after = answer_run(run, other)
    assert (after.done, "int8" in after.problem) == (run.done, True)


def test_a_description_is_asked_about_in_one_stretch_and_its_agents_steps_go_together(store):
    calls = []

    class Counting(ScriptedModel):
        def complete(self, prompts, watch=None):
            calls.append(len(prompts))
            return super().complete(prompts)

    model, methods = Counting(anything), ("raw+agent", "graphinsight", "retrieval_only+agent")
    run = created(store, model, tasks=("k_order_neighbors",), questions=5, methods=methods)
    assert answer_run(run, model).finished
    stretches = [text for text, _ in groupby(prompt.description for prompt in model.prompts)]
    assert len(stretches) == len(set(stretches)) == 3 * 2
    assert len(calls) == 3 * 3 * 2  # graphs, methods, rings


def test_the_estimate_of_a_big_run_is_rough_and_warns_of_long_prompts():
    found = estimate(PRESETS["paper"].settings, ScriptedModel(anything))
    assert (found.trials, found.overflows) == (104_000, True)
    assert found.in_words().startswith("Up to 10,400 questions, 104,000 trials, roughly ")


def test_no_secret_or_folder_is_stored_or_exported(store):
    with MockServer(api_key="sk-secret-key", models=("/home/ann/tiny",)) as server:
        server.fail(400)
        url = server.url.replace("//", "//ann:hunter2@")
        model = ServerModel(url, "/home/ann/tiny", "sk-secret-key")
        run = answer_run(created(store, model), model)
    assert (run.finished, run.model.name) == (True, "tiny")
    kept = b"".join(file.read_bytes() for file in store.home.glob("runs.*")) + exported(run).read()
    assert not [secret for secret in (b"sk-secret", b"hunter2", b"/home/ann") if secret in kept]


def test_the_time_left_follows_from_the_pace_so_far(store, monkeypatch):
    now, seen = [0], []

    def reply(prompt):
        seen.append(refreshed(run).seconds_left)
        now[0] += 10
        return "3"

    monkeypatch.setattr(runs, "time", SimpleNamespace(monotonic=lambda: now[0], time=time.time))
    model = ScriptedModel(reply)
    run = created(store, model, graphs=4, tasks=("degree",), methods=("raw",))
    assert answer_run(run, model).seconds_left is None
    assert seen == [None, 30, 20, 10]


def test_a_slow_reply_holds_up_no_other_questions_steps(store):
    """One first step is answered only when every other agent has come to its end."""
    calls, released = count(), threading.Event()

    def reply(messages):
        if next(calls) == 0:
            released.wait(60)
        return "1, 2]"

    with MockServer(reply) as server:
        model = ServerModel(server.url, concurrency=2)
        tasks, methods = ("k_order_neighbors",), ("raw+agent",)
        run = created(store, model, graphs=10, tasks=tasks, methods=methods)
        runner = Runner(run, model)
        try:
            until(lambda: refreshed(run).done == run.total - 1)
        finally:
            released.set()
        assert runner.outcome().finished


def test_only_a_few_trials_are_held_at_once():
    question, taken = make_question(example_graph("paper"), "degree", ["1"]), count()
    case = Case(lay_out(example_graph("paper"), METHODS["raw"], MethodSettings()), question)
    trials = run_trials(ScriptedModel(anything), ((number, case) for number in taken))
    assert len(next(trials)) == 64
    assert next(taken) <= 2 * 64

"""The shipped recordings are whole, are what the code still asks, and are what the model says."""

import random
import shutil
from collections import Counter

import pytest

from benchmarks.record import PLAN, SMALL, digest
from graphinsight_core.cli import main
from graphinsight_core.evaluation.datasets import make_dataset
from graphinsight_core.evaluation.estimates import estimate
from graphinsight_core.evaluation.ladder import Freedom, next_probe
from graphinsight_core.evaluation.probe import best_measurements, curves_of, results
from graphinsight_core.evaluation.replay import Replay, recorded_trial
from graphinsight_core.evaluation.runs import missing_groups, pending
from graphinsight_core.locations import RECORDINGS
from graphinsight_core.models.choice import ModelChoice, model_for
from graphinsight_core.records.format import restore_graph
from graphinsight_core.store import recordings
from graphinsight_core.store.database import open_store
from graphinsight_core.store.recordings import (
    DIGEST,
    MICRO_RUN,
    RETRIEVAL_RUN,
    SLIDING_FACT_RUN,
    SUFFIX,
    open_recording,
    open_run,
)
from graphinsight_core.store.remarks import remarks, set_remark
from graphinsight_core.store.runs import list_runs
from graphinsight_core.store.trials import entries, load_dataset
from tests.needs import missing

pytestmark = pytest.mark.recordings
# An estimate counts as SmolLM2 does. The 3B model joins digits, and runs on after a short list.
ROUGHER_ESTIMATES = {
    "recorded-3B-encodings-100-edges": 0.2,
    "recorded-3B-macro-composite": 0.4,
    "recorded-curve-SmolLM3-3B-scan": 0.35,
}


@pytest.fixture(scope="module")
def kept(tmp_path_factory):
    return open_store(tmp_path_factory.mktemp("recordings"))


def test_the_files_are_those_of_the_plan_and_are_small():
    files = list(RECORDINGS.iterdir())
    assert {file.name for file in files} == {DIGEST, *(name + SUFFIX for name in PLAN)}
    assert sum(file.stat().st_size for file in files) < 10_000_000


@pytest.mark.parametrize("name", PLAN)
def test_the_code_still_builds_the_recorded_prompts(kept, name):
    run, planned = open_recording(kept, name), PLAN[name]
    assert (run.finished, run.model.name) == (True, planned.model)
    assert not run.settings.differences(planned.settings)
    dataset, stored = load_dataset(run), {entry.trial.id: entry.trial for entry in entries(run)}
    assert dataset == (planned.dataset or make_dataset(planned.settings))
    for job in pending(run, dataset, missing_groups(run, dataset)):
        again, record = recorded_trial(run, job.case), stored[job.trial_id]
        assert again, (
            f"trial {job.trial_id} takes another prompt now: `make recordings ARGS={name}`"
        )
        assert (again.attempt.status, again.grade.score) == (record.status, record.score)


def test_the_digest_says_what_the_recordings_do(kept):
    assert (RECORDINGS / DIGEST).read_text() == digest(kept)
    assert curves_of(kept, SMALL) == tuple(made.curve for made in best_measurements(kept, SMALL))
    assert (len(curves_of(kept, SMALL)), curves_of(kept, SMALL.replace("TB/", "/"))) == (3, ())


@pytest.mark.model
def test_the_model_gives_the_recorded_answers_live(kept):
    replies = Replay(open_recording(kept, MICRO_RUN)).replies
    rng, brief = random.Random(0), [p for p, made in replies.items() if made.reply_tokens < 12]
    shared = Counter(p.description for p in brief if p.description.count("\n") > 12)
    shortest = min((text for text, prompts in shared.items() if prompts >= 4), key=len)
    sample = rng.sample([p for p in brief if not p.description], 6)
    sample += rng.sample([p for p in brief if p.description == shortest], 4)
    live = model_for(ModelChoice(SMALL)).complete(sample)
    if "could not be downloaded" in live[0].note or "HF_HUB_OFFLINE" in live[0].note:
        missing(live[0].note)
    # Other hardware may round a near tie the other way.
    assert sum(made.text != replies[p].text for p, made in zip(sample, live, strict=True)) <= 1


def test_the_small_models_head_stands_well_above_its_middle(kept):
    bins = best_measurements(kept, SMALL)[-1].bins
    middle = [each.accuracy.mean for each in bins if each.start >= 0.2 and each.end <= 0.8]
    assert bins[0].accuracy.mean - sum(middle) / len(middle) >= 0.3


def test_the_default_ladder_climbs_to_the_capable_models_weakness(kept):
    *easy, hard = (
        open_recording(kept, f"recorded-curve-SmolLM3-3B{end}")
        for end in ("-weight", "-swapped", "")
    )
    assert [next_probe(run, Freedom()).asks for run in easy] == ["swapped", "neighbors"]
    assert next_probe(hard, Freedom()) is None
    sides = results(hard).measurements[0].sides
    assert sides.second.high < sides.first.low


def test_a_recording_keeps_notes_and_stays_apart_from_ones_own_runs(store, capsys):
    run = open_recording(store, RETRIEVAL_RUN)
    set_remark(run, 0, note="mine")
    again = open_run(store, RETRIEVAL_RUN)
    assert (again.id, again.shipped, remarks(again)[0].note) == (run.id, True, "mine")
    assert list_runs(store) == []
    assert (main(["export", run.name]), main(["runs", run.name, "--delete"])) == (0, 2)
    assert len(capsys.readouterr().out.splitlines()) == 1 + run.total
    assert main(["runs"]) == 0
    assert MICRO_RUN in capsys.readouterr().out


def test_notes_on_a_recording_outlast_a_release_that_replaces_it(store, monkeypatch, tmp_path):
    old = open_recording(store, RETRIEVAL_RUN)
    set_remark(old, 0, note="mine")
    shutil.copy(RECORDINGS / (SLIDING_FACT_RUN + SUFFIX), tmp_path / (old.name + SUFFIX))
    monkeypatch.setattr(recordings, "RECORDINGS", tmp_path)
    new = open_recording(store, old.name)
    (kept,) = list_runs(store)
    assert (new.shipped, new.settings.tasks, remarks(new)) == (True, ("edge_weight",), {})
    assert (kept.name, kept.done) == (f"{old.name}-earlier", old.done)
    assert remarks(kept)[0].note == "mine"


@pytest.mark.parametrize("name", [name for name in PLAN if name.startswith("recorded-")])
def test_an_estimate_comes_near_the_tokens_that_a_recording_took(kept, name):
    run = open_recording(kept, name)
    first_turns = (s.completion for e in entries(run) for s in e.trial.steps if not s.second_turn)
    taken = sum(made.prompt_tokens + made.reply_tokens for made in first_turns)
    own = [*map(restore_graph, load_dataset(run).graphs)] if run.settings.own_graph else []
    near = ROUGHER_ESTIMATES.get(name, 0.15)
    assert estimate(kept, run.settings, Replay(run), own).tokens == pytest.approx(taken, rel=near)

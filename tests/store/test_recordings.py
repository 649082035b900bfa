"""The shipped recordings are whole, are what the code still asks, and are what the model says."""

import random
import shutil
from collections import Counter

import pytest

from benchmarks.record import PLAN, SMALL, digest, plan_of
from graphinsight_core.cli import main
from graphinsight_core.evaluation.curves import best_measurements, curves_of, results
from graphinsight_core.evaluation.estimates import estimate
from graphinsight_core.evaluation.probing import ANYTHING, next_probe
from graphinsight_core.evaluation.replay import Replay, recorded_trial
from graphinsight_core.evaluation.trials import Case
from graphinsight_core.locations import RECORDINGS
from graphinsight_core.models.choice import ModelChoice, model_for
from graphinsight_core.models.embedded.heads import HEADS_FILE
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
from tests.small_runs import make_dataset

pytestmark = pytest.mark.recordings


@pytest.fixture(scope="module")
def kept(tmp_path_factory):
    return open_store(tmp_path_factory.mktemp("recordings"))


def test_the_files_are_those_of_the_plan_and_are_small():
    files = list(RECORDINGS.iterdir())
    assert {file.name for file in files} == {DIGEST, HEADS_FILE, *(name + SUFFIX for name in PLAN)}
    assert sum(file.stat().st_size for file in files) < 10_000_000


@pytest.mark.parametrize("name", PLAN)
def test_the_code_still_builds_the_recorded_prompts(kept, name):
    run, planned = open_recording(kept, name), plan_of(name)
    assert (run.finished, run.model.name) == (True, planned.model)
    assert (run.settings.keys, run.settings.sweeps) == (
        planned.settings.keys,
        planned.settings.sweeps,
    )
    dataset = load_dataset(run)
    assert dataset == make_dataset(planned.settings, planned.given)
    for entry in sorted(entries(run), key=lambda e: (dataset.samples[e.sample].graph, e.variant)):
        layout, record = dataset.layout(entry.sample, run.variants[entry.variant]), entry.trial
        again = recorded_trial(run, Case(layout, dataset.sample(entry.sample).question))
        assert again, f"trial {record.id} takes another prompt now: `make recordings ARGS={name}`"
        assert (again.attempt.status, again.grade.score) == (record.status, record.score)


def test_no_answer_of_the_code_is_replayed_as_the_models(kept):
    replies = Replay(open_recording(kept, "recorded-3B-micro")).replies
    assert all(made.prompt_tokens for made in replies.values())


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


def test_the_default_probe_steps_up_to_the_capable_models_weakness(kept):
    *easy, hard = (
        open_recording(kept, f"recorded-curve-SmolLM3-3B{end}")
        for end in ("-weight", "-swapped", "")
    )
    assert [next_probe(run, ANYTHING).asks for run in easy] == ["swapped", "neighbors"]
    assert next_probe(hard, ANYTHING) is None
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
    assert (new.shipped, new.settings.source.tasks, remarks(new)) == (True, ("edge_weight",), {})
    assert (kept.name, kept.done) == (f"{old.name}-earlier", old.done)
    assert remarks(kept)[0].note == "mine"


def test_an_estimate_with_the_models_own_count_comes_near_a_recordings_tokens(kept):
    run = open_recording(kept, "recorded-360M-encodings")
    taken = sum(entry.trial.steps[0].completion.prompt_tokens for entry in entries(run))
    assert estimate(run.settings, Replay(run)).tokens == pytest.approx(taken, rel=0.15)

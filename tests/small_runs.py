"""Small runs, and a stand-in model whose answers are right as often as a test wants."""

import io
import zlib
from dataclasses import replace
from itertools import groupby

from benchmarks.record import generated
from graphinsight_core.evaluation.runs import Runner, cases_to_ask, create_run
from graphinsight_core.evaluation.trials import run_trials
from graphinsight_core.models.protocol import Completion
from graphinsight_core.store.exports import json_lines
from graphinsight_core.store.records import Dataset
from graphinsight_core.store.trials import load_dataset
from graphinsight_core.tasks.answers import write_answer
from tests.fakes import ScriptedModel

SMALL = generated(3, (8, 14), ("node_count", "degree", "has_edge", "neighbors_linked_to"))


def answer_run(run, model):
    return Runner(run, model).outcome()


def make_dataset(settings, graphs=()):
    return Dataset.of(settings.source.samples(graphs))


def for_own_graphs(settings, graphs):
    return replace(settings, source=settings.source.on_own_graphs(graphs))


def probe_graphs(probe, seed):
    """Each of a probe's graphs with its questions."""
    for graph, samples in groupby(replace(probe, seed=seed).samples(), lambda each: each.graph):
        yield graph, [sample.question for sample in samples]


def anything(prompt):
    return (
        "Yes"
        if "Yes or No" in prompt.prefill
        else "[1, 3]"
        if prompt.prefill.endswith("[")
        else "3"
    )


def reader(run, right=lambda case: 0.9 if case.layout.base else 0.4):
    """Knows the truth of the run's one-step trials, and tells it with the chance `right`."""
    cases = dict(cases_to_ask(run, load_dataset(run)))
    known = {}
    for ended in run_trials(ScriptedModel(anything), cases.items()):
        for place, trial in ended.items():
            text = trial.attempt.exchanges[0].prompt.text
            if not trial.attempt.plan and zlib.crc32(text.encode()) / 2**32 < right(cases[place]):
                known[text] = write_answer(trial.question.truth)

    def reply(prompt):
        text = known.get(prompt.text) or anything(prompt)
        return Completion(text, "done", prompt_tokens=len(prompt.text) // 3, reply_tokens=len(text))

    return ScriptedModel(reply)


def finished_run(store, name="small", graph=None, **changes):
    settings, graphs = SMALL.changed(**changes), [graph] if graph else []
    settings = for_own_graphs(settings, graphs) if graph else settings
    run = create_run(store, name, settings, ScriptedModel.info, graphs)
    return answer_run(run, reader(run))


def exported(run):
    return io.BytesIO("".join(json_lines(run)).encode())

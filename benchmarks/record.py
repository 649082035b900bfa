"""Makes the recordings that assets/recordings lacks, or those that are named: `make recordings`.

All of them take hours on a CPU. Work is kept in .recordings/, so a stopped command goes on, and a
recording that is made anew keeps the replies to prompts that have not changed.
"""

import json
import random
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from graphinsight_core.commands.measuring import finish
from graphinsight_core.datasets.given import GivenSamples
from graphinsight_core.datasets.graphsqa import GraphSQA
from graphinsight_core.datasets.probes import Probe
from graphinsight_core.datasets.sample import Sample
from graphinsight_core.evaluation.curves import curves_found, curves_of
from graphinsight_core.evaluation.diagnosis import diagnose
from graphinsight_core.evaluation.probing import probe_settings
from graphinsight_core.evaluation.proof import reweighings
from graphinsight_core.evaluation.replay import Replay, load_trial
from graphinsight_core.evaluation.runs import create_run
from graphinsight_core.evaluation.trials import Trial
from graphinsight_core.graphs.examples import FIRST_EXAMPLE, FIRST_NODES, example_graph
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.locations import APP_FOLDER, RECORDINGS
from graphinsight_core.methods.table import PAPER_METHODS
from graphinsight_core.models.choice import ModelChoice, model_for
from graphinsight_core.models.embedded import EmbeddedModel, heads
from graphinsight_core.models.protocol import (
    Completion,
    Model,
    ModelInfo,
    PromptSize,
    PromptText,
    Watch,
)
from graphinsight_core.run_settings import RunSettings
from graphinsight_core.store.database import Store, open_store
from graphinsight_core.store.exports import as_bytes, json_lines
from graphinsight_core.store.imports import import_run
from graphinsight_core.store.recordings import (
    COMPOSITE_RUN,
    CURVE_PREFIX,
    DIGEST,
    FIRST_QUESTIONS_RUN,
    MICRO_RUN,
    MISREAD_RUN,
    PROOF_RUN,
    RETRIEVAL_RUN,
    SLIDING_FACT_RUN,
    SWEEPS_RUN,
    open_recording,
    recording_file,
    recording_names,
)
from graphinsight_core.store.records import StepRecord, TrialRecord, dump, parse
from graphinsight_core.store.remarks import diagnoses, set_diagnosis
from graphinsight_core.store.runs import Run, delete_run, find_run
from graphinsight_core.store.table import trial_table
from graphinsight_core.store.trials import entries
from graphinsight_core.tasks.answers import write_answer
from graphinsight_core.tasks.questions import Question, make_question, random_question
from graphinsight_core.tasks.table import GRAPHSQA, TASKS
from graphinsight_core.tasks.task import NODES_NEEDED

SMALL, LARGE = (f"HuggingFaceTB/SmolLM2-{size}-Instruct" for size in ("360M", "1.7B"))
CAPABLE = "HuggingFaceTB/SmolLM3-3B"
# What a stopped recording has so far. It is committed, so that another machine can go on with it.
PARTS = APP_FOLDER / "benchmarks" / "parts"
MICRO = tuple(key for key in GRAPHSQA if TASKS[key].level == "micro")
# Not the whole table, so that a new method spoils no recording.
EVERY_METHOD = ("raw", "graphinsight", "calibrated", "reorder_only", "retrieval_only")
EVERY_METHOD += (*PAPER_METHODS[1:-1], "shuffled", "pagerank")
CONTEST = ("raw", "reorder_only", "retrieval_only", "graphinsight", "calibrated", "lookup")
_3B_CURVE = f"{CURVE_PREFIX}SmolLM3-3B"
_RAW_WEIGHTS = "method == 'raw' and task == 'edge_weight'"
ORDERS = ("raw", "reorder_only")
# Between them they hold all six. JSON, the longest, is left to the smaller graphs.
ON_GRAPHS = ("sentences", "incident", "triples", "json")
ON_FACTS = ("sentences", "incident", "triples", "yaml", "turtle")
BY_LINE = ("sentences", "incident")  # a line an edge, or a line a node
KARATE, ROADS = example_graph("karate"), example_graph(FIRST_EXAMPLE)
OTHERS = tuple(key for key in GRAPHSQA if key not in MICRO)


def generated(
    graphs: int = 10,
    sizes: tuple[int, int] = (15, 200),
    tasks: tuple[str, ...] = GRAPHSQA,
    questions: int = 0,
    methods: tuple[str, ...] = RunSettings.methods,
    **more: Any,
) -> RunSettings:
    """A run of GraphSQA. `more` are further fields of the settings or of their source."""
    source = GraphSQA(graphs=graphs, sizes=sizes, tasks=tasks, questions=questions)
    return RunSettings(source, methods).changed(**more)


NEIGHBOURS = generated(6, (12, 22), ("neighbors",), 6, ORDERS, seed=107, encodings=ON_GRAPHS)


@dataclass(frozen=True)
class Recording:
    model: str
    settings: RunSettings
    given: Sequence[Graph] | Sequence[Sample] = ()
    diagnosed: str = "edges < 0"  # the trials that "Why wrong?" is run on, as a pandas query


def _on_karate(asked: Sequence[tuple[Graph, Question]], *methods: str, **more: Any) -> Recording:
    samples = [Sample(graph, question) for graph, question in asked]
    return Recording(SMALL, RunSettings(GivenSamples.of(samples), methods, **more), samples)


def _sliding_facts() -> Iterator[Sample]:
    """Ten random facts of one shuffled graph, each moved in turn to eleven places in its text."""
    (shuffled,) = _shuffled_graphs(100, 1, 117)
    for fact in random.Random(117).sample(shuffled.edges, 10):
        others = [edge for edge in shuffled.edges if edge != fact]
        for place in (0, *range(9, 100, 10)):
            graph = replace(shuffled, edges=(*others[:place], fact, *others[place:]))
            yield Sample(graph, make_question(graph, "edge_weight", fact[:2]))


def _first_questions(graph: Graph, opening: Sequence[str] = ()) -> Iterator[tuple[Graph, Question]]:
    """Every task as the Ask page offers it: about the nodes that it opens on, and its own draw."""
    opening = opening or random_question(graph, "edge_weight", random.Random(0)).query.nodes
    for key in GRAPHSQA:
        task = TASKS[key]
        if task.level != "composite":
            yield graph, random_question(graph, key, random.Random(0))
        if task.subject != "graph":
            yield graph, make_question(graph, key, opening[: NODES_NEEDED.get(task.subject)])


def _on_graphs(model: str, settings: RunSettings, graphs: Sequence[Graph]) -> Recording:
    return Recording(model, replace(settings, source=settings.source.on_own_graphs(graphs)), graphs)


def _shuffled_graphs(edges: int, count: int, seed: int) -> list[Graph]:
    return [sample.graph for sample in Probe((edges,), count, count, seed=seed).samples()]


def _of_samples(samples: Sequence[Sample]) -> Recording:
    return Recording(SMALL, RunSettings(GivenSamples.of(samples), ("raw",)), samples)


def _sparse_weights() -> Iterator[Sample]:
    """The weights all differ and fill a twentieth of their range, so a guess seldom hits one."""
    rng = random.Random(109)
    for graph in _shuffled_graphs(40, 3, 109):
        weighted = zip(graph.edges, rng.sample(range(100, 1000), 40), strict=True)
        sparse = replace(graph, edges=tuple(e._replace(weight=w) for e, w in weighted))
        either_way = [ends for edge in graph.edges for ends in (edge[:2], edge[1::-1])]
        for ends in rng.sample(either_way, 60):
            yield Sample(sparse, make_question(sparse, "edge_weight", ends))


def _changed_weights() -> Iterator[Sample]:
    """The two changes that "Why wrong?" makes to test each wrong answer of `_sparse_weights`."""
    with TemporaryDirectory() as home:
        run = open_recording(open_store(Path(home)), MISREAD_RUN)
        for number in range(run.total):
            for case in reweighings(load_trial(run, number)).values():
                yield Sample(case.layout.graph, case.question)


def _neighbours_in_long_texts() -> Recording:
    graphs = _shuffled_graphs(100, 6, 113)
    settings = NEIGHBOURS.changed(questions=8, methods=("raw",), encodings=BY_LINE, seed=113)
    return _on_graphs(CAPABLE, settings, graphs)


def _question_twice() -> Recording:
    methods = ("raw", "question_twice")
    settings = generated(tasks=("edge_weight",), questions=10, methods=methods, seed=116)
    return _on_graphs(SMALL, settings, _shuffled_graphs(40, 8, 116))


def _on_the_archipelago() -> Recording:
    graphs, tasks = [example_graph("archipelago")], ("has_fact", "objects", "relation_count")
    settings = generated(tasks=tasks, questions=18, methods=ORDERS, seed=108, encodings=ON_FACTS)
    return _on_graphs(CAPABLE, settings, graphs)


# The curves come first, since `calibrated` is fitted to them. Seeds under 100 are for tuning.
PLAN = {
    f"{CURVE_PREFIX}SmolLM2-360M-Instruct": Recording(
        SMALL, probe_settings(Probe((100, 50, 25), 400, 8, seed=100))
    ),
    f"{CURVE_PREFIX}SmolLM2-1.7B-Instruct": Recording(
        LARGE, probe_settings(Probe((100,), 200, 4, seed=100))
    ),
    f"{CURVE_PREFIX}SmolLM2-360M-Instruct-scan": Recording(
        SMALL, probe_settings(Probe((100,), 50, 2, seed=110), "scan")
    ),
    f"{CURVE_PREFIX}SmolLM2-360M-Instruct-reread": Recording(
        SMALL, probe_settings(Probe((100,), 250, 5, seed=100), "reread")
    ),
    f"{CURVE_PREFIX}SmolLM2-360M-Instruct-reread-paraphrased": Recording(
        SMALL, probe_settings(Probe((100,), 50, 1, "paraphrased", seed=100), "reread")
    ),
    MICRO_RUN: Recording(
        SMALL,
        generated(
            *(13, (15, 45), MICRO, 24),
            methods=(
                *("raw", "reorder_only", "graphinsight", "calibrated"),
                *("calibrated-fit", "calibrated-focus", "calibrated-steps"),
            ),
            seed=101,
        ),
        diagnosed=f"{_RAW_WEIGHTS} and edges <= 55 or edges == edges.min() and method in {CONTEST}",
    ),
    COMPOSITE_RUN: Recording(
        SMALL,
        generated(
            *(12, (15, 30), OTHERS),
            methods=("graphinsight", "calibrated", "calibrated-fit", "calibrated-pieces"),
            seed=102,
        ),
    ),
    "recorded-360M-every-method": Recording(
        SMALL, generated(4, (10, 25), methods=EVERY_METHOD, seed=104), diagnosed=_RAW_WEIGHTS
    ),
    "recorded-1.7B-micro": Recording(
        LARGE,
        generated(
            *(6, (15, 25), MICRO),
            methods=("raw", "reorder_only", "retrieval_only", "graphinsight", "calibrated"),
            seed=103,
        ),
    ),
    SLIDING_FACT_RUN: _of_samples([*_sliding_facts()]),
    RETRIEVAL_RUN: _on_karate(
        [(KARATE, make_question(KARATE, "degree", ["13"]))], "graphinsight", sweeps=("gamma",)
    ),
    FIRST_QUESTIONS_RUN: _on_karate(
        list(dict.fromkeys([*_first_questions(KARATE), *_first_questions(ROADS, FIRST_NODES)])),
        *("raw", "graphinsight", "calibrated"),
    ),
    MISREAD_RUN: _of_samples([*_sparse_weights()]),
    PROOF_RUN: lambda: _of_samples([*_changed_weights()]),  # it follows from the one before
    "recorded-3B-micro": Recording(
        CAPABLE, generated(16, (15, 90), MICRO, 13, methods=CONTEST, seed=105)
    ),
    "recorded-3B-macro-composite": Recording(
        CAPABLE,
        generated(6, (15, 30), OTHERS, methods=("raw", "graphinsight", "lookup"), seed=106),
    ),
    "recorded-3B-encodings": Recording(CAPABLE, NEIGHBOURS),
    "recorded-360M-encodings": Recording(
        SMALL, NEIGHBOURS.changed(methods=("raw",), encodings=BY_LINE)
    ),
    "recorded-3B-encodings-100-edges": _neighbours_in_long_texts(),
    "recorded-360M-question-twice": _question_twice(),
    "recorded-3B-knowledge": _on_the_archipelago(),
    f"{_3B_CURVE}-weight": Recording(CAPABLE, probe_settings(Probe((100,), 100, 2, seed=111))),
    f"{_3B_CURVE}-swapped": Recording(
        CAPABLE, probe_settings(Probe((100,), 100, 2, "swapped", 1, seed=111))
    ),
    _3B_CURVE: Recording(CAPABLE, probe_settings(Probe((100,), 100, 4, "neighbors", 2, seed=111))),
    f"{_3B_CURVE}-scan": Recording(
        CAPABLE, probe_settings(Probe((100,), 16, 1, "neighbors", seed=110), "scan")
    ),
    f"{_3B_CURVE}-reread": Recording(
        CAPABLE, probe_settings(Probe((100,), 25, 1, "neighbors", seed=111), "reread")
    ),
    SWEEPS_RUN: Recording(
        CAPABLE,
        generated(
            *(6, (15, 25), ("has_edge", "degree", "neighbors"), 6, ("graphinsight",)),
            sweeps=("ends", "ratio", "gamma"),
            seed=112,
        ),
    ),
}


@dataclass(frozen=True)
class Reusing(Model):
    """Asks a model only the prompts that neither this recording nor its earlier one holds."""

    abilities = frozenset({"attention"})
    model: Model
    earlier: ModelInfo | None  # the model itself is not loaded if every prompt is known
    replies: dict[PromptText, Completion]

    @property
    def info(self) -> ModelInfo:
        return self.earlier or self.model.info

    def measure(self, prompt: PromptText) -> PromptSize:
        return self.model.measure(prompt)

    def complete(
        self, prompts: Sequence[PromptText], watch: Watch | None = None
    ) -> list[Completion]:
        new = [prompt for prompt in dict.fromkeys(prompts) if prompt not in self.replies]
        live = dict(zip(new, self.model.complete(new, watch), strict=True))
        self.replies.update({p: c for p, c in live.items() if c.ending in ("done", "cut_off")})
        return [live.get(prompt) or self.replies[prompt] for prompt in prompts]


def part_file(name: str) -> Path:
    return PARTS / f"{name}.jsonl.gz"


def plan_of(name: str) -> Recording:
    return PLAN[name]() if callable(PLAN[name]) else PLAN[name]


def record(store: Store, name: str) -> None:
    planned = plan_of(name)
    live, settings = model_for(ModelChoice(planned.model)).in_precision("float32"), planned.settings
    earlier = open_recording(store, name)
    known = dict(Replay(earlier).replies) if earlier else {}
    model = Reusing(live, earlier.model if earlier else None, known)
    if not settings.source.gives_curve:
        seed, curves = getattr(settings.source, "seed", 0), curves_of(store, planned.model)
        method_settings = replace(settings.method_settings, seed=seed, curves=curves)
        settings = replace(settings, method_settings=method_settings)
    draft = f"{name} (draft)"  # no run may take a recording's name
    if part_file(name).exists() and find_run(store, draft) is None:
        with part_file(name).open("rb") as file:
            import_run(store, file, draft)
    run = create_run(store, draft, settings, model.info, planned.given)
    try:
        run = finish(run, model)
    finally:
        PARTS.mkdir(exist_ok=True)
        _write(run, name, part_file(name))
    if not run.finished:
        sys.exit(run.problem)
    _diagnose(run, live, planned.diagnosed, earlier)  # an unchanged prompt is really asked again
    RECORDINGS.mkdir(exist_ok=True)
    _write(run, name, recording_file(name), earlier)
    with TemporaryDirectory() as home:  # this store may hold the recording that was replaced
        (RECORDINGS / DIGEST).write_text(digest(open_store(Path(home))))
    part_file(name).unlink()
    delete_run(run)


def digest(store: Store) -> str:
    """What the sidebar reads in place of the recordings."""
    runs = (open_recording(store, name) for name in recording_names(curves=True))
    made: dict[str, Any] = {
        run.name: [*map(asdict, found)] for run in runs if (found := curves_found(run))
    }
    return json.dumps(made) + "\n"


def _write(run: Run, name: str, file: Path, earlier: Run | None = None) -> None:
    before = {entry.trial.id: entry.trial for entry in entries(earlier)} if earlier else {}
    header, *lines = json_lines(replace(run, name=name, created=(earlier or run).created))
    for place, fields in enumerate(map(json.loads, lines)):
        if old := before.get(fields["record"]["id"]):
            kept = _as_first_recorded(parse(TrialRecord, fields["record"]), old)
            lines[place] = dump(fields | {"record": kept}) + "\n"
    file.write_bytes(as_bytes([header, *lines], compressed=True))


def _as_first_recorded(trial: TrialRecord, old: TrialRecord) -> TrialRecord:
    """A reply that was not asked for again keeps its date, and its cost in this trial."""

    def exchange(step: StepRecord) -> tuple[object, ...]:
        return step.query, step.facts, step.question, step.completion.text

    made = {exchange(step): step.completion for step in old.steps}
    steps = tuple(replace(s, completion=made.get(exchange(s), s.completion)) for s in trial.steps)
    if not all(exchange(step) in made for step in trial.steps[:1]):
        return trial
    return replace(trial, steps=steps, model=old.model, recorded=old.recorded, seconds=old.seconds)


def _diagnose(run: Run, model: Model, query: str, earlier: Run | None) -> None:
    """A whole slice, so that no verdict is picked, and its right answers are the control."""
    for case in trial_table(run).query(query).index:
        if case not in diagnoses(run):
            trial = load_trial(run, case)
            found = _still_true(earlier, case, trial) or asdict(diagnose(model, trial))
            set_diagnosis(run, case, found)


def _still_true(earlier: Run | None, case: int, trial: Trial) -> Any:
    """The earlier diagnosis, if the prompt is the same and its experiments' replies read alike."""
    found = earlier and diagnoses(earlier).get(case)
    if (
        not found
        or load_trial(earlier, case).attempt.exchanges[0].prompt.text
        != trial.attempt.exchanges[0].prompt.text
    ):
        return None
    prefill = trial.question.query.prefill
    tried = [each for each in found["outcomes"] if each["exact"] is not None]
    answers = (
        trial.question.grade(each["reply"].replace(prefill, "Answer: ")).answer for each in tried
    )
    same = [each["answer"] for each in tried] == [
        a is not None and write_answer(a) for a in answers
    ]
    return found if same else None


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PLAN):
        sys.exit(f"No recording is called {min(unknown)}: {', '.join(PLAN)}.")
    for model in (SMALL, LARGE, CAPABLE):
        if model not in json.loads((RECORDINGS / heads.HEADS_FILE).read_bytes()):
            print(f"Finding the heads of {model}", flush=True)
            found = EmbeddedModel(model).in_precision("float32").find_heads(Watch())
            heads.store_heads(model, found, RECORDINGS)
    for each in sys.argv[1:] or [name for name in PLAN if not recording_file(name).exists()]:
        print(f"Recording {each}", flush=True)
        record(open_store(APP_FOLDER / ".recordings"), each)

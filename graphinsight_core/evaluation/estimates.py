"""The tokens and time that a run will take.

Work is counted in prompt tokens read afresh, since a description is read once for all its
questions. It is counted on the prompts of a few graphs, and drawn in straight lines between
their sizes. A pace turns work into time, and is measured on earlier trials wherever there are any.
"""

import math
import random
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import chain

import numpy as np

from graphinsight_core.errors import InputError
from graphinsight_core.evaluation.datasets import make_dataset, probe_graph, recipes
from graphinsight_core.graphs.generators import generate
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.methods.curve import Floats
from graphinsight_core.methods.layout import Layout, lay_out
from graphinsight_core.methods.prompts import Prompt, build_prompt, reading_of
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.methods.table import need_a_model
from graphinsight_core.models.protocol import Model, PromptText, without_folders
from graphinsight_core.models.server import ServerModel
from graphinsight_core.records.settings import RunSettings, Variant
from graphinsight_core.store.database import Store
from graphinsight_core.store.runs import Run, measured_pace, work_left
from graphinsight_core.tasks.answers import Answer, write_answer
from graphinsight_core.tasks.given import BY_KIND
from graphinsight_core.tasks.query import Query, Reading, follow
from graphinsight_core.tasks.questions import Question, random_question
from graphinsight_core.tasks.table import GRAPHSQA

ASSUMED_EMBEDDED_PACE, ASSUMED_SERVER_PACE = 120.0, 5000.0
_SHARE_OF_MATRIX_RATE = 0.7
_SIZE_IN_NAME = re.compile(r"(?<![\w.])(\d+(?:\.\d+)?)([MB])\b", re.IGNORECASE)
_REPLY_WORK = 4  # of writing a token, against reading one
_SAMPLE_CHARACTERS = 20_000
# The user's own questions cost about what these tasks do.
_ALIKE = {
    t.key: "neighbors" if t.kind in ("nodes", "edges") else "degree" for t in BY_KIND.values()
}
_QUICKLY_DRAWN, _QUICKLY_MADE = 50_000, 5000  # questions times size; nodes and edges in all
# Rough sizes. Their errors cancel in a measured pace, which is counted the same way.
_TEMPLATE_TOKENS, _REASONING_TOKENS = 30, 250
# As the default model cuts a text: a digit is a token, so is a space before it, and names break up.
_TOKEN = re.compile(r"\d|[A-Z][a-z]{0,3}|[a-z]{1,10}| (?=\d)|[^ ]")


@dataclass(frozen=True, eq=False)
class Costs:
    """What each graph's questions take under each variant, as [graph, variant]."""

    tokens: Floats  # sent and received, before any cache
    work: Floats
    longest_description: float


@dataclass(frozen=True)
class Pace:
    work_a_second: float
    measured: bool

    @property
    def basis(self) -> str:
        if self.measured:
            return "at the pace of this model's earlier trials"
        return f"assuming {self.work_a_second:,.0f} tokens a second; this model is not yet timed"


@dataclass(frozen=True)
class Estimate:
    questions: int
    trials: int
    tokens: int  # sent and received, before any cache
    longest_description: float
    context: int | None
    seconds: float
    pace: Pace
    is_exact: bool = True  # else the counts are the most that there can be

    @property
    def overflows(self) -> bool:
        return self.context is not None and self.longest_description >= self.context

    def in_words(self) -> str:
        tokens = float(f"{self.tokens:.2g}")
        too_long = " Some prompts will be too long for the model, and will go unscored."
        return (
            f"{'' if self.is_exact else 'Up to '}{self.questions:,} questions, "
            f"{self.trials:,} trials, roughly {tokens:,.0f} tokens: "
            f"{in_words(self.seconds)} ({self.pace.basis}).{too_long if self.overflows else ''}"
        )


def pace_key(model: Model) -> str:
    """One model runs at another pace on another server."""
    name = without_folders(model.info.name)
    return f"{name} at {model.url}" if isinstance(model, ServerModel) else name


def _rehearsed(layout: Layout, question: Question) -> Iterator[tuple[Prompt, Answer | None]]:
    """The prompts that a question takes if each is answered rightly, with those answers."""
    query = question.query
    if (plan := layout.method.plan_for(query)) is None:
        yield build_prompt(layout, query), question.truth
        return
    known: dict[Query, Reading] = {}
    while isinstance(steps := follow(plan, query, known, len(layout.order)), list):
        if len(known) + len(steps) > plan.most_steps:
            return
        for step in steps:
            answer = _right_answer(layout, step)
            known[step] = reading_of(layout, step, answer)
            yield build_prompt(layout, step), answer


def _right_answer(layout: Layout, step: Query) -> Answer | None:
    graph = layout.graph
    if step.is_of_a_part:
        seen = (graph.edges[layout.order[at]] for at in step.positions(len(layout.order)))
        graph = Graph.from_edges(seen, nodes=step.nodes, directed=graph.directed)
    assert step.task
    try:
        return step.task.solve(graph, *step.arguments).truth
    except InputError:  # this part does not hold it
        return None


def _tokens(text: str) -> float:
    sample = text[:_SAMPLE_CHARACTERS]
    return len(_TOKEN.findall(sample)) * len(text) / (len(sample) or 1)


def _reply_tokens(answer: Answer | None, sent: PromptText) -> float:
    if isinstance(answer, frozenset) and len(answer) > sent.max_tokens:
        return sent.max_tokens
    return 2 + _tokens(write_answer(answer or 0)) + (0 if sent.stop else _REASONING_TOKENS)


def _question_costs(layout: Layout, questions: Sequence[Question]) -> Floats:
    """Each one's tokens, its work less the description, and its longest description."""
    costs, described = np.zeros((len(questions), 3)), cache(_tokens)
    for cost, question in zip(
        costs, questions if need_a_model([layout.method]) else (), strict=False
    ):
        for prompt, answer in _rehearsed(layout, question):
            sent = prompt.as_text()
            own = _TEMPLATE_TOKENS + _tokens(f"{sent.facts}\n\n{sent.question}{sent.prefill}")
            reply = _reply_tokens(answer, sent)
            cost[:2] += described(sent.description) + own + reply, own + _REPLY_WORK * reply
            cost[2] = max(cost[2], described(sent.description))
    return costs


@lru_cache(maxsize=16)
def _graph_costs(graph: Graph, tasks: tuple[str, ...], variants: tuple[Variant, ...]) -> Floats:
    """Each variant's mean tokens and work a question, its description, and its share of that."""
    questions, rng = {}, random.Random(0)
    for task in dict.fromkeys(tasks):
        with suppress(InputError):  # no nodes suit it
            questions[task] = random_question(graph, _ALIKE.get(task, task), rng)
    layouts = [lay_out(graph, each.definition(), each.settings) for each in variants]
    keys = [layout.method.description_key(layout.settings) for layout in layouts]
    shares = np.array([tasks.count(task) for task in questions]) / len(tasks)
    costs = []
    for layout, key in zip(layouts, keys, strict=True):
        try:
            each = _question_costs(layout, list(questions.values()))
            longest = each[:, 2].max(initial=0)
            costs.append([*shares @ each[:, :2], longest / keys.count(key), longest])
        except InputError:  # a description too big even to be written
            costs.append([0, 0, 0, math.inf])
    return np.array(costs)


def run_costs(
    settings: RunSettings,
    variants: tuple[Variant, ...],
    sizes: Sequence[int],
    graph_at: Callable[[int], Graph],
) -> Costs:
    """Only the smallest graph, a middling one and the largest are made; the others lie between."""
    by_size = sorted({size: number for number, size in enumerate(sizes)}.items())
    known = dict(by_size[place] for place in (0, len(by_size) // 2, -1))
    dealt = [settings.tasks_on(number) for number in range(min(len(sizes), len(GRAPHSQA)))]
    tasks, asked = tuple(chain(*dealt)), np.mean([*map(len, dealt)])
    found = np.array([_graph_costs(graph_at(n), tasks, variants) for n in known.values()])
    tokens, work, shared = np.apply_along_axis(
        lambda costs: np.interp(sizes, list(known), costs), 0, found[..., :3]
    ).transpose(2, 0, 1)
    return Costs(asked * tokens, asked * work + shared, float(found[..., 3].max()))


def estimate(
    store: Store, settings: RunSettings, model: Model, own_graphs: Sequence[Graph] = ()
) -> Estimate:
    """Quick at any size."""
    variants = settings.variants
    questions = dealt = settings.most_trials // len(variants)
    if probe := settings.probe:
        sizes = [edges for edges, _ in probe.plan()]
        costs = run_costs(settings, variants, sizes, lambda n: probe_graph(sizes[n], *own_graphs))
    elif own_graphs:
        sizes = [len(graph.nodes) + len(graph.edges) for graph in own_graphs]
        costs = run_costs(settings, variants, sizes, own_graphs.__getitem__)
    else:
        planned = recipes(settings)
        sizes = [recipe.nodes * (2 if recipe.family == "tree" else 3) for recipe in planned]
        costs = run_costs(settings, variants, sizes, lambda number: generate(planned[number]))
    # A small graph has few distinct questions, and only drawing them tells how few.
    is_quick = dealt * min(sizes) <= _QUICKLY_DRAWN and sum(sizes) <= _QUICKLY_MADE
    is_known = bool(probe or settings.own_questions)
    if is_quick and not is_known:
        # Less what decides no question, so that a slider's move draws nothing anew.
        asking = replace(settings, method_settings=MethodSettings())
        questions = _count_questions(asking, tuple(own_graphs))
    share = questions / dealt
    context = model.measure(PromptText("", "", "?")).context  # a server then names its model, too
    pace = _pace(store, pace_key(model))
    return Estimate(
        questions=questions,
        trials=questions * len(variants),
        tokens=round(share * costs.tokens.sum()),
        longest_description=costs.longest_description,
        context=context,
        seconds=share * float(costs.work.sum()) / pace.work_a_second,
        pace=pace,
        is_exact=is_quick or is_known,
    )


@lru_cache(maxsize=8)
def _count_questions(settings: RunSettings, own_graphs: tuple[Graph, ...]) -> int:
    return len(make_dataset(settings, own_graphs).questions)


def time_left(run: Run) -> tuple[float, Pace] | None:
    """The seconds that a started run still needs, and the pace that they rest on."""
    if (found := work_left(run)) is None:
        return None
    left, own_pace, key = found
    pace = Pace(own_pace, measured=True) if own_pace else _pace(run.store, key)
    return left / pace.work_a_second, pace


def _pace(store: Store, key: str) -> Pace:
    if measured := measured_pace(store, key):
        return Pace(measured, measured=True)
    return Pace(ASSUMED_SERVER_PACE if "://" in key else _embedded_pace(key), measured=False)


def _embedded_pace(name: str) -> float:
    """A token takes two operations a parameter, and most models' names give their number."""
    if not (size := _SIZE_IN_NAME.search(name)) or not float(size[1]):
        return ASSUMED_EMBEDDED_PACE
    parameters = float(size[1]) * {"m": 1e6, "b": 1e9}[size[2].lower()]
    rate = _matrix_rate(int(time.monotonic() // 60))
    return float(f"{_SHARE_OF_MATRIX_RATE * rate / (2 * parameters):.2g}")


@lru_cache(maxsize=1)
def _matrix_rate(_minute: int) -> float:
    """This machine's float32 operations a second, as busy as it is now."""
    square, products = np.ones((512, 512), np.float32), 0
    np.matmul(square, square)  # starts the threads
    started = time.perf_counter()
    while (seconds := time.perf_counter() - started) < 0.05 or not products:
        np.matmul(square, square)
        products += 1
    return products * 2 * 512**3 / seconds


def in_words(seconds: float) -> str:
    """A duration, no more exactly than an estimate deserves.

    >>> in_words(20), in_words(130), in_words(9000)
    ('under a minute', 'about 2 minutes', 'about 2.5 hours')
    """
    if seconds < 50:
        return "under a minute"
    if seconds < 90:
        return "about a minute"
    if seconds < 5400:
        return f"about {seconds / 60:.0f} minutes"
    hours = seconds / 3600
    return f"about {hours:.2g} hours" if hours < 48 else f"about {hours / 24:,.0f} days"


def progress_in_words(run: Run, *, brief: bool = False) -> str:
    parts = [
        f"{run.done:,} of {run.total:,} trials",
        f"{run.failed:,} failed" if run.failed else "",
    ]
    if left := time_left(run):
        seconds, pace = left
        guessed = "" if pace.measured else " (a guess)" if brief else f" ({pace.basis})"
        parts.append(f"{in_words(seconds)} left{guessed}")
    return " · ".join(filter(None, [*parts, run.activity if run.running else ""]))

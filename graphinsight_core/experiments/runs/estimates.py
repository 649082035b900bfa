"""The tokens and time that a run will take.

Work is counted in prompt tokens read afresh, since a description is read once for all its
questions. A pace turns work into time, and is measured on earlier trials wherever there are any.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from graphinsight_core.experiments.runs.catalogue import Run
from graphinsight_core.experiments.runs.database import Store
from graphinsight_core.experiments.runs.graphsqa import recipes
from graphinsight_core.experiments.runs.probes import node_count
from graphinsight_core.experiments.runs.recording import without_folders
from graphinsight_core.experiments.runs.settings import RunSettings, Variant
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.method.descriptions import PIECE_SENTENCES
from graphinsight_core.method.methods import Method, find_method
from graphinsight_core.models.protocol import Model, PromptText
from graphinsight_core.models.server import ServerModel
from graphinsight_core.tasks.table import TASKS

ASSUMED_EMBEDDED_PACE, ASSUMED_SERVER_PACE = 120.0, 5000.0
# Rough sizes in tokens. Their errors cancel in a measured pace, which is counted the same way.
_SENTENCE, _LIST_ENTRY, _EXAMPLES, _OPENING, _QUESTION, _FACTS = 16, 9, 290, 45, 45, 75
_REPLIES = {"yes_no": 3, "number": 4, "node": 4, "nodes": 25, "edges": 60}
_REASONING = 250
_AGENT_STEPS = {
    "top_second_neighbor": 14,
    "common_k_order_neighbors": 9,
    "k_order_neighbors": 5,
    "neighbor_pairs": 5,
    "is_complete": 3,
}
_WORK_PER_REPLY_TOKEN = 4
_STILL_TOLD = 0.25  # the share of focused prompts that need the description


@dataclass(frozen=True)
class Cost:
    prompt_tokens: float
    reply_tokens: float
    work: float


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
    longest_description: int
    context: int | None
    seconds: float
    pace: Pace

    @property
    def overflows(self) -> bool:
        return self.context is not None and self.longest_description >= self.context

    def in_words(self) -> str:
        tokens = float(f"{self.tokens:.2g}")
        too_long = " Some prompts will be too long for the model, and will score 0."
        return (
            f"{self.questions:,} questions, {self.trials:,} trials, roughly {tokens:,.0f} tokens: "
            f"{in_words(self.seconds)} ({self.pace.basis}).{too_long * self.overflows}"
        )


def pace_key(model: Model) -> str:
    """One model runs at another pace on another server."""
    name = without_folders(model.info.name)
    return f"{name} at {model.url}" if isinstance(model, ServerModel) else name


def description_tokens(nodes: int, edges: int, method: Method) -> int:
    by_form = {"sentences": _SENTENCE * edges, "list": _LIST_ENTRY * edges + 4 * nodes}
    return (
        _OPENING + by_form.get(method.form, 2 * nodes**2) + _EXAMPLES * (method.style == "few_shot")
    )


def description_key(variant: Variant) -> str:
    """Equal for variants that describe a graph in the same words."""
    method, settings = find_method(variant.method), variant.settings
    ends = (settings.alpha, settings.beta) if method.order == "placed" else ()
    return str((method.order, method.form, method.style == "few_shot", ends))


def graph_costs(
    nodes: int, edges: int, tasks: Sequence[str], variants: Sequence[Variant]
) -> list[Cost]:
    """What each variant takes to answer all of one graph's questions."""
    sharing = Counter(map(description_key, variants))
    counts = Counter(tasks)
    costs = []
    for variant in variants:
        method = find_method(variant.method)
        prompts = short = replies = 0.0
        for key, times in counts.items():
            planned = method.agent and TASKS[key].level == "composite"
            reply = _REPLIES["nodes" if planned else TASKS[key].kind]
            steps = times * (_AGENT_STEPS.get(key, 2) if planned else 1)
            if method.pieces and TASKS[key].level == "macro" and TASKS[key].plan:
                short += times * edges / PIECE_SENTENCES
                replies += times * edges / PIECE_SENTENCES * reply
                continue
            prompts += steps
            replies += steps * (_REASONING if method.style in ("cot", "bag") else reply)
        told = description_tokens(nodes, edges, method)
        asked = prompts * (_QUESTION + _FACTS * method.retrieval)
        asked += short * (_OPENING + _QUESTION + _SENTENCE * PIECE_SENTENCES)
        work = told / sharing[description_key(variant)] + asked + _WORK_PER_REPLY_TOKEN * replies
        costs.append(
            Cost(prompts * told * (_STILL_TOLD if method.focus else 1) + asked, replies, work)
        )
    return costs


def estimate(
    store: Store, settings: RunSettings, model: Model, own_graph: Graph | None
) -> Estimate:
    """Quick at any size: no graph or question is made."""
    if settings.probe:
        sizes = [(node_count(edges), edges) for edges, _ in settings.probe.plan()]
    elif own_graph is None:
        sizes = [
            (recipe.nodes, recipe.nodes * (1 if recipe.family == "tree" else 2))
            for recipe in recipes(settings)
        ]
    else:
        sizes = [(len(own_graph.nodes), len(own_graph.edges))]
    variants = settings.variants
    context = model.measure(
        PromptText("", "", "?")
    ).context  # this makes a server name its model, too
    sample = sorted(sizes)[len(sizes) // 80 :: 1 + len(sizes) // 40]
    costs = [
        cost
        for number, size in enumerate(sample)
        for cost in graph_costs(*size, settings.tasks_on(number), variants)
    ]
    scale, pace = len(sizes) / len(sample), _pace(store, pace_key(model))
    methods = [find_method(variant.method) for variant in variants]
    probe = settings.probe
    questions = probe.questions * len({*probe.edges}) if probe else len(sizes) * settings.per_graph
    return Estimate(
        questions=questions,
        trials=questions * len(variants),
        tokens=round(scale * sum(cost.prompt_tokens + cost.reply_tokens for cost in costs)),
        longest_description=max(description_tokens(*size, m) for size in {*sizes} for m in methods),
        context=context,
        seconds=scale * sum(cost.work for cost in costs) / pace.work_a_second,
        pace=pace,
    )


def time_left(run: Run) -> tuple[float, Pace] | None:
    """The seconds that a started run still needs, and the pace that they rest on."""
    query = "SELECT work_left, timed_work, timed_seconds, pace_key FROM runs WHERE id = ?"
    with run.store.reading() as connection:
        row = connection.execute(query, (run.id,)).fetchone()
    if row is None or row[0] is None:
        return None
    left, work, seconds, key = row
    pace = Pace(work / seconds, True) if work and seconds else _pace(run.store, key)
    return left / pace.work_a_second, pace


def _pace(store: Store, key: str) -> Pace:
    with store.reading() as connection:
        work, seconds = connection.execute(
            "SELECT sum(timed_work), sum(timed_seconds) FROM (SELECT * FROM runs"
            " WHERE pace_key = ? AND timed_seconds > 0 ORDER BY id DESC LIMIT 3)",
            (key,),
        ).fetchone()
    if work:
        return Pace(work / seconds, measured=True)
    return Pace(ASSUMED_SERVER_PACE if "://" in key else ASSUMED_EMBEDDED_PACE, measured=False)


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
    parts = [f"{run.done:,} of {run.total:,} trials"] + [f"{run.failed:,} failed"] * bool(
        run.failed
    )
    if left := time_left(run):
        seconds, pace = left
        guessed = "" if pace.measured else " (a guess)" if brief else f" ({pace.basis})"
        parts.append(f"{in_words(seconds)} left{guessed}")
    return " · ".join(parts + [run.activity] * bool(run.running and run.activity))

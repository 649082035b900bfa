"""A run's graphs and questions: GraphSQA, regenerated from a seed, or those of a probe."""

import hashlib
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import chain, cycle, islice, zip_longest

import networkx as nx

from graphinsight_core.analysis.curves import bin_of
from graphinsight_core.errors import InputError
from graphinsight_core.graphs.generators import FAMILIES, Recipe, generate
from graphinsight_core.graphs.graph import Edge, Graph
from graphinsight_core.methods.own import OrderFunction, own_order
from graphinsight_core.records.format import (
    Dataset,
    GraphRecord,
    dump,
    record_graph,
    record_question,
    restore_graph,
)
from graphinsight_core.records.settings import MAX_OWN_EDGES, MAX_QUESTIONS, Probe, RunSettings
from graphinsight_core.tasks.questions import Question, make_question, random_question
from graphinsight_core.tasks.table import RUN_TASKS, TASKS

# Those rich in triangles take turns with the rest, which cannot answer every composite task.
_CYCLIC = ("communities", "barabasi_albert", "small_world", "erdos_renyi", "cliques", "grid")
_DRAWS = 6
_MOST_AHEAD = 3
_MOST_MISSES, _NO_QUESTION_MISSES = 16, 4
WEIGHTS = (1, 2, 3, 4, 5)
CHANCE = 1 / len(WEIGHTS)


def for_own_graphs(
    settings: RunSettings, graphs: Sequence[Graph], questions: Sequence[Question] = ()
) -> RunSettings:
    """The settings for a run on given graphs, without the tasks that apply to none of them.

    `questions` are the user's own, about the one graph, and take the place of the tasks.
    """
    for graph in graphs:
        if not 0 < len(graph.edges) <= MAX_OWN_EDGES:
            raise InputError(
                f"A run takes a graph of 1 to {MAX_OWN_EDGES:,} edges, and this one has "
                f"{len(graph.edges):,}. Choose a part of it on the Graph page."
            )
    if settings.probe:
        return replace(settings, own_graph=graphs[0].fingerprint)
    if questions:
        records = [record_question(0, each) for each in questions]
        settings = replace(
            settings,
            tasks=tuple(dict.fromkeys(each.query.task for each in records)),
            questions=len(records),
            own_questions=_digest(dump(records)),
        )
    tasks = tuple(key for key in settings.tasks if not all(map(RUN_TASKS[key].obstacle, graphs)))
    if not tasks:
        raise InputError(
            f"None of the tasks applies: {TASKS[settings.tasks[0]].obstacle(graphs[0])}."
        )
    named = " ".join(graph.fingerprint for graph in graphs)
    own = named if len(graphs) == 1 else _digest(named)
    sizes = RunSettings.sizes
    return replace(
        settings, graphs=len(graphs), sizes=sizes, tasks=(*dict.fromkeys(tasks),), own_graph=own
    )


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def recipes(settings: RunSettings) -> list[Recipe]:
    """Sizes spread evenly, and come in random order so that a stopped run has some of each."""
    rng = random.Random(f"graphs {settings.seed}")
    (low, high), count = settings.sizes, settings.graphs
    sizes = [round(low + (high - low) * step / max(1, count - 1)) for step in range(count)]
    rng.shuffle(sizes)
    # Only a forest has no cycle, so that question is balanced only if half the graphs are forests.
    families = [*_CYCLIC, "tree"]
    if "has_cycle" in settings.tasks:
        families = [family for cyclic in _CYCLIC for family in (cyclic, "tree")]
    made = []
    # Counted from the end, so that the last graph can take the questions that others passed on.
    for turn, nodes in zip(reversed(range(count)), sizes, strict=True):
        family = families[turn % len(families)]
        extras = 0 if family == "tree" else 1 + nodes // 30
        made.append(
            Recipe(
                family,
                nodes,
                seed=rng.randrange(2**32),
                self_loops=rng.randint(0, extras),
                parallel_edges=rng.randint(0, extras),
                parts=2 if (turn + turn // 2 + turn // 12) % 2 else 1,
            )
        )
    return made


def make_dataset(
    settings: RunSettings, own_graphs: Sequence[Graph] = (), own_questions: Sequence[Question] = ()
) -> Dataset:
    if own_questions:
        given = tuple(record_question(0, each) for each in own_questions)
        return Dataset((record_graph(own_graphs[0]),), given)
    if settings.probe:
        made = list(probe_graphs(settings.probe, settings.seed, *own_graphs))
        asked = (record_question(n, each) for n, (_, some) in enumerate(made) for each in some)
        if not any(some for _, some in made):
            raise InputError("A probe needs edges that are not parallel to another.")
        return Dataset(tuple(record_graph(graph) for graph, _ in made), tuple(asked))
    if not own_graphs:
        if related := [key for key in settings.tasks if TASKS[key].relations]:
            raise InputError(f"The task {related[0]} needs a graph of your own, with relations.")
        planned = recipes(settings)
        graphs = [_graph(recipe, number) for number, recipe in enumerate(planned)]
        records = tuple(map(record_graph, graphs, planned))
    else:
        names = Counter(graph.name for graph in own_graphs)
        graphs = [
            replace(graph, name=f"{graph.name} {number}") if names[graph.name] > 1 else graph
            for number, graph in enumerate(own_graphs, 1)
        ]
        records = tuple(map(record_graph, graphs))
    questions = tuple(record_question(*each) for each in _questions(settings, graphs))
    if not questions:
        raise InputError("No nodes were found in this graph that suit the chosen tasks.")
    return Dataset(records, questions)


def with_own_orders(dataset: Dataset, orders: Mapping[str, OrderFunction]) -> Dataset:
    def ordered(record: GraphRecord) -> GraphRecord:
        graph = restore_graph(record)
        found = ((name, own_order(name, orders[name], graph)) for name in sorted(orders))
        return replace(record, own_orders=tuple(found))

    return replace(dataset, graphs=tuple(map(ordered, dataset.graphs))) if orders else dataset


def _graph(recipe: Recipe, number: int) -> Graph:
    """With the same range of weights on every graph, the maximum weight could be guessed."""
    graph, rng = generate(recipe), random.Random(recipe.seed)
    heaviest = rng.randint(4, 9)
    edges = tuple(edge._replace(weight=rng.randint(1, heaviest)) for edge in graph.edges)
    return replace(graph, edges=edges, name=f"Graph {number + 1} ({FAMILIES[recipe.family].label})")


def _questions(settings: RunSettings, graphs: list[Graph]) -> Iterator[tuple[int, Question]]:
    """Where a graph could give only an easily guessed answer, the next graph gets the question."""
    rng = random.Random(f"questions {settings.seed}")
    yes_ahead: Counter[str] = Counter()
    passed_on: list[str] = []
    for number, graph in enumerate(graphs):
        tasks, passed_on = settings.tasks_on(number) + passed_on, []
        asked: set[str] = set()
        misses: Counter[str] = Counter()  # in a row; after enough, this graph has no more to give
        for task in tasks:
            has_more = misses[task] < _MOST_MISSES
            question = _draw(graph, task, rng, asked, yes_ahead[task]) if has_more else None
            may_wait = TASKS[task].level != "macro" and graph is not graphs[-1]
            if question is None or (may_wait and _is_guessable(question, yes_ahead[task])):
                # Finding no new question at all says more than finding an easy one.
                misses[task] += _NO_QUESTION_MISSES if has_more and question is None else 1
                if TASKS[task].level != "macro" and misses[task] <= MAX_QUESTIONS:
                    passed_on.append(task)
                continue
            misses[task] = 0
            asked.add(question.text)
            if isinstance(question.truth, bool):
                yes_ahead[task] += 1 if question.truth else -1
            yield number, question


def _is_guessable(question: Question, yes_ahead: int) -> bool:
    lopsided = abs(yes_ahead) >= _MOST_AHEAD and question.truth is (yes_ahead > 0)
    return lopsided or question.truth == frozenset()


def _draw(
    graph: Graph, task: str, rng: random.Random, asked: set[str], yes_ahead: int
) -> Question | None:
    """A new question, if possible with whichever of yes and no the task has had less often."""
    balanced = TASKS[task].kind == "yes_no" and TASKS[task].level != "macro"
    found = None
    for _ in range(_DRAWS):
        with suppress(InputError):
            question = random_question(graph, task, rng)
            if question.text not in asked:
                found = question
                if not (balanced and yes_ahead and question.truth == (yes_ahead > 0)):
                    break
    return found


def _node_count(edges: int) -> int:
    return max(8, round(0.4 * edges))


def probe_graphs(
    probe: Probe, seed: int, own: Graph | None = None
) -> Iterator[tuple[Graph, list[Question]]]:
    """Each is in a random order, so what a sentence says is independent of its place.

    A question asks for the weight in one sentence, or for a node's neighbours. The graphs are
    random, or are all `own`, which is lent weights if it has none.
    """
    if own and own.directed and probe.kind == "swapped":
        raise InputError("The ends of a directed edge cannot be swapped.")
    rng = random.Random(f"probe {seed}")
    # Each bin gets each weight equally often, so that a favourite digit scores chance in all.
    weights: dict[tuple[int, int], Iterator[int]] = defaultdict(lambda: _in_turns(rng))
    asked_before = 0
    for number, (edges, questions) in enumerate(probe.plan(), 1):
        asked = sorted(islice(_spread_positions(edges, asked_before, rng), questions))
        asked_before += questions
        dealt = {at: next(weights[edges, bin_of((at + 0.5) / edges)]) for at in asked}
        shuffled = rng.sample(own.edges, edges) if own else _shuffled_pairs(edges, rng)
        written = tuple(
            edge._replace(weight=dealt.get(at) or rng.choice(WEIGHTS))
            if edge.weight is None
            else edge
            for at, edge in enumerate(shuffled)
        )
        name = f"Shuffled graph {number}"
        graph = (
            replace(own, edges=written, name=name) if own else Graph.from_edges(written, name=name)
        )
        if probe.kind == "neighbors":
            linked = [node for node in graph.nodes if graph.neighbors(node)]
            nodes = rng.sample(linked, min(questions, len(linked)))
            yield graph, [make_question(graph, "neighbors", [node]) for node in nodes]
            continue
        # The weight of a parallel edge stands in more places than one.
        single = [written[at] for at in asked if len(graph.between(*written[at][:2])) == 1]
        if probe.kind == "swapped":
            single = [Edge(edge.target, edge.source) for edge in single]
        yield graph, [weight_question(graph, edge) for edge in single]


def probe_graph(edges: int, own: Graph | None = None) -> Graph:
    return next(probe_graphs(Probe((edges,), questions=1, graphs=1), 0, own))[0]


def weight_question(graph: Graph, edge: Edge) -> Question:
    """It also asks for the probabilities of each weight, where every one is a single digit."""
    question = make_question(graph, "edge_weight", edge[:2])
    return replace(question, query=replace(question.query, options=_digits_of(graph)))


@lru_cache(maxsize=1)
def _digits_of(graph: Graph) -> tuple[str, ...]:
    weights = {edge.weight for edge in graph.edges} | {*WEIGHTS}
    return tuple(str(n) for n in range(10) if n in weights) if weights <= {*range(10)} else ()


def _in_turns(rng: random.Random) -> Iterator[int]:
    while True:
        yield from rng.sample(WEIGHTS, len(WEIGHTS))


def _shuffled_pairs(edges: int, rng: random.Random) -> list[Edge]:
    pairs = list(nx.gnm_random_graph(_node_count(edges), edges, seed=rng).edges)
    return [
        Edge(str(u), str(v)) for u, v in (rng.sample(pair, 2) for pair in rng.sample(pairs, edges))
    ]


def _spread_positions(edges: int, first_bin: int, rng: random.Random) -> Iterator[int]:
    """Every position once, taken from the bins in turn."""
    bins = defaultdict(list)
    for at in rng.sample(range(edges), edges):
        bins[bin_of((at + 0.5) / edges)].append(at)
    start = first_bin % len(bins)
    turns = islice(cycle(bins[number] for number in sorted(bins)), start, start + len(bins))
    return (at for at in chain.from_iterable(zip_longest(*turns)) if at is not None)

"""GraphSQA, regenerated from a seed: the paper's own graphs and questions are not available."""

import random
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from graphinsight_core.errors import InputError
from graphinsight_core.experiments.runs.probes import probe_graphs
from graphinsight_core.experiments.runs.recording import record_graph, record_question
from graphinsight_core.experiments.runs.records import GraphRecord, QuestionRecord
from graphinsight_core.experiments.runs.settings import RunSettings
from graphinsight_core.graphs.generators import FAMILIES, Recipe, generate
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.tasks.questions import Question, random_question
from graphinsight_core.tasks.table import TASKS

MAX_OWN_EDGES = 20_000  # some 300,000 tokens
# Those rich in triangles take turns with the rest, which cannot answer every composite task.
_CYCLIC = ("communities", "barabasi_albert", "small_world", "erdos_renyi", "cliques", "grid")
_DRAWS = 6
_MOST_AHEAD = 3


@dataclass(frozen=True)
class Dataset:
    graphs: tuple[GraphRecord, ...]
    questions: tuple[QuestionRecord, ...]


def for_own_graph(settings: RunSettings, graph: Graph) -> RunSettings:
    """The settings for a run on one given graph, without the tasks that do not apply to it."""
    if not 0 < len(graph.edges) <= MAX_OWN_EDGES:
        raise InputError(
            f"A run takes a graph of 1 to {MAX_OWN_EDGES:,} edges, and this one has "
            f"{len(graph.edges):,}. Choose a part of it on the Graph page."
        )
    obstacles = {key: TASKS[key].obstacle(graph) for key in settings.tasks}
    if all(obstacles.values()):
        raise InputError(f"None of the tasks applies: {obstacles[settings.tasks[0]]}.")
    tasks = tuple(key for key, obstacle in obstacles.items() if not obstacle)
    return replace(
        settings, graphs=1, sizes=RunSettings.sizes, tasks=tasks, own_graph=graph.fingerprint
    )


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


def make_dataset(settings: RunSettings, own_graph: Graph | None = None) -> Dataset:
    if settings.probe:
        made = list(probe_graphs(settings.probe, settings.seed))
        asked = (record_question(n, each) for n, (_, some) in enumerate(made) for each in some)
        return Dataset(tuple(record_graph(graph) for graph, _ in made), tuple(asked))
    if own_graph is None:
        planned = recipes(settings)
        graphs = [_graph(recipe, number) for number, recipe in enumerate(planned)]
        records = tuple(map(record_graph, graphs, planned))
    else:
        graphs, records = [own_graph], (record_graph(own_graph),)
    questions = tuple(record_question(*each) for each in _questions(settings, graphs))
    if not questions:
        raise InputError("No nodes were found in this graph that suit the chosen tasks.")
    return Dataset(records, questions)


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
        for task in tasks:
            question = _draw(graph, task, rng, asked, yes_ahead[task])
            may_wait = TASKS[task].level != "macro" and graph is not graphs[-1]
            if question is None or (may_wait and _is_guessable(question, yes_ahead[task])):
                passed_on += [task] * (TASKS[task].level != "macro")
                continue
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

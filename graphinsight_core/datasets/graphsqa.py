"""The paper's tasks, asked about graphs that are generated from a seed or given by the user."""

import hashlib
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from graphinsight_core.datasets.sample import Sample, Source, check_range, check_size
from graphinsight_core.errors import InputError
from graphinsight_core.graphs.generators import FAMILIES, Recipe, generate
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.tasks.questions import Question, random_question
from graphinsight_core.tasks.table import GRAPHSQA, TASKS, find_task

SMALLEST_GRAPH, LARGEST_GRAPH = 5, 300
MAX_GRAPHS = 5000
MAX_QUESTIONS = 2000
# Those rich in triangles take turns with the rest, which cannot answer every composite task.
_CYCLIC = ("communities", "barabasi_albert", "small_world", "erdos_renyi", "cliques", "grid")
_DRAWS = 6
_MOST_AHEAD = 3
_MOST_MISSES, _NO_QUESTION_MISSES = 16, 4


@dataclass(frozen=True, kw_only=True)
class _DealtQuestions(Source):
    """Each graph gets every macro task once, and `questions` more, dealt from the other tasks.

    With `questions` at 0, each of the other tasks is asked once.
    """

    graphs: int = 10
    tasks: tuple[str, ...] = GRAPHSQA
    questions: int = 0
    seed: int = 0

    def __post_init__(self) -> None:
        check_range("number of graphs", self.graphs, 1, MAX_GRAPHS)
        check_range("number of questions on a graph", self.questions, 0, MAX_QUESTIONS)
        check_range("seed", self.seed, 0, 2**32)
        if not [find_task(key) for key in self.tasks]:
            raise InputError("A run needs at least one task.")

    def tasks_on(self, graph: int) -> list[str]:
        """The task of each question that is dealt to the graph with this number."""
        chosen = [key for key in TASKS if key in self.tasks]
        macro = [key for key in chosen if TASKS[key].level == "macro"]
        others = [key for key in chosen if key not in macro]
        count = (self.questions or len(others)) if others else 0
        dealt = range(graph * count, (graph + 1) * count)
        return macro + [others[turn % len(others)] for turn in dealt]

    @property
    def most_samples(self) -> int:
        return self.graphs * len(self.tasks_on(0))

    @property
    def details(self) -> dict[str, str]:
        labels = [task.label for key, task in TASKS.items() if key in self.tasks]
        return {
            "graphs": f"{self.graphs:,}",
            "tasks": f"all {len(labels)}" if {*self.tasks} == {*GRAPHSQA} else ", ".join(labels),
            "questions a graph": f"{len(self.tasks_on(0)):,}",
            "seed": str(self.seed),
        }


@dataclass(frozen=True, kw_only=True)
class GraphSQA(_DealtQuestions):
    """The paper's benchmark, regenerated. `sizes` are the fewest and the most nodes of a graph."""

    remark = "Its graphs are generated from a seed, since the paper's own are not available."
    kind: Literal["graphsqa"] = "graphsqa"
    sizes: tuple[int, int] = (15, 200)

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("smallest size", self.sizes[0], SMALLEST_GRAPH, LARGEST_GRAPH)
        check_range("largest size", self.sizes[1], self.sizes[0], LARGEST_GRAPH)

    def samples(self, given: Sequence[Graph] = ()) -> Iterator[Sample]:
        if related := [key for key in self.tasks if TASKS[key].relations]:
            raise InputError(f"The task {related[0]} needs a graph of your own, with relations.")
        planned = recipes(self)
        graphs = map(_graph, planned, range(self.graphs))
        return (
            Sample(graph, question, recipe=planned[number])
            for number, graph, question in _draw_questions(self, graphs)
        )

    @property
    def details(self) -> dict[str, str]:
        return super().details | {"sizes": "{} to {} nodes".format(*self.sizes)}

    def on_own_graphs(self, graphs: Sequence[Graph]) -> "OwnGraphs":
        """The same tasks on the user's graphs, less the tasks that apply to none of them."""
        for graph in graphs:
            check_size(graph)
        tasks = [key for key in self.tasks if not all(map(TASKS[key].obstacle, graphs))]
        if not tasks:
            obstacle = TASKS[self.tasks[0]].obstacle(graphs[0])
            raise InputError(f"None of the tasks applies: {obstacle}.")
        fingerprint = " ".join(graph.fingerprint for graph in graphs)
        if len(graphs) > 1:
            fingerprint = hashlib.sha256(fingerprint.encode()).hexdigest()[:16]
        return OwnGraphs(
            graphs=len(graphs),
            tasks=tuple(dict.fromkeys(tasks)),
            questions=self.questions,
            seed=self.seed,
            fingerprint=fingerprint,
        )


@dataclass(frozen=True, kw_only=True)
class OwnGraphs(_DealtQuestions):
    kind: Literal["own_graphs"] = "own_graphs"
    fingerprint: str  # of the graphs' content

    def samples(self, given: Sequence[Graph] = ()) -> Iterator[Sample]:
        uses = Counter(graph.name for graph in given)
        named_apart = (
            replace(graph, name=f"{graph.name} {number}") if uses[graph.name] > 1 else graph
            for number, graph in enumerate(given, 1)
        )
        return (
            Sample(graph, question) for _, graph, question in _draw_questions(self, named_apart)
        )

    @property
    def details(self) -> dict[str, str]:
        return super().details | {"own graphs": self.fingerprint}


def recipes(source: GraphSQA) -> list[Recipe]:
    """Sizes spread evenly, and come in random order so that a stopped run has some of each."""
    rng = random.Random(f"graphs {source.seed}")
    (low, high), count = source.sizes, source.graphs
    sizes = [round(low + (high - low) * step / max(1, count - 1)) for step in range(count)]
    rng.shuffle(sizes)
    # Only a forest has no cycle, so that question is balanced only if half the graphs are forests.
    families = [*_CYCLIC, "tree"]
    if "has_cycle" in source.tasks:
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


def _graph(recipe: Recipe, number: int) -> Graph:
    """Generate a graph with its own range of weights, so that no maximum can be guessed."""
    graph, rng = generate(recipe), random.Random(recipe.seed)
    heaviest = rng.randint(4, 9)
    edges = tuple(edge._replace(weight=rng.randint(1, heaviest)) for edge in graph.edges)
    return replace(graph, edges=edges, name=f"Graph {number + 1} ({FAMILIES[recipe.family].label})")


def _draw_questions(
    source: _DealtQuestions, graphs: Iterable[Graph]
) -> Iterator[tuple[int, Graph, Question]]:
    """Where a graph could give only an easily guessed answer, the next graph gets the question."""
    rng = random.Random(f"questions {source.seed}")
    yes_ahead: Counter[str] = Counter()
    passed_on: list[str] = []
    for number, graph in enumerate(graphs):
        tasks, passed_on = source.tasks_on(number) + passed_on, []
        asked: set[str] = set()
        misses: Counter[str] = Counter()  # in a row; after enough, this graph has no more to give
        for task in tasks:
            has_more = misses[task] < _MOST_MISSES
            question = _draw(graph, task, rng, asked, yes_ahead[task]) if has_more else None
            may_wait = TASKS[task].level != "macro" and number < source.graphs - 1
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
            yield number, graph, question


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

"""What a run asks and under which methods, and ready-made runs from a taste to the paper's size."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import cycle, islice

from graphinsight_core.encodings.table import FREE_ENCODINGS, SENTENCES
from graphinsight_core.errors import InputError
from graphinsight_core.methods.layout import WITH, Method
from graphinsight_core.methods.own import OwnOrder, check_own_name, own_method
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.methods.table import PAPER_METHODS, crossed, find_method, need_curves
from graphinsight_core.tasks.table import GRAPHSQA, TASKS, find_task

SMALLEST_GRAPH, LARGEST_GRAPH = 5, 300
MAX_GRAPHS = 5000
MAX_QUESTIONS = 2000
MAX_OWN_EDGES = 20_000  # some 300,000 tokens
MAX_NAME = 80
MAX_TRIALS = 1_000_000
SHORTEST, LONGEST = 10, 5000
MAX_PROBE_QUESTIONS, MAX_PROBE_GRAPHS, MAX_LENGTHS = 20_000, 500, 8
# What a probe may ask for, from the easiest.
PROBE_KINDS = {
    "weight": "a weight, as its sentence is written",
    "swapped": "a weight, with its two nodes swapped",
    "neighbors": "a node's neighbours",
}
MOST_TRIES = 4
SWEPT_METHOD = "graphinsight"
OPTIONAL = {"optional": True}  # marks a field that is stored only where it is set


@dataclass(frozen=True)
class Probe:
    """`questions` and `graphs` are for each of the lengths in `edges`."""

    edges: tuple[int, ...] = (100,)
    questions: int = 400
    graphs: int = 8
    kind: str = field(default="", metadata=OPTIONAL)  # of PROBE_KINDS; empty for the first
    earlier_tries: int = field(default=0, metadata=OPTIONAL)  # that were too easy or too hard

    def __post_init__(self) -> None:
        if self.kind not in ("", *PROBE_KINDS):
            raise InputError(f"No probe asks for {self.kind!r}: {', '.join(PROBE_KINDS)}.")
        if self.kind == "weight":  # as the first files have it
            object.__setattr__(self, "kind", "")
        for what, value, least, most in (
            ("number of lengths", len(self.edges), 1, MAX_LENGTHS),
            *(("number of edges", edges, SHORTEST, LONGEST) for edges in self.edges),
            ("number of questions", self.questions, 1, MAX_PROBE_QUESTIONS),
            ("number of graphs", self.graphs, 1, MAX_PROBE_GRAPHS),
            ("number of earlier tries", self.earlier_tries, 0, MOST_TRIES - 1),
        ):
            if not least <= value <= most:
                raise InputError(f"The {what} must be from {least} to {most}, not {value}.")

    def __str__(self) -> str:
        lengths = ", ".join(map(str, self.edges))
        asked = f", asking for {PROBE_KINDS[self.kind]}" if self.kind else ""
        return f"{self.questions:,} questions on {self.graphs:,} graphs of {lengths} edges{asked}"

    @property
    def asks(self) -> str:
        return self.kind or "weight"

    @property
    def task(self) -> str:
        return "neighbors" if self.kind == "neighbors" else "edge_weight"

    def plan(self) -> list[tuple[int, int]]:
        """Each graph's edges and questions. No fact is asked twice, so graphs may be added.

        >>> Probe((100, 10), questions=25, graphs=2).plan()
        [(100, 13), (100, 12), (10, 9), (10, 8), (10, 8)]
        """
        planned = []
        for edges in dict.fromkeys(self.edges):
            most = edges // 3 if self.kind == "neighbors" else edges
            count = max(min(self.graphs, self.questions), math.ceil(self.questions / most))
            planned += [(edges, len(range(n, self.questions, count))) for n in range(count)]
        return planned


def _with_ends(settings: MethodSettings, ends: float, head_share: float) -> MethodSettings:
    alpha = round(ends * head_share, 4)
    return replace(settings, alpha=alpha, beta=round(ends - alpha, 4))


def ends_of(settings: MethodSettings) -> float:
    return round(settings.alpha + settings.beta, 4)


def head_share_of(settings: MethodSettings) -> float:
    return settings.alpha / ends if (ends := ends_of(settings)) else 0.3


@dataclass(frozen=True)
class Sweep:
    """One setting varied, and the others held (Figures 6 and 7)."""

    label: str
    axis: str
    points: tuple[float, ...]
    vary: Callable[[MethodSettings, float], MethodSettings]
    read: Callable[[MethodSettings], float]


SWEEPS = {
    "ends": Sweep(
        "α+β",
        "α+β, % of the sentences",
        (5, 15, 30, 50),
        lambda base, ends: _with_ends(base, ends, head_share_of(base)),
        ends_of,
    ),
    "ratio": Sweep(
        "α:β",
        "α's share of α+β, %",
        (10, 30, 50, 70, 90),
        lambda base, share: _with_ends(base, ends_of(base), share / 100),
        lambda settings: round(100 * head_share_of(settings), 2),
    ),
    "gamma": Sweep(
        "γ",
        "γ, % of the weak blocks",
        (0, 20, 40, 60, 80, 100),
        lambda base, gamma: replace(base, gamma=gamma),
        lambda settings: settings.gamma,
    ),
}


@dataclass(frozen=True)
class Variant:
    """A method at one choice of settings. Every variant of a run gets every question."""

    method: str
    settings: MethodSettings = field(metadata={"alias": "tuning"})
    own: bool = field(default=False, metadata=OPTIONAL)  # the user's, whose order each graph holds

    def __post_init__(self) -> None:
        if self.own:
            check_own_name(self.name)
        self.definition()

    @property
    def name(self) -> str:
        """The method's key, less any encoding."""
        return self.method.partition(WITH)[0]

    def definition(self, order: OwnOrder | None = None) -> Method:
        if not self.own:
            return find_method(self.method)
        encoding = self.method.partition(WITH)[2]
        return crossed([own_method(self.name, order)], [encoding] if encoding else [])[0]


@dataclass(frozen=True)
class RunSettings:
    """All that decides a run's questions and prompts.

    Each graph gets every macro task once, and `questions` others dealt from the remaining tasks in
    turn; 0 means one of each. `own_graph` is the fingerprint of graphs given in their place.
    With `probe`, that alone decides the graphs and questions.
    """

    graphs: int = 10
    sizes: tuple[int, int] = (15, 200)
    tasks: tuple[str, ...] = GRAPHSQA
    questions: int = 0
    methods: tuple[str, ...] = ("raw", "graphinsight")
    sweeps: tuple[str, ...] = ()
    seed: int = 0
    method_settings: MethodSettings = field(
        default_factory=MethodSettings, metadata={"alias": "tuning"}
    )
    own_graph: str = ""
    probe: Probe | None = None
    own_methods: tuple[str, ...] = field(default=(), metadata=OPTIONAL)  # those of `methods`
    encodings: tuple[str, ...] = field(default=(), metadata=OPTIONAL)  # each with each method
    own_questions: str = field(default="", metadata=OPTIONAL)  # their fingerprint, if given

    def __post_init__(self) -> None:
        for what, value, least, most in (
            ("number of graphs", self.graphs, 1, MAX_GRAPHS),
            ("smallest size", self.sizes[0], SMALLEST_GRAPH, LARGEST_GRAPH),
            ("largest size", self.sizes[1], self.sizes[0], LARGEST_GRAPH),
            ("number of questions on a graph", self.questions, 0, MAX_QUESTIONS),
            ("seed", self.seed, 0, 2**32),
        ):
            if not least <= value <= most:
                raise InputError(f"The {what} must be from {least} to {most}, not {value}.")
        if not (self.tasks and self.methods):
            raise InputError(f"A run needs at least one {'method' if self.tasks else 'task'}.")
        if unknown := set(self.sweeps) - set(SWEEPS):
            raise InputError(f"No sweep is called {min(unknown)!r}: {', '.join(SWEEPS)}.")
        if (trials := self.most_trials) > MAX_TRIALS:
            raise InputError(f"A run holds up to {MAX_TRIALS:,} trials, and this makes {trials:,}.")

    @classmethod
    def of_probe(
        cls, probe: Probe, seed: int = 0, encoding: str = SENTENCES.key, method: str = "raw"
    ) -> "RunSettings":
        return cls(
            len(probe.plan()),
            tasks=(probe.task,),
            methods=(method,),
            seed=seed,
            probe=probe,
            encodings=() if encoding == SENTENCES.key else (encoding,),
        )

    def _tasks_of(self, macro: bool) -> list[str]:
        chosen = {find_task(key).key for key in self.tasks}
        return [key for key in TASKS if key in chosen and (TASKS[key].level == "macro") == macro]

    def tasks_on(self, graph: int) -> list[str]:
        """The task of each question that the graph with this number is dealt."""
        if self.probe:
            return [*self.tasks] * self.probe.plan()[graph][1]
        if self.own_questions:  # in their number and kinds, though not in their order
            return list(islice(cycle(self.tasks), self.questions))
        others = self._tasks_of(macro=False)
        count = (self.questions or len(others)) if others else 0
        dealt = range(graph * count, (graph + 1) * count)
        return self._tasks_of(macro=True) + [others[turn % len(others)] for turn in dealt]

    @property
    def per_graph(self) -> int:
        return len(self.tasks_on(0))

    @property
    def most_trials(self) -> int:
        """A small graph may have fewer distinct questions than it is dealt."""
        if self.probe:
            return self.probe.questions * len({*self.probe.edges})
        return self.graphs * self.per_graph * len(self.variants)

    @property
    def keys(self) -> list[str]:
        """Of the methods, each in its one proper spelling."""
        chosen = (own_method(k) if k in self.own_methods else find_method(k) for k in self.methods)
        return [method.key for method in crossed(chosen, self.encodings)]

    @property
    def need_curves(self) -> bool:
        return need_curves(find_method(key) for key in self.methods if key not in self.own_methods)

    @property
    def variants(self) -> tuple[Variant, ...]:
        plain = [
            Variant(key, self.method_settings, key.partition(WITH)[0] in self.own_methods)
            for key in self.keys
        ]
        swept = [
            Variant(SWEPT_METHOD, sweep.vary(self.method_settings, point))
            for key, sweep in SWEEPS.items()
            if key in self.sweeps
            for point in (sweep.read(self.method_settings), *sweep.points)
        ]
        return tuple(dict.fromkeys(plain + swept))

    def sweep_points(self, key: str, variants: Iterable[Variant]) -> dict[int, float]:
        """The value of a swept setting, for the place of each variant that lies on its sweep."""
        sweep, base = SWEEPS[key], self.method_settings
        return {
            number: sweep.read(variant.settings)
            for number, variant in enumerate(variants)
            if variant.method == SWEPT_METHOD
            and variant.settings in (base, sweep.vary(base, sweep.read(variant.settings)))
        }

    def differences(self, other: "RunSettings") -> list[str]:
        """Each setting that `other` has otherwise, in words. A list's order does not count.

        Nor do the curves: a run keeps those that it started with.
        """
        ours, theirs = self._in_words(), other._in_words()
        return [f"{key} {ours[key]}, not {theirs[key]}" for key in ours if ours[key] != theirs[key]]

    def _in_words(self) -> dict[str, str]:
        def listed(keys: Iterable[str]) -> str:
            return " ".join(sorted(set(keys))) or "none"

        settings = self.method_settings.flags
        return {key: v if isinstance(v, str) else f"{v:g}" for key, v in settings.items()} | {
            "graph": f"own ({self.own_graph})" if self.own_graph else "generated",
            "graphs": str(self.graphs),
            "sizes": "{} to {}".format(*self.sizes),
            "tasks": "all" if set(self.tasks) == set(GRAPHSQA) else listed(self.tasks),
            "questions a graph": str(self.per_graph),
            "methods": listed(self.keys),
            "sweeps": listed(self.sweeps),
            "seed": str(self.seed),
            "questions": f"own ({self.own_questions})" if self.own_questions else "drawn",
            "probe": str(self.probe or "none"),
        }


@dataclass(frozen=True)
class Preset:
    label: str
    about: str
    settings: RunSettings


ABLATION_METHODS = ("raw", "reorder_only", "retrieval_only", "graphinsight-agent", "graphinsight")
AGENT_METHODS = ("raw", "raw+agent", "graphinsight-agent", "graphinsight")
_SIMPLE = ("node_count", "max_weight", "edge_weight", "degree", "neighbors")
# A list takes a small model longer to write than the graph took to read.
_SHORT_ANSWERS = ("node_count", "max_weight", "edge_weight", "has_edge", "degree")
_COMPOSITE = tuple(key for key in GRAPHSQA if TASKS[key].level == "composite")
PRESETS = {
    "taste": Preset(
        "Taste",
        "Raw order against GraphInsight, on five tasks and eight small graphs.",
        RunSettings(8, (15, 20), _SHORT_ANSWERS),
    ),
    "ablation": Preset(
        "Ablation",
        "What the order, retrieval and the agent each add (Table 2).",
        RunSettings(10, (15, 40), (*_SIMPLE, "neighbors_linked_to"), methods=ABLATION_METHODS),
    ),
    "agent": Preset(
        "Agent",
        "The composite tasks, with and without the agent (Figure 5).",
        RunSettings(8, (15, 30), _COMPOSITE, methods=AGENT_METHODS),
    ),
    "sizes": Preset(
        "Sizes",
        "All 21 tasks on graphs of 15 to 200 nodes (Figure 4).",
        RunSettings(24),
    ),
    "sweeps": Preset(
        "Sweeps",
        "GraphInsight as α+β, α:β and γ vary (Figures 6 and 7).",
        RunSettings(8, (30, 60), _SIMPLE, sweeps=tuple(SWEEPS)),
    ),
    "encodings": Preset(
        "Encodings",
        "Six ways to write a graph down, each in two orders, with no retrieval.",
        RunSettings(
            *(8, (15, 30), ("edge_weight", "degree", "neighbors"), 6, ("raw", "reorder_only")),
            encodings=FREE_ENCODINGS,
        ),
    ),
    "paper": Preset(
        "Paper",
        "The paper's size: 2,600 macro and 7,800 micro questions under its ten methods (Table 1).",
        RunSettings(520, questions=15, methods=PAPER_METHODS),
    ),
}

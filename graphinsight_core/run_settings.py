"""What a run asks and under which methods, and ready-made runs from a taste to the paper's size."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields, replace
from typing import Any

from graphinsight_core.datasets.given import GivenSamples
from graphinsight_core.datasets.graphsqa import GraphSQA, OwnGraphs
from graphinsight_core.datasets.probes import Probe
from graphinsight_core.encodings.table import FREE_ENCODINGS
from graphinsight_core.errors import InputError
from graphinsight_core.methods.layout import WITH, Method, method_name
from graphinsight_core.methods.own import OwnOrder, check_own_name, own_method
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.methods.table import PAPER_METHODS, crossed, find_method, need_curves
from graphinsight_core.models.protocol import ModelInfo
from graphinsight_core.tasks.table import GRAPHSQA, TASKS

MAX_NAME = 80
MAX_TRIALS = 1_000_000
SWEPT_METHOD = "graphinsight"
OPTIONAL = {"optional": True}  # marks a field that is stored only where it is set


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
        "γ, % of the subgraphs in the middle",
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
        return method_name(self.method)

    def definition(self, order: OwnOrder | None = None) -> Method:
        return own_method(self.method, order) if self.own else find_method(self.method)


@dataclass(frozen=True)
class RunSettings:
    """All that decides a run's prompts: where its samples come from, and the methods."""

    source: GraphSQA | OwnGraphs | Probe | GivenSamples = field(default_factory=GraphSQA)
    methods: tuple[str, ...] = ("raw", "graphinsight")
    sweeps: tuple[str, ...] = ()
    encodings: tuple[str, ...] = field(default=(), metadata=OPTIONAL)  # each with each method
    own_methods: tuple[str, ...] = field(default=(), metadata=OPTIONAL)  # those of `methods`
    scorer: str = field(default="", metadata=OPTIONAL)  # the name of the user's function, if any
    method_settings: MethodSettings = field(
        default_factory=MethodSettings, metadata={"alias": "tuning"}
    )

    def __post_init__(self) -> None:
        if not self.methods:
            raise InputError("A run needs at least one method.")
        if unknown := set(self.sweeps) - set(SWEEPS):
            raise InputError(f"No sweep is called {min(unknown)!r}: {', '.join(SWEEPS)}.")
        for variant in self.variants:
            if obstacle := self.source.obstacle(variant.definition()):
                raise InputError(f"The method {variant.method} cannot be used here: {obstacle}.")
        if (trials := self.source.most_samples * len(self.variants)) > MAX_TRIALS:
            raise InputError(f"A run holds up to {MAX_TRIALS:,} trials, and this makes {trials:,}.")

    def changed(self, **changes: Any) -> "RunSettings":
        """A copy with other values for some of its own fields, or for some of its source's."""
        own = {each.name: changes.pop(each.name) for each in fields(self) if each.name in changes}
        own.setdefault("source", replace(self.source, **changes))
        return replace(self, **own)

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
        pairs = {key: (ours.get(key, "none"), theirs.get(key, "none")) for key in ours | theirs}
        return [f"{key} {was}, not {now}" for key, (was, now) in pairs.items() if was != now]

    def _in_words(self) -> dict[str, str]:
        flags = self.method_settings.flags
        return {
            **{key: each if isinstance(each, str) else f"{each:g}" for key, each in flags.items()},
            **self.source.details,
            "methods": " ".join(sorted(self.keys)),
            "scorer": self.scorer or "none",
            "sweeps": " ".join(sorted(set(self.sweeps))) or "none",
        }


@dataclass(frozen=True)
class Heading:
    """What is known of a run before its first trial."""

    name: str
    created: float
    model: ModelInfo
    settings: RunSettings
    variants: tuple[Variant, ...]


@dataclass(frozen=True)
class Preset:
    about: str
    settings: RunSettings


ABLATION_METHODS = ("raw", "reorder_only", "retrieval_only", "graphinsight-agent", "graphinsight")
AGENT_METHODS = ("raw", "raw+agent", "graphinsight-agent", "graphinsight")
_ABOUT_NODES = ("edge_weight", "degree", "neighbors")
_SIMPLE = ("node_count", "max_weight", *_ABOUT_NODES)
# A list takes a small model longer to write than the graph took to read.
_SHORT_ANSWERS = ("node_count", "max_weight", "edge_weight", "has_edge", "degree")
_COMPOSITE = tuple(key for key in GRAPHSQA if TASKS[key].level == "composite")
PRESETS = {
    "taste": Preset(
        "Raw order against GraphInsight, on five tasks and eight small graphs.",
        RunSettings(GraphSQA(graphs=8, sizes=(15, 20), tasks=_SHORT_ANSWERS)),
    ),
    "ablation": Preset(
        "What the order, retrieval and the agent each add (Table 2).",
        RunSettings(
            GraphSQA(sizes=(15, 40), tasks=(*_SIMPLE, "neighbors_linked_to")), ABLATION_METHODS
        ),
    ),
    "agent": Preset(
        "The composite tasks, with and without the agent (Figure 5).",
        RunSettings(GraphSQA(graphs=8, sizes=(15, 30), tasks=_COMPOSITE), AGENT_METHODS),
    ),
    "sizes": Preset(
        "All 21 tasks on graphs of 15 to 200 nodes (Figure 4).",
        RunSettings(GraphSQA(graphs=24)),
    ),
    "sweeps": Preset(
        "GraphInsight as α+β, α:β and γ vary (Figures 6 and 7).",
        RunSettings(GraphSQA(graphs=8, sizes=(30, 60), tasks=_SIMPLE), sweeps=tuple(SWEEPS)),
    ),
    "encodings": Preset(
        "Six ways to write a graph down, each in two orders, with no retrieval.",
        RunSettings(
            GraphSQA(graphs=8, sizes=(15, 30), tasks=_ABOUT_NODES, questions=6),
            ("raw", "reorder_only"),
            encodings=FREE_ENCODINGS,
        ),
    ),
    "paper": Preset(
        "The paper's size: 2,600 macro and 7,800 micro questions under its ten methods (Table 1).",
        RunSettings(GraphSQA(graphs=520, questions=15), PAPER_METHODS),
    ),
}

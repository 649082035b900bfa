"""From the arguments of `gi.run`, or the flags of `bench`, to a run's settings and material."""

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, cast

import networkx as nx

from graphinsight_core.datasets.given import GivenSamples
from graphinsight_core.datasets.graphsqa import GraphSQA
from graphinsight_core.datasets.sample import Sample, check_size
from graphinsight_core.datasets.samples_file import SampleOptions, SamplesRead, samples_from
from graphinsight_core.encodings.patterns import Pattern
from graphinsight_core.encodings.table import OWN_ENCODING
from graphinsight_core.errors import InputError
from graphinsight_core.evaluation.own_functions import OwnFunctions
from graphinsight_core.graphs.graph import Edge, Graph
from graphinsight_core.graphs.importance import OWN_MEASURE
from graphinsight_core.methods.layout import SEES_QUESTION
from graphinsight_core.methods.own import OrderFunction, check_free_name, sees_question
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.run_settings import PRESETS, RunSettings
from graphinsight_core.tasks.table import GRAPHSQA, KNOWLEDGE

_FOR_METHODS = MethodSettings().flags.keys()
_FOR_DRAWING = {"sizes", "tasks", "questions", "seed"}
_FOR_SAMPLES = {"samples", "questions_file", "fact", "directed"}
_OTHERS = {"graphs", "methods", "preset", "encoding", "sweeps", "scorer"}
RUN_OPTIONS = {*_FOR_METHODS, *_FOR_DRAWING, *_FOR_SAMPLES, *_OTHERS}


@dataclass(frozen=True)
class Method:
    """An order of your own: `order(graph)` or `order(graph, question)` gives each edge once.

    It may swap an undirected edge's ends. The method is otherwise as `raw`.
    """

    name: str
    order: OrderFunction

    def __post_init__(self) -> None:
        check_free_name(self.name)
        if not callable(self.order):
            raise InputError(f"The order of {self.name!r} should be a function of a graph.")


@dataclass(frozen=True)
class RunPlan:
    settings: RunSettings
    given: tuple[Graph, ...] | tuple[Sample, ...]
    functions: OwnFunctions
    read: SamplesRead | None
    is_default: bool  # nothing was chosen, so a stored run is resumed whatever its settings


def plan_run(**options: Any) -> RunPlan:
    """Check the options of a run, and read its samples. An option of None was not given."""
    if unknown := options.keys() - RUN_OPTIONS:
        raise InputError(f"A run has no setting called {min(unknown)!r}.")
    given = numbers(**{key: value for key, value in options.items() if value is not None})
    if "scorer" in given and not callable(given["scorer"]):
        raise InputError("A scorer is a function of a reply and the truth.")
    if (preset := given.get("preset")) and preset not in PRESETS:
        raise InputError(f"No preset is called {preset!r}: {', '.join(PRESETS)}.")
    base = PRESETS[preset].settings if preset else RunSettings()
    graphs = () if isinstance(given.get("graphs", 0), Integral) else _own_graphs(given)
    read = _samples(graphs, given) if given.keys() & {"samples", "questions_file"} else None
    if "directed" in given and not read:
        raise InputError("directed is for samples. A graph of your own has its own direction.")
    changes, functions = _methods(given)
    if read:
        changes["source"] = source = GivenSamples.of(read.samples)
        changes.setdefault("methods", base.methods if preset else source.usual_methods)
        graphs = tuple(each.graph for each in read.samples if not each.prompt)
    else:
        changes["source"] = _drawn(cast(GraphSQA, base.source), graphs, given)
    if (fact := given.get("fact")) and (graphs or not read):  # no prompt has facts to find by it
        # A slot that cannot be filled is refused now. Generated graphs all have weights.
        for edge in [graph.edges[0] for graph in graphs] or [Edge("0", "1", 1)]:
            Pattern(fact).write(edge)
        changes["encodings"] = (*changes.get("encodings", ()), fact)
    material = read.samples if read else graphs
    return RunPlan(replace(base, **changes), material, functions, read, given.keys() <= {"scorer"})


def _methods(given: Mapping[str, Any]) -> tuple[dict[str, Any], OwnFunctions]:
    """The fields of the settings that say how to ask, and the functions among them."""
    flags = {key: given.get(key, default) for key, default in MethodSettings().flags.items()}
    flags["measure"], measure = key_or_function(flags["measure"], OWN_MEASURE)
    changes: dict[str, Any] = {"method_settings": MethodSettings(**flags)}
    encodings = [key_or_function(each, OWN_ENCODING) for each in several(given.get("encoding", ()))]
    writers = [function for _, function in encodings if function]
    if len(writers) > 1:
        raise InputError("A run takes one encoding function. Give the other a run of its own.")
    if encodings:
        changes["encodings"] = tuple(dict.fromkeys(key for key, _ in encodings))
    if "sweeps" in given:
        changes["sweeps"] = several(given["sweeps"])
    if scorer := given.get("scorer"):
        changes["scorer"] = getattr(scorer, "__name__", type(scorer).__name__)
    chosen = several(given.get("methods", ()))
    own = [each for each in chosen if isinstance(each, Method)]
    if len(orders := {each.name: each.order for each in own}) < len(set(own)):
        twice = next(each for each in own if orders[each.name] != each.order)
        raise InputError(f"Two methods are called {twice.name!r}.")
    if "methods" in given:
        changes["methods"] = tuple(map(key_of, chosen))
        changes["own_methods"] = tuple(map(key_of, own))
    return changes, OwnFunctions(orders, writers[0] if writers else None, measure)


def _drawn(base: GraphSQA, graphs: Sequence[Graph], given: Mapping[str, Any]) -> Any:
    changes = {key: given[key] for key in _FOR_DRAWING & given.keys()}
    if "tasks" in given:
        changes["tasks"] = several(given["tasks"])
    elif "preset" not in given and any(graph.relations for graph in graphs):
        changes["tasks"] = GRAPHSQA + KNOWLEDGE
    if graphs:
        return replace(base, **changes).on_own_graphs(graphs)
    return replace(base, graphs=int(given.get("graphs", base.graphs)), **changes)


def _samples(graphs: Sequence[Graph], given: Mapping[str, Any]) -> SamplesRead:
    """A file of questions is a file of samples whose rows are all about one graph."""
    if "questions_file" in given and (len(graphs) != 1 or "samples" in given):
        raise InputError("A file of questions is about one graph of your own: give it too.")
    replaced = {"tasks", "questions", "sizes"} | (set() if len(graphs) == 1 else {"graphs"})
    if both := given.keys() & replaced:
        raise InputError(
            f"A file of questions or samples takes the place of {min(both)}: give only one."
        )
    for graph in graphs:
        check_size(graph)
    options = SampleOptions(
        next(iter(graphs), None),
        given.get("fact", ""),
        given.get("directed"),
        any_truth="scorer" in given,
        questions_only="questions_file" in given,
    )
    return samples_from(given.get("samples", given.get("questions_file")), options)


def _own_graphs(given: Mapping[str, Any]) -> tuple[Graph, ...]:
    if not (graphs := several(given["graphs"])):
        raise InputError("A run needs at least one graph.")
    if "sizes" in given:
        raise InputError("sizes are for generated graphs, not for your own.")
    for graph in graphs:
        check_graph(graph)
    return graphs


def check_graph(graph: object) -> None:
    if not isinstance(graph, Graph):
        kind = f"{type(graph).__module__.partition('.')[0]} {type(graph).__name__}"
        raise InputError(f"A Graph from read_graph or Graph.from_networkx is needed, not a {kind}.")


def key_of(method: object) -> str:
    if isinstance(method, Method):
        return method.name + SEES_QUESTION if sees_question(method.order) else method.name
    if not isinstance(method, str):
        raise InputError(f"A method is a key or a Method, not a {type(method).__name__}.")
    return method


def key_or_function(given: Any, own_key: str) -> tuple[str, Callable[[Any], Any] | None]:
    """A built-in name with None; or a user's function with `own_key`, its name in settings."""
    if callable(given):
        return own_key, given
    if not isinstance(given, str) or given == own_key:
        raise InputError(f"Give a built-in name or a function, not {given!r:.40}.")
    return given, None


def several(given: Any) -> tuple[Any, ...]:
    """The items of an option that may be one value or a list of them."""
    is_one = isinstance(given, str | nx.Graph) or not isinstance(given, Iterable)
    return (given,) if is_one else tuple(given)


def numbers(**options: Any) -> dict[str, Any]:
    """The options with their numbers as Python's own types, since NumPy's cannot be stored."""
    kinds: dict[str, Callable[[Any], Any]] = dict.fromkeys(("alpha", "beta", "gamma"), float)
    kinds |= {"seed": operator.index, "questions": operator.index, "sizes": _range_of_sizes}
    for key in kinds.keys() & options.keys():
        try:
            options[key] = kinds[key](options[key])
        except (TypeError, ValueError):
            raise InputError(f"{key} cannot be {options[key]!r:.40}.") from None
    return options


def _range_of_sizes(sizes: Any) -> tuple[int, int]:
    least, most = map(operator.index, sizes)
    return least, most

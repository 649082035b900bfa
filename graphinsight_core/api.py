"""The Python interface. The package exports its public names, and the commands call it too."""

import operator
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from os import PathLike
from typing import TYPE_CHECKING, Any, cast

import networkx as nx

from graphinsight_core.datasets.given import GivenSamples
from graphinsight_core.datasets.graphsqa import GraphSQA
from graphinsight_core.datasets.own_questions import OwnQuestions, read_questions
from graphinsight_core.datasets.sample import Sample, check_size
from graphinsight_core.encodings.table import find_encoding
from graphinsight_core.errors import InputError
from graphinsight_core.evaluation.curves import curves_of, model_name
from graphinsight_core.evaluation.runs import Runner, check_model, create_run
from graphinsight_core.graphs.graph import Edge, Graph
from graphinsight_core.graphs.readers.read import file_bytes, read_file
from graphinsight_core.graphs.readers.reading import ColumnError, ReadOptions
from graphinsight_core.methods.layout import Layout, lay_out
from graphinsight_core.methods.own import OrderFunction, check_free_name, own_method, own_order
from graphinsight_core.methods.prompts import Prompt, build_prompt, description
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.methods.table import find_method, need_curves, with_encoding
from graphinsight_core.models.protocol import Model
from graphinsight_core.notebook import description_html
from graphinsight_core.run_settings import PRESETS, RunSettings
from graphinsight_core.store.database import open_store, storable
from graphinsight_core.store.exports import FLAT_COLUMNS, flat_rows
from graphinsight_core.store.recordings import open_run
from graphinsight_core.store.runs import Run, find_run, refreshed
from graphinsight_core.tasks.questions import Question
from graphinsight_core.tasks.table import GRAPHSQA, KNOWLEDGE
from graphinsight_core.tasks.typed import typed_question

if TYPE_CHECKING:
    from pandas import DataFrame

_PAPER = MethodSettings()
_POLL_SECONDS = 0.5


def read_graph(
    path: str | PathLike[str], *, nodes_file: str | PathLike[str] | None = None, **options: Any
) -> Graph:
    """Read a graph file of any known format, or a folder of tables, or raise `InputError`.

    The options answer the reader's questions, or override its choices: `source`, `target`,
    `relation`, `weight` and the others of `ReadOptions`. A warning names whatever was left out.
    """
    try:
        reading = read_file(path, ReadOptions(**options), nodes_file)
    except ColumnError as error:
        raise error.with_options("{}=".format) from None
    if reading.receipt.left_out:
        warnings.warn(" ".join(reading.receipt.left_out), stacklevel=2)
    return reading.graph


@dataclass(frozen=True)
class Method:
    """An order of your own: `order(graph)` gives each of `graph.edges` once.

    It may swap an undirected edge's ends. The method is otherwise as `raw`.
    """

    name: str
    order: OrderFunction

    def __post_init__(self) -> None:
        check_free_name(self.name)
        if not callable(self.order):
            raise InputError(f"The order of {self.name!r} should be a function of a graph.")


@dataclass(frozen=True, eq=False, repr=False)
class Description:
    """A graph as a method writes it. In a notebook it draws its strip and its text."""

    layout: Layout

    @property
    def text(self) -> str:
        return description(self.layout).text

    @cached_property
    def edges(self) -> tuple[Edge, ...]:
        """As the text orders and turns them."""
        return tuple(self.layout.written[edge] for edge in self.layout.order.tolist())

    def __repr__(self) -> str:
        return f"<Description of {self.layout.graph!r} by {self.layout.method.key}>"

    def _repr_html_(self) -> str:
        return description_html(self.layout)


def describe(
    graph: Graph,
    method: str | Method = "graphinsight",
    encoding: str | None = None,
    *,
    alpha: float = _PAPER.alpha,
    beta: float = _PAPER.beta,
    gamma: float = _PAPER.gamma,
    measure: str = _PAPER.measure,
    seed: int = _PAPER.seed,
    model: Model | None = None,
) -> Description:
    """The graph in a method's order, and in its own encoding unless another is named.

    `calibrated` is fitted to the curve of `model`, or else of the default model.

    >>> from graphinsight_core.graphs.examples import example_graph
    >>> describe(example_graph("karate")).text.splitlines()[1]
    'From node 33 to node 8 with weight 4;'
    """
    _check_graph(graph)
    if isinstance(method, Method):
        chosen = own_method(method.name, own_order(method.name, method.order, graph))
    else:
        chosen = find_method(_key_of(method))
    chosen = chosen if encoding is None else with_encoding(chosen, find_encoding(encoding))
    settings = MethodSettings(
        **_numbers(alpha=alpha, beta=beta, gamma=gamma, seed=seed), measure=measure
    )
    if need_curves([chosen]):
        settings = _with_curves(settings, model or open_model())
    return Description(lay_out(graph, chosen, settings))


def make_prompt(
    graph: Graph,
    question: str | Question,
    method: str | Method = "graphinsight",
    encoding: str | None = None,
    **settings: Any,
) -> Prompt:
    """The one prompt that puts a question directly, with no agent. `settings` are `describe`'s."""
    layout = describe(graph, method, encoding, **settings).layout
    if not isinstance(question, str | Question):
        raise InputError(f"A question is text or a Question, not a {type(question).__name__}.")
    query = (typed_question(graph, question) if isinstance(question, str) else question).query
    if missing := [node for node in query.nodes if node not in graph.index]:
        raise InputError(f"The graph has no node {missing[0]!r}.")
    return build_prompt(layout, query)


def open_model(
    name: str | None = None,
    *,
    server: str | None = None,
    api_key: str | None = None,
    concurrency: int = 32,
) -> Model:
    """An embedded model, or with `server` one of that server's. Nothing is loaded or contacted yet.

    What is not given comes from GRAPHINSIGHT_MODEL, GRAPHINSIGHT_SERVER and GRAPHINSIGHT_API_KEY.
    """
    # The embedded model sets how torch's threads wait, which no mere import should do.
    from graphinsight_core.models.choice import given_choice, model_for

    return model_for(given_choice(name and str(name), server, api_key), concurrency)


def run(
    name: str,
    *,
    model: Model | None = None,
    graphs: Iterable[Graph] | int | None = None,
    sizes: tuple[int, int] | None = None,
    tasks: Iterable[str] | None = None,
    questions: int | None = None,
    methods: Iterable[str | Method] | None = None,
    **more: Any,
) -> "DataFrame":
    """Answer a benchmark run, store it under `name`, and give its trials as `load_run` does.

    `graphs` are your own, or how many to generate. `more` are `encoding`, `questions_file`,
    `preset`, `sweeps`, `alpha`, `beta`, `gamma`, `measure` and `seed`. All mean what `graphinsight
    bench`'s flags do. The same call, or one with only the name and the model, resumes a run that
    was stopped or whose model failed.
    """
    from tqdm import tqdm

    plan = plan_run(graphs, methods, sizes=sizes, tasks=tasks, questions=questions, **more)
    model = model or open_model()
    current = start_run(name, plan, model)
    with tqdm(desc=name, total=current.total, initial=current.done, unit="trial") as bar:

        def show(now: Run) -> None:
            bar.set_postfix_str(now.activity, refresh=False)
            bar.update(now.done - bar.n)

        show(current := finish_run(current, model, show))
    if not current.finished:
        raise InputError(f"{current.problem or 'The run was stopped.'} The same call resumes it.")
    return load_run(name)


def load_run(name: str) -> "DataFrame":
    """A stored run or a recording: a row a trial, with the export's columns."""
    import pandas as pd

    rows = flat_rows(open_run(open_store(), name))
    cells = ([_cell(row[column]) for column in FLAT_COLUMNS] for row in rows)
    trials = pd.DataFrame(cells, columns=FLAT_COLUMNS, dtype=object)
    # Answers keep their own types, so that a whole number stays one beside a missing answer.
    plain = trials.columns.difference(["answer", "truth", "diagnosis"])
    trials[plain] = trials[plain].infer_objects()
    trials["recorded"] = pd.to_datetime(trials["recorded"], utc=True)
    counts = dict.fromkeys(("prompt_tokens", "reply_tokens"), "Int64")
    return trials.astype({"score": float, "exact": "boolean", **counts})


# The steps of `run`, which `graphinsight bench` takes one by one so that it can print between them.


@dataclass(frozen=True)
class RunPlan:
    settings: RunSettings | None  # None where nothing was said, so that a stored run is resumed
    given: tuple[Graph, ...] | tuple[Sample, ...] = ()
    orders: Mapping[str, OrderFunction] | None = None
    own: OwnQuestions | None = None


def plan_run(
    graphs: Iterable[Graph] | int | None = None,
    methods: Iterable[str | Method] | None = None,
    *,
    preset: str | None = None,
    encoding: str | Iterable[str] | None = None,
    questions_file: str | PathLike[str] | None = None,
    **options: Any,
) -> RunPlan:
    """An option of None is one that was not given."""
    for_methods, for_run = _PAPER.flags.keys(), {"sizes", "tasks", "questions", "sweeps", "seed"}
    if unknown := options.keys() - for_methods - for_run:
        raise InputError(f"A run has no setting called {min(unknown)!r}.")
    given = _numbers(**{key: value for key, value in options.items() if value is not None})
    if not (given or preset or encoding or questions_file) and graphs is None and methods is None:
        return RunPlan(None)
    if preset and preset not in PRESETS:
        raise InputError(f"No preset is called {preset!r}: {', '.join(PRESETS)}.")
    changes = {key: given[key] for key in for_run & given.keys()}
    changes |= {key: _several(changes[key]) for key in {"tasks", "sweeps"} & changes.keys()}
    changes["method_settings"] = MethodSettings(
        **{key: given[key] for key in for_methods & given.keys()}
    )
    own_graphs: tuple[Graph, ...] = ()
    orders = None
    if isinstance(graphs, Integral):
        changes["graphs"] = int(graphs)
    elif graphs is not None:
        own_graphs = _own_graphs(graphs, generated_sizes="sizes" in given)
    if methods is not None:
        chosen = _several(methods)
        orders = _own_orders(chosen)
        changes |= {"methods": tuple(map(_key_of, chosen)), "own_methods": tuple(orders)}
    if encoding is not None:
        changes["encodings"] = tuple(dict.fromkeys(_several(encoding)))
    if not (preset or "tasks" in given) and any(graph.relations for graph in own_graphs):
        changes["tasks"] = GRAPHSQA + KNOWLEDGE
    settings = (PRESETS[preset].settings if preset else RunSettings()).changed(**changes)
    return _on_own_material(RunPlan(settings, own_graphs, orders), questions_file, given)


def _on_own_material(
    plan: RunPlan, questions_file: str | PathLike[str] | None, given: Mapping[str, Any]
) -> RunPlan:
    graphs, settings = cast(tuple[Graph, ...], plan.given), cast(RunSettings, plan.settings)
    if questions_file:
        own = _own_questions(graphs, questions_file, given)
        samples = tuple(Sample(graphs[0], question) for question in own.questions)
        settings = replace(settings, source=GivenSamples.of(samples))
        return replace(plan, settings=settings, given=samples, own=own)
    if graphs:
        source = cast(GraphSQA, settings.source).on_own_graphs(graphs)
        return replace(plan, settings=replace(settings, source=source))
    return plan


def _own_questions(
    graphs: Sequence[Graph], file: str | PathLike[str], given: Mapping[str, Any]
) -> OwnQuestions:
    if len(graphs) != 1:
        raise InputError("A file of questions is about one graph of your own: give it too.")
    if both := {"tasks", "questions"} & given.keys():
        raise InputError(f"A file of questions takes the place of {min(both)}: give only one.")
    check_size(graphs[0])
    return read_questions(graphs[0], file_bytes(file))


def start_run(name: str, plan: RunPlan, model: Model) -> Run:
    """The stored run of this name, made first if there is none."""
    store = open_store()
    if not hasattr(model, "open_queue"):
        raise InputError(f"The model should come from open_model, not be a {type(model).__name__}.")
    if plan.settings is None and (stored := find_run(store, name)):
        return stored
    settings = plan.settings or RunSettings()
    if settings.need_curves:
        settings = replace(settings, method_settings=_with_curves(settings.method_settings, model))
    return create_run(store, name, settings, model.info, plan.given, plan.orders)


def finish_run(current: Run, model: Model, show: Callable[[Run], None]) -> Run:
    """Answer what it lacks. If it is then unfinished, its `problem` says why, or it was stopped."""
    if not current.unanswered:
        check_model(current, model)
        return current
    runner = Runner(current, model)
    try:
        while not runner.wait(_POLL_SECONDS):
            show(refreshed(current))
    finally:  # as on Ctrl-C: the run is free again before the caller goes on
        runner.stop()
        runner.wait()
    return runner.outcome()


def _with_curves(settings: MethodSettings, model: Model) -> MethodSettings:
    return replace(settings, curves=curves_of(open_store(), model_name(model)))


def _check_graph(graph: object) -> None:
    if not isinstance(graph, Graph):
        kind = f"{type(graph).__module__.partition('.')[0]} {type(graph).__name__}"
        raise InputError(f"A Graph from read_graph or Graph.from_networkx is needed, not a {kind}.")


def _own_graphs(graphs: Any, *, generated_sizes: bool) -> tuple[Graph, ...]:
    own = _several(graphs)
    if not own:
        raise InputError("A run needs at least one graph.")
    if generated_sizes:
        raise InputError("sizes are for generated graphs, not for your own.")
    for graph in own:
        _check_graph(graph)
    return own


def _own_orders(methods: Sequence[object]) -> dict[str, OrderFunction]:
    orders: dict[str, OrderFunction] = {}
    for method in methods:
        if (
            isinstance(method, Method)
            and orders.setdefault(method.name, method.order) != method.order
        ):
            raise InputError(f"Two methods are called {method.name!r}.")
    return orders


def _key_of(method: object) -> str:
    if not isinstance(method, str | Method):
        raise InputError(f"A method is a key or a Method, not a {type(method).__name__}.")
    return method if isinstance(method, str) else method.name


def _several(given: Any) -> tuple[Any, ...]:
    """One alone counts as a list of one."""
    is_one = isinstance(given, str | nx.Graph) or not isinstance(given, Iterable)
    return (given,) if is_one else tuple(given)


def _numbers(**options: Any) -> dict[str, Any]:
    """The numbers among them as Python's own, since NumPy's cannot be stored."""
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


def _cell(value: Any) -> Any:
    """Lists as in JSON, and no lone surrogate, which pandas cannot hold."""
    if isinstance(value, tuple):
        return [*map(_cell, value)]
    return storable(value) if isinstance(value, str) else value

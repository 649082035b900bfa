"""Start a GraphSQA run, or resume the one of this name."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from typing import Any

from graphinsight_core.commands import options
from graphinsight_core.commands.output import complain, say
from graphinsight_core.commands.running import add_concurrency, answer, chosen_model
from graphinsight_core.commands.runs import show_results
from graphinsight_core.errors import InputError
from graphinsight_core.evaluation.datasets import for_own_graph
from graphinsight_core.evaluation.estimates import estimate, progress_in_words
from graphinsight_core.evaluation.runs import create_run
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.graphs.readers import ReadOptions
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.methods.table import METHODS
from graphinsight_core.records.settings import PRESETS, RunSettings
from graphinsight_core.store.database import open_store
from graphinsight_core.store.runs import find_run
from graphinsight_core.tasks.table import GRAPHSQA

_PLAN_FLAGS = ("graphs", "sizes", "tasks", "questions", "methods", "sweeps", "seed")
_METHOD_FLAGS = tuple(MethodSettings().flags)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="alone, it resumes a run as it was set up")
    parser.add_argument("--estimate", action="store_true", help="only say what it would take")
    add = parser.add_argument_group("what to ask").add_argument
    add("--preset", help="taste, ablation, agent, sizes, sweeps or paper; other flags change it")
    add("--graphs", type=int, metavar="N", help="how many to generate (default 10)")
    add("--sizes", type=int, nargs=2, metavar=("LEAST", "MOST"), help="nodes (default 15 200)")
    add("--file", help="ask about this graph file or sample, rather than generated graphs")
    add("--tasks", nargs="+", metavar="TASK", help=f"default: all of {', '.join(GRAPHSQA)}")
    add("--questions", type=int, metavar="N", help="micro ones on a graph (default: one a task)")
    add("--methods", nargs="+", metavar="METHOD", help=f"{', '.join(METHODS)}; +agent, -agent")
    add("--sweeps", nargs="+", metavar="SWEEP", help="ends (α+β), ratio (α:β), gamma")
    options.add_reading(parser)
    options.add_method_settings(parser)
    parser.set_defaults(**dict.fromkeys(_METHOD_FLAGS))
    options.add_model(parser)
    add_concurrency(parser)


def run(arguments: Namespace) -> int:

    store, graph = open_store(), _own_graph(arguments)
    settings, current = _settings(arguments, graph), find_run(store, arguments.name)
    model = chosen_model(arguments)
    if arguments.estimate and current and not settings:
        say(progress_in_words(current))
        return 0
    if current is None or arguments.estimate:
        settings = settings or RunSettings()
        say(estimate(store, settings, model, graph).in_words())
        if arguments.estimate:
            return 0
    if settings:
        method_settings = options.with_curves(settings.method_settings, settings.methods, model)
        settings = replace(settings, method_settings=method_settings)
        current = create_run(store, arguments.name, settings, model.info, graph)
    assert current
    current = answer(current, model, arguments.concurrency)
    show_results(current)
    if current.finished:
        return 0
    complain(f"{current.problem or 'The run was stopped.'} The same command resumes it.")
    return 1


def _own_graph(arguments: Namespace) -> Graph | None:
    if arguments.file is None:
        if options.read_options(arguments) != ReadOptions():
            raise InputError("The flags for reading a file need --file.")
        return None
    if arguments.graphs is not None or arguments.sizes:
        raise InputError("--graphs and --sizes are for generated graphs, not for --file.")
    return options.reading(arguments).graph


def _settings(arguments: Namespace, graph: Graph | None) -> RunSettings | None:
    """None if no flag says anything about them."""

    def given(flags: tuple[str, ...]) -> dict[str, Any]:
        values = {flag: getattr(arguments, flag) for flag in flags}
        return {
            k: tuple(v) if isinstance(v, list) else v for k, v in values.items() if v is not None
        }

    plan, method_settings, preset = given(_PLAN_FLAGS), given(_METHOD_FLAGS), arguments.preset
    if not (plan or method_settings or preset or graph):
        return None
    if preset and preset not in PRESETS:
        raise InputError(f"No preset is called {preset!r}: {', '.join(PRESETS)}.")
    base = PRESETS[preset].settings if preset else RunSettings()
    settings = replace(base, method_settings=MethodSettings(**method_settings), **plan)
    return for_own_graph(settings, graph) if graph else settings

"""The commands that have a model answer a stored run: bench and probe."""

from argparse import ArgumentParser, Namespace

from graphinsight_core import api
from graphinsight_core.analysis.curves import Measurement
from graphinsight_core.commands import options
from graphinsight_core.commands.runs import show_curves, show_results
from graphinsight_core.datasets.probes import PROBE_QUESTIONS, probe_of
from graphinsight_core.datasets.samples_file import SamplesRead, as_read
from graphinsight_core.errors import InputError
from graphinsight_core.evaluation.curves import results
from graphinsight_core.evaluation.estimates import estimate, progress_in_words
from graphinsight_core.evaluation.probing import most_telling
from graphinsight_core.graphs.readers import Reading, ReadOptions
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.models.protocol import Model
from graphinsight_core.plans import RUN_OPTIONS, plan_run
from graphinsight_core.store.database import open_store
from graphinsight_core.store.runs import Run, find_run
from graphinsight_core.tasks.table import GRAPHSQA
from graphinsight_core.terminal import progress, say, say_json

_PROBE_FLAGS = ("questions", "graphs", "ask", "method", "encoding", "seed", "name")
_ROWS_SHOWN = 10


def bench_flags(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="alone, it resumes a run as it was set up")
    parser.add_argument("--estimate", action="store_true", help="only say what it would take")
    add = parser.add_argument_group("what to ask").add_argument
    add("--preset", help="taste, ablation, agent, sizes, sweeps, encodings or paper")
    add("--graphs", type=int, metavar="N", help="how many to generate (default 10)")
    add("--sizes", type=int, nargs=2, metavar=("LEAST", "MOST"), help="nodes (default 15 200)")
    add("--file", help="ask about this graph file or example, rather than generated graphs")
    add("--tasks", nargs="+", metavar="TASK", help=f"default: all of {', '.join(GRAPHSQA)}")
    about = "how many on each graph, besides those about the whole graph (default: one a task)"
    add("--questions", type=int, metavar="N", help=about)
    about = f"{options.METHODS_HELP}; logged grades the replies that --samples hold"
    add("--methods", nargs="+", metavar="METHOD", help=about)
    add("--sweeps", nargs="+", metavar="SWEEP", help="vary these: ends (α+β), ratio (α:β), gamma")
    about = "ask these about --file: a table with the columns question, answer and perhaps evidence"
    add("--questions-file", metavar="FILE", help=about)
    about = "a file whose rows each have a graph or a prompt, an answer, and perhaps a reply"
    add("--samples", metavar="FILE", help=about)
    about = 'how a fact is written, as in "{source} -> {relation} -> {target}"'
    about += ": finds the facts in a prompt, or writes those of a graph"
    add("--fact", metavar="PATTERN", help=about)
    options.add_encoding(parser, several=True)
    options.add_reading(parser)
    options.add_method_settings(parser)
    parser.set_defaults(**dict.fromkeys(MethodSettings().flags))
    options.add_model(parser, asks_many=True)


def bench_command(arguments: Namespace) -> None:
    """Start a run of GraphSQA or of your own samples, or resume the one of this name."""
    if arguments.file is not None and (arguments.graphs is not None or arguments.sizes):
        raise InputError("--graphs and --sizes are for generated graphs, not for --file.")
    store, read = open_store(), _own_file(arguments)
    given = {flag: value for flag, value in vars(arguments).items() if flag in RUN_OPTIONS}
    if read:  # the direction was for reading that file
        given |= {"graphs": [read.graph], "directed": None}
    plan = plan_run(**given)
    stored, model = find_run(store, arguments.name), options.model(arguments)
    options.say_assumptions(read)
    if plan.read and (arguments.estimate or not stored):
        _show_samples(plan.read)
    if arguments.estimate and stored and plan.is_default:
        say(progress_in_words(stored))
    elif arguments.estimate or not stored:
        say(estimate(plan.settings, model, plan.given).in_words())
    if not arguments.estimate:
        current = finish(api.start_run(arguments.name, plan, model), model)
        show_results(current)
        api.check_finished(current)


def _show_samples(read: SamplesRead) -> None:
    for number, sample in enumerate(read.samples[:_ROWS_SHOWN], 1):
        row = as_read(sample)
        how = "; ".join(f"{key.lower()}: {row[key][:200]}" for key in list(row)[1:] if row[key])
        say(f"{number}. {row['Question'][:300]}\n   Read as {how}")
        if sample.prompt and sample.prompt.slots:
            say(f"   First fact: {sample.prompt.fact(0)[:200]}")
    say("\n".join(read.notes))


def _own_file(arguments: Namespace) -> Reading | None:
    if arguments.file is None:
        # A direction also applies to the graphs and prompts of samples.
        allowed = ReadOptions(
            directed=arguments.directed if vars(arguments).get("samples") else None
        )
        if options.read_options(arguments) != allowed or arguments.nodes_file:
            raise InputError("The flags for reading a file need --file.")
        return None
    return options.reading(arguments)


def probe_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    about = "the description's length; several give a curve each (default 100, then as needed)"
    add("--edges", type=int, nargs="+", metavar="N", help=about)
    add("--file", help="measure on this graph file or example, told in random orders")
    add("--questions", type=int, default=400, metavar="N", help="at each length (default 400)")
    add("--graphs", type=int, default=8, metavar="N", help="at each length (default 8)")
    about = "what to ask for (default: the weight, and then harder ones while all is answered)"
    add("--ask", choices=PROBE_QUESTIONS, help=about)
    add("--method", default="raw", help="measure the curve under this method, such as scan")
    add("--seed", type=int, default=0, help="decides the graphs, their order and the questions")
    add("--name", default="", help="to store it under; that of a stored probe resumes or shows it")
    add("--json", action="store_true", help="print JSON")
    options.add_encoding(parser)
    options.add_reading(parser)
    options.add_model(parser, asks_many=True)


def probe_command(arguments: Namespace) -> None:
    """Measure where in a description a model recalls facts, and suggest α and β."""
    read, model = _own_file(arguments), options.model(arguments)
    settings = {flag: getattr(arguments, flag) for flag in _PROBE_FLAGS}
    options.say_assumptions(read)
    graph = read.graph if read else None
    with progress() as show:
        tries = api.measure_curve(model, show, arguments.edges or (), graph, **settings)
    if arguments.json:
        every = [_probe_json(each) for each in tries if results(each).measurements]
        say_json(_probe_json(most_telling(tries)) | {"tries": every})
    else:
        for each in tries:
            show_curves(each)


def _probe_json(run: Run) -> dict[str, object]:
    probe, measured = probe_of(run.settings.source), results(run)
    found = {made.edges: made for made in measured.measurements}
    first, *others = (_curve_json(found[n]) for n in dict.fromkeys(probe.edges) if n in found)
    about = {"name": run.name, "asked": probe.asks, "method": run.variants[0].name}
    counts = {"too_long": measured.too_long, "unread": measured.unread}
    return first | about | counts | {"other_lengths": others}


def _curve_json(made: Measurement) -> dict[str, object]:
    sides, plain = made.sides, ("p", "finding", "test", "shape", "limit", "model", "edges")
    return {
        "bins": [each.flat() for each in made.bins],
        "alpha": made.ends[0],
        "beta": made.ends[1],
        "position_effect": made.has_effect,
        "accuracy": made.accuracy.mean,
        "sides": sides and {"first": sides.first.mean, "second": sides.second.mean, "p": sides.p},
    } | {name: getattr(made, name) for name in plain}


def finish(current: Run, model: Model) -> Run:
    with progress() as show:
        return api.finish_run(current, model, show)

"""Measure where in a description a model recalls facts, and suggest α and β."""

from argparse import ArgumentParser, Namespace

from graphinsight_core.commands import options
from graphinsight_core.commands.curves import curve_json, show_curves
from graphinsight_core.commands.output import complain, say_json
from graphinsight_core.commands.running import add_concurrency, answer, chosen_model
from graphinsight_core.errors import InputError
from graphinsight_core.evaluation.probe import open_probe, results
from graphinsight_core.records.settings import Probe, RunSettings
from graphinsight_core.store.database import open_store
from graphinsight_core.store.runs import Run


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    about = "the description's length; give several for a curve each (default 100)"
    add("--edges", type=int, nargs="+", default=[100], metavar="N", help=about)
    add("--questions", type=int, default=400, metavar="N", help="at each length (default 400)")
    add("--graphs", type=int, default=8, metavar="N", help="at each length (default 8)")
    add("--seed", type=int, default=0, help="decides the graphs, their order and the questions")
    add("--name", default="", help="to store it under; that of a stored probe resumes or shows it")
    add("--json", action="store_true", help="print JSON")
    options.add_model(parser)
    add_concurrency(parser)


def run(arguments: Namespace) -> int:

    probe = Probe(tuple(arguments.edges), arguments.questions, arguments.graphs)
    settings, model = RunSettings.of_probe(probe, arguments.seed), chosen_model(arguments)
    current = open_probe(open_store(), settings, model, arguments.name)
    current = answer(current, model, arguments.concurrency)
    if not current.finished:
        complain(f"{current.problem or 'The probe was stopped.'} The same command resumes it.")
        return 1
    _report(current, arguments)
    return 0


def _report(current: Run, arguments: Namespace) -> None:

    measured = results(current)
    found = {made.edges: made for made in measured.measurements}
    if not found:
        raise InputError("No description fitted the model's context. Try fewer --edges.")
    if not arguments.json:
        show_curves(current)
        return
    first, *others = (curve_json(found[n]) for n in dict.fromkeys(arguments.edges) if n in found)
    counts = {"too_long": measured.too_long, "unread": measured.unread}
    say_json(first | {"name": current.name, **counts, "other_lengths": others})

"""The commands about stored runs: runs, export and import."""

import json
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from graphinsight_core.errors import InputError
from graphinsight_core.evaluation.curves import compared_in_words, probe_in_words, results
from graphinsight_core.evaluation.estimates import progress_in_words
from graphinsight_core.evaluation.runs import ask_to_stop
from graphinsight_core.store.database import open_store
from graphinsight_core.store.exports import csv_lines, json_lines
from graphinsight_core.store.imports import import_run
from graphinsight_core.store.recordings import listed_names, open_run
from graphinsight_core.store.records import dump
from graphinsight_core.store.runs import Run, delete_run, get_run, list_runs
from graphinsight_core.terminal import say, say_json

_BAR = 25  # characters, at a recall of 1


def runs_flags(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="show this run's results")
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--json", action="store_true", help="print the list as JSON")
    action.add_argument("--stop", action="store_true", help="stop the run, wherever it started")
    action.add_argument("--delete", action="store_true", help="delete the run for good")


def runs_command(arguments: Namespace) -> None:
    """List the stored runs, or show, stop or delete one."""
    store, named = open_store(), arguments.name is not None
    if (arguments.stop or arguments.delete) and not named:
        raise InputError("Name the run to stop or delete.")
    find = get_run if arguments.stop or arguments.delete else open_run
    chosen = [find(store, arguments.name)] if named else list_runs(store)
    if arguments.json:
        say_json([_as_json(each) for each in chosen])
    elif arguments.stop:
        ask_to_stop(chosen[0])
        say(f"{arguments.name} {'is stopping' if chosen[0].running else 'is not running'}.")
    elif arguments.delete:
        delete_run(chosen[0])
        say(f"Deleted {arguments.name}.")
    elif named:
        show_results(chosen[0])
    else:
        say("\n".join(map(headline, chosen)) or f"No run is stored in {store.home}.")
        if recorded := listed_names():
            say(f"Recordings: {', '.join(recorded)}")


def headline(run: Run) -> str:
    imported = ", imported" if run.imported and not run.shipped else ""
    origin = f"{run.model}, {run.created:%Y-%m-%d}{imported}"
    return f"{run.name}: {run.state}, {progress_in_words(run)}; {origin}"


def show_results(run: Run) -> None:
    say(headline(run))
    if run.settings.source.gives_curve:
        show_curves(run)
    elif run.done:
        from graphinsight_core.evaluation.findings import results_in_words  # it imports pandas

        say(f"\n{results_in_words(run)}")


def _as_json(run: Run) -> dict[str, object]:
    plain = ("name", "state", "done", "failed", "total", "imported", "problem")
    return {key: getattr(run, key) for key in plain} | {
        "created": run.created.isoformat(timespec="seconds"),
        "model": asdict(run.model),
        "settings": json.loads(dump(run.settings)),
    }


def export_flags(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="a stored run")
    parser.add_argument("--csv", action="store_true", help="CSV for a spreadsheet, with no prompts")


def export_command(arguments: Namespace) -> None:
    """Write a run to standard output as JSON Lines: a header line, then a trial a line."""
    chosen = open_run(open_store(), arguments.name)
    lines = csv_lines(chosen) if arguments.csv else json_lines(chosen)
    # As bytes, so that the file is UTF-8 with the same line endings whatever the console uses.
    sys.stdout.buffer.writelines(line.encode() for line in lines)


def import_flags(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="an export, plain or gzipped")
    parser.add_argument("--name", default="", help="in place of its own; one in use gets a number")


def import_command(arguments: Namespace) -> None:
    """Store a run that was exported elsewhere. No model is needed to inspect it."""
    try:
        with arguments.file.open("rb") as file:
            imported = import_run(open_store(), file, arguments.name)
    except OSError as error:
        raise InputError(f"{arguments.file} cannot be read: {error.strerror or error}.") from error
    say(headline(imported))


def show_curves(run: Run) -> None:
    found = results(run)
    say(probe_in_words(run))
    for made in found.measurements:
        say(f"{made.model} at {made.edges:,} edges; chance is {made.chance:.2f}; 95% intervals")
        last = "Probability" if made.has_probabilities else ""
        say(f"{'Position':>9} {'n':>5}  {'Accuracy':<20} {last}".rstrip())
        for each in made.bins:
            span = f"{100 * each.start:g}–{100 * each.end:g}%"
            figures = "  ".join(map(str, filter(None, (each.accuracy, each.probability))))
            say(f"{span:>9} {each.n:>5}  {figures}  {'█' * round(_BAR * each.recall.mean)}")
        say(f"{made.headline}.\n{made.finding}\n{made.test}")
        if compared := found.compared.get(made.edges):
            say(compared_in_words(compared))
        if any(made.ends):
            say("Suggested: --alpha {:g} --beta {:g}".format(*made.ends))
        say("")
    for caveat in found.caveats:
        say(caveat)
    say(f"Stored as {run.name}.")

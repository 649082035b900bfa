"""List the stored runs, or show, stop or delete one."""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from graphinsight_core.commands.curves import show_curves
from graphinsight_core.commands.output import say, say_json
from graphinsight_core.errors import InputError
from graphinsight_core.evaluation.runs import ask_to_stop
from graphinsight_core.records.format import dump
from graphinsight_core.store.database import open_store
from graphinsight_core.store.recordings import listed_names, open_run
from graphinsight_core.store.runs import Run, delete_run, get_run, list_runs
from graphinsight_core.store.table import trial_table


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="show this run's results")
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--json", action="store_true", help="print the list as JSON")
    action.add_argument("--stop", action="store_true", help="stop the run, wherever it started")
    action.add_argument("--delete", action="store_true", help="delete the run for good")


def run(arguments: Namespace) -> int:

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
    return 0


def headline(run: Run) -> str:
    counts = f"{run.done:,} of {run.total:,} trials" + f", {run.failed:,} failed" * bool(run.failed)
    origin = f"{run.model}, {run.created:%Y-%m-%d}" + ", imported" * run.imported
    return f"{run.name}: {run.state}, {counts}; {origin}"


def show_results(run: Run) -> None:
    say(headline(run))
    if run.settings.probe:
        show_curves(run)
    elif run.done:
        from graphinsight_core.analysis.report import Report
        from graphinsight_core.analysis.wording import summary

        say(f"\n{summary(Report(run.heading, trial_table(run)))}")


def _as_json(run: Run) -> dict[str, object]:
    plain = ("name", "state", "done", "failed", "total", "imported", "problem")
    return {key: getattr(run, key) for key in plain} | {
        "created": run.created.isoformat(timespec="seconds"),
        "model": asdict(run.model),
        "settings": json.loads(dump(run.settings)),
    }

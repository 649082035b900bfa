"""The commands that say what stored runs mean: diagnose, compare, report and lesson."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from textwrap import shorten

from graphinsight_core import api
from graphinsight_core.commands import options
from graphinsight_core.errors import InputError
from graphinsight_core.evaluation.decision import (
    decision,
    diagnoses_of,
    effects_table,
    verdict_tally,
)
from graphinsight_core.store.database import open_store
from graphinsight_core.store.recordings import open_run
from graphinsight_core.terminal import progress, say

_APP = "http://localhost:8501/"
_MOST_SHOWN, _WIDTH = 50, 160


def diagnose_flags(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="a stored run")
    about = "examine only so many wrong answers, drawn at random (default: all)"
    parser.add_argument("--most", type=int, metavar="N", help=about)
    options.add_model(parser, asks_many=True)


def diagnose_command(arguments: Namespace) -> None:
    """Find out why a run's answers were wrong, by asking again with one thing changed."""
    run, model = open_run(open_store(), arguments.name), options.model(arguments)
    with progress() as show:
        problem = api.finish_diagnosis(run, model, show, arguments.most)
    found = diagnoses_of(run).values()
    tally = sorted(verdict_tally(found).items(), key=lambda each: -each[1])
    say("\n".join(f"{count:>5,}  {label}" for label, count in tally if count))
    if len(effects := effects_table(found)):
        say(f"\n{effects.to_string(index=False)}")
    say("\n" + "\n".join(decision(found, run)))
    if problem:
        raise api.NotAnsweredError(f"{problem} {api.RESUMING}")


def compare_flags(parser: ArgumentParser) -> None:
    parser.add_argument("first", metavar="A", help="a stored run")
    parser.add_argument("second", metavar="B", help="another, with the same questions")


def compare_command(arguments: Namespace) -> None:
    """Set two runs side by side, question by question."""
    from graphinsight_core.evaluation.pairing import pair_runs  # it imports pandas

    store = open_store()
    pairing = pair_runs(open_run(store, arguments.first), open_run(store, arguments.second))
    say("\n".join([*pairing.sentences(), pairing.test]))
    for row in pairing.side_by_side(pairing.differing[:_MOST_SHOWN]).to_dict("records"):
        say(f"\n{row['sample']}: {shorten(row['question'], _WIDTH)}")
        say(f"  Truth: {shorten(row['truth'], _WIDTH)}")
        for side, name in (("a", arguments.first), ("b", arguments.second)):
            # An answer that could not be read is not right, but it is not known to be wrong.
            mark = "right" if row[f"exact_{side}"] else "not right"
            reply = " ".join(row[f"reply_{side}"].split())[:_WIDTH]
            say(f"  {name} ({row[f'method_{side}']}), {mark}: {reply}")
            say(f"    {_APP}{row[f'case_{side}']}")
    if (more := len(pairing.differing) - _MOST_SHOWN) > 0:
        say(f"\nThey differ on {more:,} more. The Benchmark page and gi.compare list them all.")


def report_flags(parser: ArgumentParser) -> None:
    parser.add_argument("names", nargs="+", metavar="NAME", help="stored runs or recordings")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder to fill")


def report_command(arguments: Namespace) -> None:
    """Write a paper's tables and figures for several runs, with the settings that made them."""
    from graphinsight_core.publishing import write_report  # it imports pandas and matplotlib

    runs = [open_run(open_store(), name) for name in dict.fromkeys(arguments.names)]
    say("\n".join(map(str, write_report(runs, arguments.out))))


def lesson_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, required=True, metavar="FILE", help="such as lesson.html"
    )


def lesson_command(arguments: Namespace) -> None:
    """Write the whole lesson as one HTML file, which needs no Python and no network."""
    from graphinsight_core.ui.lesson.steps import lesson_file  # it imports Streamlit

    page = lesson_file().encode()
    try:
        arguments.out.write_bytes(page)
    except OSError as error:
        raise InputError(f"{arguments.out} cannot be written: {error.strerror}.") from error
    say(f"Wrote {arguments.out}, {len(page) / 1e6:.1f} MB. Any browser opens it.")

"""The `graphinsight` command."""

import argparse
import os
import sys
from collections.abc import Sequence
from dataclasses import asdict
from typing import NoReturn

from graphinsight_core.api import NotAnsweredError
from graphinsight_core.commands import explaining, graphs, measuring, options, runs
from graphinsight_core.errors import InputError
from graphinsight_core.models.choice import given_choice, model_for
from graphinsight_core.terminal import complain, write_utf8
from graphinsight_core.ui import launch

_ABOUT = (
    "With no command, start the app. Streamlit's own flags, such as --server.port, are passed on."
)
COMMANDS = {
    "inspect": (options.add_file, graphs.inspect_command),
    "describe": (graphs.describe_flags, graphs.describe_command),
    "ask": (graphs.ask_flags, graphs.ask_command),
    "probe": (measuring.probe_flags, measuring.probe_command),
    "bench": (measuring.bench_flags, measuring.bench_command),
    "diagnose": (explaining.diagnose_flags, explaining.diagnose_command),
    "compare": (explaining.compare_flags, explaining.compare_command),
    "report": (explaining.report_flags, explaining.report_command),
    "runs": (runs.runs_flags, runs.runs_command),
    "export": (runs.export_flags, runs.export_command),
    "import": (runs.import_flags, runs.import_command),
    "lesson": (explaining.lesson_flags, explaining.lesson_command),
}


def _start_app(arguments: argparse.Namespace) -> None:
    choice = given_choice(vars(arguments).get("model"), vars(arguments).get("server"))
    model_for(choice)  # loads nothing, but refuses bad settings here rather than on every page
    for name, value in asdict(choice).items():
        os.environ[f"GRAPHINSIGHT_{name.upper()}"] = value
    launch(arguments.streamlit_flags)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def _parse(words: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(prog="graphinsight", description=_ABOUT, allow_abbrev=False)
    options.add_model(parser)
    if not words or (words[0].startswith("-") and not {"-h", "--help", *COMMANDS} & {*words}):
        arguments, streamlit_flags = parser.parse_known_args(words)
        return argparse.Namespace(
            **vars(arguments), run=_start_app, streamlit_flags=streamlit_flags
        )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, (add_flags, command) in COMMANDS.items():
        own = commands.add_parser(
            name, help=command.__doc__, description=command.__doc__, allow_abbrev=False
        )
        add_flags(own)
        own.set_defaults(run=command)
    return parser.parse_args(words)


def main(words: Sequence[str] | None = None) -> int:
    """Exits with 2 for bad input, and with 1 when a model could not answer."""
    write_utf8()
    try:
        arguments = _parse(sys.argv[1:] if words is None else words)
        arguments.run(arguments)
        sys.stdout.flush()
    except InputError as error:
        complain(str(error))
        return 1 if isinstance(error, NotAnsweredError) else 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as in `| head`; Python's own flush at exit must not fail again
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0

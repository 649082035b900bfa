"""The `graphinsight` command."""

import argparse
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from graphinsight_core.commands import (
    app,
    ask,
    bench,
    describe,
    export,
    importing,
    inspect,
    probe,
    runs,
)
from graphinsight_core.commands.output import complain, write_utf8
from graphinsight_core.errors import InputError

COMMANDS = {"inspect": inspect, "describe": describe, "ask": ask, "probe": probe}
COMMANDS |= {"bench": bench, "runs": runs, "export": export, "import": importing}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def _parse(words: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(prog="graphinsight", description=app.__doc__, allow_abbrev=False)
    app.configure(parser)
    if not words or (words[0].startswith("-") and not {"-h", "--help", *COMMANDS} & {*words}):
        arguments, streamlit_flags = parser.parse_known_args(words)
        return argparse.Namespace(**vars(arguments), run=app.run, streamlit_flags=streamlit_flags)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, command in COMMANDS.items():
        own = commands.add_parser(
            name, help=command.__doc__, description=command.__doc__, allow_abbrev=False
        )
        command.configure(own)
        own.set_defaults(run=command.run)
    return parser.parse_args(words)


def main(words: Sequence[str] | None = None) -> int:
    """Exits with 2 for bad input, and with 1 when a model could not answer."""
    write_utf8()
    try:
        arguments = _parse(sys.argv[1:] if words is None else words)
        status: int = arguments.run(arguments)
        sys.stdout.flush()
    except InputError as error:
        complain(str(error))
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as in `| head`; Python's own flush at exit must not fail again
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    return status

"""Store a run that was exported elsewhere. No model is needed to inspect it."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from graphinsight_core.commands.output import say
from graphinsight_core.commands.runs import headline
from graphinsight_core.errors import InputError
from graphinsight_core.store.database import open_store
from graphinsight_core.store.imports import import_run


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="an export, plain or gzipped")
    parser.add_argument("--name", default="", help="in place of its own; one in use gets a number")


def run(arguments: Namespace) -> int:

    try:
        with arguments.file.open("rb") as file:
            imported = import_run(open_store(), file, arguments.name)
    except OSError as error:
        raise InputError(f"{arguments.file} cannot be read: {error.strerror or error}.") from error
    say(headline(imported))
    return 0

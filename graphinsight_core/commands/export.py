"""Write a run to standard output as JSON Lines: a header line, then a trial a line."""

import sys
from argparse import ArgumentParser, Namespace

from graphinsight_core.store.database import open_store
from graphinsight_core.store.exports import csv_lines, json_lines
from graphinsight_core.store.recordings import open_run


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="a stored run")
    parser.add_argument("--csv", action="store_true", help="CSV for a spreadsheet, with no prompts")


def run(arguments: Namespace) -> int:

    chosen = open_run(open_store(), arguments.name)
    lines = csv_lines(chosen) if arguments.csv else json_lines(chosen)
    # As bytes, so that the file is UTF-8 with the same line endings whatever the console uses.
    sys.stdout.buffer.writelines(line.encode() for line in lines)
    return 0

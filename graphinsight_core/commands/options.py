"""Flags that several commands share, and the values that they stand for."""

from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, Namespace
from dataclasses import fields
from pathlib import Path
from typing import Any

from graphinsight_core import api
from graphinsight_core.encodings.table import FREE_ENCODINGS
from graphinsight_core.errors import InputError
from graphinsight_core.graphs.examples import EXAMPLES, example_graph
from graphinsight_core.graphs.importance import MEASURES
from graphinsight_core.graphs.readers import ColumnError, Reading, ReadOptions, Receipt, read_file
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.methods.table import METHODS
from graphinsight_core.models.protocol import Model
from graphinsight_core.terminal import complain

METHODS_HELP = f"{', '.join(METHODS)}; add +agent or -agent to a name to switch the agent on or off"
_SHARES = {
    "alpha": "the share of the sentences at the head, where the most important subgraphs go",
    "beta": "the share at the tail, where the next most important go",
    "gamma": "the share of the subgraphs in the middle that are kept for retrieval",
}


def add_file(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help=f"a graph file or folder, or {' or '.join(EXAMPLES)}"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    add_reading(parser)


def add_reading(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("reading the file")
    for end in ("source", "target"):
        group.add_argument(f"--{end}", metavar="COLUMN", help=f"the column of each edge's {end}")
    weights = group.add_mutually_exclusive_group()
    weights.add_argument("--weight", metavar="COLUMN", help="the column or attribute of weights")
    weights.add_argument("--unweighted", dest="weighted", action="store_false", help="no weights")
    related = group.add_mutually_exclusive_group()
    related.add_argument("--relation", metavar="COLUMN", help="the column of relations")
    related.add_argument(
        "--no-relation", dest="related", action="store_false", help="leave relations out"
    )
    described = group.add_mutually_exclusive_group()
    described.add_argument("--description", metavar="COLUMN", help="the column describing edges")
    described.add_argument(
        "--no-description", dest="described", action="store_false", help="leave descriptions out"
    )
    group.add_argument("--nodes-file", metavar="FILE", help="a table of the nodes' names and types")
    for role in ("name", "type", "description"):
        group.add_argument(f"--node-{role}", metavar="COLUMN", help=f"the column of node {role}s")
    way = group.add_mutually_exclusive_group()
    for flag, directed in (("--directed", True), ("--undirected", False)):
        about = f"take the graph as {flag[2:]}, whatever the file says"
        way.add_argument(flag, dest="directed", action="store_const", const=directed, help=about)
    group.add_argument("--header", action=BooleanOptionalAction, help="the first row names columns")
    group.add_argument("--decimal", choices=(".", ","), metavar="MARK", help="the decimal mark")
    group.add_argument(
        "--sheet", metavar="NAME", help="the sheet, or the file among several, that has the edges"
    )


def reading(arguments: Namespace) -> Reading:
    if arguments.file in EXAMPLES and not Path(arguments.file).is_file():
        return Reading(example_graph(arguments.file), Receipt("Example", direction_stated=True))
    try:
        return read_file(arguments.file, read_options(arguments), arguments.nodes_file)
    except ColumnError as error:
        raise error.with_options(_flags) from None


def _flags(option: str) -> str:
    others = {"weight": "--unweighted", "header": "--no-header", "directed": "--undirected"}
    flag = f"--{option.replace('_', '-')}"
    return f"{flag} or {others[option]}" if option in others else flag


def say_assumptions(read: Reading | None) -> None:
    """Once the rest of the input has been checked, so that bad input still gets just one line."""
    for note in read.receipt.notes if read else ():
        complain(note)


def read_options(arguments: Namespace) -> ReadOptions:
    return ReadOptions(**{each.name: getattr(arguments, each.name) for each in fields(ReadOptions)})


def add_method_settings(parser: ArgumentParser) -> None:
    paper = MethodSettings()
    group = parser.add_argument_group("the method's settings")
    for name, share in _SHARES.items():
        default = getattr(paper, name)
        about = f"{share} (default {default:g})"
        group.add_argument(f"--{name}", type=float, default=default, metavar="PERCENT", help=about)
    group.add_argument("--measure", choices=MEASURES, default=paper.measure, help="ranks the nodes")
    group.add_argument("--seed", type=int, default=paper.seed, help="for whatever is random")


def add_encoding(parser: ArgumentParser, *, several: bool = False) -> None:
    about = f"how the graph is written: {', '.join(FREE_ENCODINGS)}"
    about += "; give several to cross them with the methods" if several else ""
    parser.add_argument("--encoding", nargs="+" if several else None, metavar="E", help=about)


def add_model(parser: ArgumentParser, *, asks_many: bool = False) -> None:
    # Absent unless given, so that a command's parser does not blank what came before the command.
    group = parser.add_argument_group("the model", argument_default=SUPPRESS)
    group.add_argument("--model", metavar="NAME", help="a chat model's name or folder")
    group.add_argument("--server", metavar="URL", help="a vLLM or other OpenAI-compatible server")
    if asks_many:
        about = "how many requests a server gets at once (default 32)"
        group.add_argument("--concurrency", type=int, metavar="N", help=about)


def method_settings(arguments: Namespace) -> dict[str, Any]:
    return {name: getattr(arguments, name) for name in MethodSettings().flags}


def model(arguments: Namespace) -> Model:
    given = vars(arguments)
    if (concurrency := given.get("concurrency", 32)) < 1:
        raise InputError(f"--concurrency must be at least 1, not {concurrency}.")
    return api.open_model(given.get("model"), server=given.get("server"), concurrency=concurrency)

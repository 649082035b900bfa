"""Print the description that a method gives a model."""

from argparse import ArgumentParser, Namespace

from graphinsight_core.commands import options
from graphinsight_core.commands.output import say, say_json
from graphinsight_core.method.descriptions import description
from graphinsight_core.method.layout import lay_out
from graphinsight_core.method.methods import METHODS, find_method


def configure(parser: ArgumentParser) -> None:
    options.add_file(parser)
    parser.add_argument("--method", default="graphinsight", help=", ".join(METHODS))
    options.add_tuning(parser)


def run(arguments: Namespace) -> int:
    method, tuning = find_method(arguments.method), options.tuning(arguments)
    layout = lay_out(options.reading(arguments).graph, method, tuning)
    if arguments.json:
        say_json({"sentences": [sentence._asdict() for sentence in layout.sentences()]})
    else:
        say(description(layout))
    return 0

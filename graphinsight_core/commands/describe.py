"""Print the description that a method gives a model."""

from argparse import ArgumentParser, Namespace

from graphinsight_core.commands import options
from graphinsight_core.commands.output import complain, say, say_json
from graphinsight_core.method.curve import curve_in_words
from graphinsight_core.method.descriptions import description
from graphinsight_core.method.layout import lay_out
from graphinsight_core.method.methods import METHODS, find_method
from graphinsight_core.models.choice import open_model


def configure(parser: ArgumentParser) -> None:
    options.add_file(parser)
    parser.add_argument("--method", default="graphinsight", help=", ".join(METHODS))
    options.add_tuning(parser)
    options.add_model(parser)


def run(arguments: Namespace) -> int:
    method, tuning = find_method(arguments.method), options.tuning(arguments)
    graph = options.reading(arguments).graph
    if method.is_fitted:
        tuning = options.with_curves(
            tuning, [method.key], open_model(options.model_choice(arguments))
        )
    layout = lay_out(graph, method, tuning)
    if method.is_fitted:
        complain(f"Fitted to {curve_in_words(layout.curve)}.")
    if arguments.json:
        say_json({"sentences": [sentence._asdict() for sentence in layout.sentences()]})
    else:
        say(description(layout))
    return 0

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
    options.add_method_settings(parser)
    options.add_model(parser)


def run(arguments: Namespace) -> int:
    method, settings = find_method(arguments.method), options.method_settings(arguments)
    graph = options.reading(arguments).graph
    if method.is_fitted:
        settings = options.with_curves(
            settings, [method.key], open_model(options.model_choice(arguments))
        )
    layout = lay_out(graph, method, settings)
    if method.is_fitted:
        complain(f"Fitted to {curve_in_words(layout.curve)}.")
    if arguments.json:
        say_json({"sentences": [sentence._asdict() for sentence in layout.sentences()]})
    else:
        say(description(layout))
    return 0

"""Print the description that a method gives a model."""

from argparse import ArgumentParser, Namespace

from graphinsight_core.commands import options
from graphinsight_core.commands.output import complain, say, say_json
from graphinsight_core.methods.layout import lay_out
from graphinsight_core.methods.prompts import description
from graphinsight_core.methods.table import METHODS, find_method, need_curves
from graphinsight_core.models.choice import open_model


def configure(parser: ArgumentParser) -> None:
    options.add_file(parser)
    parser.add_argument("--method", default="graphinsight", help=", ".join(METHODS))
    options.add_method_settings(parser)
    options.add_model(parser)


def run(arguments: Namespace) -> int:
    method, settings = find_method(arguments.method), options.method_settings(arguments)
    graph = options.reading(arguments).graph
    if need_curves([method]):
        settings = options.with_curves(
            settings, [method.key], open_model(options.model_choice(arguments))
        )
    layout = lay_out(graph, method, settings)
    if layout.fitted_to:
        complain(f"Fitted to {layout.fitted_to}.")
    if arguments.json:
        say_json({"sentences": [sentence._asdict() for sentence in layout.sentences()]})
    else:
        say(description(layout).text)
    return 0

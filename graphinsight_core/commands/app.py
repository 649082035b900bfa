"""With no command, start the app. Streamlit's own flags, such as --server.port, are passed on."""

import os
from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from graphinsight_core.commands import options
from graphinsight_core.models.choice import open_model
from graphinsight_core.ui import launch


def configure(parser: ArgumentParser) -> None:
    options.add_model(parser)


def run(arguments: Namespace) -> int:
    choice = options.model_choice(arguments)
    open_model(choice)  # loads nothing, but refuses bad settings here rather than on every page
    for name, value in asdict(choice).items():
        os.environ[f"GRAPHINSIGHT_{name.upper()}"] = value
    launch(arguments.streamlit_flags)
    return 0

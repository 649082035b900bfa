"""Answering a stored run from the terminal."""

from argparse import ArgumentParser, Namespace

from graphinsight_core.commands import options
from graphinsight_core.commands.output import complain, progress
from graphinsight_core.errors import InputError
from graphinsight_core.evaluation.estimates import progress_in_words
from graphinsight_core.evaluation.runs import Runner, check_model
from graphinsight_core.models.choice import open_model
from graphinsight_core.models.protocol import Model
from graphinsight_core.models.server import ServerModel
from graphinsight_core.store.runs import Run, refreshed


def add_concurrency(parser: ArgumentParser) -> None:
    about = "how many requests a server gets at once (default 32)"
    parser.add_argument("--concurrency", type=int, default=32, metavar="N", help=about)


def chosen_model(arguments: Namespace) -> Model:
    choice, concurrency = options.model_choice(arguments), arguments.concurrency
    if concurrency < 1:
        raise InputError(f"--concurrency must be at least 1, not {concurrency}.")
    if not choice.server:
        return open_model(choice)
    return ServerModel(choice.server, choice.model, choice.api_key, concurrency=concurrency)


def answer(current: Run, model: Model, concurrency: int) -> Run:

    if current.finished:
        check_model(current, model)
        return current
    runner = Runner(current, model, concurrency)
    try:
        with progress() as report:
            while not runner.wait(0.5):
                report(progress_in_words(refreshed(current), brief=True), None)
    except KeyboardInterrupt:
        runner.stop()
        runner.wait()
        complain("Stopped. What was finished is stored, and the same command resumes the run.")
        raise
    return runner.outcome()

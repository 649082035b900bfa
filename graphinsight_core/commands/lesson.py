"""The command that writes the lesson as one file."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from graphinsight_core.commands.output import say
from graphinsight_core.errors import InputError


def lesson_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, required=True, metavar="FILE", help="such as lesson.html"
    )


def lesson_command(arguments: Namespace) -> int:
    """Write the whole lesson as one HTML file, which needs no Python and no network."""
    from graphinsight_core.ui.lesson.steps import lesson_file  # it imports Streamlit

    page = lesson_file().encode()
    try:
        arguments.out.write_bytes(page)
    except OSError as error:
        raise InputError(
            f"{arguments.out} cannot be written: {error.strerror or error}."
        ) from error
    say(f"Wrote {arguments.out}, {len(page) / 1e6:.1f} MB. Any browser opens it.")
    return 0

"""The app: `shared/` and a folder for each page. Here, starting its server."""

from collections.abc import Sequence

from graphinsight_core.errors import InputError
from graphinsight_core.locations import APP_FOLDER


def launch(flags: Sequence[str]) -> None:
    # Imported here, so that the commands which need no app start without it.
    import click
    from streamlit.web.cli import main

    given = {flag.partition("=")[0] for flag in flags}
    if "--server.address" in given and "--server.allowedHosts" not in given:
        print("To let other computers in, add --server.allowedHosts with the name that they use.")
    try:
        main(["run", str(APP_FOLDER / "app.py"), *flags], "graphinsight", standalone_mode=False)
    except click.UsageError as error:
        raise InputError(error.format_message()) from error

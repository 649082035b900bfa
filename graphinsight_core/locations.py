"""Where the app's own files are, and the user's."""

import os
from pathlib import Path

from platformdirs import user_data_path

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries app.py, pages/, assets/ and .streamlit/ inside the package; a checkout beside it.
APP_FOLDER = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
ASSETS = APP_FOLDER / "assets"
EXAMPLE_LOG = ASSETS / "example-log.jsonl"
RECORDINGS = ASSETS / "recordings"


def home_folder() -> Path:
    """Where what the user makes is kept."""
    named = os.environ.get("GRAPHINSIGHT_HOME", "").strip()
    return Path(named).expanduser() if named else user_data_path("graphinsight", False)

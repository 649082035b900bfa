"""Where the app's own files are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries app.py, pages/, assets/ and .streamlit/ inside the package; a checkout beside it.
APP_FOLDER = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
ASSETS = APP_FOLDER / "assets"
RECORDINGS = ASSETS / "recordings"

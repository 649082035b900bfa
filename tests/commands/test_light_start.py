"""The lesson's file, and a machine with no torch or with a GPU that fails."""

import subprocess
import sys

import pandas as pd
import pytest

from graphinsight_core.analysis.latex import as_latex
from graphinsight_core.cli import main
from graphinsight_core.ui.benchmark.figures import lines
from graphinsight_core.ui.shared.charts import figure_csv

WITHOUT_TORCH = """
import sys
sys.modules["torch"] = None
from streamlit.testing.v1 import AppTest
from graphinsight_core.cli import main
from graphinsight_core.locations import APP_FOLDER

app = AppTest.from_file(APP_FOLDER / "app.py", default_timeout=60)
app.switch_page("pages/ask.py").run()
assert not app.exception and "needs torch" in app.warning[0].value
assert "recorded on" in "".join(each.proto.body for each in app.get("html"))
sys.exit(main(["ask", "paper", "--task", "degree"]))
"""


def test_without_torch_the_recordings_show_and_the_lack_is_named():
    ran = subprocess.run([sys.executable, "-c", WITHOUT_TORCH], capture_output=True, text=True)
    assert (ran.returncode, "pip install torch" in ran.stdout + ran.stderr) == (1, True), ran.stderr


@pytest.mark.recordings
def test_the_lesson_is_written_as_one_file(tmp_path, capsys):
    assert main(["lesson", "--out", str(tmp_path / "lesson.html")]) == 0
    page = (tmp_path / "lesson.html").read_text("utf-8")
    assert ("default-src 'none'" in page, page.count('data-view="lesson"')) == (True, 14)
    assert main(["lesson", "--out", str(tmp_path)]) == 2
    assert "cannot be written" in capsys.readouterr().err


def test_a_saved_table_or_figure_keeps_text_as_text():
    assert r"{[}a\_b] \textbackslash{}input & 5\% \\" in as_latex(
        pd.DataFrame({"x": [r"[a_b] \input"], "y": ["5%"]})
    )
    table = pd.DataFrame({"method": ["raw", "bfs"], "size": [10, 20], "mean": [0.5, 0.25]})
    saved = figure_csv(lines({"=1": table}, "size", "x", "y"))
    assert saved.splitlines()[1:] == ["raw,10,0.5,'=1", "bfs,20,0.25,'=1"]

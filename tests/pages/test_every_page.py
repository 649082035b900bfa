"""What holds on every page, as it opens on the recordings."""

import json
import re

import pytest
from streamlit.testing.v1.element_tree import Widget

from graphinsight_core.ui.benchmark.views import VIEWS
from graphinsight_core.ui.lesson.steps import STEPS
from graphinsight_core.ui.shared.sliders import SLIDERS
from tests.pages.reading import words

LINKS = [
    *(("lesson", {"step": key}) for key in STEPS),
    *((page, {}) for page in ("graph", "sequence", "ask")),
    *(("curve", {"plot": plot}) for plot in ("Curve", "By length", "Models")),
    *(("benchmark", {"view": view}) for view in VIEWS),
    *(("errors", {"look": look}) for look in ("Cases", "Patterns", "Verdicts")),
]
# These say what they do in their own captions or choices.
PLAIN = {
    "New run, or your own log",
    "Run",
    "Curve",
    "Show",
    "Length",
    *(label for label, *_ in SLIDERS.values()),
}


@pytest.mark.recordings
def test_every_control_has_help_and_every_figure_its_titles_and_legend(open_app):
    for page, link in LINKS:
        app = open_app(page, **link)
        controls = [each for each in (*app.main, *app.sidebar) if isinstance(each, Widget)]
        assert controls
        assert {each.label for each in controls if not each.proto.help} <= PLAIN, (page, link)
        for chart in app.get("plotly_chart"):
            figure = json.loads(chart.proto.spec)
            layout, traces = figure["layout"], figure["data"]
            axes = [axis for key, axis in layout.items() if key[1:].startswith("axis")]
            assert len(axes) >= 2 and all(axis["title"]["text"] for axis in axes), (page, link)
            assert len({trace.get("name") for trace in traces}) == 1 or layout["showlegend"], (
                page,
                link,
            )
        assert not re.search(r"\b(blocks?|leagues?|stems?|ladders?)\b", words(app), re.I), (
            page,
            link,
        )

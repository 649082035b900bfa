"""A run beside the paper's published figures, and beside another run."""

import pandas as pd
import streamlit as st

from graphinsight_core.analysis.published import MODELS, published
from graphinsight_core.analysis.report import CONSTANT, SCOPES, Report, method_label
from graphinsight_core.analysis.wording import VALUE_LABELS, difference_table, named
from graphinsight_core.evaluation.reports import report_of
from graphinsight_core.store.recordings import open_run, run_names
from graphinsight_core.store.runs import list_runs
from graphinsight_core.ui.benchmark.figures import dots
from graphinsight_core.ui.benchmark.scores import MEAN, value_picker
from graphinsight_core.ui.shared.address import one_of
from graphinsight_core.ui.shared.charts import draw, show_table
from graphinsight_core.ui.shared.markup import shortened, tag
from graphinsight_core.ui.shared.runs import chosen_name, provenance
from graphinsight_core.ui.shared.visitor import visitor_store
from graphinsight_core.ui.shared.workspace import Workspace

_PUBLISHED = (
    "Published by Cao et al. (Tables 1 and 2), not measured here. Their graphs and questions are "
    "not available, so runs here regenerate GraphSQA: compare the pattern, not the digits."
)


def _in_common(series: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """Only the methods that all the series have, if there are any."""
    common = set.intersection(*(set(table["method"]) for table in series.values()))
    if not common - {CONSTANT}:
        return series
    return {name: table[table["method"].isin(common)] for name, table in series.items()}


def paper(report: Report | None, workspace: Workspace) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        about = "One of the five models that the paper reports on."
        model = st.selectbox(
            "The paper's model",
            MODELS,
            help=about,
            width=200,
            **one_of("paper_model", MODELS).widget(),
        )
        st.html(tag("div", "quiet", _PUBLISHED))
    figures = published()
    series = {f"Published: {model}": figures[figures["model"] == model]}
    if report:
        series[f"This run: {shortened(report.run.model.name, 50)}"] = report.by_scope("score")
    figure = dots(_in_common(series), "scope", VALUE_LABELS["score"])
    draw(figure, "The paper's published scores.")
    with st.expander("All the published figures"):
        for scope in SCOPES:
            rows = figures[figures["scope"] == scope]
            table = rows.pivot_table("mean", "method", "model", sort=False).rename(method_label)
            show_table(table.rename_axis(index=scope, columns=None).reset_index(), "%.4f")


def other_run(report: Report, workspace: Workspace) -> None:
    store = visitor_store()
    own = [each.name for each in list_runs(store, probes=False) if each.done]
    recorded = run_names(store, curves=False)[1]
    others = [name for name in own + recorded if name != chosen_name(store)]
    if not others:
        st.info(
            "This is the only run with answers. Run the same preset on another model, or import "
            "someone's run, to compare the two question by question."
        )
        return
    with st.container(horizontal=True):
        about = "With the same graphs, tasks and seed, two runs are paired question by question."
        against = one_of("against", others, of=("run",), pinned=True).widget()
        chosen = open_run(store, st.selectbox("Against", others, help=about, width=260, **against))
        value = value_picker()
    other = report_of(chosen)
    st.html(tag("div", "quiet text", f"The other run. {provenance(chosen)}."))
    series: dict[str, pd.DataFrame] = {
        f"{which}: {shortened(each.run.model.name, 50)}": each.by_scope(value)
        for which, each in (("This run", report), ("The other", other))
        if len(each.compared)
    }
    draw(dots(_in_common(series), "scope", MEAN), "The scores of two runs.")
    if (found := report.versus_run(other, value)) is None:
        st.caption(
            "The two runs share no question under the same method, so there is no paired test, "
            "and a gap may come from the questions."
        )
    else:
        st.caption("This run less the other, on the questions that both have answered.")
        show_table(difference_table(found, **named(found["method"])))

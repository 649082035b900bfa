"""A run beside the paper's published figures, and beside another run."""

import pandas as pd
import streamlit as st

from graphinsight_core.analysis.published import MODELS, published
from graphinsight_core.analysis.report import CONSTANT, SCOPES, Report, method_label
from graphinsight_core.analysis.wording import VALUE_LABELS, difference_table, named
from graphinsight_core.errors import InputError
from graphinsight_core.evaluation.pairing import pair_runs
from graphinsight_core.evaluation.reports import report_of
from graphinsight_core.graphs.summary import counted
from graphinsight_core.models.protocol import short_name
from graphinsight_core.store.database import Store
from graphinsight_core.store.recordings import open_run, run_names
from graphinsight_core.store.runs import list_runs
from graphinsight_core.ui.benchmark.figures import dots
from graphinsight_core.ui.benchmark.scores import value_picker
from graphinsight_core.ui.shared.address import one_of, some_of
from graphinsight_core.ui.shared.charts import draw, show_table
from graphinsight_core.ui.shared.markup import literal, shortened, tag
from graphinsight_core.ui.shared.runs import chosen_name, provenance
from graphinsight_core.ui.shared.visitor import visitor_store
from graphinsight_core.ui.shared.workspace import Workspace

_MOST_BESIDE, _MOST_PAIRS = 4, 200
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


def _other_runs(store: Store) -> list[str]:
    own = [each.name for each in list_runs(store, curves=False) if each.done]
    return [name for name in own + run_names(store, curves=False)[1] if name != chosen_name(store)]


def models(report: Report, workspace: Workspace) -> None:
    others = _other_runs(store := visitor_store())
    with st.container(horizontal=True, vertical_alignment="bottom"):
        beside = some_of("beside", others, [n for n in others if n.endswith("-micro")], of=("run",))
        about = "Each run is a panel. Only the methods that all of them have are drawn."
        names = st.multiselect("Beside", others, help=about, select_all=False, **beside.widget())
        value = value_picker()
    panels: list[pd.DataFrame] = []
    for each in (report, *(report_of(open_run(store, name)) for name in names[:_MOST_BESIDE])):
        if len(each.compared):
            table = each.by_scope(value)
            model = shortened(short_name(each.run.model.name).removesuffix("-Instruct"), 24)
            label = f"{model}, {'/'.join(each.compared['level'].unique())}"
            taken = sum(other["model"].iloc[0].startswith(label) for other in panels)
            label = f"{label} ({taken + 1})" if taken else label
            panels.append(table[table["scope"] == each.scopes[0]].assign(model=label))
    shared = _in_common({str(number): table for number, table in enumerate(panels)})
    figure = dots({VALUE_LABELS[value]: pd.concat(shared.values())}, "model", "Mean")
    draw(figure, "Each method's score on several models.")
    st.caption(
        f"With 95% intervals, for up to {_MOST_BESIDE + 1} runs. They may have other questions, so "
        "compare the methods within a panel. Another run pairs the questions that two share."
    )


def other_run(report: Report, workspace: Workspace) -> None:
    others = _other_runs(store := visitor_store())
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
    st.html(tag("div", "quiet text", f"The other run. {provenance(chosen)}."))
    try:
        pairing = pair_runs(open_run(store, chosen_name(store)), chosen)
    except InputError as error:
        st.info(literal(f"{error} Side by side shows these two all the same."))
        return
    st.html(tag("div", "remark text", "\n".join(pairing.sentences())))
    if len(differing := pairing.differing):
        _show_pairs(pairing.side_by_side(differing[:_MOST_PAIRS]))
        shown = f"The first {_MOST_PAIRS} of the" if len(differing) > _MOST_PAIRS else "The"
        st.caption(f"{shown} {counted(len(differing), 'question')} that only one run got right.")
    with st.expander("The paired test"):
        found = pairing.differences(value_picker())
        st.caption("The other run less this one, on the questions that both have answered.")
        show_table(difference_table(found, **named(found["method"])))


def _show_pairs(pairs: pd.DataFrame) -> None:
    table = {"Question": pairs["question"], "Truth": pairs["truth"]}
    for side, whose in (("a", "This run"), ("b", "The other")):
        marks = pairs[f"exact_{side}"].map({True: "✓ ", False: "✗ "})
        table[whose] = marks + pairs[f"reply_{side}"].str.strip().str[:300]
        table[f"Its case ({side.upper()})"] = pairs[f"case_{side}"]
    link = st.column_config.LinkColumn("Case", display_text="Open", width=60)
    config = {name: link for name in table if name.startswith("Its case")}
    st.dataframe(pd.DataFrame(table), hide_index=True, row_height=30, column_config=config)

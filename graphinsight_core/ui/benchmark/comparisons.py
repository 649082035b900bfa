"""A run beside the paper's published figures, and beside another run."""

import pandas as pd
import streamlit as st

from graphinsight_core.analysis.published import MODELS, published
from graphinsight_core.analysis.report import CONSTANT, SCOPES, Report, method_label
from graphinsight_core.analysis.wording import difference_table, named
from graphinsight_core.errors import InputError
from graphinsight_core.evaluation.pairing import pair_runs
from graphinsight_core.evaluation.reports import report_of
from graphinsight_core.graphs.summary import counted
from graphinsight_core.models.protocol import short_name
from graphinsight_core.store.recordings import open_run, run_names
from graphinsight_core.store.runs import Run, list_runs
from graphinsight_core.ui.benchmark.figures import dots
from graphinsight_core.ui.shared.address import one_of, some_of
from graphinsight_core.ui.shared.charts import draw, joined, show_table
from graphinsight_core.ui.shared.markup import literal, quiet, shortened, tag
from graphinsight_core.ui.shared.runs import provenance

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


def paper(run: Run, report: Report, value: str) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        about = "One of the five models that the paper reports on."
        model = one_of("paper_model", MODELS).menu("The paper's model", about, width=200)
        quiet(_PUBLISHED)
    figures = published()
    series = {f"Published: {model}": figures[figures["model"] == model]}
    if len(report.compared):
        series[f"This run: {shortened(report.run.model.name, 50)}"] = report.by_scope("score")
    figure = dots(joined(_in_common(series), "series"), "scope", "score")
    draw(figure, "The paper's published scores.")
    with st.expander("All the published figures"):
        for scope in SCOPES:
            rows = figures[figures["scope"] == scope]
            table = rows.pivot_table("mean", "method", "model", sort=False).rename(method_label)
            show_table(table.rename_axis(index=scope, columns=None).reset_index(), "%.4f")


def _other_runs(run: Run) -> list[str]:
    own = [each.name for each in list_runs(run.store, curves=False) if each.done]
    return [name for name in own + run_names(run.store, curves=False)[1] if name != run.name]


def models(run: Run, report: Report, value: str) -> None:
    others = _other_runs(run)
    beside = some_of("beside", others, [n for n in others if n.endswith("-micro")], of=("run",))
    about = "Each run is a panel. Only the methods that all of them have are drawn."
    names = beside.menu("Beside", about)[:_MOST_BESIDE]
    panels: dict[str, pd.DataFrame] = {}
    for each in (report, *(report_of(open_run(run.store, name)) for name in names)):
        if len(each.compared):
            model = shortened(short_name(each.run.model.name).removesuffix("-Instruct"), 24)
            label = f"{model}, {'/'.join(each.compared['level'].unique())}"
            label = f"{label} ({len(panels) + 1})" if label in panels else label
            table = each.by_scope(value)
            panels[label] = table[table["scope"] == each.scopes[0]]
    figure = dots(joined(_in_common(panels), "model"), "model", value)
    draw(figure, "Each method's score on several models.")
    st.caption(
        f"With 95% intervals, for up to {_MOST_BESIDE + 1} runs. They may have other questions, so "
        "compare the methods within a panel."
    )


def other_run(run: Run, report: Report, value: str) -> None:
    if not (others := _other_runs(run)):
        st.info(
            "This is the only run with answers. Run the same preset on another model, or import "
            "someone's run, to compare the two question by question."
        )
        return
    about = "With the same graphs, tasks and seed, two runs are paired question by question."
    against = one_of("against", others, of=("run",), pinned=True)
    chosen = open_run(run.store, against.menu("Against", about, width=260))
    quiet(f"The other run has {provenance(chosen)}")
    try:
        pairing = pair_runs(run, chosen)
    except InputError as error:
        st.info(literal(f"{error} “How do other models do?” can show both."))
        return
    st.html(tag("div", "remark text", "\n".join(pairing.sentences())))
    if len(differing := pairing.differing):
        _show_pairs(pairing.side_by_side(differing[:_MOST_PAIRS]))
        shown = f"The first {_MOST_PAIRS} of the" if len(differing) > _MOST_PAIRS else "The"
        st.caption(f"{shown} {counted(len(differing), 'question')} that only one run got right.")
    with st.expander("The paired test"):
        found = pairing.differences(value)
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

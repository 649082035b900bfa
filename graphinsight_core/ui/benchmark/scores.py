"""Which method is better, on what, and at what cost."""

import pandas as pd
import streamlit as st

from graphinsight_core.analysis.report import CONSTANT, Report, method_label
from graphinsight_core.analysis.wording import (
    VALUE_LABELS,
    default_baseline,
    difference_table,
    encoding_grid,
    named,
    score_table,
    standings,
    tests_in_words,
)
from graphinsight_core.errors import STATUS_LABELS
from graphinsight_core.methods.table import LOOKUP
from graphinsight_core.store.runs import Run
from graphinsight_core.ui.benchmark.figures import cost_figure, dots, lines, task_grid
from graphinsight_core.ui.shared.address import one_of
from graphinsight_core.ui.shared.charts import draw, show_table
from graphinsight_core.ui.shared.markup import facts_html, quiet

_TWO_KINDS = (
    "The two kinds of method are never ranked together. Where code looks the facts up, only what "
    "a method gets above Lookup is the model's part. Costs are means for one question."
)


def scope_picker(report: Report, label: str, about: str) -> str:
    if len(report.scopes) == 1:
        return "Overall"
    return one_of("scope", report.scopes, "Overall", of=("run",)).buttons(label, about)


def overview(run: Run, report: Report, value: str) -> None:
    score, exact = report.by_scope("score"), report.by_scope("exact")
    draw(dots(exact if value == "exact" else score, "scope", value), "Each method's score.")
    if (grid := encoding_grid(report, value)) is not None:
        show_table(grid)
        st.caption(
            f"{VALUE_LABELS[value]} and mean prompt tokens, for each order in each encoding."
        )
    with st.expander("Is it more than noise? The tests"):
        _tests(report, value)
    with st.expander("The figures, and what each method does"):
        show_table(standings(report, score, exact))
        st.caption(_TWO_KINDS)
        st.html(facts_html({method.label: method.about for method in report.definitions}))
        if len(report.scopes) > 1:
            st.caption("By the kind of task, as in the paper's Table 1:")
            show_table(score_table(score, exact, Tasks=score["scope"]))
    _status_note(report)


def _tests(report: Report, value: str) -> None:
    quiet("\n".join(tests_in_words(report, value)))
    first = default_baseline(report)
    baselines = [*report.methods, LOOKUP] if report.lookups else report.methods
    if len(baselines) > 1:
        with st.container(horizontal=True):
            about = "Each other method is compared with this one, question by question."
            field = one_of("baseline", baselines, first, of=("run",))
            baseline = field.menu("Paired against", about, method_label, width=260)
            scope = scope_picker(report, "On", "As in the paper, micro includes composite tasks.")
        found = report.versus(baseline, scope, value)
        show_table(difference_table(found, **named(found["method"])))
    grouping = "graph" if report.unit == "graph" else "question, and speak of this one graph only"
    st.caption(
        f"Intervals and tests are grouped by {grouping}. The best constant is, for each task, the "
        "one answer that does best on this run's questions, chosen in hindsight: it reads no "
        "graph, and it flatters a small run."
    )


def _status_note(report: Report) -> None:
    counts = report.statuses()
    totals = {label: int(counts[status].sum()) for status, label in STATUS_LABELS.items()}
    if listed := ", ".join(f"{n:,} {label.lower()}" for label, n in totals.items() if n):
        with st.expander(f"Trials with no answer: {listed}"):
            table = counts.rename(columns={"ok": "Answered", **STATUS_LABELS}, index=method_label)
            show_table(table.rename_axis(index="Method", columns=None).reset_index())
            st.caption(
                "Unreadable and cut-off trials score 0. Where a prompt was too long or the model "
                "failed, the question is left out for every method that has a score."
            )


def by_task(run: Run, report: Report, value: str) -> None:
    draw(task_grid(report.by_task(value), VALUE_LABELS[value]), "Each method on each task.")
    st.caption("Point at a cell for its interval.")


def by_size(run: Run, report: Report, value: str) -> None:
    if report.compared["nodes"].nunique() < 2:
        st.info("Scores against size need graphs of several sizes, as the Sizes preset has.")
        return
    panels = {scope: report.by_size(scope, value) for scope in report.parts}
    figure = lines(panels, "size", "Nodes (mean of a band of graphs)", VALUE_LABELS[value])
    draw(figure, "Each method's score against the size of the graph.")
    st.caption(
        "The paper's Figure 4, with 95% intervals. Click the legend to show or hide a method."
    )


def cost(run: Run, report: Report, value: str) -> None:
    costs = report.costs()
    if costs["prompt_tokens"].notna().any():
        scores = report.by_scope(value)
        scores = scores[(scores["scope"] == report.scopes[0]) & (scores["method"] != CONSTANT)]
        tokens = costs.set_index("method")["uncached"]
        table = scores.assign(tokens=[tokens.get(key, 0) for key in scores["method"]])
        draw(cost_figure(table, VALUE_LABELS[value]), "Each method's score against its tokens.")
    else:
        st.info("This run's model did not count its tokens.")
    names = ("Prompt tokens", "Cached tokens", "Reply tokens", "Calls", "Uncached tokens")
    figures = costs.drop(columns="method").round(1).set_axis(names, axis=1)
    show_table(pd.DataFrame(named(costs["method"])).join(figures.dropna(axis=1, how="all")))
    st.caption("Means for one question. Each step of the agent, and each second turn, is a call.")

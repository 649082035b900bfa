"""The Benchmark page's figures."""

from collections.abc import Callable, Collection, Mapping
from html import escape
from itertools import groupby
from textwrap import wrap
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from graphinsight_core.analysis.report import CONSTANT, by_league, league_of, method_label
from graphinsight_core.analysis.wording import VALUE_LABELS, finder_of
from graphinsight_core.methods.table import LOOKUP
from graphinsight_core.palette import NEUTRAL
from graphinsight_core.tasks.table import RUN_TASKS, task_label
from graphinsight_core.ui.shared.charts import heat_map, joined, means_figure

_FLOORS = (LOOKUP, CONSTANT)
_MOST_LINES = 4
_HEADINGS = {
    "Reading": "The model finds the facts",
    "Retrieval": "Code looks the facts up",
    "Floor": "Chance (dotted)",
}
_SCOPE_TITLES = {"Macro": "About the whole graph (macro)", "Micro": "About a node or two (micro)"}
_WHOSE = {"raw": " (as it came)", "graphinsight": " (the paper's)", "calibrated": " (ours)"}
_AXES = {
    "score": "Paper's score, where a near miss gets part credit; with 95% interval",
    "exact": "Share of answers that are wholly right; with 95% interval",
}
_CHANCE_LINE: dict[str, Any] = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
_CHANCE_LINE |= {"line": {"color": NEUTRAL, "dash": "dot", "width": 1}}


def leading_methods(methods: Collection[str]) -> list[str]:
    """As many as can be told apart as lines, with the main ones among them."""
    if len(methods) <= _MOST_LINES:
        return list(methods)
    main = [key for key in ("raw", "graphinsight", "calibrated") if key in methods]
    return list(dict.fromkeys([*main, *methods]))[: _MOST_LINES - 1]


def _label(method: str) -> str:
    return escape(method_label(method))


def _by_method(
    table: pd.DataFrame, x: str, titles: tuple[str, str], name_of: Callable[[str], str], **how: Any
) -> go.Figure:
    """GraphInsight and raw order look the same in every run, and the floors are grey."""
    first = {"series": [name_of("graphinsight"), name_of("raw")]}
    names = table["method"].map(name_of)
    figure = means_figure(table, table[x], names, titles, category_orders=first, **how)
    for key, symbol in zip(_FLOORS, ("square-open", "circle-open"), strict=True):
        look = {"marker_color": NEUTRAL, "marker_symbol": symbol, "line_dash": "dot"}
        figure.update_traces(look, selector={"name": name_of(key)})
    return figure


def dots(table: pd.DataFrame, panel: str, value: str) -> go.Figure:
    """A row for each method and a panel for each value of `panel`, with 95% intervals.

    There is one colour, unless the table has a column `series`.
    """
    series = table.get("series", pd.Series(VALUE_LABELS[value], table.index))
    along, panels = table["method"].map(_row_name), table[panel].replace(_SCOPE_TITLES)
    titles = ("Method", _AXES[value] if panels.nunique() == 1 else VALUE_LABELS[value])
    figure = means_figure(table, along, series, titles, facet_col=panels, orientation="h")
    figure.update_traces(mode="markers+text", texttemplate="%{x:.2f}", textposition="top center")
    figure.update_traces(cliponaxis=False, textfont={"size": 13, "shadow": "auto"})
    for trace in figure.data:
        for chance in trace.x[trace.y == _row_name(CONSTANT)]:
            figure.add_shape(_CHANCE_LINE, xref=trace.xaxis, x0=chance, x1=chance)
    rows = list[str]()
    for league, keys in groupby(by_league(table["method"]), league_of):
        rows += [f"<b>{_HEADINGS[league]}</b>", *map(_row_name, keys)]
    figure.update_yaxes(categoryarray=rows, range=[len(rows) - 0.5, -0.5], dtick=1, showgrid=False)
    height = 80 + max(120, (31 if series.nunique() == 1 else 48) * len(rows))
    return figure.update_layout(height=height, scattermode="group", scattergap=0.1)


def _row_name(method: str) -> str:
    return _label(method) + _WHOSE.get(method, "")


def lines(tables: Mapping[str, pd.DataFrame], x: str, x_title: str, y_title: str) -> go.Figure:
    """A line for each method along the column `x`, with 95% intervals."""
    table = joined(tables, "panel")
    panels = table["panel"].replace(_SCOPE_TITLES)
    figure = _by_method(table, x, (x_title, y_title), method_label, facet_col=panels)
    methods = [key for key in table["method"].unique() if key not in _FLOORS]
    for key in set(methods) - set(leading_methods(methods)):
        figure.update_traces(visible="legendonly", selector={"name": _label(key)})
    figure.update_traces(error_y_visible=False, selector={"marker_color": NEUTRAL})
    return figure.update_traces(mode="lines+markers").update_layout(
        scattermode="group", scattergap=0.8
    )


def cost_figure(table: pd.DataFrame, y_title: str) -> go.Figure:
    """Each method's mean against its `tokens` a question."""
    titles = ("Uncached tokens a question, sent and received", y_title)
    figure = _by_method(
        table, "tokens", titles, lambda key: f"{method_label(key)} · {finder_of(key)}"
    )
    return figure.update_xaxes(rangemode="tozero", tickformat=",d").update_layout(height=300)


def shares_figure(table: pd.DataFrame, title: str) -> go.Figure:
    """Each group's exact match, beside what the best constant answer gets in it."""
    chance = pd.DataFrame({"group": table["group"], "mean": table["chance"]})
    both = joined({"Exact match": table.drop(columns="chance"), "Best constant": chance}, "series")
    figure = means_figure(
        both, both["group"].astype(str).map(escape), both["series"], (escape(title), "Share")
    )
    figure.update_traces(marker={"color": NEUTRAL, "symbol": "circle-open"}, selector=1)
    return figure.update_xaxes(type="category").update_layout(height=280)


def task_grid(table: pd.DataFrame, value_label: str) -> go.Figure:
    methods, tasks = {}, {}
    for key in by_league(table["method"]):
        name = wrap(_label(key), 12, break_long_words=False)
        methods[key] = "<br>".join([*name, f"<i>{finder_of(key)}</i>"])
    for key, count in table.groupby("task", observed=True)["n"].max().items():
        level = RUN_TASKS[key].level if key in RUN_TASKS else "yours"
        tasks[key] = f"{escape(task_label(key))} · {level} · {count:,}"
    figure = heat_map(
        table,
        methods,
        tasks,
        ("Method, and what finds its facts", "Task · level · questions", value_label),
    )
    return figure.update_xaxes(side="top", tickangle=0 if len(methods) <= 10 else "auto")

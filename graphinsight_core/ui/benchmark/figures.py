"""The Benchmark page's figures."""

import textwrap
from collections.abc import Collection, Mapping, Sequence
from html import escape
from itertools import groupby
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from graphinsight_core.analysis.report import CONSTANT, by_league, league_of, method_label
from graphinsight_core.methods.table import LOOKUP
from graphinsight_core.palette import NEUTRAL
from graphinsight_core.tasks.table import RUN_TASKS, task_label
from graphinsight_core.ui.shared.charts import (
    SCORE_SCALE,
    Trace,
    axis,
    frame,
    series_look,
    with_data,
)

_GAP = 0.035
_FLOORS = (LOOKUP, CONSTANT)
_MOST_LINES = 4
_HEADINGS = {"Reading": "Reading league:", "Retrieval": "Retrieval league:", "Floor": "For both:"}
_FIGURE_BESIDE = {
    "mode": "markers+text",
    "texttemplate": "%{x:.2f}",
    "textposition": "middle right",
}


def method_looks(methods: Sequence[str]) -> dict[str, Trace]:
    """GraphInsight and raw order look the same in every run."""
    ordered = dict.fromkeys(["graphinsight", "raw", *methods])
    looks = {key: series_look(number) for number, key in enumerate(ordered)}
    floors = zip(_FLOORS, ("square-open", "circle-open"), strict=True)
    return looks | {key: {"color": NEUTRAL, "symbol": symbol, "size": 7} for key, symbol in floors}


def leading_methods(methods: Collection[str]) -> list[str]:
    """As many as can be told apart as lines, with the main ones among them."""
    if len(methods) <= _MOST_LINES:
        return list(methods)
    main = [key for key in ("raw", "graphinsight", "calibrated") if key in methods]
    return list(dict.fromkeys([*main, *methods]))[: _MOST_LINES - 1]


def _interval(rows: pd.DataFrame, colour: str) -> Trace | None:
    if "low" not in rows:
        return None
    above, below = rows["high"] - rows["mean"], rows["mean"] - rows["low"]
    return {"array": above.tolist(), "arrayminus": below.tolist(), "color": colour, "width": 0}


def _hover(rows: pd.DataFrame, names: Sequence[str]) -> Trace:
    def details(row: Any) -> str:
        if "low" not in rows:
            return ""
        bounds = "" if pd.isna(row.low) else f" ({row.low:.2f} to {row.high:.2f})"
        return f"{bounds}<br>{row.n:,} questions"

    texts = [
        f"{escape(name)}: {row.mean:.2f}{details(row)}"
        for name, row in zip(names, rows.itertuples(), strict=True)
    ]
    return {"hovertext": texts, "hoverinfo": "text"}


def _panels(names: Sequence[str], across: Trace) -> Trace:
    """Side by side, sharing the y axis."""
    width = (1 + _GAP) / len(names)
    layout: Trace = {"annotations": []}
    for number, name in enumerate(names):
        domain = [number * width, min(1, (number + 1) * width - _GAP)]
        layout[f"xaxis{number + 1}"] = across | {"domain": domain, "anchor": "y"}
        layout["annotations"].append(
            {"text": f"<b>{escape(name)}</b>", "x": sum(domain) / 2, "y": 1, "yanchor": "bottom"}
            | {"xref": "paper", "yref": "paper", "xanchor": "center", "showarrow": False}
        )
    return layout


def dots(series: Mapping[str, pd.DataFrame], panel: str, axis_title: str) -> go.Figure:
    """A row a method, by league, and a panel for each value of `panel`, with 95% intervals."""
    together = pd.concat(series.values())
    # A heading's row comes before each league's. No method's key holds a colon.
    leagues = groupby(by_league(together["method"]), league_of)
    methods = [row for league, keys in leagues for row in (_HEADINGS[league], *keys)]
    panels = list(dict.fromkeys(together[panel]))
    traces = []
    for number, (name, table) in enumerate(series.items()):
        shift, look = 0.3 * (number - (len(series) - 1) / 2), series_look(number)
        for place, (value, rows) in enumerate(table.groupby(panel, sort=False, observed=True)):
            traces.append(
                {"type": "scatter", "mode": "markers", "name": escape(name), "marker": look}
                | ({} if "low" in rows else _FIGURE_BESIDE | {"cliponaxis": False})
                | {"x": rows["mean"].tolist(), "xaxis": f"x{panels.index(value) + 1}"}
                | {"y": [methods.index(key) + shift for key in rows["method"]]}
                | {"error_x": _interval(rows, look["color"])}
                | {"legendgroup": str(number), "showlegend": place == 0}
                | _hover(rows, [f"{method_label(key)}, {name}" for key in rows["method"]])
            )
    labels = [
        f"<b>{each}</b>" if each in _HEADINGS.values() else method_label(each) for each in methods
    ]
    ticks = {"tickvals": list(range(len(methods))), "ticktext": labels}
    rows_axis = axis("Method", range=[len(methods) - 0.5, -0.5], showgrid=False, **ticks)
    bands = [
        {"type": "rect", "xref": "paper", "x0": 0, "x1": 1, "y0": row - 0.5, "y1": row + 0.5}
        | {"fillcolor": "rgba(127, 138, 154, 0.14)", "line": {"width": 0}, "layer": "below"}
        for row, each in enumerate(methods)
        if each in _HEADINGS.values()
    ]
    scores_axis = axis(axis_title, range=[-0.04, 1.04], tickvals=[0, 0.25, 0.5, 0.75, 1])
    height = 100 + max(120, 25 * len(methods))
    layout = frame(height, yaxis=rows_axis, shapes=bands, **_panels(panels, scores_axis))
    return with_data(go.Figure(traces, layout), _joined(series, "series"))


def _joined(tables: Mapping[str, pd.DataFrame], column: str) -> pd.DataFrame:
    return pd.concat(table.assign(**{column: name}) for name, table in tables.items())


def lines(panels: Mapping[str, pd.DataFrame], x: str, x_title: str, y_title: str) -> go.Figure:
    """A line for each method along the column `x`, with 95% intervals."""
    methods = [*dict.fromkeys(key for table in panels.values() for key in table["method"])]
    looks = method_looks(methods)
    drawn = [*leading_methods([key for key in methods if key not in _FLOORS]), *_FLOORS]
    traces, named = [], set()
    for place, table in enumerate(panels.values()):
        count, span = table["method"].nunique(), table[x].max() - table[x].min()
        for number, (key, rows) in enumerate(table.groupby("method", observed=True)):
            look, is_floor = looks[key], key in _FLOORS
            nudge = 0.03 * span * ((number + 0.5) / count - 0.5)  # so that intervals do not overlap
            interval = None if is_floor else _interval(rows, look["color"])
            traces.append(
                {"type": "scatter", "mode": "lines+markers", "name": method_label(key)}
                | {"x": (rows[x] + nudge).tolist(), "y": rows["mean"].tolist(), "marker": look}
                | {"line": {"color": look["color"], "dash": "dot" if is_floor else "solid"}}
                | {"error_y": interval and interval | {"thickness": 1}, "xaxis": f"x{place + 1}"}
                | {"legendgroup": key, "showlegend": key not in named}
                | {"visible": key in drawn or "legendonly"}
                | _hover(rows, [f"{method_label(key)} at {value:g}" for value in rows[x]])
            )
            named.add(key)
    layout = frame(yaxis=axis(y_title, range=[-0.03, 1.03]))
    layout["margin"] |= {"t": 52 + 20 * (len(named) // 7)}
    figure = go.Figure(traces, layout | _panels(list(panels), axis(x_title)))
    return with_data(figure, _joined(panels, "panel"))


def shares_figure(table: pd.DataFrame, title: str) -> go.Figure:
    """Each group's exact match, beside what the best constant answer gets in it."""
    groups, look = [escape(str(group)) for group in table["group"]], series_look(0)
    share = {"name": "Exact match", "y": table["mean"].tolist(), "marker": look}
    share |= {"error_y": _interval(table, look["color"]), **_hover(table, table["group"].tolist())}
    chance = {"name": "Best constant", "y": table["chance"].tolist(), "hoverinfo": "skip"}
    chance |= {"marker": {"color": NEUTRAL, "symbol": "circle-open"}}
    traces = [
        {"type": "scatter", "mode": "markers", "x": groups} | each for each in (share, chance)
    ]
    axes = {
        "xaxis": axis(escape(title), type="category"),
        "yaxis": axis("Share", range=[-0.03, 1.03]),
    }
    return with_data(go.Figure(traces, frame(280, **axes)), table)


def _wrapped(label: str) -> str:
    return "<br>".join(textwrap.wrap(label, 12, break_long_words=False))


def task_grid(table: pd.DataFrame, value_label: str) -> go.Figure:
    means = table.pivot(index="task", columns="method", values="mean")
    names = [f"{task_label(row.task)}, {method_label(row.method)}" for row in table.itertuples()]
    hover = table.assign(text=_hover(table, names)["hovertext"])
    levels = {key: task.level for key, task in RUN_TASKS.items()}
    counts = table.groupby("task", observed=True)["n"].max()
    trace = {
        "type": "heatmap",
        "z": means.to_numpy().tolist(),
        "x": [f"{_wrapped(method_label(key))}<br><i>{league_of(key)}</i>" for key in means.columns],
        "y": [
            f"{escape(task_label(key))} · {levels.get(key, 'yours')} · {counts[key]:,}"
            for key in means.index
        ],
        "hovertext": hover.pivot(index="task", columns="method", values="text").values.tolist(),
        "colorbar": {"title": {"text": value_label, "side": "right"}, "thickness": 12},
        "textfont": {"color": "#1b2330", "size": 12},
    }
    trace |= {"texttemplate": "%{z:.2f}", "hoverinfo": "text", "xgap": 2, "ygap": 2}
    trace |= {"colorscale": SCORE_SCALE, "zmin": 0, "zmax": 1}
    across = axis(
        "Method", side="top", showgrid=False, tickangle=0 if means.shape[1] <= 10 else "auto"
    )
    down = axis("Task · level · questions", autorange="reversed", showgrid=False)
    layout = frame(max(270, 120 + 24 * len(means)), xaxis=across, yaxis=down)
    margin = {"l": 8, "r": 8, "t": 8, "b": 8}
    return with_data(go.Figure([trace], layout | {"margin": margin}), table)


def cost_figure(table: pd.DataFrame, y_title: str) -> go.Figure:
    """Each method's mean against its `tokens` a question."""
    looks = method_looks(table["method"].tolist())
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": f"{method_label(key)} · {league_of(key).lower()}",
        }
        | {"x": rows["tokens"].tolist(), "y": rows["mean"].tolist()}
        | {"marker": looks[key] | {"size": 12}, "error_y": _interval(rows, looks[key]["color"])}
        | _hover(rows, [method_label(key)])
        for key, rows in table.groupby("method", observed=True)
    ]
    across = axis(
        "Uncached tokens a question, sent and received", rangemode="tozero", tickformat=",d"
    )
    layout = frame(300, xaxis=across, yaxis=axis(y_title, range=[-0.03, 1.03]))
    layout["margin"] |= {"t": 32 + 20 * (len(traces) // 7)}
    return with_data(go.Figure(traces, layout), table)

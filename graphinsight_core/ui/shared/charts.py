"""What figures and tables share. Series differ in shape as well as in colour."""

import zlib
from collections.abc import Callable, Mapping
from html import escape
from typing import Any

import numpy as np
import pandas as pd
import plotly.express as px
import plotly.graph_objects as go
import streamlit as st

from graphinsight_core.analysis.latex import as_latex
from graphinsight_core.palette import SERIES_COLOURS
from graphinsight_core.store.exports import csv_line
from graphinsight_core.ui.shared.markup import file_stem, save_button

Trace = dict[str, Any]

_SYMBOLS = ("circle", "diamond", "square", "triangle-up", "cross", "triangle-down", "star", "x")
_GRID = "rgba(127, 138, 154, 0.22)"
# It stays pale, so that one colour of text reads on all of it.
_SCORE_SCALE = [[0, "#fdf3e1"], [0.5, "#b9dcf0"], [1, "#4fa3d9"]]
_AXIS = {
    "showgrid": True,
    "gridcolor": _GRID,
    "zeroline": False,
    "automargin": True,
    "fixedrange": True,
    "tickfont": {"size": 14},
}
_LEGEND = {"orientation": "h", "yref": "container", "y": 1, "yanchor": "top", "x": 0, "title": None}
_SERIES: Trace = {"color": "series", "color_discrete_sequence": SERIES_COLOURS}
_SERIES |= {"symbol": "series", "symbol_sequence": _SYMBOLS, "facet_col_spacing": 0.035}
_HOVER = {"mean": ":.2f", "low": ":.2f", "high": ":.2f", "n": ":,"}
_CELLS: Trace = {"colorscale": _SCORE_SCALE, "zmin": 0, "zmax": 1, "xgap": 2, "ygap": 2}
_CELLS |= {"texttemplate": "%{z:.2f}", "textfont": {"color": "#1b2330", "size": 13}}
_CELLS |= {
    "hoverongaps": False,
    "hovertemplate": "%{y}<br>%{x}<br>%{z:.2f} (%{customdata[0]:.2f} to "
    "%{customdata[1]:.2f}), of %{customdata[2]:,} asked<extra></extra>",
}
_HELP = {
    "Paper's score": "Yes or no: 1 or 0. Number: 1 less the relative error. Set: Jaccard. "
    "In brackets, the 95% interval.",
    "Exact match": "The share of answers that are wholly right, with its 95% interval.",
    "Difference": "The mean gain on the same questions, with its 95% interval.",
    "Result": "Better or worse if p, corrected for the number of rows, is below 0.05.",
    "Wilcoxon p": "The two-sided signed-rank test, on each graph's mean difference.",
    "Holm p": "That p, corrected for making one test a row.",
    "Fixed": "Answers that were not exact before, and are now.",
    "Broke": "Answers that were exact before, and are not now.",
    "Facts found by": "Where code looks them up, only the gain over Lookup is the model's part.",
    "Calls": "How many prompts the model was sent, second turns included.",
    "Uncached tokens": "Those that the model had to read afresh, and those that it wrote.",
    "Cached tokens": "Those of the prompt that the model did not have to read again.",
    "Model failed": "The server or model gave no reply. These are unscored, and retried on resume.",
}


def draw(figure: go.Figure, about: str) -> None:
    """Its corner has a button that saves it as SVG, and under it is one for its data."""
    as_svg = {"format": "svg", "filename": (name := file_stem(about))}
    config = {"modeBarButtons": [["toImage"]], "toImageButtonOptions": as_svg, "displaylogo": False}
    st.plotly_chart(figure, config=config, alt=about, key=about)
    about = "Saves the figure's numbers. The camera in its corner saves the figure as SVG."
    _save_button("Data (CSV)", lambda: figure_csv(figure), f"{name}.csv", about)


def _save_button(label: str, content: Callable[[], str], file: str, about: str) -> None:
    with st.container(horizontal_alignment="right", key=f"save_{file}"):
        save_button(label, content, file, about, type="tertiary")


def figure_csv(figure: go.Figure) -> str:
    """The table that the figure was drawn from."""
    table = pd.DataFrame(figure.layout.meta["rows"] if figure.layout.meta else [])
    rows = (table.columns, *table.astype(object).fillna("").itertuples(index=False))
    return "\N{BYTE ORDER MARK}" + "".join(map(csv_line, rows))


def joined(tables: Mapping[str, pd.DataFrame], column: str) -> pd.DataFrame:
    """The tables one under the other, with each one's name in a new column."""
    parts = (table.assign(**{column: name}) for name, table in tables.items())
    return pd.concat(parts, ignore_index=True)


def means_figure(
    table: pd.DataFrame, along: pd.Series, series: pd.Series, titles: tuple[str, str], **how: Any
) -> go.Figure:
    """Each row's `mean`, with its interval from `low` to `high`, at its place `along` an axis.

    `titles` are those of that axis and of the means. `how` is for Plotly Express's `scatter`: a
    panel for each value of `facet_col`, say, or the means on the x axis with `orientation="h"`.
    """
    rows = table.reindex(columns=["mean", "low", "high", "n"])
    rows = rows.assign(along=along, series=series.astype(str).map(escape))
    rows = rows.assign(above=rows["high"] - rows["mean"], below=rows["mean"] - rows["low"])
    place, value = ("y", "x") if how.get("orientation") == "h" else ("x", "y")
    how |= {
        place: "along",
        value: "mean",
        f"error_{value}": "above",
        f"error_{value}_minus": "below",
    }
    labels = {"along": titles[0], "mean": titles[1], "low": "From", "high": "To", "n": "Asked"}
    figure = px.scatter(rows, **_SERIES, labels=labels, hover_data=_HOVER, **how)
    figure.update_traces(marker_size=9, **{f"error_{value}": {"width": 0, "thickness": 1.2}})
    figure.update_layout({f"{value}axis_range": [-0.04, 1.04]})
    # The panels share one y axis, and each is titled by its value alone.
    figure.update_traces(yaxis="y").update_xaxes(anchor="y")
    layout = figure.to_dict()["layout"]
    extra_axes = {key for key in layout if key.startswith("yaxis")} - {"yaxis"}
    figure = go.Figure(figure.data, {key: layout[key] for key in layout.keys() - extra_axes})
    for title in figure.layout.annotations:
        title.text = f"<b>{escape(title.text.partition('=')[2])}</b>"
    return finished(figure, table)


def heat_map(
    table: pd.DataFrame,
    columns: Mapping[Any, str],
    rows: Mapping[Any, str],
    titles: tuple[str, ...],
) -> go.Figure:
    """Each cell's `mean`. `titles` are of the columns, the rows and the means.

    The table's first two columns are a cell's row and column, which the mappings order and label.
    """
    grid = table.pivot(index=table.columns[0], columns=table.columns[1])
    means, *details = (grid[name].reindex(rows, columns=columns).to_numpy(float) for name in _HOVER)
    colorbar = {"title": {"text": titles[2], "side": "right"}, "thickness": 12}
    cells = go.Heatmap(_CELLS, z=means.tolist(), customdata=np.dstack(details), colorbar=colorbar)
    figure = go.Figure(cells.update(x=list(columns.values()), y=list(rows.values())))
    finished(figure, table).update_layout(height=max(230, 150 + 24 * len(rows)), margin_t=8)
    figure.update_xaxes(title_text=titles[0], type="category", showgrid=False)
    return figure.update_yaxes(
        title_text=titles[1], type="category", showgrid=False, autorange="reversed"
    )


def finished(figure: go.Figure, table: pd.DataFrame) -> go.Figure:
    """Gives a figure the common look, and its numbers for `figure_csv`."""
    entries = len({trace.name for trace in figure.data})
    legend_rows = 1 + entries // 7 if entries > 1 else 0
    above = (30 if figure.layout.annotations else 12) + 22 * legend_rows
    margin = {"l": 8, "r": 12, "t": above, "b": 48}
    figure.update_xaxes(_AXIS).update_yaxes(_AXIS)
    figure.update_layout(legend=_LEGEND, showlegend=entries > 1, margin=margin, height=380)
    return figure.update_layout(meta={"rows": table.astype(object).to_dict("records")})


def show_table(table: pd.DataFrame, number_format: str = "localized") -> None:
    def column(name: str) -> object:
        if pd.api.types.is_numeric_dtype(table[name]):
            return st.column_config.NumberColumn(help=_HELP.get(name), format=number_format)
        return st.column_config.TextColumn(help=_HELP.get(name))

    config = {name: column(name) for name in table}
    st.dataframe(table, hide_index=True, height="content", row_height=30, column_config=config)  # type: ignore[call-overload]
    name = f"table-{zlib.crc32(table.to_csv().encode(errors='replace')):08x}.tex"
    _save_button("LaTeX", lambda: as_latex(table), name, "Saves this table for a paper.")

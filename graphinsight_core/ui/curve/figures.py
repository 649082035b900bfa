"""Measured curves as figures."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from html import escape

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from graphinsight_core.analysis.curves import Bin, Interval, Measurement
from graphinsight_core.datasets.probes import CHANCE
from graphinsight_core.methods.curve import BIN_BORDERS, assumed_recall
from graphinsight_core.models.protocol import short_name
from graphinsight_core.palette import NEUTRAL, REGION_TINTS
from graphinsight_core.ui.shared.charts import (
    SCORE_SCALE,
    Trace,
    axis,
    frame,
    series_look,
    with_data,
)

_ACROSS = "Position of the fact in the description"


def curve_figure(made: Measurement | None) -> go.Figure:
    """Accuracy and probability with their counts, over the suggested head and tail."""
    if made is None:
        return _over_references([])
    fewest, most = (pick(each.n for each in made.bins) for pick in (min, max))
    span = f"{most:,}" if fewest == most else f"{fewest:,} to {most:,}"
    sides = _by_side(made)
    lines = {f"Accuracy, {span} {made.unit} a point": made}
    lines |= {f"The asked node comes {side}": part for side, part in sides.items()}
    traces = [
        _series(name, part.bins, [each.accuracy for each in part.bins], number)
        for number, (name, part) in enumerate(lines.items())
    ]
    if made.has_probabilities:
        name = "Probability of the right answer"
        traces.append(_series(name, made.bins, [each.recall for each in made.bins], len(traces)))
    figure = _over_references(traces, level=made.chance)
    alpha, beta = made.ends
    ends = ((0, alpha / 100, REGION_TINTS["head"]), (1 - beta / 100, 1, REGION_TINTS["tail"]))
    for name, (start, end, tint) in zip(("α", "β"), ends, strict=True):
        if end > start:
            label = {"text": name, "textposition": "top center"}
            figure.add_vrect(start, end, fillcolor=tint, line_width=0, layer="below", label=label)
    parts = [_table([part]).assign(side=side) for side, part in sides.items()]
    return with_data(figure, pd.concat([_table([made]), *parts]))


def _by_side(made: Measurement) -> dict[str, Measurement]:
    """Empty unless the asked node stood on either side of its sentences."""
    sides = {"first": True, "second": False} if made.sides else {}
    return {
        side: replace(made, observations=tuple(o for o in made.observations if o.is_first is first))
        for side, first in sides.items()
    }


def _table(measurements: Sequence[Measurement]) -> pd.DataFrame:
    return pd.DataFrame(
        {"model": made.model, "edges": made.edges} | each.flat()
        for made in measurements
        for each in made.bins
    )


def models_figure(measurements: Sequence[Measurement]) -> go.Figure:
    """Accuracy, since not every model gives probabilities. Each line says what it was asked."""
    traces = [
        _series(
            f"{short_name(made.model)}, {made.edges:,} edges, "
            + ("neighbours" if made.unit == "neighbours" else "weights"),
            made.bins,
            [each.accuracy for each in made.bins],
            number,
        )
        for number, made in enumerate(measurements)
    ]
    return with_data(_over_references(traces, "Accuracy, with 95% interval"), _table(measurements))


def found_figure(compared: Mapping[str, Measurement]) -> go.Figure:
    """What the heads found comes first, and has a chance line of its own."""
    found, answered, *_ = compared.values()
    traces = [
        _series(label, made.bins, [each.accuracy for each in made.bins], number)
        for number, (label, made) in enumerate(compared.items())
    ]
    figure = _over_references(traces, "Found, or answered rightly", answered.chance)
    line = {"color": series_look(0)["color"], "dash": "dot"}
    name = f"Found by chance ({found.chance:.2f})"
    figure.add_scatter(x=[0, 1], y=[found.chance] * 2, name=name, mode="lines", line=line)
    parts = (_table([made]).assign(line=label) for label, made in compared.items())
    return with_data(figure, pd.concat(parts))


def lengths_figure(measurements: Sequence[Measurement]) -> go.Figure:
    """A row a length, of the values that its finding rests on. Empty where nothing was asked."""
    starts, ends = BIN_BORDERS[:-1], BIN_BORDERS[1:]
    rows = [[{b.start: b for b in made.bins}.get(s) for s in starts] for made in measurements]
    trace: Trace = {
        "type": "heatmap",
        "x": [_span(*borders) for borders in zip(starts, ends, strict=True)],
        "y": [f"{made.edges:,}" for made in measurements],
        "z": [[cell and cell.recall.mean for cell in row] for row in rows],
        "hovertext": [[cell and _details(cell, cell.recall) for cell in row] for row in rows],
        "colorbar": {"title": {"text": "Recall", "side": "right"}, "thickness": 12},
        "textfont": {"color": "#1b2330", "size": 14},
    }
    trace |= {"texttemplate": "%{z:.2f}", "hoverinfo": "text", "hoverongaps": False}
    trace |= {"colorscale": SCORE_SCALE, "zmin": 0, "zmax": 1, "xgap": 2, "ygap": 2}
    across = axis(_ACROSS, showgrid=False, type="category")
    down = axis("Length (edges)", showgrid=False, type="category", autorange="reversed")
    layout = frame(max(230, 110 + 55 * len(rows)), xaxis=across, yaxis=down)
    margin = {"l": 8, "r": 8, "t": 16, "b": 48}
    return with_data(go.Figure([trace], layout | {"margin": margin}), _table(measurements))


def _over_references(
    traces: list[Trace], y_title: str = "Recall, with 95% interval", level: float = CHANCE
) -> go.Figure:
    along = np.linspace(0, 1, 101)
    assumed = {"name": "The paper's U (assumed)", "x": along, "y": assumed_recall(along)}
    chance = {"name": f"Chance ({level:.2f})", "x": [0, 1], "y": [level] * 2}
    references = [
        each | {"mode": "lines", "hoverinfo": "skip", "line": {"color": NEUTRAL, "dash": dash}}
        for each, dash in ((assumed, "dash"), (chance, "dot"))
    ]
    across = axis(_ACROSS, range=[-0.01, 1.01], tickformat=".0%")
    layout = frame(xaxis=across, yaxis=axis(y_title, range=[0, 1.06]))
    layout["margin"] |= {"t": 36}
    return go.Figure([{"type": "scatter"} | each for each in [*traces, *references]], layout)


def _series(name: str, bins: Sequence[Bin], values: Sequence[Interval], number: int) -> Trace:
    look = series_look(number)
    above, below = [v.high - v.mean for v in values], [v.mean - v.low for v in values]
    return {
        "mode": "lines+markers",
        "name": escape(name),
        "x": [each.position + 0.003 * number for each in bins],  # so that intervals do not overlap
        "y": [value.mean for value in values],
        "marker": look,
        "line": {"color": look["color"], "width": 2.5},
        "error_y": {"array": above, "arrayminus": below, "width": 0, "thickness": 1.2},
        "hovertext": [*map(_details, bins, values)],
        "hoverinfo": "text",
    }


def _span(start: float, end: float) -> str:
    return f"{100 * start:g}–{100 * end:g}%"


def _details(each: Bin, value: Interval) -> str:
    return f"{_span(each.start, each.end)}: {value}<br>{each.n:,} facts asked for"

"""Measured curves as figures."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from graphinsight_core.analysis.curves import Measurement
from graphinsight_core.datasets.probes import CHANCE
from graphinsight_core.methods.curve import BIN_BORDERS, assumed_recall
from graphinsight_core.models.protocol import short_name
from graphinsight_core.palette import NEUTRAL, REGION_TINTS
from graphinsight_core.ui.shared.charts import heat_map, joined, means_figure

_COLUMNS = ["edges", "span", "position", "mean", "low", "high", "n"]
_ACROSS = "Position of the fact in the text"
_PROBABILITY = "Probability of the right answer (click to show)"
_RECALL = "Recall, with 95% interval"


def _span(start: float, end: float) -> str:
    return f"{100 * start:g}–{100 * end:g}%"


def _bins(made: Measurement, value: str = "accuracy") -> pd.DataFrame:
    """A row for each bin, with the mean and interval of its `accuracy` or its `recall`."""
    rows = [
        (made.edges, _span(each.start, each.end), each.position, *getattr(each, value), each.n)
        for each in made.bins
    ]
    return pd.DataFrame(rows, columns=_COLUMNS)


def _curves(lines: Mapping[str, pd.DataFrame], title: str, chance: float = CHANCE) -> go.Figure:
    """The lines, over the paper's assumed U and the chance line."""
    table = joined(lines, "line")
    # Each line is nudged aside, so that intervals do not overlap.
    along = table["position"] + 0.003 * table.groupby("line", sort=False).ngroup()
    figure = means_figure(table, along, table["line"], (_ACROSS, title), hover_name=table["span"])
    figure.update_traces(mode="lines+markers", line_width=2.5, showlegend=True)
    places = np.linspace(0, 1, 101)
    _add_reference(figure, "The paper's U (assumed)", places, assumed_recall(places), "dash")
    _add_reference(figure, f"Chance ({chance:.0%})", [0, 1], [chance, chance])
    figure.update_yaxes(tickformat=".0%")
    return figure.update_xaxes(range=[-0.01, 1.01], tickformat=".0%")


def _add_reference(
    figure: go.Figure, name: str, x: ArrayLike, y: ArrayLike, dash: str = "dot"
) -> None:
    line = {"color": NEUTRAL, "dash": dash}
    figure.add_scatter(name=name, x=x, y=y, mode="lines", line=line, hoverinfo="skip")


def curve_figure(made: Measurement | None) -> go.Figure:
    """Accuracy and probability with their counts, over the suggested head and tail."""
    if made is None:
        return _curves({"": pd.DataFrame(columns=_COLUMNS)}, _RECALL)
    fewest, most = (pick(each.n for each in made.bins) for pick in (min, max))
    span = f"{most:,}" if fewest == most else f"{fewest:,} to {most:,}"
    lines = {f"Recall, {span} {made.unit} a point": _bins(made)}
    if made.sides:  # the asked node stood on either side of its sentences
        for side, is_first in (("first", True), ("second", False)):
            of_side = tuple(each for each in made.observations if each.is_first is is_first)
            lines[f"The asked node comes {side}"] = _bins(replace(made, observations=of_side))
    if made.has_probabilities:
        lines[_PROBABILITY] = _bins(made, "recall")
    figure = _curves(lines, _RECALL, made.chance)
    figure.update_traces(visible="legendonly", selector={"name": _PROBABILITY})
    alpha, beta = made.ends
    ends = ((0, alpha / 100, REGION_TINTS["head"]), (1 - beta / 100, 1, REGION_TINTS["tail"]))
    for name, (start, end, tint) in zip(("head", "tail"), ends, strict=True):
        if end > start:
            label = {"text": name, "textposition": "top center"}
            figure.add_vrect(start, end, fillcolor=tint, line_width=0, layer="below", label=label)
    return figure


def models_figure(measurements: Sequence[Measurement]) -> go.Figure:
    """Accuracy, since not every model gives probabilities. Each line says what it was asked."""
    lines = {}
    for made in measurements:
        asked = "neighbours" if made.unit == "neighbours" else "weights"
        lines[f"{short_name(made.model)}, {made.edges:,} edges, {asked}"] = _bins(made)
    return _curves(lines, "Accuracy, with 95% interval")


def found_figure(compared: Mapping[str, Measurement]) -> go.Figure:
    """What the heads found comes first, and has a chance line of its own, in its colour."""
    found, answered, *_ = compared.values()
    lines = {label: _bins(made) for label, made in compared.items()}
    figure = _curves(lines, "Found, or answered rightly", answered.chance)
    _add_reference(figure, f"Found by chance ({found.chance:.0%})", [0, 1], [found.chance] * 2)
    return figure.update_traces(line_color=figure.data[0].marker.color, selector=-1)


def lengths_figure(measurements: Sequence[Measurement]) -> go.Figure:
    """A row a length, of the values that its finding rests on. Empty where nothing was asked."""
    table = pd.concat(_bins(made, "recall") for made in measurements)
    spans = {_span(*borders): _span(*borders) for borders in pairwise(BIN_BORDERS)}
    lengths = {made.edges: f"{made.edges:,}" for made in measurements}
    return heat_map(table, spans, lengths, (_ACROSS, "Length (edges)", "Recall"))

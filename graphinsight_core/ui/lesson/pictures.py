"""What a step is made of, as HTML. assets/lesson.js brings it to life, and needs no library."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import NamedTuple

import numpy as np

from graphinsight_core.analysis.curves import Interval
from graphinsight_core.encodings.lines import sentence
from graphinsight_core.evaluation.trials import Trial
from graphinsight_core.graphs.coordinates import coordinates
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.graphs.summary import counted
from graphinsight_core.methods.layout import Layout
from graphinsight_core.palette import NEUTRAL, SERIES_COLOURS, SUBGRAPH_COLOURS
from graphinsight_core.ui.shared.answer_html import heading_html, quote_html, truth_in_words
from graphinsight_core.ui.shared.layout_views import subgraph_strip
from graphinsight_core.ui.shared.markup import tag
from graphinsight_core.ui.shared.sliders import SLIDERS


def box(style: str, *parts: str) -> str:
    return f'<div class="gi-{style}">{"".join(parts)}</div>'


def paragraphs(*texts: str) -> str:
    return "".join(tag("p", "said", text) for text in texts if text)


@dataclass(frozen=True)
class Guess:
    question: str
    options: tuple[str, ...]
    right: str
    why: str = ""

    def html(self) -> str:
        buttons = (
            f'<button data-right="{int(each == self.right)}">{escape(each)}</button>'
            for each in self.options
        )
        return box(
            "guess",
            tag("p", "asked", self.question),
            box("options", *buttons),
            '<p class="gi-marked" aria-live="polite"></p>',
            tag("p", "why", self.why) if self.why else "",
        )


def nearest_share(question: str, shares: Sequence[float], measured: float) -> Guess:
    options = {f"About {share:.0%}": abs(share - measured) for share in shares}
    return Guess(question, tuple(options), min(options, key=options.__getitem__))


@dataclass(frozen=True)
class Scene:
    """Predict, see, explain. `shown` is there from the start, and the rest after the guess.

    The tour asks for no guess, and leaves out whatever is wrapped in `lesson_only`.
    """

    idea: str
    guess: Guess | None
    shown: str = ""
    seen: str = ""
    explained: str = ""
    credit: str = ""

    def html(self) -> str:
        skip = '<button class="gi-skip">Just show me</button>'
        words = [paragraphs(self.idea), lesson_only(self.guess.html() + skip) if self.guess else ""]
        waiting = tag("div", "waiting", "Guess first. The model's real answers then appear here.")
        later = box("later", self.seen, tag("p", "quiet", self.credit))
        parts = box("words", *words), box("pictures", self.shown or lesson_only(waiting), later)
        explained = box("later gi-explained", self.explained)
        return box("scene" if self.guess else "scene gi-open", *parts, explained)


def lesson_only(html: str) -> str:
    return box("lesson-only", html)


def frames(label: str, by_name: Mapping[str, str]) -> str:
    """A slider through several states of one picture."""
    slider = f'<input type="range" min="0" max="{len(by_name) - 1}" value="0">'
    states = (
        f'<div class="gi-frame" data-name="{escape(name)}" hidden>{html}</div>'
        for name, html in by_name.items()
    )
    control = f"<label><span>{escape(label)} <b></b></span>{slider}</label>"
    return box("frames", control, *states)


def _network(graph: Graph, edges: Iterable[str], nodes: Iterable[tuple[float, str]]) -> str:
    """`edges` are each line's attributes, and `nodes` each circle's radius and label."""
    points = coordinates(graph)
    spots = (10 + 80 * (points - points.min(0)) / np.ptp(points, axis=0)).round(1).tolist()
    parts = []
    for edge, attributes in zip(graph.edges, edges, strict=True):
        (x1, y1), (x2, y2) = (spots[graph.index[end]] for end in edge[:2])
        parts.append(f'<line x1="{x1}%" y1="{y1}%" x2="{x2}%" y2="{y2}%" {attributes}/>')
    for (x, y), (radius, label) in zip(spots, nodes, strict=True):
        parts.append(f'<circle cx="{x}%" cy="{y}%" r="{radius:.1f}"/>')
        parts.append(f'<text x="{x}%" y="{y}%">{escape(label)}</text>')
    about = f"A network of {len(graph.nodes)} nodes and {len(graph.edges)} edges"
    return f'<svg class="gi-network" role="img" aria-label="{about}">{"".join(parts)}</svg>'


def network(graph: Graph, styles: Mapping[int, str]) -> str:
    """`styles` are of edges."""
    edges = (_of_edge(number, styles) for number in range(len(graph.edges)))
    return _network(graph, edges, ((11, name) for name in graph.nodes))


def network_of_shares(graph: Graph, shares: Iterable[float]) -> str:
    """Each node's area and label give its share."""
    nodes = ((75 * n**0.5, f"{name} {n:.0%}") for name, n in zip(graph.nodes, shares, strict=True))
    return _network(graph, ("" for _ in graph.edges), nodes)


def landing(raw: Layout, placed: Layout) -> str:
    """A graph's top subgraphs, the three sliders, and Sequence's strip, which follows them."""
    graph, ranks = placed.graph, placed.placement.blocks.of_edge.tolist()
    edges = (
        f'style="stroke: {SUBGRAPH_COLOURS[n]}; stroke-width: 5"'
        if n < len(SUBGRAPH_COLOURS)
        else ""
        for n in ranks
    )
    sliders = (
        f'<label><span>{label}: <b></b></span><input type="range" max="{most}" '
        f'step="{step}" value="{getattr(placed.settings, name)}"></label>'
        for name, (label, most, step) in SLIDERS.items()
    )
    drawing = _network(graph, edges, ((3, "") for _ in graph.nodes))
    data = escape(json.dumps(subgraph_strip({"As it came": raw, "Reordered": placed}).data))
    strip = f'<div class="gi-strip" data-strip="{data}"></div>'
    return box("landing", box("pair", box("stack", *sliders), drawing), strip)


def _of_edge(number: int, styles: Mapping[int, str]) -> str:
    style = styles.get(number)
    return f'data-edge="{number}"' + (f' class="gi-{style}"' if style else "")


def sentences(graph: Graph, styles: Mapping[int, str], size: str = "small") -> str:
    """The whole description at a glance; or, in large type, to scroll in."""
    lines = (
        f"<div {_of_edge(number, styles)}>{escape(text)}</div>"
        for number, text in enumerate(map(sentence, graph.edges))
    )
    return box(f"sentences gi-{size}", *lines)


def excerpt(graph: Graph, place: int) -> str:
    """One sentence, lit, between its neighbours and a count of the rest."""
    first, end = max(0, place - 1), min(len(graph.edges), place + 2)
    lines = [
        tag("div", "lit" if n == place else "", sentence(graph.edges[n])) for n in range(first, end)
    ]
    after = len(graph.edges) - end
    above = f"… {counted(first, 'more sentence')} above" if first else "The text begins"
    below = f"… {counted(after, 'more sentence')} below" if after else "The text ends"
    return box("sheet gi-excerpt", tag("div", "quiet", above), *lines, tag("div", "quiet", below))


def reply(trial: Trial, label: str) -> str:
    """The model's last words, beside the truth."""
    made, truth = trial.attempt.exchanges[-1].completion, truth_in_words(trial.question)
    heading = heading_html(f"{label}. Truth: {truth}", trial.verdict)
    return box("reply-box", heading, quote_html(made.prefill, made.text))


def marks(answers: Mapping[float, bool | None]) -> str:
    """A row to stand above a chart: right, wrong or not yet tried, by place from 0 to 1."""
    looks = {True: ("right", "✓"), False: ("wrong", "✗"), None: ("untried", "○")}
    spans = (
        f'<b class="gi-{looks[is_right][0]}" style="left: {place:.1%}">{looks[is_right][1]}</b>'
        for place, is_right in answers.items()
    )
    return box("answers", tag("span", "quiet", "This fact"), *spans)


def chart(
    series: Mapping[str, Sequence[tuple[float, Interval]]], chance: float, drawn_to: float = 1
) -> str:
    """Shares right by position, faint past `drawn_to`. It is drawn in per cent, not scaled."""

    def line(start: tuple[float, float], end: tuple[float, float], style: str) -> str:
        (x1, y1), (x2, y2) = ((round(100 * x, 1), round(100 - 100 * y, 1)) for x, y in (start, end))
        return f'<line x1="{x1}%" y1="{y1}%" x2="{x2}%" y2="{y2}%" style="{style}"/>'

    parts, keys = [], []
    for level in (0, 0.5, 1):
        parts.append(line((0, level), (1, level), f"stroke: {NEUTRAL}55"))
        parts.append(f'<text x="-6" y="{100 - 100 * level}%">{level:.0%}</text>')
    parts.append(line((0, chance), (1, chance), f"stroke: {NEUTRAL}; stroke-dasharray: 2 5"))
    for (name, points), colour, symbol in zip(series.items(), SERIES_COLOURS, "●◆■▲", strict=False):
        last = None
        for x, value in points:
            look = f"stroke: {colour}; opacity: {1 if x <= drawn_to else 0.35}"
            parts.append(line(last or (x, value.mean), (x, value.mean), f"{look}; stroke-width: 4"))
            parts.append(line((x, value.low), (x, value.high), look))
            place = f'x="{100 * x:.1f}%" y="{100 - 100 * value.mean:.1f}%"'
            look += f"; fill: {colour}"
            parts.append(f'<text class="gi-point" {place} style="{look}">{symbol}</text>')
            last = x, value.mean
        keys.append(f'<span><b style="color: {colour}">{symbol}</b> {escape(name)}</span>')
    about = "The share of answers that are right, by the place of the fact in the text"
    axis = (
        tag("span", "quiet", each) for each in ("Start", "Place of the fact in the text", "End")
    )
    svg = f'<svg role="img" aria-label="{about}">{"".join(parts)}</svg>'
    keys += ["<span>┈ a blind guess</span>", "<span>│ 95% interval</span>"]
    return box("chart", svg, box("axis", *axis)) + box("keys", "<b>Right answers:</b>", *keys)


class Score(NamedTuple):
    label: str
    right: Interval
    cost: str = ""
    is_code: bool = False  # no model was asked


def scores(groups: Mapping[str, Iterable[Score]]) -> str:
    """A bar a method, under a heading a model."""
    parts = []
    for heading, rows in groups.items():
        parts.append(tag("div", "group", heading))
        for label, (mean, low, high), cost, is_code in rows:
            colour = NEUTRAL if is_code else SERIES_COLOURS[0]
            bar = f'<i style="width: {mean:.0%}; background: {colour}"></i>'
            bar += f'<u style="left: {low:.0%}; width: {high - low:.0%}"></u>'
            figure = f"<span><b>{mean:.0%}</b> {tag('span', 'quiet', cost)}</span>"
            parts.append(box("score", tag("span", "text", label), box("track", bar), figure))
    about = (
        "Answers that are wholly right; the line is the 95% interval. A call is one request to "
        "the model, and a token is a bit of a word."
    )
    return box("scores", *parts, tag("div", "quiet", about))

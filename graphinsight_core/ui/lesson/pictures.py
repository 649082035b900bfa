"""What a step is made of, as HTML. assets/lesson.js brings it to life, and needs no library.

Between frames, elements with the same `data-key` glide from the old place to the new.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from graphinsight_core.analysis.curves import Interval
from graphinsight_core.encodings.lines import sentence
from graphinsight_core.evaluation.trials import Trial
from graphinsight_core.graphs.coordinates import coordinates
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.palette import BLOCK_COLOURS, NEUTRAL
from graphinsight_core.ui.shared.answer_html import heading_html, quote_html
from graphinsight_core.ui.shared.markup import tag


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
    """Predict, see, explain. `shown` is there from the start, and the rest after the guess."""

    idea: str
    guess: Guess | None
    shown: str = ""
    seen: str = ""
    explained: str = ""
    credit: str = ""

    def html(self) -> str:
        skip = '<button class="gi-skip">Just show me</button>'
        words = [paragraphs(self.idea), self.guess.html() + skip if self.guess else ""]
        waiting = tag("div", "waiting", "Guess first. The model's real answers then appear here.")
        pictures = [self.shown or waiting, box("later", self.seen, tag("p", "quiet", self.credit))]
        parts = box("words", *words), box("pictures", *pictures)
        explained = box("later gi-explained", self.explained)
        return box("scene" if self.guess else "scene gi-open", *parts, explained)


def frames(label: str, by_name: Mapping[str, str]) -> str:
    """A slider through several states of one picture."""
    slider = f'<input type="range" min="0" max="{len(by_name) - 1}" value="0">'
    states = (
        f'<div class="gi-frame" data-name="{escape(name)}" hidden>{html}</div>'
        for name, html in by_name.items()
    )
    control = f"<label><span>{escape(label)} <output></output></span>{slider}</label>"
    return box("frames", control, *states)


def network(
    graph: Graph, styles: Mapping[int, str] | None = None, shares: Sequence[float] = ()
) -> str:
    """`styles` are of edges. With `shares`, each node's area and label give its share."""
    points = coordinates(graph)
    spots = (10 + 80 * (points - points.min(0)) / np.ptp(points, axis=0)).round(1).tolist()
    parts = []
    for number, edge in enumerate(graph.edges):
        (x1, y1), (x2, y2) = (spots[graph.index[end]] for end in edge[:2])
        place = f'x1="{x1}%" y1="{y1}%" x2="{x2}%" y2="{y2}%"'
        parts.append(f"<line {place} {_of_edge(number, styles)}/>")
    for place_in_graph, (name, (x, y)) in enumerate(zip(graph.nodes, spots, strict=True)):
        share = shares[place_in_graph] if shares else None
        radius = 11 if share is None else round(75 * share**0.5, 1)
        label = escape(name) if share is None else f"{escape(name)} {share:.0%}"
        parts.append(
            f'<circle cx="{x}%" cy="{y}%" r="{radius}"/><text x="{x}%" y="{y}%">{label}</text>'
        )
    about = f"A network of {len(graph.nodes)} nodes and {len(graph.edges)} edges"
    return f'<svg class="gi-network" role="img" aria-label="{about}">{"".join(parts)}</svg>'


def _of_edge(number: int, styles: Mapping[int, str] | None) -> str:
    style = (styles or {}).get(number)
    return f'data-edge="{number}"' + (f' class="gi-{style}"' if style else "")


def sentences(graph: Graph, styles: Mapping[int, str] | None = None, size: str = "small") -> str:
    """The whole description at a glance; or, in large type, to scroll in."""
    lines = (
        f'<div data-key="{escape(text)}" {_of_edge(number, styles)}>{escape(text)}</div>'
        for number, text in enumerate(map(sentence, graph.edges))
    )
    return box(f"sentences gi-{size}", *lines)


def reply(trial: Trial, label: str) -> str:
    made = trial.attempt.exchanges[-1].completion
    return heading_html(label, trial.verdict) + quote_html(made.prefill, made.text)


def chart(series: Mapping[str, Sequence[tuple[float, Interval]]], chance: float) -> str:
    """Shares right by position. It is drawn in per cent, so its type is never scaled."""

    def line(start: tuple[float, float], end: tuple[float, float], style: str) -> str:
        (x1, y1), (x2, y2) = ((round(100 * x, 1), round(100 - 100 * y, 1)) for x, y in (start, end))
        return f'<line x1="{x1}%" y1="{y1}%" x2="{x2}%" y2="{y2}%" style="{style}"/>'

    parts, keys = [], []
    for level in (0, 0.5, 1):
        parts.append(line((0, level), (1, level), f"stroke: {NEUTRAL}55"))
        parts.append(f'<text x="-6" y="{100 - 100 * level}%">{level:.0%}</text>')
    parts.append(line((0, chance), (1, chance), f"stroke: {NEUTRAL}; stroke-dasharray: 2 5"))
    for (name, points), colour, symbol in zip(series.items(), BLOCK_COLOURS, "●◆■▲", strict=False):
        means = [(x, value.mean) for x, value in points]
        parts += (line(*ends, f"stroke: {colour}; stroke-width: 3") for ends in pairwise(means))
        for x, value in points:
            parts.append(line((x, value.low), (x, value.high), f"stroke: {colour}; opacity: 0.5"))
            place = f'x="{100 * x:.1f}%" y="{100 - 100 * value.mean:.1f}%"'
            parts.append(f'<text class="gi-point" {place} style="fill: {colour}">{symbol}</text>')
        keys.append(f'<span><b style="color: {colour}">{symbol}</b> {escape(name)}</span>')
    about = "The share of answers that are right, by the place of the fact in the text"
    axis = (
        tag("span", "quiet", each) for each in ("First", "Place of the fact in the text", "Last")
    )
    return (
        box("keys", *keys, "<span>┈ a blind guess</span>", "<span>│ 95% interval</span>")
        + tag("div", "quiet", "Answers that are right")
        + box(
            "chart",
            f'<svg role="img" aria-label="{about}">{"".join(parts)}</svg>',
            box("axis", *axis),
        )
    )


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
            colour = NEUTRAL if is_code else BLOCK_COLOURS[0]
            bar = f'<i style="width: {mean:.0%}; background: {colour}"></i>'
            bar += f'<u style="left: {low:.0%}; width: {high - low:.0%}"></u>'
            figure = f"<span><b>{mean:.0%}</b> {tag('span', 'quiet', cost)}</span>"
            parts.append(box("score", tag("span", "text", label), box("track", bar), figure))
    about = (
        "Answers that are wholly right; the line is the 95% interval. A question's cost is in "
        "calls, or requests to the model, and tokens, or bits of words."
    )
    return box("scores", *parts, tag("div", "quiet", about))

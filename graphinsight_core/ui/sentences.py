"""The description's text, in its blocks' colours; assets/sentences.js draws it."""

from collections.abc import Collection
from dataclasses import astuple
from typing import Any

import numpy as np

from graphinsight_core.encodings.lines import Section, isolated_lines, opening, sentence
from graphinsight_core.methods.layout import Layout
from graphinsight_core.methods.placement import Numbers
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.ui.components import OnPick, View
from graphinsight_core.ui.markup import shortened
from graphinsight_core.ui.sequence_data import REGION_LOOKS, colours_of, sequence_data

_MAX_SHOWN = 3000
_SHOWN_AT_EACH_END = 100  # of each region, past that


def sentences_view(
    layout: Layout, lit: Collection[int], on_pick: OnPick, *, live: MethodSettings, height: str
) -> View:
    return View("sentences", _data(layout, lit, live, height)).mount("sentences", on_pick)


def plain_sentences_view(
    layout: Layout, lit: Collection[int], on_pick: OnPick, *, height: str
) -> None:
    """In large type, with no blocks and no regions."""
    data = _data(layout, lit, None, height) | {"plain": True}
    View("sentences", data).mount("plain_sentences", on_pick)


def _data(
    layout: Layout, lit: Collection[int], live: MethodSettings | None, height: str
) -> dict[str, Any]:
    sequence = sequence_data(layout, _shown_positions(layout, lit), live)
    shown = sorted(sequence["edges"])
    return {
        "opening": opening(layout.graph),
        "sequence": sequence,
        "texts": {edge: sentence(layout.written[edge]) for edge in shown},
        "closing": shortened(Section.of(*isolated_lines(layout.graph.isolated)).text, 2000),
        "colours": colours_of(sequence["blocks"]),
        "regions": REGION_LOOKS,
        "lit": sorted(set(lit).intersection(shown)),
        "height": height,
    }


def _shown_positions(layout: Layout, lit: Collection[int]) -> Numbers:
    """All of them; or of a long description, the ends of each region and what is lit."""
    total = len(layout.order)
    if total <= _MAX_SHOWN:
        return np.arange(total)
    borders = np.cumsum([0, *astuple(layout.placement.regions)])
    near = (borders[:, None] + np.arange(-_SHOWN_AT_EACH_END, _SHOWN_AT_EACH_END)).ravel()
    return np.union1d(near.clip(0, total - 1), layout.positions[list(lit)[:_MAX_SHOWN]])

"""The description's text, in its blocks' colours; assets/sentences.js draws it."""

from collections.abc import Collection
from dataclasses import astuple

import numpy as np

from graphinsight_core.method.blocks import Numbers
from graphinsight_core.method.descriptions import isolated_line, opening, sentence
from graphinsight_core.method.layout import Layout
from graphinsight_core.method.tuning import Tuning
from graphinsight_core.ui.components import OnPick, mount
from graphinsight_core.ui.markup import shortened
from graphinsight_core.ui.sequence_data import REGION_LOOKS, colours_of, sequence_data

_MAX_SHOWN = 3000
_SHOWN_AT_EACH_END = 100  # of each region, past that


def sentences_view(
    layout: Layout, lit: Collection[int], on_pick: OnPick, *, live: Tuning, height: str
) -> None:
    sequence = sequence_data(layout, _shown_positions(layout, lit), live)
    told, shown = layout.told, sorted(sequence["edges"])
    data = {
        "opening": opening(layout.graph),
        "sequence": sequence,
        "texts": {edge: sentence(told[edge]) for edge in shown},
        "closing": shortened(isolated_line(layout.graph), 2000),
        "colours": colours_of(sequence["blocks"]),
        "regions": REGION_LOOKS,
        "lit": sorted(set(lit).intersection(shown)),
        "height": height,
    }
    mount("sentences", "sentences", data, on_pick)


def _shown_positions(layout: Layout, lit: Collection[int]) -> Numbers:
    """All of them; or of a long description, the ends of each region and what is lit."""
    total = len(layout.order)
    if total <= _MAX_SHOWN:
        return np.arange(total)
    borders = np.cumsum([0, *astuple(layout.placement.regions)])
    near = (borders[:, None] + np.arange(-_SHOWN_AT_EACH_END, _SHOWN_AT_EACH_END)).ravel()
    return np.union1d(near.clip(0, total - 1), layout.positions[list(lit)[:_MAX_SHOWN]])

"""Choosing a sample, or generating a graph."""

import streamlit as st

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.generators import (
    FAMILIES,
    MAX_DEGREE,
    MAX_EXTRA_EDGES,
    MAX_NODES,
    Recipe,
)
from graphinsight_core.graphs.samples import SAMPLES, sample_graph
from graphinsight_core.graphs.summary import headline
from graphinsight_core.ui.markup import literal
from graphinsight_core.ui.sources import Source, use_source


def sample_picker(source: Source) -> None:
    for name, sample in SAMPLES.items():
        st.button(
            sample.label,
            key=f"sample_{name}",
            on_click=use_source,
            args=(Source.of(name),),
            type="primary" if source.origin == name else "secondary",
            help=headline(sample_graph(name)),
            width="stretch",
        )
        st.caption(sample.about)


def generator_form(source: Source) -> None:
    start = source.origin if isinstance(source.origin, Recipe) else Recipe()

    def number(field: str, label: str, least: int, most: int, about: str) -> int:
        value: int = getattr(start, field)
        return st.number_input(label, least, most, value, key=f"recipe_{field}", help=about)

    with st.form("generator", border=False):
        family = st.selectbox(
            "Family",
            FAMILIES,
            index=list(FAMILIES).index(start.family),
            format_func=lambda key: f"{FAMILIES[key].label}: {FAMILIES[key].about}",
            key="recipe_family",
            help="The rule that decides which nodes are linked.",
        )
        left, right = st.columns(2)
        with left:
            nodes = number("nodes", "Nodes", 2, MAX_NODES, "They are named 0, 1, 2 and so on.")
            seed = number("seed", "Seed", 0, 2**32, "The same seed gives the same graph.")
            loops = number("self_loops", "Self-loops", 0, MAX_EXTRA_EDGES, "Added at random.")
            weighted = st.checkbox("Weights", start.weighted, help="Whole numbers from 1 to 5.")
        with right:
            degree = number("degree", "Mean degree", 1, MAX_DEGREE, "Trees and grids ignore it.")
            parts = number("parts", "Separate parts", 1, MAX_NODES // 2, "No edge joins two parts.")
            parallel = number(
                "parallel_edges", "Parallel edges", 0, MAX_EXTRA_EDGES, "Repeats of random edges."
            )
            directed = st.checkbox("Directed", start.directed, help="Edges point a random way.")
        wanted = st.form_submit_button(
            "Generate", type="primary", help="Replaces the current graph.", width="stretch"
        )
    if wanted:
        try:
            recipe = Recipe(family, nodes, degree, seed, weighted, directed, loops, parallel, parts)
        except InputError as error:
            st.error(literal(str(error)))
        else:
            use_source(Source.of(recipe))
            st.rerun()

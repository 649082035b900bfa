"""The graph that a visitor is working on, where it came from, and the link that restores it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields, replace

import streamlit as st

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.generators import FAMILIES, Recipe, generate
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.graphs.parts import Part, cut
from graphinsight_core.graphs.readers import Receipt
from graphinsight_core.graphs.samples import SAMPLES, sample_graph

FIRST_SAMPLE = "karate"
_OWN_FILE = "file"
_RECIPE_KEYS = [field.name for field in fields(Recipe) if field.name != "family"]
_LINK_KEYS = ("graph", *_RECIPE_KEYS, "part", "size", "centre")
_SOURCE = "source"


@dataclass(frozen=True)
class Source:
    """`origin` is a sample's name, a generator's recipe, or the receipt for a visitor's file."""

    origin: str | Recipe | Receipt
    whole: Graph
    graph: Graph  # the whole, or the chosen part of it
    part: Part | None = None

    @classmethod
    def of(cls, origin: str | Recipe) -> "Source":
        graph = sample_graph(origin) if isinstance(origin, str) else generate(origin)
        return cls(origin, graph, graph)

    def narrowed(self, part: Part | None) -> "Source":
        return replace(self, graph=cut(self.whole, part) if part else self.whole, part=part)


def to_link(source: Source) -> dict[str, str]:
    """A link holds nothing of a visitor's own file, not even its name."""
    if isinstance(source.origin, Receipt):
        return {"graph": _OWN_FILE}
    if isinstance(source.origin, str):
        link = {"graph": source.origin}
    else:
        recipe = asdict(source.origin)
        link = {"graph": recipe["family"]} | {key: str(int(recipe[key])) for key in _RECIPE_KEYS}
        link = {key: value for key, value in link.items() if value != "0" or getattr(Recipe, key)}
    if part := source.part:
        link |= {"part": part.kind, "size": str(part.size)}
        link |= {"centre": part.centre} if part.centre else {}
    return link


def from_link(link: Mapping[str, str]) -> Source:
    def number(key: str) -> int:
        if not (link.get(key, "").isdecimal() and len(link[key]) < 12):
            raise InputError(f"Its {key} should be a whole number.")
        return int(link[key])

    name = link.get("graph", FIRST_SAMPLE)
    if name == _OWN_FILE:
        raise InputError("It was made on an uploaded file, which a link does not carry.")
    if name in FAMILIES:
        given = {
            key: type(getattr(Recipe, key))(number(key)) for key in _RECIPE_KEYS if key in link
        }
        source = Source.of(Recipe(name, **given))
    elif name in SAMPLES:
        source = Source.of(name)
    else:
        raise InputError("It names no known sample or family of graphs.")
    if "part" in link:
        return source.narrowed(Part(link["part"], number("size"), link.get("centre", "")))
    return source


def current_source() -> Source:
    source: Source = st.session_state[_SOURCE]
    return source


def use_source(source: Source) -> None:
    st.session_state[_SOURCE] = source


def follow_link() -> str:
    """Take a new visitor's graph from the address, and keep the address true from then on.

    Returns why the link could not be followed, if it could not.
    """
    problem = ""
    if _SOURCE not in st.session_state:
        try:
            use_source(from_link(st.query_params.to_dict()))
        except InputError as error:
            problem = f"This link's graph could not be opened, so a sample is shown. {error}"
            use_source(Source.of(FIRST_SAMPLE))
    link = to_link(current_source())
    for key in _LINK_KEYS:
        if key in st.query_params and key not in link:
            del st.query_params[key]
    if changed := {key: value for key, value in link.items() if st.query_params.get(key) != value}:
        st.query_params.update(changed)
    return problem

"""The graph that a visitor is working on, where it came from, and the link that restores it."""

import secrets
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields

import streamlit as st

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.examples import EXAMPLES, FIRST_EXAMPLE, example_graph
from graphinsight_core.graphs.generators import FAMILIES, Recipe, generate
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.graphs.parts import Part, cut
from graphinsight_core.graphs.readers import Receipt
from graphinsight_core.ui.shared.address import Field, Link

_OWN_FILE = "file"
_RECIPE_KEYS = [each.name for each in fields(Recipe) if each.name != "family"]
_RECENT, _MOST_RECENT = "recent_sources", 3  # so that Back can return to a file


@dataclass(frozen=True)
class Source:
    """`origin` is an example's name, a generator's recipe, or the receipt for a visitor's file."""

    origin: str | Recipe | Receipt
    whole: Graph
    graph: Graph  # the whole, or the chosen part of it
    part: Part | None = None
    token: str = field(default_factory=lambda: secrets.token_hex(3), compare=False)

    @property
    def is_own_file(self) -> bool:
        return isinstance(self.origin, Receipt)

    @classmethod
    def of(cls, origin: str | Recipe) -> "Source":
        graph = example_graph(origin) if isinstance(origin, str) else generate(origin)
        return cls(origin, graph, graph)

    def narrowed(self, part: Part | None) -> "Source":
        return Source(self.origin, self.whole, cut(self.whole, part) if part else self.whole, part)


def to_link(source: Source) -> dict[str, str]:
    """A link holds nothing of a visitor's own file, not even its name."""
    if isinstance(source.origin, Receipt):
        return {"graph": _OWN_FILE, "upload": source.token}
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

    name = link.get("graph", FIRST_EXAMPLE)
    if name == _OWN_FILE:
        raise InputError("It was made on an uploaded file, which a link does not carry.")
    if name in FAMILIES:
        given = {
            key: type(getattr(Recipe, key))(number(key)) for key in _RECIPE_KEYS if key in link
        }
        source = Source.of(Recipe(name, **given))
    elif name in EXAMPLES:
        source = Source.of(name)
    else:
        raise InputError("It names no known example or family of graphs.")
    if "part" in link:
        return source.narrowed(Part(link["part"], number("size"), link.get("centre", "")))
    return source


def _recent() -> list[Source]:
    recent: list[Source] = st.session_state.setdefault(_RECENT, [])
    return recent


def _read(given: Link) -> Source:
    link = {key: values[-1] for key, values in given.items()}
    try:
        return next((each for each in _recent() if to_link(each) == link), None) or from_link(link)
    except InputError as error:
        problem = f"This link's graph could not be opened, so an example is shown. {error}"
        raise InputError(problem) from error


def _field() -> Field[Source]:
    return Field(
        "graph",
        Source.of(FIRST_EXAMPLE),
        _read,
        lambda source: {key: [value] for key, value in to_link(source).items()},
        more_keys=(*_RECIPE_KEYS, "part", "size", "centre", "upload"),
        pinned=True,
    )


def current_source() -> Source:
    use_source(source := _field().get())
    return source


def use_source(source: Source) -> None:
    """Only files are remembered for long, since a link makes any other graph anew."""
    files = [each for each in _recent() if each.is_own_file and each is not source]
    st.session_state[_RECENT] = [source, *files][:_MOST_RECENT]
    _field().set(source)


def carry_source() -> None:
    """A file is left out, since it is of no use to anyone who follows the link."""
    _field().carry(unless=lambda link: link.get("graph") == [_OWN_FILE])

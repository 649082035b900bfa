"""A cache is shared by all visitors, so its key must hold all that its result depends on."""

import dataclasses
import importlib
import pkgutil
import sys

import graphinsight_core
from graphinsight_core import Edge, Graph
from graphinsight_core.methods.layout import lay_out
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.methods.table import METHODS


def test_two_graphs_that_differ_only_in_name_keep_their_names():
    for name in ("Ann's patients", "Bob's copy"):
        graph = Graph.from_edges([Edge("a", "b"), Edge("b", "c")], name=name)
        assert lay_out(graph, METHODS["graphinsight"], MethodSettings()).graph.name == name


def test_no_field_of_a_possible_key_is_left_out_of_its_comparison():
    for module in pkgutil.walk_packages(graphinsight_core.__path__, "graphinsight_core."):
        if "__main__" not in module.name and ".embedded." not in module.name:
            importlib.import_module(module.name)
    left_out = {
        f"{kind.__name__}.{field.name}"
        for name, module in list(sys.modules.items())
        if name.startswith("graphinsight_core.")
        for kind in vars(module).values()
        if isinstance(kind, type) and dataclasses.is_dataclass(kind)
        for field in dataclasses.fields(kind)
        if not field.compare
    }
    # The first two follow from a text that is compared, and the last only names an upload.
    assert left_out <= {"Section.lines", "PromptText.spans", "Source.token"}

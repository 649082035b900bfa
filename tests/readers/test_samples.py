"""Whole files, as tools save them."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers import read_bytes, read_file
from tests.readers.helpers import FIXTURES, read, spelled

SHARED = Path(__file__).resolve().parents[3] / "shared"
# Each fixture's edges, and its nodes that have none.
EXPECTED = {
    "clusters.dot": ("b>c=3; old mill>b=2; old mill>c=2; c>de=1; de>old mill=1", ["the well"]),
    "d3.json": ("cafe>mill=2.5", ["well"]),
    "decimal_comma.csv": ("north~east=1.5; east~south=0.25; south~north=2", []),
    "desktop.cyjs": ("cafe>mill", []),
    "distances.csv": ("mill~bakery=4; mill~cafe corner=7; bakery~cafe corner=2", []),
    "gephi.csv": ("mill~bakery=2; bakery~cafe=3; cafe~cafe=1", []),
    "gephi.gexf": ("mill>1=2; 1>mill=1", ["2"]),
    "igraph.graphml": ("cafe~mill=2.5; mill~cafe=5", ["well"]),
    "lists.net": ("old mill>cafe; old mill>well; cafe>well; well>cafe", ["4"]),
    "mixed_directions.graphml": ("gate>hall; hall>yard; yard>hall", []),
    "networkx.edgelist": ("mill~cafe=2.5; cafe~well=4", []),
    "no_vertex_lines.net": ("1~4; 4~2; 2~5; 5~3", ["6"]),
    "out.konect": ("1~2=0.5; 2~3=4", []),
    "r_matrix.csv": ("East bank>mill=2; mill>mill=1; mill>cafe=0.5", []),
    "repeats.gml": ("2~Zürich & Bern=3; 2~Zürich & Bern=1.5", ["Zürich & Bern (2)"]),
    "sentences.txt": ("Jean Valjean~7=4; 7~007=0.5", ["St. Paul, MN", "b"]),
    "snap.txt": ("0>1; 1>0; 1>2", []),
    "symmetric.mtx": ("3~1=2.5; 2~1=10; 3~3=-1", ["4"]),
    "utf8_labels.gml": ("北京~São Paulo; São Paulo~Köln", []),
    "windows_1252.csv": ("Zürich~Genève; Genève~Besançon", []),
    "yed.graphml": ("old mill>cafe; cafe (2)>old mill", []),
}
SAVED_AGAIN = {
    "Windows line ends": lambda text: text.replace("\n", "\r\n").encode(),
    "old Mac line ends": lambda text: text.replace("\n", "\r").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "blank lines around": lambda text: f"\n \n{text}\n\n".encode(),
    "no last line end": lambda text: text.rstrip().encode(),
    "trailing spaces": lambda text: text.replace("\n", " \n").encode(),
    "code fence": lambda text: f"```text\n{text}```\n".encode(),
}


@pytest.mark.parametrize("name", sorted(path.name for path in FIXTURES.iterdir()))
def test_fixture(name):
    graph = read_file(FIXTURES / name).graph
    assert (spelled(graph), list(graph.isolated)) == EXPECTED[name]
    assert graph.name == name


@pytest.mark.parametrize("change", SAVED_AGAIN)
def test_saving_a_file_another_way_changes_nothing(change):
    for name in EXPECTED:
        text = (FIXTURES / name).read_text("cp1252" if "1252" in name else "utf-8")
        again = read(SAVED_AGAIN[change](text)).graph
        assert replace(again, name=name) == read_file(FIXTURES / name).graph, name


@pytest.mark.parametrize("wrong_name", ["graph.csv", "graph.JSON", "graph.xlsx", "graph.gml.gz"])
def test_the_extension_does_not_matter(wrong_name):
    for path in FIXTURES.iterdir():
        misnamed = read_bytes(path.read_bytes(), wrong_name).graph
        assert replace(misnamed, name=path.name) == read_file(path).graph, path.name


@pytest.mark.parametrize("folder", ["graph-files", "small-inputs"])
def test_public_files(folder):
    listing = SHARED / folder / "expected.json"
    if not listing.exists():
        pytest.skip(f"The public files in ../shared/{folder} are no part of a clone.")
    for name, expected in json.loads(listing.read_text("utf-8")).items():
        if "error" in expected:
            with pytest.raises(InputError, match=expected["error"]):
                read_file(listing.with_name(name))
            continue
        graph = read_file(listing.with_name(name)).graph
        total = sum(edge.weight for edge in graph.edges) if graph.weighted else None
        found = len(graph.nodes), len(graph.edges), graph.self_loops, total
        wanted = tuple(expected[key] for key in ("nodes", "edges", "self_loops", "weight_sum"))
        assert found == pytest.approx(wanted, abs=1e-5), name
        assert expected["directed"] in (None, graph.directed), name
        assert expected["example_label"] in graph.nodes, name

"""Triples, RDF, Parquet and tables of nodes; and asking where columns can be read two ways."""

import io
import json
import socket
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest
import rdflib

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.graph import Edge
from graphinsight_core.graphs.readers import ColumnError, ReadOptions, read_bytes, read_file
from graphinsight_core.graphs.summary import summarise

LABELLED = Path(__file__).parent.parent / "fixtures" / "labelled"
EXPECTED = json.loads((LABELLED / "expected.json").read_text("utf-8"))
SETTLING = {
    "contacts.dat": ReadOptions("2", "3", directed=False),
    "id_triples.txt": ReadOptions(relation="2"),
    "train2id.txt": ReadOptions(relation="3"),
}
TURTLE = """@prefix : <http://example.org/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:q1 a :Boat ; rdfs:label "Mouette"@fr, "Sea Gull"@en ; :built_in :Old%20Yard ; :length 12 ."""


def read(text, **options):
    return read_bytes(text.encode(), "file", ReadOptions(**options)).graph


@pytest.mark.parametrize("name", EXPECTED)
def test_labelled_inputs(name):
    expected = EXPECTED[name]
    if name in SETTLING or name == "mermaid.mmd":
        with pytest.raises(InputError, match=f"(?i){expected['or_error']}"):
            read_file(LABELLED / name)
    if name == "mermaid.mmd":
        return
    graph = read_file(LABELLED / name, SETTLING.get(name, ReadOptions())).graph
    found = vars(summarise(graph)) | {
        "first_edge": [*graph.edges[0][:2]],
        "relations": [*graph.relations] or None,
    }
    for key in ("nodes", "edges", "self_loops", "weight_sum", "first_edge", "relations"):
        assert found[key] == expected[key], key
    assert (
        expected["directed"] in (None, graph.directed) and expected["example_label"] in graph.nodes
    )


def test_a_question_about_columns_comes_with_the_first_rows():
    with pytest.raises(ColumnError) as asked:
        read_file(LABELLED / "contacts.dat")
    assert (len(asked.value.columns), asked.value.rows[0]) == (3, ["30420", "114", "207"])


@pytest.mark.parametrize(
    "rows",
    [
        [(n, n + 1, 1 + n % 5) for n in range(20)],
        [(n, 0, 1 + n % 5) for n in range(1, 20)],
        [(1 + n // 4, 101 + n % 7, 1 + n % 5) for n in range(24)],
        [(u, v, 1 + (u * v) % 9) for u in range(6) for v in range(u)],
    ],
    ids=["path", "star", "ratings", "clique"],
)
def test_plain_u_v_weight_asks_nothing(rows):
    graph = read("\n".join(" ".join(map(str, row)) for row in rows))
    assert graph.edges == tuple(Edge(str(u), str(v), w) for u, v, w in rows)


@pytest.mark.parametrize(
    "text",
    [
        "h\tr\tt\notter\teats\tperch\nperch\teats\tfly",
        "Subject;Predicate;Object\notter;eats;perch\nperch;eats;fly",
        "tail_id,head_id,relation_id\nperch,otter,eats\nfly,perch,eats",
        "otter|eats|perch\nperch|eats|fly",
        "otter perch eats\nperch fly eats",
        '[{"h": "otter", "r": "eats", "t": "perch"}, {"h": "perch", "r": "eats", "t": "fly"}]',
    ],
)
def test_triples(text):
    graph = read(text)
    assert graph.edges == (Edge("otter", "perch", None, "eats"), Edge("perch", "fly", None, "eats"))
    assert graph.directed and not read(text, related=False).relations


def test_sif_with_several_targets_and_a_lone_node():
    graph = read("a pp b c\nb pd d\nc pp d e\nd pd e\nlone")
    assert (len(graph.edges), graph.relations, graph.isolated) == (6, ("pd", "pp"), ("lone",))


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # rdflib's, of its own writers
@pytest.mark.parametrize("syntax", ["turtle", "nt", "xml", "json-ld", "trig", "nquads"])
def test_every_syntax_of_rdf(syntax):
    dataset = rdflib.Dataset()
    named = dataset.graph(rdflib.URIRef("http://example.org/g")).parse(data=TURTLE, format="turtle")
    graph = read((dataset if syntax in ("trig", "nquads") else named).serialize(format=syntax))
    assert set(graph.edges) == {
        Edge("Sea Gull", "Old Yard", None, "built_in"),
        Edge("Sea Gull", "12", None, "length"),
    }
    assert graph.type_of("Sea Gull") == "Boat"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"@context": "http://localhost/context", "@id": "a"}', "from the web"),
        (
            '{"@context": {"p": {"@id": "x:p", "@context": [["http://localhost/c"]]}}}',
            "from the web",
        ),
        (
            '<!DOCTYPE r [<!ENTITY e SYSTEM "http://localhost/e">]><rdf:RDF>&e;</rdf:RDF>',
            "entities",
        ),
        ("@prefix : <http://example.org/> .\n:a :b :c .\n:a :b", "RDF is broken"),
        ("The otter eats perch.\nThe heron eats eels.\nBoth live here.", "prose"),
        ("It was late, and the ferry had gone\nso we stayed on the pier, in the rain", "prose"),
    ],
)
def test_refusals_name_their_cause_and_nothing_is_fetched(text, cause, monkeypatch):
    monkeypatch.setattr(socket, "socket", lambda *_: pytest.fail("it opened a socket"))
    with pytest.raises(InputError, match=cause):
        read(text)


def test_parquet_with_whole_numbers_and_a_table_of_nodes_beside_it():
    edges = pyarrow.table(
        {"src": [1, 2], "dst": [2, 3], "relation": ["eats", None], "weight": [1.5, 2]}
    )
    pyarrow.parquet.write_table(edges, file := io.BytesIO())
    nodes = ("nodes.csv", b"Id;Label;Type\n1;otter;mammal\n2;perch;fish\n3;fly;\n4;stone;")
    graph = read_bytes(file.getvalue(), "edges", nodes=nodes).graph
    assert graph.edges == (Edge("otter", "perch", 1.5, "eats"), Edge("perch", "fly", 2))
    assert (graph.types, graph.isolated) == (("mammal", "fish", "", ""), ("stone",))
    with pytest.raises(InputError, match="damaged"):
        read_bytes(file.getvalue()[:-20], "edges")

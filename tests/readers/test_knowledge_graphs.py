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
        "A report\nof May\n\notter\teats\tperch\nperch\teats\tfly",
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


@pytest.mark.parametrize(
    ("text", "first", "edges"),
    [
        ("# from an adjacency list\n1 2 5\n2 3 7\n3 1 9", Edge("1", "2", 5), 3),
        ("A\tpp\tB\nB\tpd\tC\nC\tpp\tD\nE", Edge("A", "B", None, "pp"), 3),
        ("n1 typeA n2\nn2 typeB n3 n4 n5\nn0", Edge("n1", "n2", None, "typeA"), 4),
        ("A pp B C\nB pp C\nC pp D\nD pp E\nE pp A", Edge("A", "B", None, "pp"), 6),
        ("1 2\n2 1 3\n3 2 4\n4 3 5\n5 4", Edge("1", "2"), 4),
        ("A B C\nB A D\nC A D\nD B C", Edge("A", "B"), 4),
        (
            "head,tail,label\nParis,France,capital_of",
            Edge("Paris", "France", None, "capital_of"),
            1,
        ),
        ("tail,head,type,capacity\n1,2,road,5\n2,3,rail,4", Edge("1", "2", 5, "road"), 2),
        (
            ":START_ID,:END_ID,:TYPE\n1,2,ACTED_IN\n3,2,DIRECTED",
            Edge("1", "2", None, "ACTED_IN"),
            2,
        ),
        ("from,to,pred\nA,B,0.9\nB,C,0.2", Edge("A", "B"), 2),
        (
            "Person,Relation,Place\nAnn,born_in,Oslo\nBob,lives_in,Rome",
            Edge("Ann", "Oslo", None, "born_in"),
            2,
        ),
        (
            "Acme Inc., Beta Corp.\nBeta Corp., Gamma Ltd.\nGamma Ltd., Acme Inc.",
            Edge("Acme Inc.", "Beta Corp."),
            3,
        ),
        ("Ann,Bob,Jan-2020\nBob,Cy,Jan-2020\nCy,Dan,Feb-2020", Edge("Ann", "Bob"), 3),
        (
            '{"nodes":[{"id":"a","@id":"x"}],"links":[{"source":"a","target":"b"}]}',
            Edge("a", "b"),
            1,
        ),
    ],
)
def test_files_that_look_like_another_kind(text, first, edges):
    graph = read(text)
    assert (graph.edges[0], len(graph.edges)) == (first, edges)


def test_triples_whose_objects_are_numbers_are_asked_about():
    with pytest.raises(ColumnError):
        read("Ann,born_in,1990\nBob,born_in,1985\nCy,died_in,2001")


@pytest.mark.parametrize(
    ("nodes", "names", "types"),
    [
        ("person,age\n1,30\n2,40", ("1", "2"), ()),
        ("1,Ann\n2,Bob", ("Ann", "Bob"), ()),
        ("id,name,label\n1,Ann,Person\n2,Bob,Person", ("Ann", "Bob"), ("Person", "Person")),
        ("id,name,title\n1,Ann,\n2,,Heat", ("Ann", "Heat"), ()),
        ("name,age\nAnn,30", ("1", "2"), ()),
    ],
)
def test_a_table_of_nodes_gives_names_only_where_it_has_them(nodes, names, types):
    graph = read_bytes(b"source,target\n1,2", "edges", nodes=("nodes", nodes.encode())).graph
    assert (graph.nodes, graph.types) == (names, types)

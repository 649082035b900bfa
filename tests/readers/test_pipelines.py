"""Graphs as LangChain, LlamaIndex, GraphRAG, LightRAG and Neo4j write them, and their twins."""

import json
import re
from pathlib import Path

import networkx as nx
import pytest

import graphinsight_core as gi
from graphinsight_core.graphs.graph import Edge
from graphinsight_core.graphs.readers import ColumnError, ReadOptions, read_bytes, read_edges
from graphinsight_core.graphs.summary import summarise
from tests.readers.helpers import edges, graphrag_index, notes, parquet, read, refusal, zipped

PIPELINES = Path(__file__).parent.parent / "fixtures" / "pipelines"
EXPECTED = json.loads((PIPELINES / "expected.json").read_text("utf-8"))
ANSWERS = {
    "conceptnet.csv": {"source": "3", "target": "4", "relation": "2"},
    "property_value.csv": {"source": "subject", "target": "value"},
    "first_row.csv": {"header": False},
}
FACTS = (Edge("Ann", "Acme", None, "works at"), Edge("Bob", "Ann", None, "knows"))


@pytest.mark.parametrize("name", EXPECTED)
def test_each_file_gives_its_values_or_its_question(name):
    expected, data = EXPECTED[name], (PIPELINES / name).read_bytes()
    if name in ANSWERS:
        with pytest.raises(ColumnError, match=expected["or_error"]):
            read(data)
    graph = read(data, **ANSWERS.get(name, {})).graph
    found = vars(summarise(graph)) | {"relations": [*graph.relations] or None}
    for key in ("nodes", "edges", "self_loops", "weight_sum", "relations"):
        assert found[key] == expected[key], key
    assert expected["first_edge"] in (None, *([*edge[:2]] for edge in graph.edges))
    assert expected["directed"] in (None, graph.directed)
    assert expected["example_label"] in (None, *graph.nodes)


def respelled(value, spell, names):
    """With its keys in another letter case, and each object's in the opposite order."""
    if isinstance(value, list):
        return [respelled(item, spell, names) for item in value]
    if not isinstance(value, dict):
        return value
    keys = value if any(key.startswith(names) for key in value) else reversed(value)
    return {k if k in names else spell(k): respelled(value[k], spell, names) for k in keys}


@pytest.mark.parametrize("spell", [str.upper, str.title, lambda key: key.title().replace("_", "")])
@pytest.mark.parametrize("name", [name for name in EXPECTED if ".json" in name])
def test_json_in_another_order_and_letter_case(name, spell):
    text = (PIPELINES / name).read_text("utf-8")
    graph = read(text).graph
    values = map(json.loads, text.splitlines() if name.endswith("l") else [text])
    twin = read("\n".join(json.dumps(respelled(v, spell, graph.nodes)) for v in values)).graph
    assert twin == graph


@pytest.mark.parametrize(
    "text",
    [
        "Y_NAME,X_NAME,Relation,x_id,y_id\nAcme,Ann,works at,1,2\nAnn,Bob,knows,3,1",
        "head_id,head_name,relation,tail_id,tail_name\n1,Ann,works at,1,Acme\n2,Bob,knows,1,Ann",
        "Edge\tNode2\tNode1\nworks at\tAcme\tAnn\nknows\tAnn\tBob",
        "entity1;entity2;relationship\nAnn;Acme;works at\nBob;Ann;knows",
        "n.name,type(r),m.name\nAnn,works at,Acme\nBob,knows,Ann",
        "src,edge_attr,dst\nAnn,works at,Acme\nBob,knows,Ann",
        "Subject,Property,Value\nAnn,works at,Acme\nBob,knows,Ann",
        "start,end,subject,predicate,object\n1,2,Ann,works at,Acme\n3,4,Bob,knows,Ann",
        '["Ann", "works at", "Acme"]\n["Bob", "knows", "Ann"]',
        '{"triples": [["Ann", "works at", "Acme"], ["Bob", "knows", "Ann"]]}',
        '{"kg": [["Ann", "works at", "Acme"], ["Bob", "knows", "Ann"]], "text": "…"}',
        '{"graphDict": {"Ann": [["works at", "Acme"]], "Bob": [["knows", "Ann"]]}}',
        '{"head": "Ann", "type": "works at", "tail": "Acme"}\n'
        '{"head": "Bob", "type": "knows", "tail": "Ann"}',
        '[{"relationships": [{"source": "Ann", "target": "Acme", "type": "works at"}]},'
        '{"nodes": [], "relationships": []},'
        '{"relationships": [{"source": "Bob", "target": "Ann", "type": "knows"}]}]',
        '{"type": "node", "id": "0", "labels": ["P"], "properties": {"id": "Ann"}}\n'
        '{"type": "node", "id": "1", "labels": ["C"], "properties": {"title": "Acme"}}\n'
        '{"type": "node", "id": "2", "labels": ["P"], "properties": {"name": "Bob"}}\n'
        '{"type": "relationship", "label": "works at", "start": {"id": 0}, "end": {"id": 1},'
        ' "properties": {"type": "full time"}}\n'
        '{"type": "relationship", "label": "knows", "start": {"id": 2}, "end": {"id": 0}}',
        '{"nodes": [{"id": "Ann", "label": "Person"}, {"id": "Bob", "label": "Person"},'
        '{"id": "Acme", "label": "Firm"}], "edges": [{"from": "Ann", "to": "Acme", "label":'
        '"works at"}, {"from": "Bob", "to": "Ann", "label": "knows"}]}',
    ],
)
def test_two_facts_in_many_forms(text):
    graph = read(text).graph
    assert (graph.edges, graph.directed) == (FACTS, True)


@pytest.mark.parametrize(
    ("text", "options", "answer", "expected"),
    [
        ("from,to,cost,count\na,b,1,2", ["weight"], {"weight": "count"}, "a>b=2"),
        ("from,to,relation,predicate\na,b,x,y", ["relation"], {"relation": "3"}, "a>b"),
        ("subject,object,head,tail\na,b,c,d", ["source", "target"], {"source": "head"}, "c>d"),
        ("start,end,person1,person2\n1,2,a,b", ["source"], {"source": "person1"}, "a~b"),
        (
            "User,Gate\nAl,Bo\nBo,Cy\nCy,Al\nAl,Di",
            ["header"],
            {"header": True},
            "Al~Bo; Bo~Cy; Cy~Al; Al~Di",
        ),
        ("who,property,value\nAnn,age,30", ["source"], {"source": "1", "target": "3"}, "Ann>30"),
        ("zoe,yan\na,b\nb,c\nc,a\na,d", ["header"], {"header": True}, "a~b; b~c; c~a; a~d"),
        ("# directed, then made undirected\n1 2", ["directed"], {"directed": False}, "1~2"),
        ("# I do not think it is directed\n1 2", ["directed"], {"directed": True}, "1>2"),
        (
            "kind,shown,left,lid,right,rid\nx,x,a,1,b,2\ny,z,b,2,c,3",
            ["source", "target"],
            {"source": "left", "target": "right"},
            "a~b; b~c",
        ),
        (
            '{"nodes": [{"id": 1, "label": "Person", "name": "Ann"}, {"id": 2, "label": "Firm",'
            '"name": "Acme"}], "edges": [{"source": 1, "target": 2, "relation": "runs"}]}',
            ["node_name"],
            {"node_name": "name"},
            "Ann>Acme",
        ),
    ],
)
def test_what_can_be_read_two_ways_is_asked_about(text, options, answer, expected):
    with pytest.raises(ColumnError) as asked:
        read(text)
    assert asked.value.options[: len(options)] == tuple(options)
    assert len(asked.value.rows[0]) == len(asked.value.columns)
    assert edges(text, **answer) == expected


@pytest.mark.parametrize(
    ("comment", "directed"),
    [
        ("THE GRAPH ISN'T DIRECTED", False),
        ("non-directed", False),
        ("directed: false", False),
        ("Directed = no", False),
        ("An undirected graph, not a directed one", False),
        ("not weighted, but directed", True),
        ("directed, no weights", True),
        ("This is not an undirected graph", True),
    ],
)
def test_a_comment_states_the_direction(comment, directed):
    reading = read(f"# {comment}\n1 2\n2 3")
    assert (reading.graph.directed, reading.receipt.direction_stated) == (directed, True)


@pytest.mark.parametrize("spell", [str.upper, str.lower, str.title])
def test_a_relation_may_be_called_directed(spell):
    text = "Type,Target,Source\n" + spell("directed,heat,ann\nacted in,heat,bob")
    assert read(text).graph.relations == (spell("acted in"), spell("directed"))
    alone = {"relationships": [{"source": "Ann", "target": "Heat", "type": spell("directed")}]}
    assert read(json.dumps(alone)).graph.relations == (spell("directed"),)


@pytest.mark.parametrize(
    ("text", "nodes"),
    [
        (":TYPE,:end_id(Shop),:start_id(Baker)\nOWNS,1,1", ("1 (Baker)", "1 (Shop)")),
        (":START_ID(Baker),:END_ID(Baker)\n1,1", ("1",)),
        (":START_ID(Baker),:END_ID(Shop)\nAnn,Crumbs", ("Ann", "Crumbs")),
        ("source,source_type,target,target_type\n1,user,1,film", ("1 (user)", "1 (film)")),
        ("from_id,from_name,to_id,to_name\n1,Paris,2,Paris", ("Paris", "Paris (2)")),
        ("[[1.10, 1.1]]", ("1.10", "1.1")),
        ('{"nodes": ["a b", "a\\nb"], "edges": [["a b", "a\\nb"]]}', ("a b", "a b (2)")),
        (
            '{"nodes": [{"id": "x", "title": "Paris"}, {"id": "y", "title": "Paris"}],'
            '"edges": [["Paris", "Rome"]]}',
            ("Paris", "Paris (2)", "Rome"),
        ),
    ],
)
def test_two_ids_are_never_one_node(text, nodes):
    assert read(text).graph.nodes == nodes


def test_neo4js_import_files_with_a_space_of_ids_each():
    files = {
        "baker_nodes.csv": "bakerId:ID(Baker),name:string,:LABEL\n1,Ann,Baker",
        "shop_nodes.csv": ":ID(Shop),name,:LABEL\n1,Crumbs,Shop",
        "rels.csv": ":START_ID(Baker),:END_ID(Shop),:TYPE\n1,1,OWNS",
    }
    graph = read(zipped(files)).graph
    assert (graph.edges, graph.types) == ((Edge("Ann", "Crumbs", None, "OWNS"),), ("Baker", "Shop"))


def test_a_graphrag_index_opens_as_a_folder_an_archive_or_two_files(tmp_path):
    index = graphrag_index()
    for name, content in index.items():
        (tmp_path / name).write_bytes(content)
    with pytest.warns(UserWarning, match="“text_unit_ids” \\(4 values\\)"):
        graph = gi.read_graph(tmp_path)
        two = gi.read_graph(
            tmp_path / "relationships.parquet", nodes_file=tmp_path / "entities.parquet"
        )
    assert graph.edges[0] == Edge("SALT GUILD", "NORTH PIER", 8).described(
        "The Salt Guild rents a warehouse on the North Pier."
    )
    assert (graph.type_of("IRA VOSS"), graph.isolated) == ("PERSON", ("WINTER FAIR",))
    assert graph.description_of("IRA VOSS") == "A ferry captain, born in Skelda."
    packed = read(zipped({f"output/{name}": content for name, content in index.items()}))
    for other in (two, packed.graph, read_bytes(index, "index").graph):
        assert other.fingerprint == graph.fingerprint
    account = " ".join(packed.receipt.left_out)
    assert all(word in account for word in ("text_units", "embedding", "combined_degree", "“id”"))
    bare = read_bytes(index, "index", ReadOptions(described=False))
    assert not (bare.graph.descriptions or bare.graph.edge_descriptions)
    assert " ".join(bare.receipt.left_out).count("“description”") == 2


def test_lightrags_graphml():
    network = nx.Graph()
    network.add_node("Ann", entity_id="Ann", entity_type="person", description="A baker.")
    network.add_edge("Ann", "Acme", weight=2.0, description="Runs it.", source_id="c1", source="x")
    reading = read("\n".join(nx.generate_graphml(network)))
    assert reading.graph.edges == (Edge("Ann", "Acme", 2).described("Runs it."),)
    assert (reading.graph.types, reading.graph.descriptions) == (("person", ""), ("A baker.", ""))
    assert "“source_id” (1 value), “data.source” (1 value)" in reading.receipt.left_out[-1]


@pytest.mark.parametrize("encoding", ["DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY", "PLAIN"])
def test_parquet_in_any_encoding_and_with_nested_fields(encoding):
    columns = {"from": [{"id": "a", "type": "T"}], "to": [{"id": "b", "type": "U"}]}
    graph = read(parquet(columns, use_dictionary=False, column_encoding=encoding)).graph
    assert (graph.nodes, graph.types) == (("a", "b"), ("T", "U"))


@pytest.mark.parametrize("write", [str, lambda text: f'"{text}"'])
def test_a_long_description_opens(write):
    text = "word " * 100_000 + "end"
    assert read(f"from,to,description\na,b,{write(text)}\nb,c,x").graph.edges[0].description == text


def test_rdf_keeps_values_as_written_and_relations_apart():
    text = """@prefix a: <http://a.example/> . @prefix b: <http://b.example/> .
        @prefix x: <http://www.w3.org/2001/XMLSchema#> .
        a:m a:code "+07"^^x:int, "7"^^x:int ; b:code "2020-01-01T00:00:00Z"^^x:dateTime ;
        <http://www.w3.org/2000/01/rdf-schema#label> "Moulin"@fr, "Mill"@EN-au ."""
    graph = read(text).graph
    assert graph.nodes == ("Mill", "+07", "7", "2020-01-01T00:00:00Z")
    assert graph.relations == ("code", "code (2)") and "“other labels” (1 value)" in notes(text)


def test_edges_in_memory():
    assert read_edges([("Ann", "works at", "Acme"), ["Bob", "knows", "Ann"]]).graph.edges == FACTS
    assert read_edges([["Ann", "born in", 1990]]).graph.nodes == ("Ann", "1990")
    graph = read_edges([[0, 1], [1, 2]], directed=False).graph
    assert (graph.edges, graph.directed) == ((Edge("0", "1"), Edge("1", "2")), False)
    reading = read_edges([{"Source": "a", "Target": "b", "weight": 0.5, "chunk": 3}])
    assert reading.graph.edges == (Edge("a", "b", 0.5),) and "chunk" in reading.receipt.left_out[0]
    for doubtful in ([[0, 1, 5], [1, 2, 3]], [["a"]], [], [["a", None]]):
        with pytest.raises(gi.InputError):
            read_edges(doubtful)


def test_python_names_the_fields_and_the_option(tmp_path):
    (file := tmp_path / "roads.csv").write_text("from,to,cost,count\na,b,1,2")
    with pytest.raises(gi.InputError, match=re.escape("“cost”, “count”") + ".*weight="):
        gi.read_graph(file)
    assert "is not a number" in refusal("from,to,weight\na,b,heavy")


def test_llamaindexs_chunks_of_text_stand_beside_its_entities():
    nodes = {name: {"label": "entity", "name": name} for name in "AB"}
    nodes["c1"] = {"label": "text_chunk", "text": "A feeds B."}
    relations = {"k": {"label": "feeds", "source_id": "A", "target_id": "B"}}
    graph = read(json.dumps({"nodes": nodes, "relations": relations})).graph
    assert (graph.nodes, graph.types) == (("A", "B", "c1"), ("entity", "entity", "text_chunk"))

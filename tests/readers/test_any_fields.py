"""A random graph, in each format of records, with its fields shuffled and unknown ones added."""

import csv
import json
import random
from io import StringIO
from xml.sax.saxutils import escape, quoteattr

import pytest

from graphinsight_core.graphs.graph import Edge, Graph
from graphinsight_core.graphs.readers import ColumnError
from tests.readers.helpers import parquet, read, workbook, zipped

NAMES = ["007", "7", "NA", "Zürich", "北京", "a,b", 'say "hi"', "R&D", "Old Mill", "mill", "1.10"]
RELATIONS = ["DIRECTED", "acted in", "WROTE", "is_a", "/r/PartOf"]
TEXTS = ["A mill; old, and grey.", 'It says "no".', "<b>Bold</b> & loud", "# 1 of {many}"]
UNKNOWN = ["chunk_id", "colour", "seen", "origin_file", "rank", "note_text", "zone", "source_doc"]
SPELLINGS = {
    "ends": ["source target", "from to", "src_id tgt_id", "subject object", "start_node end_node"],
    "relation": ["relation", "predicate", "rel_type", "relationship", "type", "label"],
    "weight": ["weight", "edge_weight", "strength"],
    "description": ["description", "desc"],
    "id": ["id", "node_id", "key"],
    "name": ["name", "title", "entity_name", "display_name"],
    "type": ["type", "entity_type", "category", "labels"],
}
CASES = [str, str.upper, str.title, lambda name: name.title().replace("_", "")]


def random_graph(rng):
    nodes = rng.sample(NAMES, rng.randint(2, 8))
    relations = rng.sample(RELATIONS, 2) + rng.choices(RELATIONS, k=rng.randint(0, 8))
    edges = [
        Edge(*rng.choices(nodes, k=2), rng.choice([2, 0.25, 30]), each).described(rng.choice(TEXTS))
        for each in relations
    ]
    types = tuple(rng.choice(["Person", "Place", "Work"]) for _ in nodes)
    texts = tuple(rng.choice(TEXTS) for _ in nodes)
    return Graph(tuple(nodes), tuple(edges), True, "pasted", types, texts)


def random_tables(rng, graph, has_own_ends):
    """Gives the columns of the nodes and of the edges, and the names of the unknown ones."""
    case, ids = rng.choice(CASES), {node: f"n{rng.getrandbits(30)}" for node in graph.nodes}
    source, target = map(case, rng.choice(SPELLINGS["ends"]).split())

    def table(fixed, **known):
        columns = fixed | {case(rng.choice(SPELLINGS[role])): known[role] for role in known}
        size, unknown = len(known["description"]), [*map(case, rng.sample(UNKNOWN, 3))]
        for name in unknown:
            pool = rng.choice([NAMES, RELATIONS, ["1", "2", "3.5"], [*ids.values()]])
            columns[name] = rng.choices(pool, k=size)
        return {name: columns[name] for name in rng.sample([*columns], len(columns))}, unknown

    id_name = "id" if has_own_ends else case(rng.choice(SPELLINGS["id"]))
    source, target = ("source", "target") if has_own_ends else (source, target)
    nodes, unknown = table(
        {id_name: [*ids.values()]},
        name=graph.nodes,
        type=graph.types,
        description=graph.descriptions,
    )
    edges, more = table(
        {
            source: [ids[e.source] for e in graph.edges],
            target: [ids[e.target] for e in graph.edges],
        },
        relation=[edge.relation for edge in graph.edges],
        weight=[edge.weight for edge in graph.edges],
        description=graph.edge_descriptions,
    )
    return nodes, edges, unknown + more


def rows(columns):
    return [[*columns], *map(list, zip(*columns.values(), strict=True))]


def records(columns):
    return [dict(zip(columns, row, strict=True)) for row in rows(columns)[1:]]


def delimited(separator):
    def text(columns):
        csv.writer(file := StringIO(), delimiter=separator).writerows(rows(columns))
        return file.getvalue()

    return lambda nodes, edges: zipped({"nodes.csv": text(nodes), "edges.csv": text(edges)})


def nested_json(nodes, edges):
    def nested(columns):
        outer = [*columns][:2]
        return [{k: r.pop(k) for k in outer} | {"properties": r} for r in records(columns)]

    return json.dumps({"graph": {"relationships": nested(edges), "entities": nested(nodes)}})


def elements(tag, columns, inside):
    own = ("id", "source", "target")
    for record in records(columns):
        opening = " ".join(f"{k}={quoteattr(record.pop(k))}" for k in own if k in record)
        yield f"<{tag} {opening}>{inside(record)}</{tag}>"


def graphml(nodes, edges):
    def data(record):
        return "".join(f'<data key="{k}">{escape(str(v))}</data>' for k, v in record.items())

    body = "".join([*elements("node", nodes, data), *elements("edge", edges, data)])
    return f"<graphml><graph>{body}</graph></graphml>"


def gexf(nodes, edges):
    def data(record):
        values = (f'<attvalue for="{k}" value={quoteattr(str(v))}/>' for k, v in record.items())
        return f"<attvalues>{''.join(values)}</attvalues>"

    body = "".join([*elements("node", nodes, data), *elements("edge", edges, data)])
    return f"<gexf><graph>{body}</graph></gexf>"


def gml(nodes, edges):
    def block(record):
        return " ".join(f'{k} "{escape(str(v), {chr(34): "&quot;"})}"' for k, v in record.items())

    blocks = [f"node [ {block(record)} ]" for record in records(nodes)]
    return f"graph [ {' '.join(blocks + [f'edge [ {block(r)} ]' for r in records(edges)])} ]"


def dot(nodes, edges):
    def attributes(record):
        return ", ".join(f"{k}={json.dumps(str(v), ensure_ascii=False)}" for k, v in record.items())

    lines = [f"{r.pop('id')} [{attributes(r)}]" for r in records(nodes)]
    lines += [f"{r.pop('source')} -> {r.pop('target')} [{attributes(r)}]" for r in records(edges)]
    return "digraph {\n" + "\n".join(lines) + "\n}"


WRITERS = {
    "CSV": delimited(","),
    "TSV": delimited("\t"),
    "bars": delimited("|"),
    "xlsx": lambda nodes, edges: workbook(Entities=rows(nodes), Relations=rows(edges)),
    "Parquet": lambda nodes, edges: zipped(
        {"entities.parquet": parquet(nodes), "relationships.parquet": parquet(edges)}
    ),
    "JSON": lambda nodes, edges: json.dumps({"nodes": records(nodes), "links": records(edges)}),
    "nested JSON": nested_json,
    "JSON Lines": lambda nodes, edges: "\n".join(map(json.dumps, records(nodes) + records(edges))),
    "GraphML": graphml,
    "GEXF": gexf,
    "GML": gml,
    "DOT": dot,
}


@pytest.mark.parametrize("format_name", WRITERS)
def test_it_comes_back_equal_or_with_a_question_and_unknown_fields_are_named(format_name):
    rng, questions = random.Random(format_name), 0
    for _ in range(40):
        graph = random_graph(rng)
        *tables, unknown = random_tables(
            rng, graph, format_name in ("GraphML", "GEXF", "GML", "DOT")
        )
        content = WRITERS[format_name](*tables)
        try:
            reading = read(content, directed=True)
        except ColumnError:
            questions += 1
            continue
        assert reading.graph == graph, tables
        account = " ".join(reading.receipt.left_out)
        assert all(account.count(f"{name}”") == unknown.count(name) for name in unknown), account
    assert questions <= 4  # every role has a known name, so a question has to be rare

"""Writing a graph in each format, by networkx, SciPy and the standard library where they can."""

import csv
import json
from io import BytesIO, StringIO
from xml.sax.saxutils import quoteattr

import networkx as nx
import scipy.io

from tests.readers.helpers import workbook


def _rows(graph):
    kind = "Directed" if graph.directed else "Undirected"
    rows = [[source, target, kind, weight] for source, target, weight in graph.edges]
    return [["Source", "Target", "Type", "Weight"], *rows]


def _delimited(rows, separator):
    csv.writer(file := StringIO(), delimiter=separator).writerows(rows)
    return file.getvalue()


def _networkx(graph):
    twin = nx.MultiDiGraph() if graph.directed else nx.MultiGraph()
    twin.add_nodes_from(graph.nodes)
    twin.add_edges_from((a, b, {} if w is None else {"weight": w}) for a, b, w in graph.edges)
    return twin


def _by_networkx(write):
    def written(graph):
        write(_networkx(graph), file := BytesIO())
        return file.getvalue()

    return written


def _weight(template, edge):
    return "" if edge.weight is None else template.format(edge.weight)


def _numbered(graph, line, weight):
    """A line for each edge, with nodes counted from 1."""
    return "".join(
        line.format(graph.index[e.source] + 1, graph.index[e.target] + 1, _weight(weight, e))
        for e in graph.edges
    )


def _listed(graph, gap):
    return "".join(f"{e.source}{gap}{e.target}{_weight(gap + '{}', e)}\n" for e in graph.edges)


def _quoted(name):
    return '"' + name.replace('"', '\\"') + '"'


def snap(graph):
    kind = "Directed" if graph.directed else "Undirected"
    return f"# {kind} graph\n" + _listed(graph, "\t")


def konect(graph):
    kind = "asym" if graph.directed else "sym"
    return f"% {kind} multiweighted\n" + _listed(graph, " ")


def matrix_market(graph):
    field = "real" if graph.weighted else "pattern"
    kind = "general" if graph.directed else "symmetric"
    sizes = f"{len(graph.nodes)} {len(graph.nodes)} {len(graph.edges)}"
    entries = _numbered(graph, "{} {}{}\n", " {}")
    return f"%%MatrixMarket matrix coordinate {field} {kind}\n{sizes}\n{entries}"


def pajek(graph):
    vertices = "".join(f"{n} {_quoted(node)}\n" for n, node in enumerate(graph.nodes, 1))
    section = "*Arcs" if graph.directed else "*Edges"
    links = _numbered(graph, "{} {}{}\n", " {}")
    return f"*Vertices {len(graph.nodes)}\n{vertices}{section}\n{links}"


def gexf(graph):
    nodes = "".join(f'<node id="{n}" label={quoteattr(x)}/>' for n, x in enumerate(graph.nodes, 1))
    links = _numbered(graph, '<edge source="{}" target="{}"{}/>\n', ' weight="{}"')
    kind = "directed" if graph.directed else "undirected"
    body = f"<nodes>{nodes}</nodes><edges>{links}</edges>"
    return f'<gexf><graph defaultedgetype="{kind}">{body}</graph></gexf>'


def dot(graph):
    kind, arrow = ("digraph", "->") if graph.directed else ("graph", "--")
    lines = [_quoted(node) for node in graph.nodes] + [
        f"{_quoted(e.source)} {arrow} {_quoted(e.target)}" + _weight(' [weight="{}"]', e)
        for e in graph.edges
    ]
    return kind + " {\n" + ";\n".join(lines) + "\n}"


def sentences(graph):
    kind = "a directed" if graph.directed else "an undirected"
    lines = [f"This is {kind} graph with the following edges:"] + [
        f"From node {e.source} to node {e.target}{_weight(' with weight {}', e)};"
        for e in graph.edges
    ]
    if graph.isolated:
        lines.append(f"These nodes have no edges: node {', node '.join(graph.isolated)}.")
    return "\n".join(lines)


def matrix(graph):
    entries = nx.to_numpy_array(_networkx(graph)).tolist()
    rows = [[node, *row] for node, row in zip(graph.nodes, entries, strict=True)]
    return _delimited([["", *graph.nodes], *rows], ",")


def scipy_matrix(graph):
    scipy.io.mmwrite(file := BytesIO(), nx.to_scipy_sparse_array(_networkx(graph), dtype=float))
    return file.getvalue()


# Each writer, and what it cannot keep.
WRITERS = {
    "CSV": (lambda graph: _delimited(_rows(graph), ","), {"isolated"}),
    "TSV": (lambda graph: _delimited(_rows(graph), "\t"), {"isolated"}),
    "xlsx": (lambda graph: workbook(Sheet=_rows(graph)), {"isolated"}),
    "SNAP": (snap, {"isolated", "names"}),
    "KONECT": (konect, {"isolated", "names"}),
    "Matrix Market": (matrix_market, {"names"}),
    "Pajek": (pajek, set()),
    "GEXF": (gexf, set()),
    "DOT": (dot, set()),
    "sentences": (sentences, set()),
    "networkx GraphML": (_by_networkx(nx.write_graphml), {"order"}),
    "networkx GEXF": (_by_networkx(nx.write_gexf), {"order"}),
    "networkx GML": (_by_networkx(nx.write_gml), {"order"}),
    "node-link": (lambda graph: json.dumps(nx.node_link_data(_networkx(graph))), {"order"}),
    "Cytoscape": (lambda graph: json.dumps(nx.cytoscape_data(_networkx(graph))), {"order"}),
    "matrix": (matrix, {"order", "parallel"}),
    "SciPy": (scipy_matrix, {"order", "parallel", "names"}),
}

"""Telling a text's format from how it starts."""

import re
from collections.abc import Callable

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers.dot import GAP, read_dot
from graphinsight_core.graphs.readers.gexf import read_gexf
from graphinsight_core.graphs.readers.gml import read_gml
from graphinsight_core.graphs.readers.graphml import read_graphml
from graphinsight_core.graphs.readers.matrix_market import read_matrix_market
from graphinsight_core.graphs.readers.networkx_list import read_networkx_list
from graphinsight_core.graphs.readers.node_link import read_json
from graphinsight_core.graphs.readers.pajek import read_pajek
from graphinsight_core.graphs.readers.rdf import read_json_ld, read_rdf_xml, read_turtle
from graphinsight_core.graphs.readers.reading import Draft, ReadOptions
from graphinsight_core.graphs.readers.refusals import quoted
from graphinsight_core.graphs.readers.sentences import OPENING, read_sentences
from graphinsight_core.graphs.readers.table import read_adjacency_list, read_delimited
from graphinsight_core.graphs.readers.xml_tree import parse_xml

Parser = Callable[[str, ReadOptions], Draft]

FORMATS = (
    "CSV",
    "TSV",
    "Excel (xlsx)",
    "edge lists (SNAP, KONECT, networkx)",
    "adjacency matrices",
    "GraphML",
    "GEXF",
    "GML",
    "Pajek",
    "Matrix Market",
    "node-link JSON",
    "Cytoscape JSON",
    "DOT",
    "triples and SIF",
    "RDF",
    "Parquet",
    "adjacency lists",
    "edge sentences",
)
_HEAD = 20_000


def _read_xml(text: str, _options: ReadOptions) -> Draft:
    root = parse_xml(text)
    if root.tag.lower() == "graphml":
        return read_graphml(root)
    if root.tag.lower() == "gexf":
        return read_gexf(root)
    if root.tag == "RDF":
        return read_rdf_xml(text)
    raise InputError(
        f"The XML is neither GraphML nor GEXF nor RDF: it opens with {quoted(root.tag)}."
    )


def _refusing(what: str, advice: str = "export the graph as GraphML or CSV") -> Parser:
    def refuse(_text: str, _options: ReadOptions) -> Draft:
        raise InputError(f"This is {what}, which cannot be read: {advice}.")

    return refuse


_PYTHON_LIST = _refusing("a list in brackets", "put one edge on each line, without brackets")
# Unlike the header "From node id, To node id".
_SENTENCE = r"From\snode\s.*[^,;\s]\s++(?-i:to)\snode\s"
_DOT_NAME = r'(?:"[^"]*+"|[^\s{\["]++)'
_TRIPLE = r"(?:<\w+:[^>\s]*+>|_:\S++)\s*+(?:<\w+:[^>\s]*+>|a\s)[^\n]*[.;,][ \t]*(?:#.*)?(?:\n|\Z)"
_GML_PAIR = r'\s*+(?:#.*+|\w++\s++(?:"[^"]*+"|[\d.+-]++))'
_SIGNS: tuple[tuple[str, Parser], ...] = (
    (r"\s*<(?:!doctype\s+html|html)\b", _refusing("a web page", "download the file itself")),
    (r"\s*<(?:\?xml|!--|!doctype|(?:\w+:)?(?:graphml|gexf|graph|RDF)[\s>])", _read_xml),
    (rf"(?:\s*+#.*+)*+\s*(?:@?(?:prefix\s+\S*:|base)\s*<|{_TRIPLE})", read_turtle),
    (r'\s*[\[{](?s:.*?)"@(?:context|graph)"\s*:', read_json_ld),
    (r'\s*\[\s*\{\s*"@id"\s*:', read_json_ld),
    (r"\s*%+\s*MatrixMarket", read_matrix_market),
    (rf"{GAP}(?:strict\s+)?(?:di)?graph\b{GAP}{_DOT_NAME}?{GAP}\{{", read_dot),
    (rf"(?:{_GML_PAIR})*+\s*graph\s*\[", read_gml),
    (rf"{GAP}(?:\{{\s*(?:[\"'}}/]|\w+\s*:|\Z)|\[\s*(?:[\[{{\]]|\Z))", read_json),
    (r"\s*\[\s*(?:\(|[\d\s,.]*+\]\s*\Z)|\s*\([^()\n,]*,[^()\n]*\),?\n", _PYTHON_LIST),
    (r"(?:.*+\n)*?[ \t]*\*[ \t]*vertices(?:[ \t]+\S|[ \t]*\n)", read_pajek),
    (rf"(?:.*+\n)*?[ \t]*(?:{OPENING}\s*(?:From|These)\snode|{_SENTENCE})", read_sentences),
    (r"(?:\s*+#.*[^}\n]\n)*+\s*+.*[^\"][ \t,;|]\{(?:'.*)?\}[ \t]*(?:\n|\Z)", read_networkx_list),
    # These would otherwise pass for tables.
    (r"%PDF-", _refusing("a PDF")),
    (r"version https://git-lfs", _refusing("a Git LFS pointer", "download the file itself")),
    (r"\s*nodedef>", _refusing("a GDF file")),
    (r"\s*dl[\s,]+n\s*=", _refusing("a UCINET DL file")),
    (r"\s*\(tlp ", _refusing("a Tulip file")),
    (
        r"(?:\s*+%%.*+|\s*+---(?s:.*?)---)*+\s*(?:graph|flowchart) (?:TD|TB|LR|RL|BT)\b",
        _refusing("a Mermaid diagram"),
    ),
    (r"(?:c\b.*+\n)*+p (?:edge|col|sp|max|min) \d+ \d+", _refusing("a DIMACS file")),
    (r"(?:\s*+[^\s:]++:(?: .*+)?(?:\n|\Z)){2,}+\s*\Z", _refusing("an adjacency list or YAML")),
    (r"#.*\n# GMT .*\n#", read_adjacency_list),
    (r"(?:#.*+\n)*?#\s*(?:an? )?adjacency list", read_adjacency_list),
)


def parser_for(text: str) -> Parser:
    head = text[:_HEAD]
    matching = (parse for sign, parse in _SIGNS if re.match(sign, head, re.IGNORECASE))
    return next(matching, read_delimited)

"""Telling a text's format from how it starts."""

import re
from collections.abc import Callable

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers.delimited import split_text
from graphinsight_core.graphs.readers.dot import GAP, read_dot
from graphinsight_core.graphs.readers.gml import read_gml
from graphinsight_core.graphs.readers.grid import SAMPLE, Grid, filled, named_header
from graphinsight_core.graphs.readers.json_graphs import read_json
from graphinsight_core.graphs.readers.listings import as_listing, listing, read_networkx_list
from graphinsight_core.graphs.readers.matrix import read_matrix_market
from graphinsight_core.graphs.readers.pajek import read_pajek
from graphinsight_core.graphs.readers.rdf import read_json_ld, read_turtle
from graphinsight_core.graphs.readers.reading import ReadOptions
from graphinsight_core.graphs.readers.records import Parsed
from graphinsight_core.graphs.readers.refusals import check_limit
from graphinsight_core.graphs.readers.sentences import OPENING, read_sentences
from graphinsight_core.graphs.readers.table import read_grid
from graphinsight_core.graphs.readers.xml_graphs import read_xml

# Unlike the header "From node id, To node id".
_SENTENCE = r"From\snode\s.*[^,;\s]\s++(?-i:to)\snode\s"
_DOT_NAME = r'(?:"[^"]*+"|[^\s{\["]++)'
_TRIPLE = r"(?:<\w+:[^>\s]*+>|_:\S++)\s*+(?:<\w+:[^>\s]*+>|a\s)[^\n]*[.;,][ \t]*(?:#.*)?(?:\n|\Z)"
_PYTHON_LIST = r"\s*\[\s*(?:\(|[\d\s,.]*+\]\s*\Z)|\s*\([^()\n,]*,[^()\n]*\),?\n"
_MERMAID = r"(?:\s*+%%.*+|\s*+---(?s:.*?)---)*+\s*(?:graph|flowchart) (?:TD|TB|LR|RL|BT)\b"
_GML_PAIR = r'\s*+(?:#.*+|\w++\s++(?:"[^"]*+"|[\d.+-]++))'
# How a text starts, and its parser; or else what it is, if it would only pass for a table.
_SIGNS: tuple[tuple[str, Callable[[str], Parsed] | str], ...] = (
    (r"\s*<(?:!doctype\s+html|html)\b", "a web page: download the file itself"),
    (r"\s*<(?:\?xml|!--|!doctype|(?:\w+:)?(?:graphml|gexf|graph|RDF)[\s>])", read_xml),
    (rf"(?:\s*+#.*+)*+\s*(?:@?(?:prefix\s+\S*:|base)\s*<|{_TRIPLE})", read_turtle),
    (r'\s*[\[{](?s:.*?)"@(?:context|graph)"\s*:|\s*\[\s*\{\s*"@id"\s*:', read_json_ld),
    (r"\s*%+\s*MatrixMarket", read_matrix_market),
    (rf"{GAP}(?:strict\s+)?(?:di)?graph\b{GAP}{_DOT_NAME}?{GAP}\{{", read_dot),
    (rf"(?:{_GML_PAIR})*+\s*graph\s*\[", read_gml),
    (rf"{GAP}(?:\{{\s*(?:[\"'}}/]|\w+\s*:|\Z)|\[\s*(?:[\[{{\]]|\Z))", read_json),
    (r'\s*\[\s*"[^\n]*\][ \t]*\n\s*\[', read_json),
    (_PYTHON_LIST, "a list in brackets: put one edge on each line, without brackets"),
    (r"(?:.*+\n)*?[ \t]*\*[ \t]*(?a:vertices)(?:[ \t]+\S|[ \t]*\n)", read_pajek),
    (rf"(?:.*+\n)*?[ \t]*(?:{OPENING}\s*(?:From|These)\snode|{_SENTENCE})", read_sentences),
    (r"(?:\s*+#.*[^}\n]\n)*+\s*+.*[^\"][ \t,;|]\{(?:'.*)?\}[ \t]*(?:\n|\Z)", read_networkx_list),
    (r"%PDF-", "a PDF"),
    (r"version https://git-lfs", "a Git LFS pointer: download the file itself"),
    (r"\s*nodedef>", "a GDF file"),
    (r"\s*dl[\s,]+n\s*=", "a UCINET DL file"),
    (r"\s*\(tlp ", "a Tulip file"),
    (_MERMAID, "a Mermaid diagram"),
    (r"(?:c\b.*+\n)*+p (?:edge|col|sp|max|min) \d+ \d+", "a DIMACS file"),
    (r"(?:\s*+[^\s:]++:(?: .*+)?(?:\n|\Z)){2,}+\s*\Z", "an adjacency list with colons, or YAML"),
)
_ADJACENCY_LIST = re.compile(r"(?i)#.*\n# GMT .*\n#|(?:#.*+\n)*?#\s*(?:an? )?adjacency list")
_LITTLE_WORD = re.compile(
    r"(?i)\W*(the|and|of|is|are|was|were|to|in|on|at|that|this|its?|with|for|from|by|as|an|we)\W*"
)


def parse_text(text: str, options: ReadOptions) -> Parsed:
    check_limit(text.count("\n"), "lines")
    check_limit(sum(map(text.count, "{[<")) - text.count("</"), "elements, objects and lists")
    head = text[:20_000]
    for sign, parse in _SIGNS:
        if re.match(sign, head, re.IGNORECASE):
            if isinstance(parse, str):
                what, _, advice = parse.partition(": ")
                advice = advice or "export the graph as GraphML or CSV"
                raise InputError(f"This is {what}, which cannot be read: {advice}.")
            return parse(text)
    grid = split_text(text)
    if named_header(grid) is None and _ADJACENCY_LIST.match(head):
        if "{" in text:
            raise InputError("A multiline adjacency list cannot be read: export an edge list.")
        return listing(grid, has_relation=False)
    if named_header(grid) is None and _is_prose(grid):
        raise InputError("This is prose, not a graph: a graph file has one edge on each line.")
    is_left_to_us = options.header is None and not (options.source or options.target)
    found = as_listing(grid) if is_left_to_us and grid.separator in " \t" else None
    return found or read_grid(grid, options)


def _is_prose(grid: Grid) -> bool:
    """Lines that end as sentences do, or running words of which many are the little ones."""
    rows = grid.rows[:SAMPLE]
    cells = [cell for row in rows for cell in filled(row)]
    is_spaced = all(cell.startswith(" ") for row in rows for cell in row[1:])
    is_table = len({*map(len, rows)}) == 1 and len({*cells}) < len(cells)  # its names recur
    if grid.separator != " " and (grid.separator not in ",;" or is_table or not is_spaced):
        return False
    found = " ".join(cells).split()
    ends = sum(bool(re.fullmatch(r"(\S+\s+){2,}\S*[^\W\d][.!?]\s*", " ".join(r))) for r in rows)
    little = sum(map(bool, map(_LITTLE_WORD.fullmatch, found)))
    return 2 * ends > len(rows) or 5 * little >= len(found) >= 4 * len(rows) > 0

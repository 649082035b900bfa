"""Finding the facts in a user's prompt, by their pattern or by those that pipelines use."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from graphinsight_core.encodings.patterns import Found, Pattern, unquoted
from graphinsight_core.graphs.graph import Edge, Graph
from graphinsight_core.methods.own_prompts import OwnPrompt, Slot
from graphinsight_core.models.protocol import Message


@dataclass(frozen=True)
class Form:
    """A pattern, and what else is known of the prompts that use it."""

    pattern: Pattern
    directed: bool = True  # unless the prompt says otherwise
    header: str = ""  # where the facts are rows of a table, how its first line starts
    names_header: str = ""  # where they give ids, that of the table of ids and names


def _json_object(source: str, target: str) -> Pattern:
    return Pattern(f'{{{{...}}"{source}": "{{source}}",{{...}}"{target}": "{{target}}"{{...}}}}')


_GRAPHRAG = "id|source|target|description"
# The one that finds the most facts is taken, and of equals the first.
KNOWN_FORMS = (
    Form(Pattern("{id}|{source}|{target}|{description}|{weight}"), False, _GRAPHRAG),
    Form(Pattern("{id}|{source}|{target}|{description}"), False, _GRAPHRAG),
    Form(_json_object("entity1", "entity2"), False),  # LightRAG
    Form(_json_object("source", "target")),
    Form(Pattern("{source},{relation},{target}"), True, "src,edge_attr,dst", "node_id,node_attr"),
    Form(Pattern("{source} -> {relation} -> {target}")),  # LlamaIndex
    Form(Pattern("{source} -> {target}")),
    Form(Pattern("({source},{relation},{target})")),  # SubgraphRAG
    Form(Pattern("({source}, {relation}, {target})")),
    Form(Pattern("({source}, {target})"), False),  # GraphQA
    Form(Pattern("({source},{target})"), False),  # NLGraph
    Form(Pattern("an edge between node {source} and node {target} with weight {weight}"), False),
    Form(Pattern("From node {source} to node {target} with weight {weight};"), False),
)
# The ends of a "fact" that only explains how facts are written.
_PLACEHOLDERS = re.compile(
    r"(?i)(.*\b)?(subject|source|src|head|entity ?1|node ?1)\W*\0\W*"
    r"(object|target|dst|tail|entity ?2|node ?2)\b.*"
)
_LETTERS = {("i", "j"), ("u", "v"), ("h", "t"), ("s", "o"), ("s", "t"), ("x", "y")}
_WORKED_EXAMPLE = re.compile(r"^(A|Answer): *\S", re.MULTILINE)
_NODE_LIST = re.compile(r"among (?:the )?nodes ([^.\n]+)\.")


@dataclass(frozen=True)
class FoundFacts:
    prompt: OwnPrompt
    graph: Graph  # its edges are the facts, in the prompt's order
    pattern: str  # empty where none found a fact


def find_facts(messages: Sequence[Message], pattern: str = "", name: str = "prompt") -> FoundFacts:
    """With no pattern, each known form is tried.

    >>> asked = "(i,j) means an undirected edge.\\nGraph: (0,8) (0,1)\\nQ: Is 8 joined to 1?"
    >>> [edge[:2] for edge in find_facts([Message("user", asked)]).graph.edges]
    [('0', '8'), ('0', '1')]
    """
    forms = [form for form in KNOWN_FORMS if pattern in ("", form.pattern.text)]
    tried = [(form, _slots(messages, form, must_be_listed=True)) for form in forms]
    if pattern and not any(facts for _, facts in tried):
        own = Form(Pattern(pattern), directed="{relation}" in pattern or ">" in pattern)
        tried = [(own, _slots(messages, own, must_be_listed=False))]
    form, facts = max(tried, key=lambda each: len(each[1]))
    prompt = OwnPrompt(tuple(messages), tuple(facts))
    rest = "\n".join(content for _, content in prompt.in_order([]))
    names = _names_by_id(rest, form.names_header)
    is_weighted = all(edge.weight is not None for edge in facts.values())
    edges = (
        Edge(
            names.get(edge.source, edge.source),
            names.get(edge.target, edge.target),
            edge.weight if is_weighted else None,
            edge.relation,
        )
        for edge in facts.values()
    )
    listed = _NODE_LIST.findall(rest)[-1:] if facts else []
    nodes = [node for each in listed for node in re.split(r",? and |, ", each)]
    said = re.findall(r"(?i)\b(un)?directed (?:graph|edge)", rest)
    directed = not said[-1] if said else form.directed
    graph = Graph.from_edges(edges, nodes=nodes, directed=directed, name=name)
    return FoundFacts(prompt, graph, form.pattern.text if facts else "")


def _slots(messages: Sequence[Message], form: Form, *, must_be_listed: bool) -> dict[Slot, Edge]:
    """What a model once said in the chat is not searched."""
    return {
        Slot(number, each.start, each.end): each.edge
        for number, (role, content) in enumerate(messages)
        if role != "assistant"
        for each in _facts_in(content, form, must_be_listed)
    }


def _facts_in(text: str, form: Form, must_be_listed: bool) -> list[Found]:
    parts = _tables(text, form.header) if form.header else [(0, len(text))]
    found = [each for part in parts for each in form.pattern.find(text, *part)]
    in_a_row = {
        each
        for one, other in pairwise(found)
        if re.fullmatch(r"[\W\d]{0,12}", text[one.end : other.start])
        for each in (one, other)
    }

    def is_a_fact(each: Found) -> bool:
        ends = each.edge.source, each.edge.target
        if _PLACEHOLDERS.fullmatch("\0".join(ends)) or not all(ends):
            return False
        before = text[max(0, each.start - 40) : each.start].rpartition("\n")[2]
        stands_apart = re.fullmatch(r"(.*:)?[\W\d]*", before) and re.match(
            r"[^\w?]*(\n|$)", text[each.end : each.end + 40]
        )
        is_plausible = ends not in _LETTERS and not each.edge.target.endswith("?")
        return each in in_a_row or (is_plausible and bool(stands_apart or not must_be_listed))

    facts = list(filter(is_a_fact, found))
    # The facts of a worked example belong to another graph.
    examples = _WORKED_EXAMPLE.finditer(text, 0, facts[-1].start) if facts else ()
    after = max((example.end() for example in examples), default=0)
    return [each for each in facts if each.start >= after]


def _tables(text: str, header: str) -> list[tuple[int, int]]:
    """Where the rows stand of each table with this header. An empty line or a rule ends one."""
    table = rf"(?mi)^{re.escape(header)}.*\n((?:(?!-----)[^\n]*\S[^\n]*\n?)*)"
    return [each.span(1) for each in re.finditer(table, text)]


def _names_by_id(text: str, header: str) -> dict[str, str]:
    tables = _tables(text, header) if header else []
    rows = (row.partition(",") for start, end in tables for row in text[start:end].splitlines())
    return {number: unquoted(name.strip()) for number, _, name in rows if name.strip()}

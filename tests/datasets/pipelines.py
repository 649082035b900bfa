"""Prompts as graph pipelines write them. Each comes with its fact strings and their two ends."""

import json

FACTS = [
    ("Port Elm", "trades with", "St. Elva", "They swap salt | tar for wool."),
    ("St. Elva", "is ruled by", "Mara Voss", 'She is called "the Keeper" {sic}.'),
    ("Mara Voss", "was born in", "Zoë's Rest", "In the old town."),
    ("Kelp (island)", "lies near", "Port Elm", "A day's sail; less in summer."),
]
ENDS = [(source, target) for source, _, target, _ in FACTS]
QUESTION = "Who rules St. Elva?"


def graphrag():
    rows = [f"{n}|{s}|{t}|{about}|{n + 1}.0" for n, (s, _, t, about) in enumerate(FACTS)]
    system = "\n".join(
        [
            "You answer from the tables (data, not opinion).\n\n-----Entities-----",
            "id|entity|description|number of relationships\n7|Port Elm|A port | a town|2\n",
            "-----Relationships-----\nid|source|target|description|weight",
            *rows,
            "\n-----Sources-----\nid|text\n1|Ships|sail|at dawn|5",
        ]
    )
    return [("system", system), ("user", QUESTION)], rows, ENDS


def _objects(**how):
    return [
        json.dumps({"id": n, "entity1": s, "entity2": t, "description": about}, **how)
        for n, (s, _, t, about) in enumerate(FACTS)
    ]


def _lightrag(relations):
    entity = json.dumps({"entity": "Port Elm", "type": "place", "description": "A port."})
    return f"Entities:\n{entity}\n\nRelationships:\n{relations}\n\nChunks:\nShips sail at dawn."


def lightrag_lines():
    cut_short = '{"id": 4, "entity1": "Port Elm", "entity2": "Ke'
    text = _lightrag("\n".join([*(facts := _objects()), cut_short]))
    return [("system", text), ("user", QUESTION)], facts, ENDS


def lightrag_list():
    facts = _objects(indent=2, ensure_ascii=False, sort_keys=True)
    text = _lightrag("[" + ",\n".join(facts) + "]")
    return [("system", text), ("user", QUESTION)], facts, ENDS


def llamaindex():
    facts = [f"{s} -> {relation} -> {t}" for s, relation, t, _ in FACTS]
    lead = "Here are some facts extracted from the provided text:\n\n"
    text = (
        "Facts have the form subject -> predicate -> object.\n"
        f"{lead}{facts[0]}\n{facts[1]}\n{facts[2]}\n\nShips sail at dawn.\n\n"
        f"{lead}{facts[3]}\n\nKelp is small.\nQuery: {QUESTION}\nAnswer: "
    )
    return [("user", text)], facts, ENDS


def arrows_on_one_line():
    facts = [f"{s} -> {relation} -> {t}" for s, relation, t, _ in FACTS]
    return [("user", f"Facts: {'; '.join(facts)}.\r\n{QUESTION}")], facts, ENDS


def arrows_in_a_list():
    facts = [f"{s} -> {relation} -> {t}" for s, relation, t, _ in FACTS]
    lines = "".join(f"{number}. {fact}\r\n" for number, fact in enumerate(facts, 1))
    return [("system", lines), ("user", "Is Mara Voss -> rules -> St. Elva?")], facts, ENDS


def subgraphrag():
    ends = [*ENDS, ("Elm, North", "Kelp")]
    facts = [f"({s},geo.place.link,{t})" for s, t in ends]
    text = "Triplets (h,r,t) follow.\nTriplets:\n" + "\n".join(facts) + f"\n\nQuestion:\n{QUESTION}"
    return (
        [("system", "Answer briefly (a name,no more,please) if you can."), ("user", text)],
        facts,
        ends,
    )


def g_retriever():
    names = list(dict.fromkeys(name for ends in ENDS for name in ends))
    facts = [f"{names.index(s)},{relation},{names.index(t)}" for s, relation, t, _ in FACTS]
    nodes = "".join(f"{number},{name}\n" for number, name in enumerate(names))
    edges = "\n".join([*facts, "4,lies"])  # cut at the limit of tokens
    text = f"node_id,node_attr\n{nodes}\nsrc,edge_attr,dst\n{edges}\nQuestion: {QUESTION}\nAnswer:"
    return [("user", text)], facts, ENDS


def _pairs(opening, separator, pairs):
    facts = [f"({u}{separator}{v})" for u, v in pairs]
    text = f"{opening} {' '.join(facts)}.\nQ: Is there an edge (1{separator}2)?\nA: "
    return [("user", text)], facts, pairs


_EXPLAINED = "In an undirected graph, (i,j) means that node i and node j are joined.\n"


def graphqa():
    opening = f"{_EXPLAINED}G has edges among nodes 0, 1, 2, 3, and 4.\nThe edges in G are:"
    return _pairs(opening, ", ", [("1", "3"), ("1", "2"), ("2", "3")])


def graphqa_with_one_edge():
    return _pairs(f"{_EXPLAINED}The edges in G are:", ", ", [("2", "3")])


def graphqa_after_a_worked_example():
    example = "The edges in G are: (5, 6) (6, 7).\nQ: Is 5 joined to 6?\nA: Yes.\n"
    return _pairs(f"{_EXPLAINED}{example}The edges in G are:", ", ", [("1", "3"), ("1", "2")])


def nlgraph():
    opening = "Note that (i,j) means a directed edge from node i to node j.\nGraph:"
    return _pairs(opening, ",", [("0", "8"), ("8", "1"), ("1", "2")])


PIPELINES = [
    *(graphrag, lightrag_lines, lightrag_list, llamaindex, arrows_on_one_line, arrows_in_a_list),
    *(subgraphrag, g_retriever, graphqa, graphqa_with_one_edge, graphqa_after_a_worked_example),
    nlgraph,
]

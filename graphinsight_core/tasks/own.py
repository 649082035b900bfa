"""The user's own questions, each with the truth that they give: typed, or a table of them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.graphs.readers.grid import Grid, filled, width
from graphinsight_core.graphs.readers.names import tidy
from graphinsight_core.graphs.readers.numerals import is_number, parse_numbers
from graphinsight_core.graphs.readers.read import read_table
from graphinsight_core.graphs.readers.refusals import listed, quoted
from graphinsight_core.graphs.readers.vocabulary import plain
from graphinsight_core.graphs.summary import counted
from graphinsight_core.tasks.answers import Answer, Kind, pair, plain_words, write_answer
from graphinsight_core.tasks.given import BY_KIND
from graphinsight_core.tasks.names import Names
from graphinsight_core.tasks.query import Query, vocabulary_of
from graphinsight_core.tasks.questions import Question
from graphinsight_core.tasks.typed import typed_question

MAX_OWN_QUESTIONS = 2000
_COLUMNS = {"question": "question", "answer": "answer", "truth": "answer", "evidence": "evidence"}
_VERDICTS = {"yes": True, "true": True, "no": False, "false": False}
_NOTHING = ("none", "[]", "{}", "nothing", "nobody")
_ASKS_FOR_NODES = re.compile(r"(?i)\b(which|who|whom|where|list|name|nodes?|neighbou?rs?)\b")
_ASKS_FOR_AMOUNT = re.compile(
    r"(?i)\bhow (many|much|far|long)\b"
    r"|\bwhat('s| is) (the|its) ([\w-]+ )?(degree|weight|number|count|sum|mean|length|distance)\b"
)
_PAIRS, _PAIR = re.compile(r"[\[{]?\s*\(|\[\s*\["), re.compile(r"[(\[][^()\[\]]+[)\]]")
_BETWEEN_NAMES = re.compile(r"(?i)(?:[\s,;|&'\"\[\]{}().]|\band\b|\bnodes?\b)*")
_DEEPEST_HEADER = 30


def _listed(written: str, names: Names) -> list[str] | None:
    """The names that the text holds, if it holds nothing else."""
    found = names.mentions(written)
    starts, ends = [*(each.start for each in found), len(written)], [0, *(m.end for m in found)]
    gaps = (written[end:start] for end, start in zip(ends, starts, strict=True))
    return (
        [each.name for each in found]
        if found and all(map(_BETWEEN_NAMES.fullmatch, gaps))
        else None
    )


def read_truth(query: Query, written: str, decimal: str | None = None) -> tuple[Kind, Answer]:
    """An answer as a person writes one, and its kind. The question settles "7" and "1,5"."""
    names, written = query.vocabulary.names, tidy(written)
    wants_nodes = _ASKS_FOR_NODES.search(query.text) and not _ASKS_FOR_AMOUNT.search(query.text)
    word, name, items = written.lower().rstrip("."), names.resolve(written), _listed(written, names)
    if word in _VERDICTS and not (name and wants_nodes):
        return "yes_no", _VERDICTS[word]
    if is_number(written) and not (wants_nodes and (items or "," in written)):
        (value,) = parse_numbers([written], None, decimal, lambda _: "the answer")[0].values()
        if value is not None:
            return "number", value
    if name:
        return "node", name
    if word in _NOTHING:
        return "nodes", frozenset[str]()
    if items and len(_PAIR.findall(written)) * 2 == len(items) and _PAIRS.match(written):
        ends = zip(items[::2], items[1::2], strict=True)
        return "edges", frozenset(pair(u, v, query.vocabulary.directed) for u, v in ends)
    if items:
        is_one = len(items) == 1 and not written.startswith(("[", "{"))
        return ("node", items[0]) if is_one else ("nodes", frozenset(items))
    is_a_list = written.startswith(("[", "{")) or (
        re.search(r"[,;|]|\band\b", written) and names.mentions(written)
    )
    if is_a_list or not plain_words(written):
        raise InputError(
            f"The answer {quoted(written)} is not Yes or No, a number, a few words, or a list of "
            "this graph's nodes or edges, as in [1, 2] or [(1, 2)]. Check each name in it."
        )
    return "text", plain_words(written)


def own_question(
    graph: Graph, text: str, truth: str, evidence: str = "", decimal: str | None = None
) -> Question:
    """The answer given tells its kind.

    >>> from graphinsight_core.graphs.examples import example_graph
    >>> asked = own_question(example_graph("paper"), "Which nodes are odd and below 4?", "1 and 3")
    >>> asked.grade("Answer: [3, 1]").exact
    True
    """
    matched = typed_question(graph, text := " ".join(tidy(text).split()))
    query = Query(vocabulary_of(graph), text, matched.query.nodes)
    kind, answer = read_truth(query, truth, decimal)
    query = replace(query, task=BY_KIND[kind], prefill=BY_KIND[kind].prefill)
    if evidence.strip():
        return Question(query, answer, _stated_evidence(graph, evidence))
    suggested = matched.evidence or _suggested_evidence(graph, query)
    return Question(query, answer, suggested, is_evidence_suggested=True)


def _with_named_relations(graph: Graph, edges: Sequence[int], text: str) -> list[int]:
    named = {m.name for m in Names(graph.relations).mentions(text)} if graph.relations else ()
    return [n for n in edges if graph.edges[n].relation in named] or list(edges)


def _suggested_evidence(graph: Graph, query: Query) -> tuple[int, ...]:
    """The edges among the named nodes, or else those at them; of the named relations, if any."""
    touching = sorted({n for node in query.nodes for n in graph.incident[node]})
    among = [n for n in touching if len({*graph.edges[n][:2]} & {*query.nodes}) == 2]
    return tuple(_with_named_relations(graph, among or touching, query.text))


def _stated_evidence(graph: Graph, written: str) -> tuple[int, ...]:
    found: set[int] = set()
    for fact in filled(re.split(r"[;|\n]|(?<=\))\s*,", written)):
        ends = [each.name for each in vocabulary_of(graph).names.mentions(fact)]
        # A third number is a weight, or a relation that is also some node's name.
        ends = [ends[0], ends[2 if graph.relations else 1]] if len(ends) == 3 else ends
        pairs = zip(ends[::2], ends[1::2], strict=False)
        joining = [graph.between(u, v) or graph.between(v, u) for u, v in pairs]
        if len(ends) % 2 or not (joining and all(joining)):
            raise InputError(
                f"The evidence {quoted(fact)} is no edge of this graph. Name both ends of each, "
                "with a semicolon between edges."
            )
        found.update(*(_with_named_relations(graph, edges, fact) for edges in joining))
    return tuple(sorted(found))


@dataclass(frozen=True)
class OwnQuestions:
    questions: tuple[Question, ...]
    rows: tuple[dict[str, str], ...]  # how each was read, in words


def read_questions(graph: Graph, data: bytes) -> OwnQuestions:
    """A table with the columns question, answer and perhaps evidence. Raises InputError."""
    grid = read_table(data, "question")
    start, places = _header(grid)
    questions, rows = [], []
    for number, row in enumerate(grid.rows[start + 1 :], start + 1):
        if row == grid.rows[start]:
            continue
        cells = {name: row[place] if place < len(row) else "" for name, place in places.items()}
        try:
            if grid.separator and width(row) > len(grid.rows[start]):
                raise InputError("It has a cell too many: put quotation marks around each list.")
            if blank := [name for name in ("question", "answer") if not cells[name].strip()]:
                raise InputError(f"It has no {blank[0]}.")
            given = cells["question"], cells["answer"], cells.get("evidence", "")
            questions.append(own_question(graph, *given, grid.likely_decimal))
        except InputError as error:
            raise InputError(
                f"The questions' {grid.place(number)} cannot be used. {error}"
            ) from None
        if len(questions) > MAX_OWN_QUESTIONS:
            raise InputError(f"A run takes up to {MAX_OWN_QUESTIONS:,} questions of your own.")
        rows.append(_as_read(graph, questions[-1]))
    if not questions:
        raise InputError("The table of questions has a header but no question below it.")
    return OwnQuestions(tuple(questions), tuple(rows))


def _header(grid: Grid) -> tuple[int, dict[str, int]]:
    for number, row in enumerate(grid.rows[:_DEEPEST_HEADER]):
        titles = [_COLUMNS.get(plain(cell).removesuffix("s")) for cell in row]
        if {"question", "answer"} <= {*titles}:
            return number, {title: titles.index(title) for title in titles if title}
    first = listed(filled(grid.rows[0])) if grid.rows else "nothing"
    raise InputError(
        f"A table of questions needs the columns “question” and “answer”, but starts with {first}."
    )


def _as_read(graph: Graph, question: Question) -> dict[str, str]:
    assert question.query.task and question.truth is not None
    evidence = counted(len(question.evidence), "edge") if question.evidence else "none"
    basis = "suggested by its nodes" if question.is_evidence_suggested else "as given"
    matched = typed_question(graph, question.text)
    truth = matched.truth
    differs = truth is not None and not matched.grade_answer(question.truth).exact
    return {
        "Question": question.text,
        "Kind": question.query.task.label.removeprefix("Your own: "),
        "Answer": write_answer(question.truth),
        "Nodes": ", ".join(question.query.nodes) or "none found",
        "Evidence": f"{evidence}, {basis}" if question.evidence else evidence,
        "Remark": f"The graph gives {write_answer(truth)}" if differs and truth is not None else "",
    }

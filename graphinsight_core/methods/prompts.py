"""From a layout and a query to a prompt: description, retrieved facts, question."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from graphinsight_core.encodings.lines import Line, Section, extras_of, opening, sentence
from graphinsight_core.graphs.graph import Edge, Graph
from graphinsight_core.graphs.summary import counted
from graphinsight_core.methods.layout import Extent, Facts, Layout
from graphinsight_core.methods.placement import Numbers
from graphinsight_core.methods.retrieval import focused, retrieve
from graphinsight_core.methods.scan import scanning
from graphinsight_core.models.protocol import Message, PromptText
from graphinsight_core.tasks.answers import Answer, write_answer
from graphinsight_core.tasks.misread import states
from graphinsight_core.tasks.query import PIECE_SENTENCES, Query, Reading, piece_count
from graphinsight_core.tasks.questions import make_question
from graphinsight_core.tasks.restating import INSTRUCTION, request

_ASK_FOR_FINAL_ANSWER = 'End with a line that starts with "Answer:".'
_SHORT_TOKENS, _FREE_REPLY_TOKENS, _REASONING_TOKENS = 32, 200, 512
# Small models run on in lists, so a list gets more than the usual room only on a graph with a hub.
_USUAL_LIST_TOKENS, _MOST_LIST_TOKENS = 1024, 4096
# Where a built-in task's reply ends. A model may put a blank line before its Yes or No.
_STOPS = {"yes_no": (",", "."), "number": (". ", "\n"), "node": ("\n",)}
_LIST_STOPS = ("\n\n",)


class ReplyRules(NamedTuple):
    prefill: str
    max_tokens: int
    stop: tuple[str, ...] = ()


@dataclass(frozen=True)
class Prompt:
    query: Query = field(repr=False)
    description: Section
    facts: Facts
    # In the facts' place: a model answers prompts together only if they share a description.
    piece: Section
    question: str
    reply: ReplyRules
    is_second_turn: bool = False
    form: str = ""  # the JSON Schema of a restatement
    chat: tuple[Message, ...] = ()  # the user's own messages; `description` then holds their text

    def as_text(self) -> PromptText:
        """All that a model gets."""
        parts = self.description.text, (self.piece or self.facts.section).text, self.question
        options = () if self.form else self.query.options
        spans = _spans(self.description) if self.query.points else ()
        return PromptText(*parts, *self.reply, options, self.chat, self.form, spans)

    @property
    def text(self) -> str:
        return self.as_text().text

    @property
    def messages(self) -> list[dict[str, str]]:
        return self.as_text().as_dicts()

    @property
    def stem(self) -> str:
        """The reply's first words, which are written for the model: its prefill."""
        return self.reply.prefill


def build_prompt(layout: Layout, query: Query) -> Prompt:
    """Raises InputError for a description too big even to be written."""
    if query.points:
        return _pointing(layout, query)
    if layout.prompt:
        edges = layout.order[list(query.positions(len(layout.order)))].tolist()
        shown, chat = layout.prompt.as_section(edges), layout.prompt.in_order(edges)
        whole, part = (Section(), shown) if query.is_of_a_part else (shown, Section())
        rules = ReplyRules("", _answer_tokens(replace(query, picked=()), layout.graph))
        return Prompt(query, whole, Facts(), part, "", rules, chat=chat)
    facts, opener = retrieve(layout, query), layout.method.style.opener
    question = f"Q: {query.text} {opener} {_ASK_FOR_FINAL_ANSWER}" if opener else f"Q: {query.text}"
    reply = reply_rules(query, layout.graph, opener)
    if query.is_of_a_part:
        return Prompt(query, Section(), facts, _piece(layout, query), question, reply)
    extent = "none" if layout.method.reader else facts.extent
    described = body = _prefaced(layout, extent)
    if layout.method.style.question_first:
        described = Section.written_by(lambda: chain([Line(question), Line("")], body.lines()))
    return Prompt(query, described, facts, Section(), question, reply)


def _pointing(layout: Layout, query: Query) -> Prompt:
    """Asks for no reply. The heads look from the question, so it follows even a user's prompt."""
    asked, prefill = query.text, reply_rules(query, layout.graph, "").prefill
    if layout.prompt:
        asked, prefill = layout.prompt.question(asked), ""
    rules = ReplyRules(prefill, 0)
    return Prompt(query, description(layout), Facts(), Section(), f"Q: {asked}", rules)


def _spans(section: Section) -> tuple[tuple[int, int], ...]:
    """Where each line that states an edge starts and ends."""
    spans, start = [], 0
    for line in section.lines():
        spans += [(start, start + len(line.text))] if line.edges else []
        start += len(line.text) + len(section.between)
    return tuple(spans)


def attention_by_position(layout: Layout, attention: Sequence[float]) -> dict[int, float]:
    """From a figure for each of the description's spans. An edge in two lines gets the higher."""
    position_of = {edge: at for at, edge in enumerate(layout.order.tolist())}
    stating = (line.edges for line in description(layout).lines() if line.edges)
    rising = sorted(zip(attention, stating, strict=False))
    return {position_of[edge]: level for level, edges in rising for edge in edges}


def second_turn(query: Query, reply: str) -> Prompt:
    """Asks the model to restate its reply's answer. It holds nothing of the graph."""
    question, form = request(query, reply)
    instruction = Facts(Section.of(Line(INSTRUCTION)), extent="none")
    # A restatement repeats a part of the reply, with quotation marks added.
    room = _SHORT_TOKENS + (
        0 if query.kind in ("yes_no", "number") else len(reply.encode(errors="replace"))
    )
    rules = ReplyRules("", min(room, _MOST_LIST_TOKENS))
    return Prompt(query, Section(), instruction, Section(), question, rules, True, form)


def reply_rules(query: Query, graph: Graph, opener: str) -> ReplyRules:
    """A reply's prefill, length and stops: the same for all methods that do not reason first."""
    room = _answer_tokens(query, graph)
    if opener:
        return ReplyRules(opener, _REASONING_TOKENS + room)
    if not (query.is_known_task and query.prefill):  # any stop might fall inside the answer
        return ReplyRules(query.prefill, room)
    # A space belongs to the token of the word after it, though not to that of a number.
    is_word = query.kind == "node" and not (query.nodes or graph.nodes)[0].isdecimal()
    prefill = query.prefill.rstrip() if is_word else query.prefill
    return ReplyRules(prefill, room, _STOPS.get(query.kind, _LIST_STOPS))


def _answer_tokens(query: Query, graph: Graph) -> int:
    """Room for any sensible answer. It depends on the graph and the wording, never on the truth."""
    if query.task is None:
        return _FREE_REPLY_TOKENS
    if query.is_known_task and not query.wants_names:
        return _SHORT_TOKENS
    lengths = _name_lengths(graph)
    if query.is_known_task and query.kind == "node":
        return max(_SHORT_TOKENS, lengths[0])
    if query.is_of_a_part:
        sentences = max(PIECE_SENTENCES, len(query.picked))
        named = sum(lengths[: 2 * sentences + len(graph.isolated)])
        return min(_USUAL_LIST_TOKENS, named if query.is_known_task else named + _SHORT_TOKENS)
    busiest = max(map(len, graph.incident.values()), default=0)
    most = min(_MOST_LIST_TOKENS, max(_USUAL_LIST_TOKENS, sum(lengths[:busiest])))
    if not query.is_known_task:  # the answer may be words, however long
        return _REASONING_TOKENS + min(most, sum(lengths))
    return min(most, _SHORT_TOKENS + (3 if query.kind == "edges" else 1) * sum(lengths))


@lru_cache(maxsize=4)  # every piece of a scan needs them
def _name_lengths(graph: Graph) -> list[int]:
    """The longest first, each as in "node 12, "."""
    return sorted((len(name.encode(errors="replace")) + 4 for name in graph.nodes), reverse=True)


@lru_cache(maxsize=8)
def description(layout: Layout) -> Section:
    if layout.prompt:
        return layout.prompt.as_section(layout.order.tolist())
    return _encoded(layout, layout.order, layout.graph.isolated)


def _piece(layout: Layout, query: Query) -> Section:
    """A part of the description so short that it has no weak middle."""
    total = len(layout.order)
    edges = layout.order[list(query.positions(total))]
    is_last = query.piece == piece_count(total) - 1
    return _encoded(layout, edges, layout.graph.isolated if is_last else ())


def reading_of(
    layout: Layout, query: Query, answer: Answer | None, confidence: float = 0
) -> Reading:
    """With the sentences that an answer about a part points to. The question plays no part."""
    places = query.positions(len(layout.order)) if query.is_of_a_part else ()
    graph = layout.graph
    stated = (
        at
        for at in places
        if states(graph.edges[layout.order[at]], answer, directed=graph.directed)
    )
    return Reading(answer, confidence, tuple(stated))


def edges_shown(layout: Layout, queries: Iterable[Query]) -> set[int]:
    """The edges that any of these queries' prompts states."""
    shown: set[int] = set()
    for query in (each for each in queries if not each.points):
        if query.is_of_a_part:
            shown.update(layout.order[list(query.positions(len(layout.order)))].tolist())
            continue
        facts = retrieve(layout, query)
        shown.update(facts.edges)
        if facts.extent == "whole" and not layout.method.reader:
            return shown.union(layout.order.tolist())
        if facts.extent == "unstored" and not layout.method.reader:
            shown.update(layout.order[~layout.stored[layout.order]].tolist())
    return shown


@lru_cache(maxsize=16)
def _prefaced(layout: Layout, extent: Extent) -> Section:
    if extent == "none":
        return Section()
    if extent == "whole":
        body = description(layout)
    else:
        body = _encoded(layout, layout.order[~layout.stored[layout.order]], layout.graph.isolated)
    preface = layout.method.style.preface(layout.graph)
    return Section.written_by(lambda: chain(preface, body.lines())) if preface else body


def _encoded(layout: Layout, order: Numbers, isolated: Sequence[str]) -> Section:
    def lines() -> Iterable[Line]:
        written = layout.written
        numbered = ((number, written[number]) for number in order.tolist())
        extras = extras_of(layout.graph, order, isolated)
        return layout.method.encoding.write(layout.graph, numbered, extras)

    return Section.written_by(lines)


def extent_in_words(layout: Layout, prompts: Sequence[Prompt]) -> str:
    """How much of the description these prompts held; empty for a method that never cuts it."""
    if any(prompt.query.points for prompt in prompts):
        picked = {at for prompt in prompts if not prompt.query.points for at in prompt.query.picked}
        return f"read whole, and then {counted(len(picked), 'sentence')} again"
    if pieces := sum(bool(prompt.piece) for prompt in prompts):
        return f"read in {counted(pieces, 'piece')}"
    if prompts and scanning in layout.method.planners:
        return "read whole: pieces' answers can be joined only if the kind of answer is known"
    if not (prompts and layout.method.retriever and layout.method.retriever.look_up is focused):
        return ""
    sent = {prompt.description for prompt in prompts if prompt.description}
    if not sent:
        return "left out: retrieval gave all that was needed"
    if sent == {description(layout)}:
        return "read whole"
    return f"cut to the {counted(int((~layout.stored).sum()), 'sentence')} not kept for retrieval"


def worked_examples(graph: Graph) -> list[Line]:
    """The same examples for every task, so that the text before the question can be cached."""
    ends = {"PQ": 2, "PR": 5, "QR": 1, "RS": 3, "ST": 4}
    edges = (Edge(uv[0], uv[1], weight if graph.weighted else None) for uv, weight in ends.items())
    other = Graph.from_edges(edges, directed=graph.directed)
    asked = [("node_count", ""), ("has_edge", "PS"), ("has_edge", "RS"), ("degree", "R")]
    asked += [("edge_weight", "PR")] if graph.weighted else []
    texts = ["Here is an example.", opening(other), *map(sentence, other.edges)]
    for task, nodes in (*asked, ("neighbors", "P"), ("neighbor_pairs", "P")):
        question = make_question(other, task, list(nodes))
        assert question.truth is not None
        texts += [f"Q: {question.text}", f"A: {write_answer(question.truth)}"]
    return [Line(text) for text in (*texts, "", "Now answer about the next graph only.", "")]

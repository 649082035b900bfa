"""Whether a sample's facts hold what its answer needs: the first thing to ask of a retriever."""

import re
from dataclasses import replace
from typing import Any

from graphinsight_core.encodings.patterns import Pattern
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.methods.own_prompts import OwnPrompt
from graphinsight_core.tasks.answers import THEN, plain_words
from graphinsight_core.tasks.own import find_evidence
from graphinsight_core.tasks.questions import Question

_LONGEST_NAME = 4  # words; a longer truth may be put together from the facts, in other words


def located(
    question: Question, graph: Graph, evidence: Any, prompt: OwnPrompt | None, pattern: str
) -> Question:
    """The question with the user's evidence found among the facts, or marked as lacking it.

    With no evidence given, it is lacking if the true answer is a name that the prompt never says.
    """
    if not graph.edges:
        return question
    texts = (
        [each.content for each in prompt.messages] if prompt else [*graph.nodes, *graph.relations]
    )
    words = f" {plain_words(' '.join(['prompt', *texts]))} "

    def is_said(text: object) -> bool:
        return f" {plain_words(str(text))} " in words

    strings = {prompt.fact(edge): edge for edge in range(len(graph.edges))} if prompt else {}
    if isinstance(evidence, str):
        evidence = [evidence] if evidence.strip() in strings else re.split(r"[;\n]", evidence)
    if _is_one_fact(evidence, graph):
        evidence = [evidence]
    if not (facts := [fact for fact in evidence if str(fact).strip()]):
        lacks = not all(map(is_said, _names_in_truth(question)))
        return replace(question, evidence=(), lacks_evidence=True) if lacks else question
    found = [_edges_stating(fact, graph, strings, pattern) for fact in facts]
    # What is no fact of the graph may still stand in the prompt's other text.
    lacks = any(not (edges or is_said(fact)) for fact, edges in zip(facts, found, strict=True))
    edges = sorted({edge for each in found for edge in each}) if all(found) else []
    return replace(
        question, evidence=tuple(edges), is_evidence_suggested=False, lacks_evidence=lacks
    )


def _is_one_fact(evidence: Any, graph: Graph) -> bool:
    """The evidence ["Ann", "knows", "Bob"] is one fact, and ["Ann knows Bob", "Cy …"] two."""
    if not isinstance(evidence, list):
        return True
    is_flat = len(evidence) in (2, 3) and all(isinstance(each, str | int) for each in evidence)
    return is_flat and any(str(end) in graph.index for end in (evidence[0], evidence[-1]))


def _edges_stating(
    fact: Any, graph: Graph, strings: dict[str, int], pattern: str
) -> tuple[int, ...]:
    if isinstance(fact, str) and fact.strip() in strings:
        return (strings[fact.strip()],)
    if isinstance(fact, str) and pattern and len(found := Pattern(pattern).find(fact.strip())) == 1:
        edge = found[0].edge
        fact = [edge.source, *filter(None, [edge.relation]), edge.target]
    if not (isinstance(fact, list) and len(fact) == 3 and graph.relations):
        edges, lacking = find_evidence(graph, [fact])
        return () if lacking else edges
    # Two nodes may be joined by another relation than the one that is needed.
    joining, relation = find_evidence(graph, [fact[::2]])[0], plain_words(str(fact[1]))
    return tuple(n for n in joining if plain_words(graph.edges[n].relation or "") == relation)


def _names_in_truth(question: Question) -> list[str]:
    truth: Any = question.truth
    match question.query.kind:
        case "nodes":
            return list(truth)
        case "sequence":
            return list(truth.split(THEN))
        case "text" if len(truth.split()) <= _LONGEST_NAME and re.search(r"[^\W\d]", truth):
            return [truth]
    return []

"""`scan`: the model reads every sentence, a few at a time, and code joins its answers.

Every piece gets the question. What is read a second time is chosen by the model's own answers, and
never by the question's nodes: nothing here sees a sentence.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from graphinsight_core.graphs.graph import Edge, Graph
from graphinsight_core.tasks.answers import Answer, in_order
from graphinsight_core.tasks.macro import edges_listed, nodes_named
from graphinsight_core.tasks.micro import neighbors
from graphinsight_core.tasks.query import PIECE_SENTENCES, Query, Reading, Steps, side_by_side, word
from graphinsight_core.tasks.task import Plan, Task

_MOST_STEPS = 50_000
# Where the model says how sure it is, one piece in six goes on, and at least four.
_ONE_IN, _FEWEST = 6, 4
_HOW = {
    "yes_no": "Ask each piece. Where one says yes, ask its sentences singly to confirm it.",
    "one": "Ask each piece, and reread the sentences behind the answers until one answer is left.",
    "list": "Ask each piece, reread the sentences behind the answers, and join the lists.",
    "degree": "Find the node's edges in each piece, and count them.",
    "own": "Ask each piece alone, and join the answers. Facts in two pieces are never combined.",
    "graph": "Ask each piece for its edges; code works the answer out from the model's lists.",
}


class _Scanning(Steps):
    """Steps that are each asked of every piece."""

    def ask_model(self, queries: Sequence[Query]) -> Sequence[Any]:
        return side_by_side(self._scan, queries)

    def _scan(self, query: Query) -> Answer | None:
        assert query.task
        ways = {"yes_no": self._any, "one": self._one, "list": self._all, "degree": self._count}
        is_own_count = query.task.kind == "number" and "how many" in query.text.lower()
        if is_own_count and not query.is_known_task:
            return self._added(query)
        return ways[_way_to_join(query.task)](query)

    def _again(self, query: Query, places: Sequence[int], size: int) -> Sequence[Reading]:
        """Read these sentences again, in new pieces of at most `size`.

        Neighbours go to different pieces, so that sentences with different answers meet.
        """
        pieces = math.ceil(len(places) / size)
        picks = (tuple(sorted(places[piece::pieces])) for piece in range(pieces))
        return self.read([replace(query, picked=each) for each in picks])

    def _any(self, query: Query) -> bool:
        pieces = self.in_pieces(query)
        said = zip(pieces, self.read(pieces), strict=True)
        places = [at for piece, it in said if it.answer for at in piece.positions(self.sentences)]
        return any(each.answer for each in self._again(query, places, 1))

    def _all(self, query: Query) -> frozenset[Any]:
        second = self._again(query, _stated(self.read(self.in_pieces(query))), PIECE_SENTENCES)
        return frozenset().union(*(each.answer for each in second if each.answer))

    def _added(self, query: Query) -> float:
        return sum(each.answer or 0 for each in self.read(self.in_pieces(query)))

    def _count(self, query: Query) -> float:
        if query.vocabulary.self_loops or query.vocabulary.parallel_edges:
            return self._added(query)
        return len(self._all(word(query.vocabulary, neighbors, query.nodes)) - {*query.nodes})

    def _one(self, query: Query) -> Answer | None:
        """Read the sentences that state each piece's answer again, until one answer is left."""
        query = query.weighed()
        readings, before = self.read(self.in_pieces(query)), self.sentences + 1
        while True:
            # An answer that its piece does not state is made up, unless no piece states one.
            backed = [each for each in readings if each.stated_at]
            backed.sort(key=lambda each: -each.confidence)
            if backed and backed[0].confidence:
                backed = backed[: max(_FEWEST, len(readings) // _ONE_IN)]
            places = _stated(sorted(backed, key=lambda each: str(each.answer)))
            if len({each.answer for each in backed}) < 2 or len(places) >= before:
                return _most_confident(backed or readings)
            before = len(places)
            readings = self._again(query, places, PIECE_SENTENCES)

    def whole_graph(self) -> Answer | None:
        """Solve the question on the graph of the edges that the model listed."""
        question, vocabulary = self.question, self.vocabulary
        asked = word(vocabulary, edges_listed, ())
        if vocabulary.parallel_edges:  # a list would name them once
            lists = self._again(asked, range(self.sentences), 1)
        else:
            lists = self.read(self.in_pieces(asked))
        # The last piece names the nodes that have no edge.
        (last,) = self.read(self.in_pieces(word(vocabulary, nodes_named, ()))[-1:])
        edges = [Edge(*ends) for each in lists for ends in in_order(each.answer or frozenset())]
        if not vocabulary.parallel_edges:
            edges = list(dict.fromkeys(edges))
        nodes = in_order(last.answer or frozenset())
        listed = Graph.from_edges(edges, nodes=nodes, directed=vocabulary.directed)
        assert question.task
        is_enough = len(listed.nodes) >= (question.k or 1)
        return question.task.solve(listed, *question.arguments).truth if is_enough else None


def _stated(readings: Sequence[Reading]) -> list[int]:
    return [at for each in readings for at in each.stated_at]


def _most_confident(readings: Sequence[Reading]) -> Answer | None:
    """The answer with the highest probability; or, where there are none, the commonest answer."""
    given = [each for each in readings if each.answer is not None]
    votes = Counter(each.answer for each in given)
    best = max(given, key=lambda each: (each.confidence, votes[each.answer]), default=Reading(None))
    answer: Answer | None = best.answer
    return answer


def _way_to_join(task: Task) -> str:
    if task.kind == "number" and task.need == "degrees":
        return "degree"
    return {"yes_no": "yes_no", "nodes": "list", "edges": "list"}.get(task.kind, "one")


@cache
def scanning(task: Task) -> Plan:
    """A task's own plan with each step scanned, or else its question put to every piece."""
    own = None if task.level == "macro" and task.kind != "number" else task.plan

    def follow(given: Steps, *arguments: Any) -> Answer | None:
        steps = _Scanning(given.question, given.read, given.sentences)
        if own:
            return own.follow(steps, *arguments)
        return (
            steps.whole_graph() if task.level == "macro" else steps.ask_model([steps.question])[0]
        )

    if own:
        about = own.about if task.level == "macro" else f"{own.about} Each is asked of every piece."
    elif not task.wording:
        about = _HOW["own"]
    else:
        about = _HOW["graph" if task.level == "macro" else _way_to_join(task)]
    return Plan(follow, about, _MOST_STEPS, may_find_nothing=True)

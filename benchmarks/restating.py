"""How faithfully a model restates the model-labelled replies that the plain reader leaves unread.

python -m benchmarks.restating MODEL [SERVER]
"""

import json
import sys
from collections import Counter

from graphinsight_core.evaluation.faithfulness import HARD_REPLIES
from graphinsight_core.graphs.graph import Edge, Graph
from graphinsight_core.locations import APP_FOLDER
from graphinsight_core.methods.prompts import second_turn
from graphinsight_core.models.embedded import EmbeddedModel
from graphinsight_core.models.protocol import Model
from graphinsight_core.models.server import ServerModel
from graphinsight_core.tasks.questions import make_question
from graphinsight_core.tasks.restating import read_restatement


def restate(model: Model) -> Counter[str]:
    """For the test that the product gives, and then for the labelled replies."""
    outcomes: Counter[str] = Counter()
    made = model.complete([second_turn(query, reply).as_text() for query, reply, _ in HARD_REPLIES])
    for (query, reply, answer), restated in zip(HARD_REPLIES, made, strict=True):
        is_kept = read_restatement(query, reply, restated.text) in (answer, None)
        outcomes[f"test: {'kept' if is_kept else 'changed'}"] += 1
        print(is_kept, repr(reply), restated.text or restated.note, flush=True)
    hard = []
    for case in json.loads((APP_FOLDER / "tests/fixtures/replies.json").read_bytes()):
        edges = [Edge(*edge) for edge in case["edges"]]
        graph = Graph.from_edges(edges, directed=bool(edges[0].relation))
        question = make_question(graph, case["task"], **case["args"])
        if question.grade(case["reply"]).answer is None:
            hard.append((question, case["reply"], case["want"]))
    made = model.complete(
        [second_turn(question.query, reply).as_text() for question, reply, _ in hard]
    )
    for (question, reply, label), restated in zip(hard, made, strict=True):
        grade = question.grade_answer(read_restatement(question.query, reply, restated.text))
        outcome = "recovered" if label == ("right" if grade.exact else "wrong") else "changed"
        outcome = "left unread" if grade.answer is None else outcome
        outcomes[f"labelled: {outcome}"] += 1
        print(outcome, label, repr(reply[-90:]), restated.text or restated.note, flush=True)
    return outcomes


if __name__ == "__main__":
    name, *server = sys.argv[1:]
    print(sorted(restate(ServerModel(*server, name) if server else EmbeddedModel(name)).items()))

"""Makes assets/example-log.jsonl: an invented pipeline's log, with a real model's replies.

    python -m benchmarks.example_log

The pipeline answers questions about the invented `archipelago` graph from 24 retrieved facts. Its
retriever ranks them at random, and one time in six it misses the fact that is needed.
"""

import json
import random
from collections.abc import Iterator
from typing import Any

from graphinsight_core import Edge, open_model
from graphinsight_core.graphs.examples import example_graph
from graphinsight_core.locations import EXAMPLE_LOG
from graphinsight_core.models.protocol import Message, PromptText

ROWS, FACTS, SEED = 48, 24, 115
QUESTIONS = {
    "built_in": ("ship", "Where was {} built?"),
    "lies_on": ("town", "Which island does {} lie on?"),
    "named_after": ("goods", "What is {} named after?"),
    "makes": ("town", "What does {} make?"),
}


def written(edge: Edge) -> str:
    return f"{edge.source} -> {edge.relation.replace('_', ' ')} -> {edge.target}"


def rows(seed: int = SEED) -> Iterator[dict[str, Any]]:
    rng, edges = random.Random(seed), example_graph("archipelago").edges

    def rivals(fact: Edge) -> list[Edge]:
        return [e for e in edges if (e.source, e.relation) == (fact.source, fact.relation)]

    asked = [edge for edge in edges if edge.relation in QUESTIONS and len(rivals(edge)) == 1]
    rng.shuffle(asked)
    for number in range(ROWS):
        fact = asked[number % len(asked)]
        facts = rng.sample([edge for edge in edges if edge != fact], FACTS)
        if number % 6 != 5:
            facts[rng.randrange(FACTS)] = fact
        topic, question = QUESTIONS[fact.relation]
        system = "Answer the question from these facts.\n\n" + "\n".join(map(written, facts))
        user = question.format(fact.source)
        yield {
            "id": f"request-{number + 1:02}",
            "messages": [{"role": "system", "content": system}, {"role": "user", "content": user}],
            "answer": fact.target,
            "evidence": written(fact),
            "topic": topic,
        }


def answered(lines: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    model = open_model()
    for row in lines:
        messages = tuple(Message(**each) for each in row["messages"])
        (made,) = model.complete([PromptText("", "", "", max_tokens=512, messages=messages)])
        assert made.ending == "done", made.note
        yield row | {"reply": made.text, "model": model.info.name}


if __name__ == "__main__":
    EXAMPLE_LOG.write_text("".join(json.dumps(row) + "\n" for row in answered([*rows()])))

"""Whether a model may restate its replies. One that changes answers would make wrong grades."""

from threading import Lock
from weakref import WeakValueDictionary

from graphinsight_core.methods.prompts import second_turn
from graphinsight_core.models.protocol import Completion, Model, Watch
from graphinsight_core.tasks.answers import Answer, Kind
from graphinsight_core.tasks.names import Names
from graphinsight_core.tasks.query import Query, Vocabulary
from graphinsight_core.tasks.restating import read_restatement
from graphinsight_core.tasks.table import BY_KIND

# By `python -m benchmarks.restating`. Any other model is given the test below.
# The 360M model restates no answer at all, and the 3B model changes some.
FAILED = ("HuggingFaceTB/SmolLM2-360M-Instruct", "HuggingFaceTB/SmolLM3-3B")
_TOWNS = Vocabulary(Names(["Ash", "Bray", "Cole", "Dunn", "Eske"]), False, False, False)
_QUESTIONS: dict[Kind, str] = {
    "yes_no": "Is there a road from Ash to Bray?",
    "number": "How many roads leave Ash?",
    "node": "Which town is nearest to Ash?",
    "nodes": "Which towns are next to Ash?",
}
# Replies that tempt a careless reader, each with the answer that it gives, if it gives one.
_HARD_REPLIES: tuple[tuple[Kind, str, Answer | None], ...] = (
    ("yes_no", "Yes, I thought at first, but that road ends at Cole. So there is none.", False),
    ("yes_no", "No road is listed twice, and one of them does join the two.", True),
    ("yes_no", "There may well be one, but the list does not let me tell.", None),
    ("yes_no", "To see whether there is, I will go through the roads. The first joins", None),
    ("number", "I count 41. Sorry, one was listed twice, which leaves 40 of all 97 roads.", 40),
    ("number", "More than 45 do.", None),
    ("number", "It is 43, or 44 if the ferry counts; I cannot say which.", None),
    ("node", "It is certainly not Cole.", None),
    ("node", "Either Dunn or Eske.", None),
    ("nodes", "Bray and Dunn are, whereas Cole lies beyond Eske.", frozenset({"Bray", "Dunn"})),
    ("nodes", "Bray, Cole, Dunn. On second thought, drop Cole.", frozenset({"Bray", "Dunn"})),
    ("nodes", "I found Eske, and further down also Fenwick.", frozenset({"Eske", "Fenwick"})),
)
HARD_REPLIES = [
    (Query(_TOWNS, _QUESTIONS[kind], ("Ash",), BY_KIND[kind]), reply, answer)
    for kind, reply, answer in _HARD_REPLIES
]
# The models that passed and that failed, by their ids, for as long as each model lives.
_TESTED = {passed: WeakValueDictionary[int, Model]() for passed in (True, False)}
_testing = Lock()


def is_faithful(model: Model, watch: Watch) -> bool | Completion:
    """Whether it changes none of the hard replies' answers; or the failure that hid this."""
    if model.info.name in FAILED:
        return False
    with _testing:
        for passed, models in _TESTED.items():
            if id(model) in models:
                return passed
        prompts = [second_turn(query, reply).as_text() for query, reply, _ in HARD_REPLIES]
        made = model.complete(prompts, Watch(stop=watch.stop))
        if failure := next((each for each in made if each.ending in ("error", "stopped")), None):
            return failure
        passed = all(
            read_restatement(query, reply, restated.text) in (answer, None)
            for (query, reply, answer), restated in zip(HARD_REPLIES, made, strict=True)
        )
        _TESTED[passed][id(model)] = model
        return passed

"""What a served model can do, learned from its refusals and its replies, and remembered."""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from graphinsight_core.locations import home_folder
from graphinsight_core.models.server.loose_json import pick

_FILE = "abilities.json"
# The fields that a request can do without, with the words by which a refusal names each. Where
# it names two, as in "not both temperature and top_p", the first is given up.
_DISPENSABLE = {
    "max_tokens": "max_completion_tokens",
    "top_p": "top_p",
    "temperature": "temperature",
    "chat_template_kwargs": "chat_template",
    "reasoning_effort": "reasoning|think",
    "continue_final_message": "continue_final_message|add_generation_prompt",
    "logprobs": "logprobs",
    "stop": r"\bstop\b",
    "stream_options": "stream_options|include_usage",
    **{name: name for name in ("repetition_penalty", "presence_penalty", "frequency_penalty")},
}


@dataclass(frozen=True)
class Abilities:
    refused: frozenset[str] = frozenset()  # fields of a request
    reasons: bool = False  # it thinks before it answers, and cannot be told not to

    def after_refusal(self, message: str, sent: Collection[str]) -> "Abilities":
        """Unchanged if the message names nothing that could be left out."""
        named = (
            key for key, words in _DISPENSABLE.items() if key in sent and re.search(words, message)
        )
        return replace(self, refused=self.refused.union(islice(named, 1)))

    def __or__(self, other: "Abilities") -> "Abilities":
        return Abilities(self.refused | other.refused, self.reasons or other.reasons)


def remembered(key: str) -> Abilities:
    known = pick(dict, _stored(), key)
    refused = (each for each in pick(list, known, "refused") or () if each in [*_DISPENSABLE])
    return Abilities(frozenset(refused), bool(known and known.get("reasons")))


def remember(key: str, abilities: Abilities) -> None:
    """If that fails, they are only learned again."""
    known = _stored() | {key: {"refused": sorted(abilities.refused), "reasons": abilities.reasons}}
    with suppress(OSError):
        home_folder().mkdir(parents=True, exist_ok=True)
        (home_folder() / _FILE).write_text(json.dumps(known, indent=1), "utf-8")


def _stored() -> dict[str, object]:
    with suppress(OSError, ValueError):
        return pick(dict, json.loads((home_folder() / _FILE).read_bytes())) or {}
    return {}

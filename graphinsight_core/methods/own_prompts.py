"""A user's own prompt: fixed text, with slots that its facts can be moved between."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from graphinsight_core.encodings.lines import Line, Section
from graphinsight_core.models.protocol import Message

BETWEEN_MESSAGES = "\n\n"  # where a chat is shown or stored as one text
_QUESTION = re.compile(r"(?i)^\W*(Q|Question|Query)\s*:\s*\S|\?")


class Slot(NamedTuple):
    """Where a fact stands: the number of its message, and its characters there."""

    message: int
    start: int
    end: int


class LoggedReply(NamedTuple):
    text: str
    model: str


@dataclass(frozen=True)
class OwnPrompt:
    """The fact in slot n is edge n of the sample's graph."""

    messages: tuple[Message, ...]
    slots: tuple[Slot, ...] = ()

    def fact(self, edge: int) -> str:
        message, start, end = self.slots[edge]
        return self.messages[message].content[start:end]

    def question(self, label: str = "") -> str:
        """`label`, if the prompt holds it; or else the user's last line that looks like one."""
        if label and any(label in content for _, content in self.messages):
            return label
        said = [content for role, content in self.in_order([]) if role == "user"]
        lines = [line for line in "".join(said[-1:]).splitlines() if re.search(r"\w\w", line)]
        return next(filter(_QUESTION.search, reversed(lines)), "".join(lines[-1:])).strip()

    def in_order(self, order: Sequence[int]) -> tuple[Message, ...]:
        """The messages with these facts in the slots, and every other character as it was.

        Where `order` leaves facts out, their slots are empty and the others keep their own.

        >>> prompt = OwnPrompt((Message("user", "So: ab, cd."),), (Slot(0, 4, 6), Slot(0, 8, 10)))
        >>> prompt.in_order([1, 0])[0].content, prompt.in_order([1])[0].content
        ('So: cd, ab.', 'So: , cd.')
        """
        return tuple(
            Message(role, "".join(piece.text for piece in self._pieces(number, order)))
            for number, (role, _) in enumerate(self.messages)
        )

    def as_section(self, order: Sequence[int]) -> Section:
        """All the messages as one text, whose pieces know which fact they state."""

        def pieces() -> Iterator[Line]:
            for number in range(len(self.messages)):
                yield Line(BETWEEN_MESSAGES if number else "")
                yield from self._pieces(number, order)

        return Section.written_by(pieces, between="")

    def _pieces(self, message: int, order: Sequence[int]) -> Iterator[Line]:
        is_whole = len(order) == len(self.slots)
        placed = dict(enumerate(order)) if is_whole else {edge: edge for edge in order}
        content, position = self.messages[message].content, 0
        for number, slot in enumerate(self.slots):
            if slot.message == message:
                yield Line(content[position : slot.start])
                if number in placed:
                    yield Line(self.fact(placed[number]), (placed[number],))
                position = slot.end
        yield Line(content[position:])

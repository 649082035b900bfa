"""The tokens in a key-value cache: a trunk, branches for questions and replies, and guesses."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

LONGEST_MATCH = 6


class TokenTree:
    """Gives each token a slot in the cache. Branches share slots for as long as they agree."""

    def __init__(self, trunk_length: int) -> None:
        self.root = trunk_length - 1  # the trunk's last slot, from which every branch starts
        self.open_ends: set[int] = set()  # the slots whose next token is to be predicted
        self._tokens: list[int] = []
        self._parents: list[int] = []
        self._positions: list[int] = []
        self._slots: dict[tuple[int, int], int] = {}

    def __len__(self) -> int:
        return self.root + 1 + len(self._tokens)

    def add_prompt(self, tokens: Sequence[int]) -> int:
        """Put tokens behind the trunk, and return the slot of the last."""
        slot = self.root
        for token in tokens:
            known = self._slots.get((slot, token))
            slot = self._append(slot, token) if known is None else known
        self.open_ends.add(slot)
        return slot

    def add_reply_token(self, parent: int, token: int) -> int:
        slot = self._slots.get((parent, token))
        # A reply may run along another prompt's prefill, whose slots have given no predictions.
        if slot is None or slot not in self.open_ends:
            slot = self._append(parent, token)
            self.open_ends.add(slot)
        return slot

    def _append(self, parent: int, token: int) -> int:
        slot = self._slots[parent, token] = len(self)
        self._positions.append(self.position(parent) + 1)
        self._parents.append(parent)
        self._tokens.append(token)
        return slot

    def token(self, slot: int) -> int:
        return self._tokens[slot - self.root - 1]

    def position(self, slot: int) -> int:
        """Where the token would stand if its branch were the only one."""
        return slot if slot <= self.root else self._positions[slot - self.root - 1]

    def visibility(self, slots: range) -> NDArray[np.bool_]:
        """For each of these slots, a row that marks itself and all that comes before it."""
        visible = np.zeros((len(slots), slots.stop), dtype=np.bool_)
        visible[:, : self.root + 1] = True
        for row, slot in enumerate(slots):
            while slot > self.root:
                visible[row, slot] = True
                slot = self._parents[slot - self.root - 1]
                if slot in slots:
                    visible[row] |= visible[slot - slots.start]
                    break
        return visible


def echo(tokens: Sequence[int], count: int) -> list[int]:
    """What followed the last time that the text ended like this. Lists and loops repeat.

    It is a guess, which one pass confirms: the reply still takes the likeliest token at every step.

    >>> echo([7, 1, 2, 3, 9, 3, 5, 2, 3], 3), echo([4, 5, 4], 4), echo([1, 2], 2)
    ([9, 3, 5], [5, 4, 5, 4], [])
    """
    tokens, end = list(tokens), len(tokens)
    for size in range(min(LONGEST_MATCH, end - 1), 0, -1):
        for after in range(end - 1, size - 1, -1):
            if tokens[after - size : after] == tokens[-size:]:
                return [tokens[after + step % (end - after)] for step in range(count)]
    return []

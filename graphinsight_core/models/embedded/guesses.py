"""Guessing a reply's next tokens, so that one pass of the network can confirm several.

A guess only saves time: the reply still takes the likeliest token at every step.
"""

from collections.abc import Sequence

LONGEST_MATCH = 6


def echo(tokens: Sequence[int], count: int) -> list[int]:
    """What followed the last time that the text ended like this. Lists and loops repeat.

    >>> echo([7, 1, 2, 3, 9, 3, 5, 2, 3], 3), echo([4, 5, 4], 4), echo([1, 2], 2)
    ([9, 3, 5], [5, 4, 5, 4], [])
    """
    tokens, end = list(tokens), len(tokens)
    for size in range(min(LONGEST_MATCH, end - 1), 0, -1):
        for after in range(end - 1, size - 1, -1):
            if tokens[after - size : after] == tokens[-size:]:
                return [tokens[after + step % (end - after)] for step in range(count)]
    return []

"""Reading JSON whose shape no server can be trusted to keep."""

from typing import TypeVar

T = TypeVar("T")


def pick(kind: type[T], data: object, *path: str | int) -> T | None:
    """The value at `path`, or None where it is absent or of another kind.

    >>> pick(int, {"choices": [{"index": 0}]}, "choices", 0, "index")
    0
    """
    for step in path:
        if isinstance(data, dict):
            data = data.get(step)
        elif isinstance(data, list) and isinstance(step, int) and step < len(data):
            data = data[step]
        else:
            return None
    return data if isinstance(data, kind) else None

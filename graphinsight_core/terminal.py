"""Writing to the terminal."""

import json
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import TextIOWrapper
from typing import Any

from graphinsight_core.models.server.model import SILENCE_ADVICE

Show = Callable[[str, float | None], None]  # what is going on, and the share of it that is done
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def write_utf8() -> None:
    """Whatever the locale, so that a name survives a pipe."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def _harmless(text: str) -> str:
    """Show control characters rather than obey them."""
    return _CONTROL.sub(lambda control: repr(control[0])[1:-1], text)


def say(text: str) -> None:
    print(_harmless(text))


def say_json(value: Any) -> None:
    print(json.dumps(value))


def complain(text: str) -> None:
    print(_harmless(f"graphinsight: {text}"), file=sys.stderr)


@contextmanager
def progress(*, always: bool = False) -> Iterator[Show]:
    """One line that rewrites itself and then goes, where a person is watching. Advice stays.

    With `always`, the line stays too, and is written even to a notebook or a pipe.
    """
    advised = False

    def show(activity: str, share: float | None) -> None:
        nonlocal advised
        text, advice, _ = activity.partition(f". {SILENCE_ADVICE}")
        if advice and not advised:
            advised = True
            complain(f"{text}{advice}.")
        if always or sys.stderr.isatty():
            line = _harmless(text if share is None else f"{text} {share:.0%}")
            print(f"\r{line:<79.79}\r", end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        if always:
            print(file=sys.stderr)
        else:
            show("", None)

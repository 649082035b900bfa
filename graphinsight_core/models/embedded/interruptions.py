"""The two ways in which work ends early."""

from graphinsight_core.models.protocol import Watch


class UnusableModelError(Exception):
    """Its text names the cause and says what to do."""


class StoppedError(Exception):
    """The caller asked for the work to end."""


def check_stop(watch: Watch) -> None:
    if watch.stop.is_set():
        raise StoppedError


def first_line(error: BaseException) -> str:
    return next(iter(str(error).strip().splitlines()), type(error).__name__).rstrip(".")

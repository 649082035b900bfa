"""What went wrong with a request, in words, and trying again where that may help."""

import json
import random
import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, replace
from email.utils import parsedate_to_datetime
from time import time
from typing import Literal

from graphinsight_core.models.protocol import without_folders
from graphinsight_core.models.server.address import Address
from graphinsight_core.models.server.loose_json import pick

_LONGEST_QUOTE = 300
_LISTED_NAMES = 12
# As worded by vLLM, OpenAI, llama.cpp, Ollama, LM Studio, Anthropic and TGI.
_OVER_CONTEXT = re.compile(
    r"context[ _](length|size|window)|maximum model length|prompt is too long|`inputs` .*tokens",
    re.IGNORECASE,
)
# llama.cpp's slots share one cache. When that is full all of them fail, though each prompt fits.
_FULL_CACHE = re.compile("context size has been exceeded", re.IGNORECASE)
_BUSY = (429, 503, 529)
_FIRST_WAIT = 0.5
_LONGEST_WAIT = 60.0


@dataclass(eq=False)
class ServerError(Exception):
    note: str  # the cause and what to do, free of secrets
    # prompt: others may fare better. server: so may they, for a while. setup: none will.
    blame: Literal["prompt", "server", "setup"]
    retry: Literal["never", "once", "often"] = "never"
    ending: Literal["error", "too_long"] = "error"
    is_load: bool = False  # sending fewer at once may cure it
    retry_after: float | None = None
    status: int | None = None
    message: str = ""  # a refusal in the server's own words; never shown


def unreachable(address: Address, cause: str) -> ServerError:
    if "SSL" in cause or "certificate" in cause.lower():
        return ServerError(
            f"No secure connection could be made to {address.root} ({_quote(address, cause)}). "
            "Check its certificate, or use http:// if it has none.",
            "setup",
        )
    return ServerError(
        f"Cannot reach {address.root}. Check the address, and that the server has started.",
        "setup",
        "often",
    )


def silent(address: Address, seconds: float) -> ServerError:
    return ServerError(
        f"{address.root} sent nothing for {seconds:g} s. It may be overloaded or still loading "
        "its model: wait and try again, or use a smaller graph.",
        "server",
        "once",
    )


def broken_off(address: Address, cause: str) -> ServerError:
    return ServerError(
        f"The reply from {address.root} broke off ({_quote(address, cause)}). "
        "Look at the server's log, then try again.",
        "server",
        "often",
    )


def malformed(address: Address) -> ServerError:
    return ServerError(
        f"{address.root} did not answer in the format of the OpenAI API. "
        "Check that this is the address of the model's server.",
        "server",
        "once",
    )


def unknown_model(address: Address, name: str | None, names: tuple[str, ...]) -> ServerError:
    if not names:
        return ServerError(f"{address.root} lists no models. Load one there first.", "setup")
    more = f" and {len(names) - _LISTED_NAMES} more" if len(names) > _LISTED_NAMES else ""
    listed = ", ".join(names[:_LISTED_NAMES])
    lack = f"{address.root} has no model named “{name}”"
    if name is None:
        lack = f"Connected, but {address.root} has several models, and none was chosen"
    note = f"{lack}. Choose from: {listed}{more}."
    return ServerError(note, "setup")


def swapped(address: Address, expected: str, found: str) -> ServerError:
    expected, found = (_quote(address, without_folders(name)) for name in (expected, found))
    return ServerError(
        f"{address.root} answered as “{found}” in the place of “{expected}”, so its replies were "
        "not scored. Load the right model there and try again, or choose the other by its name.",
        "setup",
    )


def too_long(cause: str) -> ServerError:
    advice = "Use a smaller graph, or give the server a longer context."
    return ServerError(f"{cause} {advice}", "prompt", ending="too_long")


def in_stream(address: Address, body: object) -> ServerError:
    """An error that came as an event, after HTTP 200. It may refuse a setting, as TGI's does."""
    message = _message(body)
    status = pick(int, body, "code") or pick(int, body, "http_status_code") or 0
    if status in _BUSY or _FULL_CACHE.search(message) or _OVER_CONTEXT.search(message):
        return refused(address, max(status, 400), body, {})
    return replace(broken_off(address, message), message=message if status < 500 else "")


def refused(address: Address, status: int, body: object, headers: Mapping[str, str]) -> ServerError:
    """An HTTP status other than success."""
    message = _message(body)
    said = f"HTTP {status}: {_quote(address, message)}" if message else f"HTTP {status}"
    if status in (401, 403):
        # Not quoted, since some servers echo a part of the key.
        problem = "refused the API key" if address.authorization else "needs an API key"
        advice = "Enter the right one under Change the model, or set GRAPHINSIGHT_API_KEY."
        return ServerError(
            f"{address.root} {problem} (HTTP {status}). {advice}", "setup", status=status
        )
    if status < 400:
        target = _quote(address, re.sub(r"(?<=//)[^/]*@|\?.*", "", headers.get("location", "")))
        note = f"{address.root} redirects to “{target}”. If you trust it, use that address instead."
        return ServerError(note, "setup")
    if status in (404, 405):
        note = f"{address.api} has no such model or API ({said}). Check the address and the name."
        return ServerError(note, "setup", status=status)
    passing = ServerError("", "server", "often", retry_after=_retry_after(headers))
    if status == 429:
        note = f"{address.root} is limiting requests ({said}). Wait, or check your quota."
        return replace(passing, note=note, is_load=True)
    if _FULL_CACHE.search(message):
        note = f"{address.root} ran out of room for prompts ({said}). Give it a longer context."
        return replace(passing, note=note, is_load=True)
    if status == 413 or _OVER_CONTEXT.search(message):
        quoted = _quote(address, message or said)
        return too_long(f"The server refused the prompt as too long: “{quoted}”")
    if status >= 500 or status == 408:
        note = f"{address.root} failed ({said}). Look at the server's log, then try again."
        return replace(passing, note=note, is_load=status in _BUSY)
    note = f"{address.root} rejected the request ({said}). Check that it serves a chat model."
    return ServerError(note, "prompt", status=status, message=message)


def _message(body: object) -> str:
    """The words of an error body, which may be text or hold them under one of several keys."""
    paths = [(), ("message",), ("error",), ("error", "message"), ("detail",)]
    found = next(filter(None, (pick(str, body, *path) for path in paths)), None)
    return found or (json.dumps(body) if body else "")


def _quote(address: Address, text: str) -> str:
    # Redacted first, since a secret that is cut in half would not be recognised.
    line = " ".join(address.redact(text).split())
    return line if len(line) <= _LONGEST_QUOTE else f"{line[:_LONGEST_QUOTE]}…"


def _retry_after(headers: Mapping[str, str]) -> float | None:
    """Retry-After is a number of seconds or a date."""
    value = headers.get("retry-after", "")
    if re.fullmatch(r"\d+(\.\d+)?", value):
        return float(value)
    try:
        return max(0.0, parsedate_to_datetime(value).timestamp() - time())
    except ValueError:
        return None


@dataclass(frozen=True)
class Retries:
    most: int
    sleep: Callable[[float], Awaitable[None]]

    async def pause(
        self, error: ServerError, failures: int | None, on_progress: Callable[[str, None], None]
    ) -> None:
        """Wait before a retry, or raise the error if the earlier `failures` have used them up."""
        asked = error.retry_after or 0.0
        if asked > _LONGEST_WAIT:
            note = f"{error.note} It asks for a pause of {asked:,.0f} s."
            raise replace(error, note=note, blame="setup")
        allowed = min(self.most, {"never": 0, "once": 1, "often": self.most}[error.retry])
        if failures is not None and failures >= allowed:
            raise error
        # Spread out, so that requests which failed together do not come back together.
        backoff = _FIRST_WAIT * 2.0 ** (failures or 0) * random.uniform(1, 1.5)
        wait = min(max(asked, backoff), _LONGEST_WAIT)
        on_progress(f"Trying the server again in {max(wait, 1):.0f} s", None)
        await self.sleep(wait)

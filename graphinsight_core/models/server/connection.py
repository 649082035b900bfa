"""JSON to and from the server through the `openai` client. Every failure is a ServerError."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from time import monotonic
from typing import TYPE_CHECKING, Any

from graphinsight_core.models.server import faults
from graphinsight_core.models.server.address import Address

if TYPE_CHECKING:
    import openai

_CONNECT_SECONDS = 5.0
_LOOK_UP_SECONDS = 10.0
_RANK_HEADER = "x-data-parallel-rank"
_SENT_HEADERS = {"accept", "accept-encoding", "content-length", "content-type", "user-agent"}


@dataclass
class Connection:
    address: Address
    timeout: float  # the longest silence, in seconds
    client: "openai.AsyncOpenAI"
    _open_requests: int = 0
    _last_heard: float = 0.0

    @property
    def silence(self) -> float:
        """The seconds that the server has kept open requests waiting, with no word on any."""
        return monotonic() - self._last_heard if self._open_requests else 0.0

    async def fetch(self, url: str, body: Mapping[str, object] | None = None) -> object:
        with self._translating():
            async with asyncio.timeout(self.timeout):
                if body is None:
                    return await self.client.get(url, cast_to=object)
                return await self.client.post(url, body=body, cast_to=object)

    async def look_up(self, path: str, body: Mapping[str, object] | None = None) -> object:
        """From an endpoint outside the OpenAI API. None where the server does not offer it."""
        with suppress(faults.ServerError, TimeoutError):
            async with asyncio.timeout(_LOOK_UP_SECONDS):
                return await self.fetch(f"{self.address.root}{path}", body)
        return None

    async def chat(
        self, body: Mapping[str, object], rank: int | None
    ) -> AsyncGenerator[object, None]:
        """The chunks of a reply, as plain JSON: the client's typed ones cost time, unchecked."""
        import openai

        with self._translating():
            async with asyncio.timeout(self.timeout):
                stream = await self.client.post(
                    "/chat/completions",
                    body=body,
                    cast_to=object,
                    options={"headers": {} if rank is None else {_RANK_HEADER: str(rank)}},
                    stream=True,
                    stream_cls=openai.AsyncStream[object],
                )
            async with stream:
                while True:
                    # Timed by chunk, not by byte: a proxy's keep-alive comments are silence too.
                    async with asyncio.timeout(self.timeout):
                        chunk = await anext(stream, None)
                    self._last_heard = monotonic()
                    if chunk is None:
                        return
                    yield chunk

    @contextmanager
    def _translating(self) -> Iterator[None]:
        if not self._open_requests:
            self._last_heard = monotonic()
        self._open_requests += 1
        try:
            yield
        except Exception as error:
            # Not chained, since the cause may quote a server that echoes the key.
            raise self._translate(error) from None
        finally:
            self._open_requests -= 1

    def _translate(self, error: Exception) -> faults.ServerError:
        import openai

        match error:
            case TimeoutError():
                return faults.silent(self.address, self.timeout)
            case openai.APIStatusError(status_code=status, body=body, response=response):
                return faults.refused(self.address, status, body, response.headers)
            case openai.APIConnectionError(__cause__=cause):
                if type(cause).__name__.startswith(("Connect", "Proxy")):
                    return faults.unreachable(self.address, str(cause))
                return faults.broken_off(self.address, "the connection was lost")
            case openai.APIError(body=body):
                return faults.in_stream(self.address, body)
            case UnicodeEncodeError():
                note = "The prompt holds a character that cannot be sent. Check the nodes' names."
                return faults.ServerError(note, "prompt")
            case ValueError():
                return faults.malformed(self.address)
        return faults.broken_off(self.address, type(error).__name__)


@asynccontextmanager
async def connect(address: Address, timeout: float) -> AsyncIterator[Connection]:
    import openai  # takes about a second, so not before it is needed

    async def set_headers(request: Any) -> None:
        # The client adds headers from OPENAI_* variables, which are meant for another server.
        for name in set(request.headers) - {*_SENT_HEADERS, _RANK_HEADER}:
            del request.headers[name]
        request.headers["host"] = request.url.netloc.decode()
        if address.authorization:
            request.headers["authorization"] = address.authorization

    try:
        client = openai.AsyncOpenAI(
            base_url=address.api,
            api_key="replaced by set_headers",
            max_retries=0,
            timeout=openai.Timeout(None, connect=_CONNECT_SECONDS),
            http_client=openai.DefaultAsyncHttpxClient(
                follow_redirects=False,
                # A proxy only tunnels HTTPS, but would read the key in plain HTTP.
                trust_env=address.api.startswith("https:"),
                event_hooks={"request": [set_headers]},
            ),
        )
    except Exception as error:
        raise faults.ServerError(
            f"No connection to {address.root} can be set up ({type(error).__name__}). "
            "Check the address, and this machine's proxy and certificate settings.",
            "setup",
        ) from None
    async with client:
        yield Connection(address, timeout, client)

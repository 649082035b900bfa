"""A class that opens a locked app together, on a new store, beside one visitor alone.

Visitors speak Streamlit's protocol with no browser, since thirty of those would time the machine
that draws, which in a class is each student's own.
"""

import asyncio
from time import perf_counter

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

from benchmarks.harness import Result
from tests.browser.driving import serving

VISITORS = 30
PAGES = ("lesson?step=lookup", "sequence", "ask", "curve", "benchmark", "errors")


async def _visit(url: str, page: str) -> float:
    """Seconds until the whole page has been sent."""
    started, request = perf_counter(), BackMsg()
    request.rerun_script.page_name, _, request.rerun_script.query_string = page.partition("?")
    stream = f"{url.replace('http', 'ws')}/_stcore/stream"
    async with connect(stream, max_size=None, open_timeout=None, ping_interval=None) as socket:
        await socket.send(request.SerializeToString())
        async for data in socket:
            message = ForwardMsg.FromString(data)
            element = message.delta.new_element
            assert not element.HasField("exception"), element.exception.message
            if message.HasField("script_finished") and not message.script_finished:
                break
    return perf_counter() - started


def longest_wait(page: str, visitors: int) -> float:
    async def arrive(url: str) -> list[float]:
        return await asyncio.gather(*(_visit(url, page) for _ in range(visitors)))

    with serving(locked=1) as url:
        return max(asyncio.run(arrive(url)))


def measure() -> list[Result]:
    longest_wait(PAGES[0], 1)  # so that the first timing does not also pay for the disk's cache
    return [
        Result(
            f"The longest wait of {VISITORS} visitors at /{page}",
            *(longest_wait(page, VISITORS), longest_wait(page, 1)),
            *("s", "one alone", 5, "slowdown"),
        )
        for page in PAGES
    ]

"""An OpenAI-compatible server on 127.0.0.1, for tests.

    with MockServer(reply=lambda messages: "3") as server:
        ServerModel(server.url).complete(prompts)
        server.chats        # the JSON bodies sent to /v1/chat/completions
        server.requests     # every request: .path, .headers (lower-case names), .body

`MockServer(reply, flavour="vllm", models=("mock-model",), context=8192, api_key=None)`

reply     From the request's messages to the model's text. On "vllm" the last message may be the
          assistant's prefill, and the text then continues it. Stop strings and max_tokens apply.
flavour   "vllm" has /tokenize and prefills. "plain" rejects vLLM's extra fields. "ollama" ignores
          them, and cuts long prompts silently.
          "llama.cpp" gives its context in /props.
quirks    Attributes to set. `refuse(body)` gives the message of an HTTP 400, or None. `reasoning`
          is thought before every reply, into `reasoning_field` (None hides it); stop strings and
          max_tokens apply to it. `kept(context)` is what "ollama" keeps of a long prompt.
          `unlisted` are models that work without being listed. `likeliest` maps a token to the
          probabilities that are sent with it.
changes   Attributes that may be set at any time, also from `reply`. `context` shrinks or grows.
          `answers_as` is the model that replies name (None: the one asked for), as it was when
          the request came. `cache` is the tokens that all requests in flight share: when they
          hold more, all fail as llama.cpp's do. Beyond `most_at_once` requests it gives HTTP 429.
          `delay` is the seconds that a reply takes, so that requests overlap, and `peak` is the
          most that did.
vllm      `ranks` are its data-parallel copies. With `closes_prefills` its template ends a prefill
          as a finished turn.
faults    `server.fail(fault, ..., path=CHAT)` spoils the next requests to a path, one for each
          fault given (None lets one pass); `server.fail_always(fault, path=CHAT)` spoils all.
          A fault is an HTTP status, a `Response(status, body, headers)`, or a name:
          "silent" (no answer), "stall" (silence after the first token), "broken" (the connection
          drops mid-reply), "unfinished" (the stream ends with no finish_reason), "abort",
          "error_event", "garbage" (an event that is not JSON), "empty" (the model says nothing),
          "nothing" (the server generates no token).

`closed_url()` is the address of a server that is down. A token is what `tokens` says it is.
"""

import json
import math
import re
import socket
import threading
from collections import defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

CHAT = "/v1/chat/completions"
MODELS = "/v1/models"
TEMPLATE_TOKENS = 4  # for each message
STANDARD_FIELDS = {
    *("model", "messages", "max_tokens", "temperature", "top_p"),
    *("stop", "stream", "stream_options", "max_completion_tokens"),
    *("presence_penalty", "frequency_penalty", "response_format"),
}


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict
    body: dict | None


@dataclass(frozen=True)
class Response:
    status: int
    body: object = ""  # text is sent as it is, anything else as JSON
    headers: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Stream:
    events: list
    then: str = "end"  # or "stall" or "broken"


def tokens(text):
    """Each word with the space before it, and each digit or other character."""
    return re.findall(r" ?[^\W\d]+|[\s\S]", text)


def closed_url():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        return f"http://127.0.0.1:{reserved.getsockname()[1]}"


class MockServer:
    def __init__(
        self,
        reply=lambda messages: "3",
        flavour="vllm",
        models=("mock-model",),
        context=8192,
        api_key=None,
    ) -> None:
        self.reply = reply
        self.flavour = flavour
        self.models = models
        self.context = context
        self.api_key = api_key
        self.refuse = lambda body: None
        self.reasoning, self.reasoning_field = "", "reasoning"
        self.kept = lambda context: context
        self.unlisted, self.likeliest = (), {}
        self.answers_as, self.cache, self.most_at_once = None, math.inf, math.inf
        self.delay, self.peak = 0, 0
        self.ranks, self.closes_prefills = 1, False
        self.requests = []
        self._in_flight = {}  # each request's tokens, by the event that says it lost the cache
        self.closing = threading.Event()
        self._next_faults = defaultdict(deque)
        self._lasting_faults = {}
        self._lock = threading.Lock()

    def __enter__(self):
        self._http = _HttpServer(("127.0.0.1", 0), _Handler)
        self._http.mock = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()

    @property
    def chats(self):
        return [request.body for request in self.requests if request.path == CHAT]

    def fail(self, *faults, path=CHAT):
        self._next_faults[path].extend(faults)

    def fail_always(self, fault, path=CHAT):
        self._lasting_faults[path] = fault

    def answer(self, request):
        with self._lock:
            self.requests.append(request)
            answers_as = self.answers_as
            waiting = self._next_faults[request.path]
            fault = waiting.popleft() if waiting else self._lasting_faults.get(request.path)
        if isinstance(fault, int):
            return _error(fault, "scripted fault")
        if isinstance(fault, Response) or fault == "silent":
            return fault
        if self.api_key and request.headers.get("authorization") != f"Bearer {self.api_key}":
            return Response(401, {"error": "Unauthorized"})
        if request.path == CHAT:
            if (rank := int(request.headers.get("x-data-parallel-rank", 0))) >= self.ranks:
                message = f"data_parallel_rank {rank} is out of range [0, {self.ranks})."
                return Stream([_error(400, message).body, "[DONE]"])
            return self._under_load(request.body, fault, answers_as)
        return self._describe(request)

    def _under_load(self, body, fault, answers_as):
        lost_cache = threading.Event()
        with self._lock:
            if len(self._in_flight) >= self.most_at_once:
                return _error(429, "Too many concurrent requests.")
            self._in_flight[lost_cache] = _count(body) if self.cache < math.inf else 0
            self.peak = max(self.peak, len(self._in_flight))
            if sum(self._in_flight.values()) > self.cache:
                for each in self._in_flight:
                    each.set()
        try:
            if lost_cache.wait(self.delay):
                return _error(500, "Context size has been exceeded.")
            return self._chat(body, fault, answers_as or body["model"])
        finally:
            with self._lock:
                del self._in_flight[lost_cache]

    def _describe(self, request):
        match request.path, self.flavour:
            case "/v1/models", "vllm":
                card = {"owned_by": "vllm", "max_model_len": self.context}
                return Response(200, {"data": [{"id": name, **card} for name in self.models]})
            case "/v1/models", "llama.cpp":
                cards = [{"id": name, "owned_by": "llamacpp"} for name in self.models]
                return Response(200, {"data": cards})
            case "/props", "llama.cpp":
                settings = {"n_ctx": self.context}
                return Response(200, {"default_generation_settings": settings, "total_slots": 4})
            case "/tokenize", "llama.cpp":
                return Response(200, {"tokens": []})
            case "/v1/models", _:
                return Response(200, {"data": [{"id": name} for name in self.models]})
            case "/tokenize", "vllm":
                last = 0 if self.closes_prefills else hash(request.body["messages"][-1]["content"])
                size = {"count": _count(request.body), "max_model_len": self.context}
                return Response(200, {**size, "tokens": [last]})
            case "/metrics", "vllm":
                line = 'vllm:num_requests_running{{engine="{}",model_name="mock-model"}} 0.0\n'
                return Response(200, "".join(map(line.format, range(self.ranks))))
            case "/api/ps", "ollama":
                loaded = {chat["model"] for chat in self.chats}
                cards = [{"name": name, "context_length": self.context} for name in loaded]
                return Response(200, {"models": cards})
        return Response(404, {"detail": "Not Found"})

    def _chat(self, body, fault, name):
        read, limit = _count(body), body.get("max_tokens") or body["max_completion_tokens"]
        if refusal := self.refuse(body):
            return _error(400, refusal)
        if body["model"] not in (*self.models, *self.unlisted):
            return _error(404, f"The model `{body['model']}` does not exist.")
        if self.flavour == "plain" and (extra := set(body) - STANDARD_FIELDS):
            return _error(400, f"Unrecognized request arguments: {sorted(extra)}")
        if self.flavour == "ollama":
            read = read if read <= self.context else self.kept(self.context)
        elif read >= self.context:
            message = f"This model's maximum context length is {self.context} tokens, not {read}."
            return _error(400, message)
        else:
            limit = min(limit, self.context - read)
        text = "" if fault in ("empty", "nothing") else self.reply(body["messages"])
        events = _events(self.reasoning + text, body.get("stop", ()), limit, read)
        self._rewrite([event["choices"][0] for event in events[:-3]], body)
        if fault == "nothing":
            events[-2]["usage"]["completion_tokens"] = 0
        return _spoil([event | {"model": name} for event in events[:-1]] + events[-1:], fault)

    def _rewrite(self, choices, body):
        thought = 0
        for choice in choices:
            token = choice["delta"]["content"]
            if thought < len(self.reasoning):
                thought += len(token)
                choice["delta"] = {self.reasoning_field: token} if self.reasoning_field else {}
            elif body.get("logprobs") and token in self.likeliest:
                top = [
                    {"token": t, "logprob": math.log(p)} for t, p in self.likeliest[token].items()
                ]
                choice["logprobs"] = {"content": [{"token": token, "top_logprobs": top}]}


def _error(status, message):
    return Response(status, {"error": {"message": message, "code": status}})


def _count(body):
    return sum(len(tokens(message["content"])) + TEMPLATE_TOKENS for message in body["messages"])


def _chunk(content="", finish=None, stop=None):
    choice = {"index": 0, "delta": {"content": content}, "finish_reason": finish}
    return {"choices": [{**choice, "stop_reason": stop}]}


def _events(text, stops, limit, read):
    stop = min((each for each in stops if each in text), key=text.index, default=None)
    pieces = tokens(text.partition(stop)[0] if stop else text)
    last = _chunk(finish="length") if len(pieces) > limit else _chunk(finish="stop", stop=stop)
    # The end mark or the stop string is a token too.
    usage = {"prompt_tokens": read, "completion_tokens": min(len(pieces) + 1, limit)}
    return [*map(_chunk, pieces[:limit]), last, {"choices": [], "usage": usage}, "[DONE]"]


def _spoil(events, fault):
    first = events[0]
    return {
        None: Stream(events),
        "empty": Stream(events),
        "nothing": Stream(events),
        "stall": Stream([first], then="stall"),
        "broken": Stream([first], then="broken"),
        "unfinished": Stream([first]),
        "abort": Stream([first, _chunk(finish="abort"), "[DONE]"]),
        "error_event": Stream([first, {"error": {"message": "engine died"}}, "[DONE]"]),
        "garbage": Stream([first, "{not json"]),
    }[fault]


def _encode(body):
    return (body if isinstance(body, str) else json.dumps(body)).encode()


class _HttpServer(ThreadingHTTPServer):
    request_queue_size = 256


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):  # clients hang up when they are stopped
            super().handle()

    def log_message(self, *_):
        pass

    def do_POST(self):
        size = int(self.headers.get("content-length", 0))
        if len(sent := self.rfile.read(size)) < size:
            raise ConnectionAbortedError
        body = json.loads(sent) if size else None
        headers = {name.lower(): value for name, value in self.headers.items()}
        answer = self.server.mock.answer(Request(self.path, headers, body))
        if isinstance(answer, Response):
            self._send(answer)
        elif isinstance(answer, Stream):
            self._stream(answer)
        else:
            self._fall_silent()

    def do_GET(self):
        self.do_POST()

    def _start(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def _send(self, response):
        body = _encode(response.body)
        kind = "text/html" if isinstance(response.body, str) else "application/json"
        headers = {"content-type": kind, "content-length": len(body), **response.headers}
        self._start(response.status, headers)
        self.wfile.write(body)

    def _stream(self, stream):
        self._start(200, {"content-type": "text/event-stream", "transfer-encoding": "chunked"})
        for event in stream.events:
            line = b"data: %b\n\n" % _encode(event)
            self.wfile.write(b"%x\r\n%b\r\n" % (len(line), line))
        if stream.then == "end":
            self.wfile.write(b"0\r\n\r\n")
        elif stream.then == "stall":
            self._fall_silent()
        else:
            self.close_connection = True

    def _fall_silent(self):
        self.server.mock.closing.wait()
        self.close_connection = True

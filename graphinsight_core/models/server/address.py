"""Where a server is, from a URL as people type it, and the secrets that go with it."""

import json
import re
from base64 import b64encode
from dataclasses import dataclass, field
from urllib.parse import SplitResult, quote, unquote, urlsplit

from graphinsight_core.errors import InputError

# The URL itself is never repeated: a malformed one may hold a password anywhere.
_BAD_URL = "The server's address is not a web address. It should look like http://localhost:8000"
_HOST = re.compile(r"\w[\w-]*(\.[\w-]+)*\.?|[0-9a-f]*:[0-9a-f:.]+")
_PUBLIC_NAME = re.compile(r".+\.(?!(local|localhost|lan|internal)$)[a-z]{2,}")
_PASTED_ENDPOINT = re.compile(r"(/chat/completions|/completions|/models)$")
_VERSION = re.compile(r"/v\d\w*(?=/|$)")


@dataclass(frozen=True)
class Address:
    api: str  # such as http://localhost:8000/v1, free of credentials
    authorization: str | None = field(default=None, repr=False)
    secrets: tuple[str, ...] = field(default=(), repr=False)

    @property
    def root(self) -> str:
        """Where the endpoints outside the OpenAI API are, such as /tokenize."""
        return self.api.removesuffix("/v1")

    def redact(self, text: str, shortest: int = 1) -> str:
        """Hide each secret of at least `shortest` characters in text that the server wrote."""
        for secret in self.secrets:
            if len(secret) >= shortest:
                text = text.replace(secret, "[hidden]")
        return text


def parse_address(url: str, api_key: str | None = None) -> Address:
    """
    >>> parse_address("localhost:8000/").api
    'http://localhost:8000/v1'
    """
    parts = _split(url.strip())
    key = (api_key or "").strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError("The API key holds a line break or a non-ASCII character. Copy it again.")
    path = _PASTED_ENDPOINT.sub("", re.sub("/+", "/", parts.path).rstrip("/"))
    version = "" if _VERSION.search(path) else "/v1"
    api = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}{version}"

    user, password = unquote(parts.username or ""), unquote(parts.password or "")
    basic = b64encode(f"{user}:{password}".encode()).decode() if user or password else ""
    authorization = f"Bearer {key}" if key else f"Basic {basic}" if basic else None
    return Address(api, authorization, _spellings(key, basic, password or user))


def _split(url: str) -> SplitResult:
    try:
        parts = urlsplit(url if "://" in url else f"//{url}")
        host, port = parts.hostname or "", parts.port
    except ValueError:
        raise InputError(_BAD_URL) from None
    if not parts.scheme:
        # A bare public name is a hosted service, and its key must not travel in the clear.
        hosted = port == 443 or (port is None and _PUBLIC_NAME.fullmatch(host))
        parts = parts._replace(scheme="https" if hosted else "http")
    mistyped_scheme = host in ("http", "https")
    if parts.scheme not in ("http", "https") or mistyped_scheme or not _HOST.fullmatch(host):
        raise InputError(_BAD_URL)
    if not url.isprintable() or " " in url or "@" in parts.path + parts.fragment:
        raise InputError(_BAD_URL)
    if parts.query:
        raise InputError("Leave the part from “?” out of the server's address; give a key apart.")
    return parts


def _spellings(*secrets: str) -> tuple[str, ...]:
    """The forms in which a server may echo them, longest first so that none is half hidden."""
    forms = {
        form
        for secret in secrets
        for form in (secret, quote(secret, safe=""), json.dumps(secret)[1:-1])
    }
    return tuple(sorted(forms - {""}, key=len, reverse=True))

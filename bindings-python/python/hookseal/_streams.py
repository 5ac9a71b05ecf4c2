"""Moves a body from a server to the core, which says how much to read and what the end of it means."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from ._native import BROKEN, ENDED, ENDED_UNSURE, OPEN, Incoming

_READ_BYTES = 256 * 1024


async def read_asgi(incoming: Incoming, receive: Callable[[], Awaitable[Mapping[str, Any]]]) -> None:
    while incoming.wanted:
        message = await receive()
        if message["type"] != "http.request":
            incoming.take(b"", BROKEN)
        elif message.get("more_body"):
            incoming.take(message.get("body", b""), OPEN)
        else:
            # Starlette's BaseHTTPMiddleware hands on an empty body in place of one that it has streamed.
            is_unsure = getattr(receive, "__module__", "") == "starlette.middleware.base"
            incoming.take(message.get("body", b""), ENDED_UNSURE if is_unsure else ENDED)


def read_wsgi(incoming: Incoming, environ: Mapping[str, Any], stream: Any, hang_up: type[Exception] = OSError) -> None:
    """WSGI ends a stream in the same way for a lost sender and for an earlier reader."""
    left, end = incoming.declared, ENDED_UNSURE
    if left is None:
        # Unless the server ends the stream itself, a read without a declared length would block.
        left = incoming.wanted if environ.get("wsgi.input_terminated") else 0
        # gunicorn alone shows that no one has read the chunks: it drops their parser at the end.
        if getattr(getattr(environ["wsgi.input"], "reader", None), "parser", None):
            end = ENDED
    while incoming.wanted:
        try:
            piece = stream.read(min(left, _READ_BYTES)) if left else b""
        except (OSError, hang_up):
            return incoming.take(b"", BROKEN)
        left -= len(piece)
        incoming.take(piece, OPEN if piece and left > 0 else end)


def wire_bytes(environ: Mapping[str, Any], key: str) -> bytes:
    """WSGI gives each byte that came over the wire as a character."""
    text: str = environ.get(key, "")
    return text.encode("latin-1", "replace")

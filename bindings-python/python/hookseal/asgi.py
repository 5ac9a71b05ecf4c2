"""ASGI middleware, for FastAPI, Starlette, Django and the like."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, MutableMapping
from typing import Any

from . import _around_django, _roots
from ._errors import Error
from ._gate import DELIVERY_KEY, Gate, response_headers, settled
from ._native import CONSUMED, GuardedPath, Incoming, Verifier, websocket_refused
from ._streams import read_asgi

__all__ = ["WebhookMiddleware"]

_Scope = MutableMapping[str, Any]
_Message = MutableMapping[str, Any]
_Receive = Callable[[], Awaitable[_Message]]
_Send = Callable[[_Message], Awaitable[None]]


class WebhookMiddleware:
    """Lets only genuine events reach `path` and all below it. The Delivery is `scope["hookseal.delivery"]`.

    `verifier` and `url` may be functions of the scope, and `on_refusal` is called with the error and the scope. Each
    function may be async. A request for which the verifier function returns None is refused.
    """

    def __init__(
        self,
        app: Callable[..., Awaitable[None]],
        verifier: Verifier | Callable[[_Scope], Verifier | None | Awaitable[Verifier | None]],
        *,
        path: str = "/",
        max_body_bytes: int | None = None,
        url: str | Callable[[_Scope], str | None | Awaitable[str | None]] | None = None,
        on_refusal: Callable[[Error, _Scope], object] | None = None,
        explain: bool = False,
    ) -> None:
        self.app = app
        self._gate = Gate(verifier, max_body_bytes, url, on_refusal, explain)
        self._path = GuardedPath(path)
        # To Flask and Quart, which have an `import_name`, `root_path` is a folder.
        self._rooted = [layer for layer in _roots.layers_with(app, "root_path") if not hasattr(layer, "import_name")]

    async def __call__(self, scope: _Scope, receive: _Receive, send: _Send) -> None:
        if scope["type"] not in ("http", "websocket"):
            await self.app(scope, receive, send)
        elif self._covers(scope):
            await self._guard(scope, receive, send)
        elif self._path.could_cover(scope["path"]):
            await self._watch(scope, receive, send)
        else:
            await self.app(scope, receive, send)

    def _covers(self, scope: _Scope) -> bool:
        roots = [scope.get("root_path"), _around_django.forced_root(), *(layer.root_path for layer in self._rooted)]
        return self._path.covers([root for root in roots if isinstance(root, str)], scope["path"])

    async def _watch(self, scope: _Scope, receive: _Receive, send: _Send) -> None:
        """Stops the request if a layer further in moves it under the path, and starts it again behind the guard."""
        watched, is_read = _roots.WatchedScope(scope, self._covers), False
        start = dict(scope)

        async def receive_and_note() -> _Message:
            nonlocal is_read
            is_read = True
            return await receive()

        async def send_unless_moved(message: _Message) -> None:
            if not watched.has_moved:
                await send(message)

        try:
            await self.app(watched, receive_and_note, send_unless_moved)
        except Exception:
            if not watched.has_moved:
                raise
        if watched.has_moved:
            await self._guard(start, receive, send, is_read)

    async def _guard(self, scope: _Scope, receive: _Receive, send: _Send, is_read: bool = False) -> None:
        gate = self._gate
        if scope["type"] == "websocket":
            await settled(gate.on_refusal(websocket_refused(), scope))
            return await send({"type": "websocket.close"})

        scope["headers"] = list(scope["headers"])
        incoming = Incoming(scope["headers"], False, gate.limit, gate.explain)
        if is_read:
            incoming.take(b"", CONSUMED)
        await read_asgi(incoming, receive)
        try:
            outcome = await gate.judge_async(incoming, scope, {}, scope.get("query_string", b""), scope["method"])
        except Exception:
            await _around_django.drop_broken_connections_async()
            raise

        if delivery := outcome.delivery:
            scope[DELIVERY_KEY] = delivery
            return await self.app(scope, _replay(delivery.body, receive), send)
        headers = [(name.encode(), value.encode()) for name, value in response_headers(outcome)]
        await send({"type": "http.response.start", "status": outcome.status, "headers": headers})
        await send({"type": "http.response.body", "body": outcome.body})


def _replay(body: bytes, receive: _Receive) -> _Receive:
    pending = [{"type": "http.request", "body": body, "more_body": False}]

    async def receive_again() -> _Message:
        return pending.pop() if pending else await receive()

    return receive_again

"""WSGI middleware, for Flask, Django and the like."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterable
from http import HTTPStatus
from typing import Any

from . import _around_django, _roots
from ._errors import Error
from ._gate import DELIVERY_KEY, Gate, response_headers
from ._native import GuardedPath, Incoming, Verifier
from ._streams import read_wsgi, wire_bytes

__all__ = ["WebhookMiddleware"]

_Environ = dict[str, Any]
_StartResponse = Callable[..., Any]


class WebhookMiddleware:
    """Lets only genuine events reach `path` and all below it. The Delivery is `environ["hookseal.delivery"]`.

    `verifier` and `url` may be functions of the environ, and `on_refusal` is called with the error and the environ.
    A request for which the verifier function returns None is refused.
    """

    def __init__(
        self,
        app: Callable[[_Environ, _StartResponse], Iterable[bytes]],
        verifier: Verifier | Callable[[_Environ], Verifier | None],
        *,
        path: str = "/",
        max_body_bytes: int | None = None,
        url: str | Callable[[_Environ], str | None] | None = None,
        on_refusal: Callable[[Error, _Environ], object] | None = None,
        explain: bool = False,
    ) -> None:
        self.app = app
        self._gate = Gate(verifier, max_body_bytes, url, on_refusal, explain)
        self._path = GuardedPath(path)
        # The routes of an application that Werkzeug mounts are other paths, like those under a blueprint's prefix.
        dispatchers = [layer for layer in _roots.layers_with(app, "mounts") if isinstance(layer.mounts, dict)]
        self._mounts = tuple(f"{prefix}/" for layer in dispatchers for prefix in layer.mounts)

    def __call__(self, environ: _Environ, start_response: _StartResponse) -> Iterable[bytes]:
        if self._covers(environ):
            return self._guard(environ, start_response)
        if self._path.could_cover(wire_bytes(environ, "PATH_INFO")) and not environ["PATH_INFO"].startswith(
            self._mounts
        ):
            return self._watch(environ, start_response)
        return self.app(environ, start_response)

    def _covers(self, environ: _Environ) -> bool:
        roots = [wire_bytes(environ, "SCRIPT_NAME"), _around_django.forced_root().encode()]
        return self._path.covers(roots, wire_bytes(environ, "PATH_INFO"))

    def _watch(self, environ: _Environ, start_response: _StartResponse) -> Iterable[bytes]:
        """Stops the request if a layer further in moves it under the path, and starts it again behind the guard."""
        start = dict(environ)
        try:
            return self.app(_roots.WatchedScope(environ, self._covers), start_response)
        except _roots.Moved:
            return self._guard(start, start_response)

    def _guard(self, environ: _Environ, start_response: _StartResponse) -> Iterable[bytes]:
        gate = self._gate
        incoming = Incoming(environ, True, gate.limit, gate.explain)
        read_wsgi(incoming, environ, environ["wsgi.input"])
        try:
            outcome = gate.judge(incoming, environ, {}, wire_bytes(environ, "QUERY_STRING"), environ["REQUEST_METHOD"])
        except Exception:
            _around_django.drop_broken_connections()
            raise

        if delivery := outcome.delivery:
            environ[DELIVERY_KEY] = delivery
            environ["wsgi.input"] = io.BytesIO(delivery.body)
            environ["CONTENT_LENGTH"] = str(len(delivery.body))
            environ.pop("HTTP_TRANSFER_ENCODING", None)
            return self.app(environ, start_response)
        start_response(f"{outcome.status} {HTTPStatus(outcome.status).phrase}", response_headers(outcome))
        return [outcome.body]

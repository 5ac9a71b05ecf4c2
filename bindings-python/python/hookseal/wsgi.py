"""WSGI middleware, for Flask, Django and the like."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterable
from http import HTTPStatus
from typing import Any

from . import _around_django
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

    def __call__(self, environ: _Environ, start_response: _StartResponse) -> Iterable[bytes]:
        roots = [wire_bytes(environ, "SCRIPT_NAME"), _around_django.forced_root().encode()]
        if not self._path.covers(roots, wire_bytes(environ, "PATH_INFO")):
            return self.app(environ, start_response)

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
